//! The core's scanner alone, as a Wasm module. The test beside this folder builds it with rustc.

// The rest of the file only calls these five.
#[expect(dead_code)]
#[path = "../../../policy/json/src/scan.rs"]
mod scan;

#[unsafe(no_mangle)]
unsafe extern "C" fn find(start: *const u8, length: usize, from: usize, first: u8, second: u8, below: u8) -> usize {
    // SAFETY: the test has written that many bytes there.
    scan::find(unsafe { std::slice::from_raw_parts(start, length) }, from, [first, second], below)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn next_special(start: *const u8, length: usize, from: usize) -> usize {
    // SAFETY: as above.
    scan::next_special(unsafe { std::slice::from_raw_parts(start, length) }, from)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn has_any(start: *const u8, length: usize, first: u8, second: u8, below: u8) -> u32 {
    // SAFETY: as above.
    scan::has_any(unsafe { std::slice::from_raw_parts(start, length) }, [first, second], below).into()
}

#[unsafe(no_mangle)]
extern "C" fn delimiters(bytes: &[u8; scan::WINDOW]) -> u64 {
    scan::delimiters(bytes)
}

#[unsafe(no_mangle)]
extern "C" fn positions_of(bytes: &[u8; 16], mark: u8) -> u32 {
    scan::positions_of(bytes, mark).into()
}
