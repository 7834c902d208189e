//! RuntimeClass objects.

use super::limit_range::{ResourceList, resource_list};
use crate::json::Json;

pub(crate) const GROUP: &str = "node.k8s.io";
pub(crate) const KIND: &str = "RuntimeClass";

/// What a class adds to the pods that name it.
pub(crate) struct RuntimeClass {
    pub(crate) overhead: ResourceList,
    /// The class's `scheduling`, as JSON.
    pub(crate) scheduling: Box<str>,
}

impl RuntimeClass {
    /// None if only its metadata was kept.
    pub(crate) fn new(json: Json<'_>) -> Option<Self> {
        if !["handler", "overhead", "scheduling"].iter().any(|field| json.get(field).is_set()) {
            return None;
        }
        Some(Self {
            overhead: resource_list(json.at(&["overhead", "podFixed"])),
            scheduling: json.get("scheduling").compact().into(),
        })
    }
}
