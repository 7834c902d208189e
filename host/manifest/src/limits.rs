//! How much input is accepted. Below these limits, time and memory are linear in the input.

const MIB: usize = 1 << 20;

/// The text of one object. The API server refuses requests of more than 3 MiB.
pub const OBJECT_BYTES: usize = 8 * MIB;

/// The text of a document that has to be parsed whole: the input of [`to_json`](crate::to_json),
/// [`to_yaml`](crate::to_yaml) or [`apply_patch`](crate::apply_patch), or a YAML List that is in flow style or
/// shares anchors between items. Other Lists are read item by item and may be of any size.
pub const DOCUMENT_BYTES: usize = 64 * MIB;

/// Levels of mappings and sequences, with aliases expanded.
pub const NESTING: usize = 256;

/// Aliases may always add this many times the size of their document.
pub const ALIAS_RATIO: usize = 4;

/// What aliases may add beyond [`ALIAS_RATIO`], in all documents of a file together.
pub const ALIAS_BYTES: usize = 16 * MIB;

/// The text of one JSON Patch.
pub const PATCH_BYTES: usize = 8 * MIB;
