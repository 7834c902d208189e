//! FROZEN: the requirements of the first release's module, which cannot state its own.
//!
//! This is what that release's hosts did for it, and the only place in a host that names rule ids,
//! workload kinds or a pod's fields. A new rule or kind belongs in the module, never here.

mod admission;
mod placement;
mod reading;

mod resources;

pub(crate) use placement::forecast;

pub use resources::{Resource, WATCHED};

use crate::requirements::GroupKind;
use crate::{Level, RuleInfo};
use resources::{CLUSTER_POD_PRESETS, NAMESPACES, POD_PRESETS, PRIORITY_CLASSES};

pub(crate) fn manifest_kinds() -> Vec<GroupKind> {
    [PRIORITY_CLASSES, POD_PRESETS, CLUSTER_POD_PRESETS, NAMESPACES].map(Resource::group_kind).into()
}

pub(crate) fn unchecked_rule() -> RuleInfo {
    RuleInfo {
        id: "unchecked".into(),
        level: Level::Warn,
        configurable: true,
        stock: false,
        summary: "A rule needs something that usher was not told.".into(),
        explanation: String::new(),
    }
}
