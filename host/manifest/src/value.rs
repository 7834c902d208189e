//! A JSON value that keeps the order of keys and the spelling of numbers.

use indexmap::IndexMap;

use crate::parse::json::{self, Numbers};
use crate::problem::Fault;
use crate::scalar::push_json_string;
use crate::tree::{Kind, NodeId, ROOT, Tree};

pub(crate) type Map = IndexMap<String, Value>;

/// Equality ignores the order of keys.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// Null, a boolean or a number, as JSON spells it.
    Literal(String),
    String(String),
    List(Vec<Value>),
    Map(Box<Map>),
}

impl Value {
    pub(crate) fn from_json(text: &str, numbers: Numbers) -> Result<Self, Fault> {
        Ok(Self::from_tree(&json::parse_untrusted(text, numbers)?, ROOT))
    }

    pub(crate) fn from_tree(tree: &Tree, node: NodeId) -> Self {
        match tree.kind(node) {
            Kind::Null | Kind::Bool | Kind::Number => Self::Literal(tree.text(node).to_owned()),
            Kind::String | Kind::Merge => Self::String(tree.text(node).to_owned()),
            Kind::Alias(target) => Self::from_tree(tree, target as usize),
            Kind::Sequence(_) => Self::List(tree.children(node).map(|item| Self::from_tree(tree, item)).collect()),
            Kind::Mapping(_) => {
                let mut map = Box::<Map>::default();
                for pair in tree.entries(node) {
                    map.insert(tree.text(pair.key).to_owned(), Self::from_tree(tree, pair.value));
                }
                Self::Map(map)
            }
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Map(map) = self { map.get(key) } else { None }
    }

    /// The entry or item that one step of a JSON Pointer names.
    pub(crate) fn step_mut(&mut self, step: &str) -> Option<&mut Self> {
        match self {
            Self::Map(map) => map.get_mut(step),
            Self::List(items) => items.get_mut(list_index(step)?),
            _ => None,
        }
    }

    /// Whether this is a collection with something in it.
    pub(crate) fn has_children(&self) -> bool {
        match self {
            Self::List(items) => !items.is_empty(),
            Self::Map(map) => !map.is_empty(),
            _ => false,
        }
    }

    /// Levels of nesting; 0 for a scalar.
    pub(crate) fn levels(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::levels).max().unwrap_or(0),
            Self::Map(map) => 1 + map.values().map(Self::levels).max().unwrap_or(0),
            _ => 0,
        }
    }

    pub(crate) fn to_json(&self) -> String {
        let mut out = String::new();
        self.push_json(&mut out);
        out
    }

    fn push_json(&self, out: &mut String) {
        match self {
            Self::Literal(text) => out.push_str(text),
            Self::String(text) => push_json_string(out, text),
            Self::List(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    item.push_json(out);
                }
                out.push(']');
            }
            Self::Map(map) => {
                out.push('{');
                for (index, (key, value)) in map.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    push_json_string(out, key);
                    out.push(':');
                    value.push_json(out);
                }
                out.push('}');
            }
        }
    }
}

/// A list index as RFC 6901 spells it: no sign and no leading zero.
pub(crate) fn list_index(step: &str) -> Option<usize> {
    if step != "0" && step.starts_with(['0', '+']) { None } else { step.parse().ok() }
}
