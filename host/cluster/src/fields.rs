//! Cuts an object down to what the module reads, so that nothing secret is kept or written.

use serde_json::{Map, Value};
use usher_runtime::Collection;
use usher_runtime::requirements::{FieldFilter, Keys, Reading};

/// How much of each object is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Detail {
    Whole,
    /// The server leaves out everything else, so a Secret's data never arrives.
    Metadata,
}

/// What a [`Reading`] says of one collection.
pub(crate) struct Projection {
    pub(crate) collection: Collection,
    pub(crate) detail: Detail,
    filters: Vec<FieldFilter>,
}

impl Projection {
    pub(crate) fn new(collection: &Collection, reading: &Reading) -> Self {
        let kind = collection.group_kind();
        let (mut detail, mut filters) = (Detail::Metadata, reading.filters.clone());
        if let Some(fields) = reading.kinds.iter().find(|fields| fields.kind == kind) {
            detail = if fields.metadata_only { Detail::Metadata } else { Detail::Whole };
            filters.extend_from_slice(&fields.filters);
        }
        Self { collection: collection.clone(), detail, filters }
    }

    pub(crate) fn whole(collection: &Collection) -> Self {
        Self { collection: collection.clone(), detail: Detail::Whole, filters: Vec::new() }
    }

    /// The filtered object, as JSON on one line, which takes a fraction of the memory of a tree.
    pub(crate) fn apply(&self, mut object: Map<String, Value>) -> String {
        // A list's items have no kind, and metadata comes as a PartialObjectMetadata.
        object.insert("apiVersion".into(), self.collection.api_version.clone().into());
        object.insert("kind".into(), self.collection.kind.clone().into());
        let mut object = Value::Object(object);
        for filter in &self.filters {
            retain(&mut object, &filter.path, &filter.keep);
        }
        object.to_string()
    }
}

/// Where the path leads to no mapping, nothing changes.
fn retain(value: &mut Value, path: &[String], keep: &Keys) {
    match (value, path) {
        (Value::Object(members), []) => members.retain(|key, _| is_kept(key, keep)),
        (Value::Array(items), [step, rest @ ..]) if step == "*" => {
            items.iter_mut().for_each(|item| retain(item, rest, keep));
        }
        (Value::Object(members), [step, rest @ ..]) if step == "*" => {
            members.values_mut().for_each(|member| retain(member, rest, keep));
        }
        (Value::Object(members), [step, rest @ ..]) => {
            if let Some(member) = members.get_mut(step) {
                retain(member, rest, keep);
            }
        }
        _ => {}
    }
}

fn is_kept(key: &str, keep: &Keys) -> bool {
    let matches = |pattern: &String| match pattern.strip_suffix('*') {
        Some(prefix) => key.starts_with(prefix),
        None => key == pattern,
    };
    match keep {
        Keys::Only(patterns) => patterns.iter().any(matches),
        Keys::Except(patterns) => !patterns.iter().any(matches),
    }
}

#[cfg(test)]
mod tests;
