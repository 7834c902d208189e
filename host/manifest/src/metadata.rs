//! The types that kubectl demands of a top-level object's metadata before it sends anything.

use crate::problem::{Fault, Problem, excerpt};
use crate::tree::{Kind, NodeId, Tree};

#[derive(Clone, Copy)]
enum Shape {
    String,
    Integer,
    Bool,
    Time,
    ListOf(&'static Shape),
    MapOf(&'static Shape),
    Fields(&'static [(&'static str, Shape)]),
}

const OWNER: Shape = Shape::Fields(&[
    ("apiVersion", Shape::String),
    ("kind", Shape::String),
    ("name", Shape::String),
    ("uid", Shape::String),
    ("controller", Shape::Bool),
    ("blockOwnerDeletion", Shape::Bool),
]);

const MANAGED_FIELDS: Shape = Shape::Fields(&[
    ("manager", Shape::String),
    ("operation", Shape::String),
    ("apiVersion", Shape::String),
    ("time", Shape::Time),
    ("fieldsType", Shape::String),
    ("subresource", Shape::String),
]);

const METADATA: Shape = Shape::Fields(&[
    ("name", Shape::String),
    ("generateName", Shape::String),
    ("namespace", Shape::String),
    ("selfLink", Shape::String),
    ("uid", Shape::String),
    ("resourceVersion", Shape::String),
    ("generation", Shape::Integer),
    ("creationTimestamp", Shape::Time),
    ("deletionTimestamp", Shape::Time),
    ("deletionGracePeriodSeconds", Shape::Integer),
    ("labels", Shape::MapOf(&Shape::String)),
    ("annotations", Shape::MapOf(&Shape::String)),
    ("ownerReferences", Shape::ListOf(&OWNER)),
    ("finalizers", Shape::ListOf(&Shape::String)),
    ("managedFields", Shape::ListOf(&MANAGED_FIELDS)),
]);

const OBJECT: Shape = Shape::Fields(&[("apiVersion", Shape::String), ("metadata", METADATA)]);

/// Finds the first field of `object` that kubectl cannot decode.
pub(crate) fn check(tree: &Tree, object: NodeId) -> Result<(), Fault> {
    check_shape(tree, object, OBJECT, &mut Vec::new())
}

fn check_shape<'a>(tree: &'a Tree, written: NodeId, shape: Shape, path: &mut Vec<&'a str>) -> Result<(), Fault> {
    let node = tree.target(written);
    match (shape, tree.kind(node)) {
        (_, Kind::Null) | (Shape::String, Kind::String) | (Shape::Bool, Kind::Bool) => Ok(()),
        (Shape::Integer, Kind::Number) if tree.text(node).parse::<i64>().is_ok() => Ok(()),
        (Shape::Time, Kind::String) if is_timestamp(tree.text(node)) => Ok(()),
        (Shape::ListOf(shape), Kind::Sequence(_)) => {
            tree.children(node).try_for_each(|item| check_shape(tree, item, *shape, path))
        }
        (Shape::MapOf(_) | Shape::Fields(_), Kind::Mapping(_)) => tree.entries(node).try_for_each(|pair| {
            let key = tree.text(pair.key);
            if let Some(shape) = shape.of_field(key) {
                path.push(key);
                check_shape(tree, pair.value, shape, path)?;
                path.pop();
            }
            Ok(())
        }),
        _ => Err(wrong_type(tree, written, &path.join("."), shape.describe())),
    }
}

impl Shape {
    fn of_field(self, key: &str) -> Option<Self> {
        match self {
            Self::MapOf(shape) => Some(*shape),
            Self::Fields(fields) => fields.iter().find(|(name, _)| *name == key).map(|(_, shape)| *shape),
            _ => None,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::String => "a string",
            Self::Integer => "an integer",
            Self::Bool => "a boolean",
            Self::Time => "a time such as 2024-01-15T10:00:00Z",
            Self::ListOf(_) => "a list",
            Self::MapOf(_) | Self::Fields(_) => "a mapping",
        }
    }
}

/// The complaint that `node`, the value of `field`, is not what is `expected`.
pub(crate) fn wrong_type(tree: &Tree, node: NodeId, field: &str, expected: &'static str) -> Fault {
    let advice = match tree.kind(tree.target(node)) {
        Kind::Number | Kind::Bool if expected == Shape::String.describe() => "put it in quotes",
        _ => "correct the value or its indentation",
    };
    Problem::WrongType { field: excerpt(field), expected, found: tree.describe(node), advice }.at(tree.span(node).start)
}

/// Whether the text has the form of an RFC 3339 time.
fn is_timestamp(text: &str) -> bool {
    let fits = |text: &str, pattern: &str| {
        text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(pattern.bytes())
    };
    let Some((time, rest)) = text.split_at_checked(19) else { return false };
    let zone = rest.strip_prefix(['.', ',']).map_or(rest, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    fits(time, "0000-00-00T00:00:00") && ["Z", "+00:00", "-00:00"].iter().any(|pattern| fits(zone, pattern))
}
