//! The machine spec of a CloudStackMachine or CloudStackMachineTemplate, in any version.

use crate::framework::review::Review;
use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, Any};
use crate::kubernetes::schema::{TEXTS, open};

pub(super) const GROUP: &str = "infrastructure.cluster.x-k8s.io";

pub(super) const MODES: [&str; 5] = ["no", "pro", "anti", "soft-pro", "soft-anti"];

pub(super) const GROUP_TYPES: [&str; 4] =
    ["host affinity", "host anti-affinity", "non-strict host affinity", "non-strict host anti-affinity"];

/// For a mode or a group type.
pub(super) fn is_soft(name: &str) -> bool {
    name.starts_with("soft-") || name.starts_with("non-strict ")
}

#[derive(Clone, Copy)]
pub(super) struct Machine<'a> {
    pub(super) spec: Json<'a>,
    pub(super) ids_field: &'static str,
}

impl<'a> Machine<'a> {
    pub(super) fn find(review: &Review<'_>, object: Json<'a>) -> Option<Self> {
        let path: &[&str] = match (review.group, review.kind) {
            (GROUP, "CloudStackMachine") => &["spec"],
            (GROUP, "CloudStackMachineTemplate") => &["spec", "template", "spec"],
            _ => return None,
        };
        let ids_field = if review.version == "v1beta1" { "affinitygroupids" } else { "affinityGroupIDs" };
        Some(Self { spec: object.at(path).if_set()?, ids_field })
    }

    /// The mode's own type is checked with its value.
    pub(super) fn schema(self) -> &'static Schema {
        match self.ids_field {
            "affinitygroupids" => &const { open(&[("affinity", Any), ("affinitygroupids", TEXTS)]) },
            _ => &const { open(&[("affinity", Any), ("affinityGroupIDs", TEXTS)]) },
        }
    }

    pub(super) fn mode(self) -> Json<'a> {
        self.spec.get("affinity")
    }

    pub(super) fn ids(self) -> Json<'a> {
        self.spec.get(self.ids_field)
    }
}
