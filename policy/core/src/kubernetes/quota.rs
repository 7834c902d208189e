//! ResourceQuota objects: which pods they cover, and what they count.

use super::affinity::pod_terms;
use super::pod::Pod;
use super::quantity::Quantity;
use super::resources::{Qos, Side};
use super::selector::{Requirement, Test, Textual};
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

    /// Whether it has a PriorityClass scope, and the pod is in all of its scopes (`podMatchesScopeFunc`).
    pub(crate) fn covers(&self, pod: Pod<'_>) -> bool {
        let is_terminating = || pod.spec.get("activeDeadlineSeconds").as_i64().is_some_and(|seconds| seconds >= 0);
        let in_scope = |scope: &Requirement<Textual>| match &*scope.key {
            CLASS_SCOPE => scope.test.passes(pod.class_name()),
            "Terminating" => is_terminating(),
            "NotTerminating" => !is_terminating(),
            "BestEffort" => Qos::of(pod) == Qos::BestEffort,
            "NotBestEffort" => Qos::of(pod) != Qos::BestEffort,
            "CrossNamespacePodAffinity" => looks_across_namespaces(pod),
            _ => false,
        };
        self.scopes.iter().any(|scope| &*scope.key == CLASS_SCOPE) && self.scopes.iter().all(in_scope)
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
