//! How much input is accepted. Below these limits, time and memory are linear in the input.
//!
//! A List is read item by item, and then these limits apply to each item and the List may be of any size, unless
//! its items share anchors.

const MIB: usize = 1 << 20;

/// The text of one document, and the JSON of one object. The API server refuses requests of more than 3 MiB.
pub const DOCUMENT_BYTES: usize = 8 * MIB;

/// The keys, scalars and collections of one document, with aliases and merges expanded.
pub const VALUES: usize = 250_000;

/// A YAML value counts once more for each so many brackets around it, as it takes that much longer to parse.
pub const BRACKETS_PER_VALUE: usize = 32;

/// The anchors of one document.
pub const ANCHORS: usize = 25_000;

/// Levels of mappings and sequences, with aliases expanded.
pub const NESTING: usize = 256;

/// Aliases may always add this many times the size of their document, up to [`ALIAS_BYTES`].
pub const ALIAS_RATIO: usize = 4;

/// What aliases may add to one document, and beyond [`ALIAS_RATIO`] to all documents of a file together.
pub const ALIAS_BYTES: usize = 16 * MIB;

/// The text of one JSON Patch.
pub const PATCH_BYTES: usize = 8 * MIB;

/// Whether JSON text has more keys and values than `limit`, counted as for [`VALUES`]. It builds nothing.
///
/// ```
/// use usher_manifest::limits::has_more_values_than;
///
/// assert!(has_more_values_than(br#"{"a":[1,"b,c"]}"#, 4));
/// assert!(!has_more_values_than(br#"{"a":[1,"b,c"]}"#, 5));
/// ```
pub fn has_more_values_than(json: &[u8], limit: usize) -> bool {
    let mut values = crate::parse::json::tokens(json).filter(|(first, _)| !matches!(first, b'}' | b']'));
    json.len() > limit && values.nth(limit).is_some()
}
