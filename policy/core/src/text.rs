//! Pieces of messages.

use std::fmt::Display;

/// The candidate that `word` is most likely a slip for.
pub(crate) fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    if word.len() > 100 {
        return None;
    }
    let word = word.to_ascii_lowercase();
    // One that only adds a word beats one that is nearer by the letter.
    let drops_a_word = |known: &str| !word.split(' ').all(|part| known.split(' ').any(|own| own == part));
    let distances = candidates
        .into_iter()
        .map(|known| (drops_a_word(known), strsim::osa_distance(&word, &known.to_ascii_lowercase()), known));
    distances.filter(|&(_, distance, known)| distance <= (known.len() / 3).max(1)).min().map(|(.., known)| known)
}

/// "did you mean ...?" if a candidate is near, else the list of them.
pub(crate) fn suggest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str> + Clone) -> String {
    match nearest(word, candidates.clone()) {
        Some(known) => format!("did you mean {known:?}?"),
        None => format!("use one of: {}", listed(candidates, 20)),
    }
}

/// Up to `limit` items with commas between them, and a count of the rest.
pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(limit).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// "1 pod", "2 pods".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Sixteen hex digits that stand for `text`. They are stored in clusters, so the function is fixed.
pub(crate) fn digest(text: &str) -> String {
    let hash = xxhash_rust::xxh64::xxh64(text.as_bytes(), 0);
    let mut digits = String::with_capacity(16);
    (0..16)
        .rev()
        .filter_map(|place| char::from_digit((hash >> (place * 4)) as u32 & 15, 16))
        .for_each(|digit| digits.push(digit));
    digits
}

/// The text with its control characters written as escapes, such as `\n`.
pub(crate) fn one_line(text: String) -> String {
    if !usher_json::may_have_controls(&text) {
        return text;
    }
    let escaped =
        |letter: char| if letter.is_control() { letter.escape_default().collect() } else { String::from(letter) };
    text.chars().map(escaped).collect()
}
