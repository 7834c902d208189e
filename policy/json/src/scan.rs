//! Finds the few bytes that need attention, sixteen at a time where the module has SIMD.

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use std::arch::wasm32::{
    i8x16_lt, u8x16_bitmask, u8x16_eq, u8x16_le, u8x16_splat, u32x4_splat, u64x2, u64x2_splat, v128, v128_or,
};

/// The position of the next quote, backslash or control character; the length if there is none.
#[inline(always)]
pub(super) fn next_special(bytes: &[u8], from: usize) -> usize {
    find(bytes, from, *b"\"\\", b' ')
}

/// Whether a text has a quote, a backslash or a control character.
#[inline(always)]
pub(super) fn has_special(text: &str) -> bool {
    has_any(text.as_bytes(), *b"\"\\", b' ')
}

/// How many bytes [`delimiters`] takes.
pub(super) const WINDOW: usize = 64;

/// A bit for each byte that ends a plain ASCII word: a quote, a backslash, any byte before the quote, or past ASCII.
#[inline(always)]
pub(super) fn delimiters(bytes: &[u8; WINDOW]) -> u64 {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    if let ([a, b, c, d], _) = bytes.as_chunks() {
        let of = |block| {
            let lanes = lanes(block);
            u32::from(u8x16_bitmask(v128_or(i8x16_lt(lanes, u8x16_splat(b'#')), u8x16_eq(lanes, u8x16_splat(b'\\')))))
        };
        return u64::from(of(a) | of(b) << 16) | u64::from(of(c) | of(d) << 16) << 32;
    }
    bytes
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 1 | u64::from(byte.cast_signed() <= b'"'.cast_signed() || byte == b'\\'))
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[allow(unsafe_code, reason = "built from numbers, a vector is not reliably compiled to one load")]
#[inline(always)]
fn lanes(bytes: &[u8; 16]) -> v128 {
    // SAFETY: both are sixteen bytes, and any bits are a value of either.
    unsafe { std::mem::transmute(*bytes) }
}

/// Whether a key can stand in a JSON Pointer inside a JSON string as it is. False for some that can.
#[inline(always)]
pub(super) fn is_plain_token(key: &str) -> bool {
    // The quote, the slash and the control characters all come before the digits.
    !has_any(key.as_bytes(), *b"~\\", b'0')
}

/// Where an ASCII character first occurs.
pub fn position_of(text: &str, mark: u8) -> Option<usize> {
    Some(find(text.as_bytes(), 0, [mark; 2], 0)).filter(|&position| position < text.len())
}

/// False if the text has no control character. Those above ASCII start with the byte 0xC2, as a few others do.
#[inline]
pub fn may_have_controls(text: &str) -> bool {
    has_any(text.as_bytes(), [0x7f, 0xc2], b' ')
}

/// Whether [`find`] would find one. Each turn of a loop costs a check of the time limit, so short texts need none.
#[inline(always)]
pub(super) fn has_any(bytes: &[u8], marks: [u8; 2], below: u8) -> bool {
    #[inline(never)]
    fn in_long(bytes: &[u8], marks: [u8; 2], below: u8) -> bool {
        find(bytes, 0, marks, below) < bytes.len()
    }
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    if bytes.len() <= 16 {
        return spread(bytes).is_some_and(|lanes| hits(lanes, marks, below) != 0);
    }
    in_long(bytes, marks, below)
}

/// The position of the next byte that is one of `marks` or less than `below`; the length if there is none.
#[inline(always)]
pub(super) fn find(bytes: &[u8], from: usize, marks: [u8; 2], below: u8) -> usize {
    let mut at = from;
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    {
        while let Some(block) = bytes.get(at..at + 16).and_then(<[u8]>::first_chunk) {
            if let mask @ 1.. = hits(lanes(block), marks, below) {
                return at + mask.trailing_zeros() as usize;
            }
            at += 16;
        }
        let Some(end) = bytes.get(at..).and_then(spread) else { return at };
        if hits(end, marks, below) == 0 {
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
fn spread(bytes: &[u8]) -> Option<v128> {
    if let Some((low, high)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        return Some(u64x2(u64::from_le_bytes(*low), u64::from_le_bytes(*high)));
    }
    if let Some((low, high)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        return Some(u64x2_splat(u64::from(u32::from_le_bytes(*low)) | u64::from(u32::from_le_bytes(*high)) << 32));
    }
    let [first, middle, last] =
        [bytes.first()?, bytes.get(bytes.len() / 2)?, bytes.last()?].map(|&byte| u32::from(byte));
    Some(u32x4_splat(first | middle << 8 | (last * 0x0101) << 16))
}

/// A bit for each of sixteen bytes that equals `mark`.
#[inline(always)]
pub fn positions_of(bytes: &[u8; 16], mark: u8) -> u16 {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    return hits(lanes(bytes), [mark; 2], 0);
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    bytes.iter().rev().fold(0, |bits, &byte| bits << 1 | u16::from(byte == mark))
}

/// A bit for each of sixteen bytes that is wanted.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn hits(lanes: v128, marks: [u8; 2], below: u8) -> u16 {
    let marked = v128_or(u8x16_eq(lanes, u8x16_splat(marks[0])), u8x16_eq(lanes, u8x16_splat(marks[1])));
    u8x16_bitmask(below.checked_sub(1).map_or(marked, |highest| v128_or(marked, u8x16_le(lanes, u8x16_splat(highest)))))
}
