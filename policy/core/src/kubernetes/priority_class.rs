//! PriorityClass objects.

use std::rc::Rc;

use crate::collections::Map;
use crate::json::Json;

pub(crate) const GROUP: &str = "scheduling.k8s.io";
pub(crate) const KIND: &str = "PriorityClass";
pub(crate) const PREEMPTS: &str = "PreemptLowerPriority";
pub(crate) const NEVER: &str = "Never";
const SYSTEM: [(&str, i64); 2] = [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

#[derive(Clone)]
pub(crate) struct Class {
    pub(crate) name: Rc<str>,
    pub(crate) value: i64,
    pub(crate) preemption_policy: &'static str,
    pub(crate) is_default: bool,
    pub(crate) annotations: Rc<Map<Box<str>, Box<str>>>,
}

impl Class {
    pub(crate) fn new(json: Json<'_>) -> Self {
        let annotations = json.at(&["metadata", "annotations"]).members();
        Self {
            name: json.at(&["metadata", "name"]).text().into(),
            value: json.get("value").as_i64().unwrap_or(0),
            preemption_policy: if json.get("preemptionPolicy").text() == NEVER { NEVER } else { PREEMPTS },
            is_default: json.get("globalDefault").is_true(),
            annotations: Rc::new(annotations.map(|entry| (entry.key().into(), entry.text().into())).collect()),
        }
    }

    /// One of the two classes that always exist.
    pub(crate) fn system(name: &str) -> Option<Self> {
        let value = system_value(name)?;
        Some(Self {
            name: name.into(),
            value,
            preemption_policy: PREEMPTS,
            is_default: false,
            annotations: Rc::default(),
        })
    }
}

pub(crate) fn system_names() -> impl Iterator<Item = &'static str> {
    SYSTEM.iter().map(|&(name, _)| name)
}

pub(crate) fn system_value(name: &str) -> Option<i64> {
    SYSTEM.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
}

/// The global default among some classes. After a race there can be two, and the lower wins (`getDefaultPriorityClass`).
pub(crate) fn default_among<'c>(classes: impl Iterator<Item = &'c Class>) -> Option<&'c Class> {
    classes.filter(|class| class.is_default).min_by_key(|class| class.value)
}
