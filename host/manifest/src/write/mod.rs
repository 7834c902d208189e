//! Applies patches to the text of a piece, and proves the result by reading it again.

mod align;
mod detect_style;
mod diff;
pub(crate) mod emit;
mod splice;

use crate::limits;
use crate::list::item_node;
use crate::object::{self, Content, Object, TYPE_KEYS};
use crate::parse::json::{self, Numbers};
use crate::parse::{self, Syntax};
use crate::patch;
use crate::problem::{Fault, RewriteError};
use crate::read::{Location, Role};
use crate::tree::{ROOT, Tree};
use crate::value::Value;

/// How often a failed edit is retried one level further out, before the whole piece is written anew.
const MAX_RETRIES: usize = 8;

/// One object and its patches, in order.
pub(crate) struct PatchedObject<'a> {
    pub(crate) object: &'a Object,
    pub(crate) place: &'a Location,
    pub(crate) patches: Vec<&'a str>,
}

/// The new text of the piece that all `targets` are in. `newline` is used if the piece has no line end to go by.
pub(crate) fn rewrite(
    text: &str,
    syntax: Syntax,
    targets: &[PatchedObject],
    newline: &str,
) -> Result<String, RewriteError> {
    let tree = parse::parse(text, syntax, limits::ALIAS_BYTES).map_err(unreadable)?;
    let old = Value::from_tree(&tree, ROOT);
    let mut new = old.clone();
    for target in targets {
        let written = match &target.place.role {
            Role::Item(_) if tree.is_sequence(ROOT) => new.step_mut("0"),
            Role::InList(index) => new.step_mut("items").and_then(|items| items.step_mut(&index.to_string())),
            Role::Document | Role::Item(_) => Some(&mut new),
        };
        patch_object(written.ok_or(RewriteError::Unfaithful)?, target)?;
    }
    if new == old {
        return Ok(text.to_owned());
    }

    let style = detect_style::style(text, &tree, syntax, newline_of(text).unwrap_or(newline));
    let mut rewrite_from = usize::MAX;
    for attempt in 0.. {
        let draft = diff::draft(text, &tree, style, &old, &new, rewrite_from);
        // Without its last line end, the piece would run into the next.
        let whole = draft.text.filter(|new| new.ends_with('\n') || !text.ends_with('\n'));
        let reread = whole.map(|text| reread(&text, syntax).map(|tree| (text, tree)));
        match reread {
            Some(Ok((text, tree))) if Value::from_tree(&tree, ROOT) == new => {
                return check_objects(&tree, text.len(), targets).map(|()| text);
            }
            Some(Err(fault)) if rewrite_from == 0 => return Err(invalid(fault)),
            _ if rewrite_from == 0 => break,
            _ => rewrite_from = if attempt < MAX_RETRIES { draft.deepest } else { 0 },
        }
    }
    Err(RewriteError::Unfaithful)
}

/// The first line end of a text.
pub(crate) fn newline_of(text: &str) -> Option<&'static str> {
    text.find('\n').map(|end| if text[..end].ends_with('\r') { "\r\n" } else { "\n" })
}

fn unreadable(fault: Fault) -> RewriteError {
    RewriteError::Unreadable(*fault.problem)
}

fn invalid(fault: Fault) -> RewriteError {
    RewriteError::InvalidResult(*fault.problem)
}

/// Patches see the type that an item inherits from its List, but it is only written out if they change it.
fn patch_object(written: &mut Value, target: &PatchedObject) -> Result<(), RewriteError> {
    let inherits = !matches!(written.get("kind"), Some(Value::String(kind)) if !kind.is_empty());
    if !inherits {
        return target.patches.iter().try_for_each(|patch| patch::apply(written, patch, Numbers::AsKubectl));
    }
    let before = Value::from_json(&target.object.json, Numbers::AsKubectl).map_err(unreadable)?;
    let mut after = before.clone();
    target.patches.iter().try_for_each(|patch| patch::apply(&mut after, patch, Numbers::AsKubectl))?;
    if TYPE_KEYS.iter().all(|key| after.get(key) == before.get(key))
        && let Value::Map(map) = &mut after
    {
        for key in TYPE_KEYS {
            match written.get(key) {
                Some(blank) => map.insert(key.to_owned(), blank.clone()),
                None => map.shift_remove(key),
            };
        }
    }
    *written = after;
    Ok(())
}

fn reread(text: &str, syntax: Syntax) -> Result<Tree, Fault> {
    match syntax {
        Syntax::Json => json::parse_untrusted(text, Numbers::AsKubectl),
        Syntax::Yaml => parse::parse(text, syntax, limits::ALIAS_BYTES),
    }
}

/// Refuses patches after which an object would no longer be read, or be read as something else.
fn check_objects(tree: &Tree, length: usize, targets: &[PatchedObject]) -> Result<(), RewriteError> {
    let role = targets.first().map(|target| &target.place.role);
    let (nodes, item_type) = match role {
        Some(Role::Item(item_type)) => (Vec::from_iter(item_node(tree, length)), Some((**item_type).clone())),
        _ => match (role, object::classify(tree).map_err(invalid)?) {
            (Some(Role::Document), Content::Object) => (vec![ROOT], None),
            (Some(Role::InList(_)), Content::List(items, item_type)) => {
                (tree.children(items).collect(), Some(item_type))
            }
            _ => return Err(RewriteError::Unfaithful),
        },
    };
    for target in targets {
        let index = if let Role::InList(index) = target.place.role { index } else { 0 };
        let node = *nodes.get(index).ok_or(RewriteError::Unfaithful)?;
        let object = object::extract(tree, node, item_type.as_ref()).map_err(invalid)?;
        // An item whose type was removed would take on that of its List.
        if tree.string(tree.target(node), "kind").is_none() && object.kind != target.object.kind {
            return Err(RewriteError::Unfaithful);
        }
    }
    Ok(())
}
