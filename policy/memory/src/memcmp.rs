//! Every comparison of two strings ends here. The standard library's version for Wasm goes byte by byte.

use std::slice::from_raw_parts;

/// # Safety
///
/// Both pointers must be valid for `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, length: usize) -> i32 {
    // SAFETY: as the caller promises.
    let (left, right) = unsafe { (from_raw_parts(left, length), from_raw_parts(right, length)) };
    usher_json::compare_bytes(left, right) as i32
}
