//! Comparing a word at a time. For `==` and `cmp`, Wasm calls a function.

use std::cmp::Ordering;

/// `==`, without a call for up to 32 bytes.
#[inline(always)]
pub fn same_text(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    // As numbers, since code that is compiled for size compares arrays by a call.
    macro_rules! same_ends {
        ($word:ty) => {
            a.first_chunk().copied().map(<$word>::from_le_bytes) == b.first_chunk().copied().map(<$word>::from_le_bytes)
                && a.last_chunk().copied().map(<$word>::from_le_bytes)
                    == b.last_chunk().copied().map(<$word>::from_le_bytes)
        };
    }
    a.len() == b.len()
        && if a.len() >= 8 {
            match a.len() {
                ..=16 => same_ends!(u64),
                17..=32 => same_ends!(u128),
                _ => compare_long(a, b).is_eq(),
            }
        } else if a.len() >= 4 {
            same_ends!(u32)
        } else {
            a.first() == b.first() && same_ends!(u16)
        }
}

/// The order of two slices of one length. It calls no `memcmp`, so it can stand in for that.
#[inline(always)]
pub fn compare_bytes(a: &[u8], b: &[u8]) -> Ordering {
    #[inline(always)]
    fn ends(bytes: &[u8]) -> u64 {
        if let Some((low, high)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            return u64::from(u32::from_le_bytes(*low)) | u64::from(u32::from_le_bytes(*high)) << 32;
        }
        let byte = |byte: Option<&u8>| byte.copied().map_or(0, u64::from);
        byte(bytes.first()) | byte(bytes.get(bytes.len() / 2)) << 8 | byte(bytes.last()) << 16
    }
    if a.len() <= 8 { compare_words(ends(a), ends(b)) } else { compare_long(a, b) }
}

/// Out of line, since a loop costs its function registers for the check of the time limit.
#[inline(never)]
fn compare_long(a: &[u8], b: &[u8]) -> Ordering {
    let words = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let mut words = words.map(|(ours, theirs)| (u64::from_le_bytes(*ours), u64::from_le_bytes(*theirs)));
    let last = |bytes: &[u8]| bytes.last_chunk().copied().map_or(0, u64::from_le_bytes);
    let (ours, theirs) = words.find(|(ours, theirs)| ours != theirs).unwrap_or((last(a), last(b)));
    compare_words(ours, theirs)
}

/// By their bytes, the lowest first.
#[inline(always)]
fn compare_words(ours: u64, theirs: u64) -> Ordering {
    let first_difference = (ours ^ theirs).trailing_zeros() & 56;
    ((ours >> first_difference) as u8).cmp(&((theirs >> first_difference) as u8))
}
