//! Follows each U+FFFD through an edit, so that the bytes it stands for can be written back.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

const LINE_ENDS: &[char] = &['\n'];

/// An edit starts and ends beside one of these.
const WORD_ENDS: &[char] = &['\n', '\r', '\t', ' ', '"', '\'', ',', ':', '[', ']', '{', '}'];

/// A line or a word that holds a U+FFFD.
struct Segment<'t> {
    text: &'t str,
    /// Where each U+FFFD is in the whole text. There is at least one.
    offsets: Vec<usize>,
}

/// For the offset of each U+FFFD that `new` took over from `old`, its offset in `old`.
///
/// Unchanged lines are paired first, and then the unchanged words of the other lines.
pub(crate) fn replacement_origins(old: &str, new: &str) -> BTreeMap<usize, usize> {
    let mut origins = BTreeMap::new();
    for ends in [LINE_ENDS, WORD_ENDS] {
        let paired: HashSet<usize> = origins.values().copied().collect();
        let mut unpaired: HashMap<&str, VecDeque<Vec<usize>>> = HashMap::new();
        for segment in segments(old, ends).filter(|segment| !paired.contains(&segment.offsets[0])) {
            unpaired.entry(segment.text).or_default().push_back(segment.offsets);
        }
        for segment in segments(new, ends) {
            if !origins.contains_key(&segment.offsets[0])
                && let Some(old_offsets) = unpaired.get_mut(segment.text).and_then(VecDeque::pop_front)
            {
                origins.extend(segment.offsets.into_iter().zip(old_offsets));
            }
        }
    }
    origins
}

/// `ends` are one byte long.
fn segments<'t>(text: &'t str, ends: &'static [char]) -> impl Iterator<Item = Segment<'t>> {
    let mut start = 0;
    let all = text.split(ends).map(move |text| {
        let offsets = text.match_indices(char::REPLACEMENT_CHARACTER).map(|(offset, _)| start + offset).collect();
        start += text.len() + 1;
        Segment { text, offsets }
    });
    all.filter(|segment| !segment.offsets.is_empty())
}
