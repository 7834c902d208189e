//! Finds the few bytes that need attention, sixteen at a time where the module has SIMD.

/// The position of the next quote, backslash or control character; the length if there is none.
#[inline(always)]
pub(super) fn next_special(bytes: &[u8], from: usize) -> usize {
    find(bytes, from, *b"\"\\", b' ')
}

/// As [`next_special`], without a loop.
#[inline(always)]
pub(super) fn special_within(bytes: &[u8; 32]) -> Option<usize> {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    if let ([a, b, c, d], _) = bytes.as_chunks() {
        if let mask @ 1.. = specials(a, b) {
            return Some(mask.trailing_zeros() as usize);
        }
        let mask = specials(c, d);
        return (mask != 0).then_some(16 + mask.trailing_zeros() as usize);
    }
    Some(next_special(bytes, 0)).filter(|&at| at < bytes.len())
}

/// Whether a key can stand in a JSON Pointer inside a JSON string as it is. False for some that can.
#[inline(always)]
pub(super) fn is_plain_token(key: &str) -> bool {
    // The quote, the slash and the control characters all come before the digits.
    find(key.as_bytes(), 0, *b"~\\", b'0') == key.len()
}

/// Where an ASCII character first occurs.
pub fn position_of(text: &str, mark: u8) -> Option<usize> {
    Some(find(text.as_bytes(), 0, [mark; 2], 0)).filter(|&position| position < text.len())
}

/// False if the text has no control character. Those above ASCII start with the byte 0xC2, as a few others do.
#[inline]
pub fn may_have_controls(text: &str) -> bool {
    find(text.as_bytes(), 0, [0x7f, 0xc2], b' ') < text.len()
}

/// The position of the next byte that is one of `marks` or less than `below`; the length if there is none.
#[inline(always)]
pub(super) fn find(bytes: &[u8], from: usize, marks: [u8; 2], below: u8) -> usize {
    let mut at = from;
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    {
        while let Some(([low, high], _)) = bytes.get(at..at + 16).map(<[u8]>::as_chunks) {
            if let mask @ 1.. = hits(low, high, marks, below) {
                return at + mask.trailing_zeros() as usize;
            }
            at += 16;
        }
        // Each turn of a loop costs a check of the time limit, so a plain end is told without one.
        let Some([low, high]) = bytes.get(at..).and_then(spread) else { return at };
        if hits(&low, &high, marks, below) == 0 {
            return bytes.len();
        }
    }
    while bytes.get(at).is_some_and(|&byte| byte >= below && byte != marks[0] && byte != marks[1]) {
        at += 1;
    }
    at
}

/// Sixteen bytes that hold each of up to sixteen, some more than once.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn spread(bytes: &[u8]) -> Option<[[u8; 8]; 2]> {
    if let Some((low, high)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        return Some([*low, *high]);
    }
    let halves = match bytes.first_chunk().zip(bytes.last_chunk()) {
        Some((low, high)) => [*low, *high],
        None => [[*bytes.first()?, *bytes.get(bytes.len() / 2)?, *bytes.last()?, *bytes.last()?]; 2],
    };
    let word = u64::from(u32::from_le_bytes(halves[0])) | u64::from(u32::from_le_bytes(halves[1])) << 32;
    Some([word.to_le_bytes(); 2])
}

/// A bit for each of sixteen bytes that equals `mark`.
#[inline(always)]
pub fn positions_of(bytes: &[u8; 16], mark: u8) -> u16 {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    if let ([low, high], _) = bytes.as_chunks() {
        return hits(low, high, [mark; 2], 0);
    }
    bytes.iter().rev().fold(0, |bits, &byte| bits << 1 | u16::from(byte == mark))
}

/// A bit for each of sixteen bytes that is wanted.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn hits(low: &[u8; 8], high: &[u8; 8], marks: [u8; 2], below: u8) -> u16 {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_le, u8x16_splat, u64x2, v128_or};
    let lanes = u64x2(u64::from_le_bytes(*low), u64::from_le_bytes(*high));
    let marked = v128_or(u8x16_eq(lanes, u8x16_splat(marks[0])), u8x16_eq(lanes, u8x16_splat(marks[1])));
    u8x16_bitmask(below.checked_sub(1).map_or(marked, |highest| v128_or(marked, u8x16_le(lanes, u8x16_splat(highest)))))
}

/// As [`hits`] for [`next_special`]. Flipping one bit makes a quote the byte after the control characters.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn specials(low: &[u8; 8], high: &[u8; 8]) -> u16 {
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_le, u8x16_splat, u64x2, v128_or, v128_xor};
    let lanes = u64x2(u64::from_le_bytes(*low), u64::from_le_bytes(*high));
    let quotes_and_controls = u8x16_le(v128_xor(lanes, u8x16_splat(b'"' ^ b' ')), u8x16_splat(b' '));
    u8x16_bitmask(v128_or(quotes_and_controls, u8x16_eq(lanes, u8x16_splat(b'\\'))))
}
