//! ResourceQuota objects: which pods they cover, and what they count.

use super::affinity::pod_terms;
use super::interner::Interner;
use super::pod::Pod;
use super::quantity::Quantity;
use super::resources::{self, Qos, Side, Units};
use super::selector::{Requirement, Test, Textual};
use super::storage::Terms;
use crate::json::Json;

const CLASS_SCOPE: &str = "PriorityClass";

pub(crate) struct Quota {
    /// Scope names, each with its test of the class name.
    scopes: Vec<Requirement<Textual>>,
    /// None until the quota controller has written a status.
    pub(crate) limits: Option<Vec<Limit>>,
}

pub(crate) struct Limit {
    pub(crate) resource: Box<str>,
    pub(crate) hard: Quantity,
    pub(crate) used: Option<Quantity>,
}

impl Quota {
    pub(crate) fn new(json: Json<'_>) -> Self {
        let (spec, status) = (json.get("spec"), json.get("status"));
        let plain = spec.get("scopes").strings().map(|scope| Requirement { key: scope.into(), test: Test::Exists });
        let expressions = spec.at(&["scopeSelector", "matchExpressions"]).items();
        let selected = expressions
            .map(|json| Requirement { key: json.get("scopeName").text().into(), ..Requirement::from_expression(json) });
        let limit = |hard: Json<'_>| {
            let used = Quantity::of(status.get("used").get(hard.key()));
            Some(Limit { resource: hard.key().into(), hard: Quantity::of(hard)?, used })
        };
        Self {
            scopes: plain.chain(selected).collect(),
            limits: status.get("hard").if_set().map(|hard| hard.members().filter_map(limit).collect()),
        }
    }

    pub(crate) fn has_scopes(&self) -> bool {
        !self.scopes.is_empty()
    }

    pub(crate) fn has_class_scope(&self) -> bool {
        self.scopes.iter().any(|scope| &*scope.key == CLASS_SCOPE)
    }

    /// Whether a pod of this PriorityClass is in all of its scopes (`podMatchesScopeFunc`).
    pub(crate) fn covers(&self, class: Option<&str>, pod: &Usage) -> bool {
        self.scopes.iter().all(|scope| match &*scope.key {
            CLASS_SCOPE => scope.test.passes(class),
            "Terminating" => pod.has_deadline,
            "NotTerminating" => !pod.has_deadline,
            "BestEffort" => pod.qos == Qos::BestEffort,
            "NotBestEffort" => pod.qos != Qos::BestEffort,
            "CrossNamespacePodAffinity" => pod.looks_across_namespaces,
            _ => false,
        })
    }
}

impl Limit {
    /// Why there is no room for `wanted`, if `added` has come to what the status counts.
    pub(crate) fn shortfall(&self, wanted: Quantity, added: Quantity) -> Option<String> {
        let (Self { resource, hard, .. }, used) = (self, self.used?.plus(added));
        if wanted == Quantity::ZERO || used.plus(wanted) <= *hard {
            return None;
        }
        Some(format!("has {used} of {hard} {resource} in use, and no room for {wanted} more"))
    }
}

/// A pod as quotas and the scheduler count it.
#[derive(Clone)]
pub(crate) struct Usage {
    pub(crate) requests: Units,
    limits: Units,
    pub(crate) qos: Qos,
    /// For requests and then limits: whether a container leaves out cpu, and memory.
    unstated: [[bool; 2]; 2],
    has_deadline: bool,
    looks_across_namespaces: bool,
}

impl Usage {
    pub(crate) fn of(pod: Pod<'_>) -> Self {
        Self::new(pod, &mut Interner::default())
    }

    pub(crate) fn new(pod: Pod<'_>, interner: &mut Interner) -> Self {
        let [requests, limits] = Side::BOTH.map(|side| Units::new(resources::total(pod, side), interner));
        let is_unstated = |side, name| {
            !resources::has_pod_level_resources(pod)
                && pod.containers().any(|container| !resources::stated(container, side, name).is_set())
        };
        Self {
            unstated: Side::BOTH.map(|side| ["cpu", "memory"].map(|name| is_unstated(side, name))),
            requests,
            limits,
            qos: Qos::of(pod),
            has_deadline: pod.spec.get("activeDeadlineSeconds").as_i64().is_some_and(|seconds| seconds >= 0),
            looks_across_namespaces: looks_across_namespaces(pod),
        }
    }

    /// Whether the quota refuses the pod for not stating what this line counts (`Constraints`).
    pub(crate) fn leaves_out(&self, line: &Counted<'_>) -> bool {
        let Counted::Resource(side, name) = *line else { return false };
        let [requests, limits] = self.unstated;
        let [cpu, memory] = if side == Side::Requests { requests } else { limits };
        (name == "cpu" && cpu) || (name == "memory" && memory)
    }

    pub(crate) fn of_line(&self, line: &Counted<'_>) -> Quantity {
        match *line {
            Counted::Pods => Quantity::ONE,
            Counted::Resource(Side::Requests, name) => Quantity::from_units_of(name, self.requests.of(name)),
            Counted::Resource(Side::Limits, name) => Quantity::from_units_of(name, self.limits.of(name)),
        }
    }
}

fn looks_across_namespaces(pod: Pod<'_>) -> bool {
    pod_terms(pod)
        .iter()
        .any(|term| !term.json.get("namespaces").is_empty() || term.json.get("namespaceSelector").is_set())
}

/// What a line of a quota counts on a pod.
pub(crate) enum Counted<'q> {
    Pods,
    Resource(Side, &'q str),
}

impl<'q> Counted<'q> {
    /// Mirrors `podComputeUsageHelper`.
    pub(crate) fn by(line: &'q str) -> Option<Self> {
        let is_standard = |name: &str| matches!(name, "cpu" | "memory" | "ephemeral-storage");
        match (line.strip_prefix("requests."), line.strip_prefix("limits.")) {
            _ if matches!(line, "pods" | "count/pods") => Some(Self::Pods),
            (Some("storage"), _) => None,
            (Some(name), _) => Some(Self::Resource(Side::Requests, name)),
            (_, Some(name)) => is_standard(name).then_some(Self::Resource(Side::Limits, name)),
            _ => (is_standard(line) || line.starts_with("hugepages-")).then_some(Self::Resource(Side::Requests, line)),
        }
    }
}

/// What a new claim takes of one line of a quota.
pub(crate) fn claim_usage(claim: &Terms, line: &str) -> Quantity {
    let of_class = format!("{}.storageclass.storage.k8s.io/", claim.class_name());
    match line.strip_prefix(&of_class).unwrap_or(line) {
        "persistentvolumeclaims" | "count/persistentvolumeclaims" => Quantity::ONE,
        "requests.storage" => claim.size,
        _ => Quantity::ZERO,
    }
}
