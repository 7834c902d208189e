//! Reads manifests as kubectl does, and writes them back as people wrote them.
//!
//! ```
//! use usher_manifest::Manifest;
//!
//! let manifest = Manifest::read(b"kind: Pod\nmetadata:\n  name: web # the shop\n".to_vec());
//! assert_eq!(manifest.objects()[0].json, r#"{"kind":"Pod","metadata":{"name":"web"}}"#);
//! assert_eq!(manifest.line_of(0, "/metadata/name"), 3);
//!
//! let patch = r#"[{"op":"add","path":"/metadata/labels","value":{"spot":"no"}}]"#;
//! let rewritten = manifest.rewrite(&[(0, patch)])?;
//! assert_eq!(rewritten.text(), "kind: Pod\nmetadata:\n  name: web # the shop\n  labels:\n    spot: \"no\"\n");
//! # Ok::<(), usher_manifest::RewriteError>(())
//! ```
//!
//! A file is read (`stream`), decoded (`encoding`) and cut into pieces that parse on their own: documents (`split`)
//! and the items of Lists (`list`). Each piece becomes a short-lived `tree` with positions (`parse`), and then an
//! `object`. To rewrite a piece, `write` compares its tree with the patched value, edits the text, and reads the
//! result again.

mod convert;
mod encoding;
pub mod limits;
mod lines;
mod list;
mod list_error;
mod locate;
mod manifest;
mod metadata;
mod object;
mod parse;
mod patch;
mod problem;
mod read;
mod restore;
mod scalar;
mod split;
mod stream;
mod tree;
mod value;
mod write;

pub use convert::{apply_patch, to_json, to_yaml};
pub use manifest::{Manifest, Rewritten};
pub use object::Object;
pub use problem::{Diagnostic, Problem, RewriteError, Severity};
