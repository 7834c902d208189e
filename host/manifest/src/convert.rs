//! Single documents that need not be Kubernetes objects.

use crate::lines::Lines;
use crate::parse::json::Numbers;
use crate::problem::{Diagnostic, Fault, Problem, RewriteError, Severity};
use crate::split::Split;
use crate::tree::{Kind, ROOT};
use crate::value::Value;
use crate::write::emit::Style;
use crate::{encoding, limits, parse, patch};

/// Any one YAML or JSON document as compact JSON, by kubectl's rules for scalars. An empty file is `null`.
///
/// ```
/// assert_eq!(usher_manifest::to_json(b"mode: 0644\nroot: no").unwrap(), r#"{"mode":420,"root":false}"#);
/// ```
pub fn to_json(bytes: &[u8]) -> Result<String, Diagnostic> {
    let encoding::Decoded { text, fault: undecodable, .. } = encoding::decode(bytes.to_vec());
    let refusal = undecodable.filter(|fault| fault.problem.severity() == Severity::Error);
    refusal.map_or_else(|| only_document(&text), Err).map_err(|fault| Lines::new(&text).diagnostic(&text, fault))
}

fn only_document(text: &str) -> Result<String, Fault> {
    let mut split = Split::new(text);
    if let Some(fault) = split.faults.drain(..).next() {
        return Err(fault);
    }
    let mut json = None;
    for (index, piece) in split.pieces.iter().enumerate() {
        let tree = parse::parse(&text[piece.range.clone()], piece.syntax, limits::ALIAS_BYTES)
            .map_err(|fault| split.explain(index, fault.shifted(piece.range.start)))?;
        match (tree.kind(ROOT), &json) {
            (Kind::Null, _) => {}
            (_, Some(_)) => return Err(Problem::SeveralDocuments.at(piece.range.start + tree.body(ROOT))),
            (_, None) => tree.push_json(ROOT, json.insert(String::new())),
        }
    }
    Ok(json.unwrap_or_else(|| "null".to_owned()))
}

/// JSON text as block YAML that ends in a newline. Strings that would read as something else are quoted.
///
/// ```
/// assert_eq!(usher_manifest::to_yaml(r#"{"args":["no",1]}"#).unwrap(), "args:\n- \"no\"\n- 1\n");
/// ```
pub fn to_yaml(json: &str) -> Result<String, Diagnostic> {
    let value = Value::from_json(json, Numbers::AsWritten).map_err(|fault| Lines::new(json).diagnostic(json, fault))?;
    let mut yaml = String::with_capacity(json.len());
    Style::KUBECTL.block(&mut yaml, &value, 0);
    yaml.push('\n');
    Ok(yaml)
}

/// JSON text with a JSON Patch applied: compact, with the order of keys and the spelling of numbers kept.
pub fn apply_patch(json: &str, patch: &str) -> Result<String, RewriteError> {
    let value = Value::from_json(json, Numbers::AsWritten);
    let mut value = value.map_err(|fault| RewriteError::Unreadable(*fault.problem))?;
    patch::apply(&mut value, patch, Numbers::AsWritten)?;
    Ok(value.to_json())
}
