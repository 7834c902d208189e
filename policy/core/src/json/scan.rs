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
        let mask = u32::from(hits(a, b, *b"\"\\", b' ')) | u32::from(hits(c, d, *b"\"\\", b' ')) << 16;
        return (mask != 0).then_some(mask.trailing_zeros() as usize);
    }
    Some(next_special(bytes, 0)).filter(|&at| at < bytes.len())
}

/// The position of the next byte that is one of `marks` or less than `below`; the length if there is none.
#[inline(always)]
pub(super) fn find(bytes: &[u8], from: usize, marks: [u8; 2], below: u8) -> usize {
    let mut at = from;
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    {
        let block = |at: usize| match bytes.get(at..at + 16).map(<[u8]>::as_chunks) {
            Some(([low, high], _)) => Some(hits(low, high, marks, below)),
            _ => None,
        };
        // Most strings end in their first block, and each turn of a loop costs a check of the time limit.
        if let Some(mask @ 1..) = block(at) {
            return at + mask.trailing_zeros() as usize;
        }
        while let Some(mask) = block(at) {
            if mask != 0 {
                return at + mask.trailing_zeros() as usize;
            }
            at += 16;
        }
        // The last bytes are two words that overlap, or reach back into what is known to be plain.
        let rest = bytes.get(at.min(bytes.len().saturating_sub(8)).max(from)..).unwrap_or_default();
        if rest.first_chunk().zip(rest.last_chunk()).is_some_and(|(low, high)| hits(low, high, marks, below) == 0) {
            return bytes.len();
        }
    }
    while bytes.get(at).is_some_and(|&byte| byte >= below && byte != marks[0] && byte != marks[1]) {
        at += 1;
    }
    at
}

/// A bit for each of sixteen bytes that equals `mark`.
#[inline(always)]
pub(crate) fn positions_of(bytes: &[u8; 16], mark: u8) -> u16 {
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
    use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_lt, u8x16_splat, u64x2, v128_or};
    let lanes = u64x2(u64::from_le_bytes(*low), u64::from_le_bytes(*high));
    let marked = v128_or(u8x16_eq(lanes, u8x16_splat(marks[0])), u8x16_eq(lanes, u8x16_splat(marks[1])));
    u8x16_bitmask(v128_or(marked, u8x16_lt(lanes, u8x16_splat(below))))
}
