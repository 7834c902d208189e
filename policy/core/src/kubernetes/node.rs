//! Nodes, and what a pod or a volume asks of one: taints, tolerations and node selector terms.

use std::fmt;

use super::interner::{Interner, Name};
use super::lifecycle::{condition, holds};
use super::object::Object;
use super::quantity::Quantity;
use super::selector::{Comparison, Dialect, Labels, Requirement, Selector};
use crate::json::Json;

pub(crate) const HOSTNAME_LABEL: &str = "kubernetes.io/hostname";
pub(crate) const ZONE_LABEL: &str = "topology.kubernetes.io/zone";
/// The taint that comes with a cordon.
pub(crate) const UNSCHEDULABLE: &str = "node.kubernetes.io/unschedulable";

pub(crate) struct NodeFacts {
    pub(crate) is_cordoned: bool,
    /// Whether it has a condition Ready that does not hold.
    pub(crate) is_down: bool,
    /// Those that keep pods off.
    pub(crate) taints: Box<[Taint]>,
    /// Those with the effect PreferNoSchedule.
    pub(crate) soft_taints: Box<[Taint]>,
    pub(crate) allocatable: Box<[(Name, i64)]>,
    /// Each name of each image, with its size.
    pub(crate) images: Box<[(Name, i64)]>,
    pub(crate) declared_features: Box<[Name]>,
}

impl NodeFacts {
    pub(crate) fn new(node: Json<'_>, interner: &mut Interner) -> Self {
        let status = node.get("status");
        let mut taints = |effects: &[&str]| {
            let wanted =
                node.at(&["spec", "taints"]).items().filter(|json| effects.contains(&json.get("effect").text()));
            let parts =
                wanted.map(|json| ["key", "value", "effect"].map(|field| interner.shared(json.get(field).text())));
            parts.map(|[key, value, effect]| Taint { key, value, effect }).collect()
        };
        let allocatable = status.get("allocatable").if_set().unwrap_or(status.get("capacity"));
        let images = status.get("images").items().flat_map(|image| {
            image.get("names").strings().map(move |name| (name, image.get("sizeBytes").as_i64().unwrap_or(0)))
        });
        Self {
            is_cordoned: node.at(&["spec", "unschedulable"]).is_true(),
            is_down: condition(node, "Ready").if_set().is_some_and(|ready| !holds(ready)),
            taints: taints(&["NoSchedule", "NoExecute"]),
            soft_taints: taints(&["PreferNoSchedule"]),
            allocatable: allocatable
                .members()
                .filter_map(|entry| Some((interner.shared(entry.key()), Quantity::of(entry)?.in_units_of(entry.key()))))
                .collect(),
            images: images.map(|(name, size)| (interner.shared(name), size)).collect(),
            declared_features: status.get("declaredFeatures").strings().map(|name| interner.shared(name)).collect(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Taint {
    pub(crate) key: Name,
    pub(crate) value: Name,
    pub(crate) effect: Name,
}

impl Taint {
    pub(crate) fn of_cordon() -> Self {
        Self { key: UNSCHEDULABLE.into(), value: "".into(), effect: "NoSchedule".into() }
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}{}:{}", self.key, if self.value.is_empty() { "" } else { "=" }, self.value, self.effect)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Toleration<'a> {
    key: &'a str,
    operator: &'a str,
    value: &'a str,
    effect: &'a str,
}

impl<'a> Toleration<'a> {
    pub(crate) fn new(json: Json<'a>) -> Self {
        let [key, operator, value, effect] = ["key", "operator", "value", "effect"].map(|field| json.get(field).text());
        Self { key, operator, value, effect }
    }

    /// Mirrors `ToleratesTaint`.
    pub(crate) fn tolerates(&self, taint: &Taint) -> bool {
        (self.effect.is_empty() || self.effect == &*taint.effect)
            && (self.key.is_empty() || self.key == &*taint.key)
            && match self.operator {
                "" | "Equal" => self.value == &*taint.value,
                "Exists" => true,
                operator => decimal(self.value)
                    .and_then(|bound| Comparison::new(operator, bound))
                    .zip(decimal(&taint.value))
                    .is_some_and(|(comparison, value)| comparison.holds(value)),
            }
    }

    pub(crate) fn compares(&self) -> bool {
        matches!(self.operator, "Gt" | "Lt")
    }
}

/// Mirrors `IsDecimalInteger`: unlike in a selector, `007` and `+7` are no numbers.
fn decimal(text: &str) -> Option<i64> {
    text.parse().ok().filter(|number: &i64| number.to_string() == text)
}

pub(crate) struct NodeTerm {
    pub(crate) labels: Selector<Comparison>,
    fields: Selector,
}

/// A node's one selectable field.
struct Fields<'n>(&'n str);

impl Labels for Fields<'_> {
    fn value(&self, key: &str) -> Option<&str> {
        (key == "metadata.name").then_some(self.0)
    }
}

impl NodeTerm {
    pub(crate) fn new(json: Json<'_>) -> Self {
        Self {
            labels: Selector(json.get("matchExpressions").items().map(Requirement::from_expression).collect()),
            fields: Selector(json.get("matchFields").items().map(Requirement::from_expression).collect()),
        }
    }

    /// The terms of a NodeSelector, one of which has to match. None if there is no selector.
    pub(crate) fn all_of(selector: Json<'_>) -> Option<Vec<Self>> {
        selector.if_set().map(|selector| selector.get("nodeSelectorTerms").items().map(Self::new).collect())
    }

    /// The node that `matchFields` names.
    pub(crate) fn only_name(&self) -> Option<&str> {
        self.fields.0.iter().find_map(|field| {
            if let super::selector::Test::In(names) = &field.test { names.iter().next() } else { None }
        })
    }

    /// An empty term matches nothing.
    pub(crate) fn matches(&self, node: &Object) -> bool {
        self.matches_labels(node) && self.fields.matches(&Fields(&node.name))
    }

    /// As a volume's terms are matched, for which `matchFields` always passes (`CheckNodeAffinity`).
    pub(crate) fn matches_labels(&self, node: &Object) -> bool {
        !(self.labels.0.is_empty() && self.fields.0.is_empty()) && self.labels.matches(&node.labels)
    }

    pub(crate) fn unmet_on(&self, node: &Object) -> String {
        let by_label = self.labels.first_unmet(&node.labels).map(|unmet| shortfall(unmet, node));
        by_label
            .or_else(|| Some(format!("needs {}", self.fields.first_unmet(&Fields(&node.name))?)))
            .unwrap_or_else(|| "is empty".into())
    }
}

pub(crate) fn shortfall<D: Dialect>(unmet: &Requirement<D>, node: &Object) -> String {
    match node.labels.value(&unmet.key) {
        Some(value) => format!("needs {unmet}, and the node has {}={value}", unmet.key),
        None => format!("needs {unmet}, and the node has no such label"),
    }
}
