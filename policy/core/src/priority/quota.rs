//! ResourceQuotas with a PriorityClass scope, as the API server's quota plugin applies them.

use super::resolve::CLASS_FIELD;
use crate::affinity::terms::pod_terms;
use crate::json::Json;
use crate::kube::pod::Pod;
use crate::kube::quantity::Quantity;
use crate::kube::resources::{self, Qos, Side};
use crate::review::Review;
use crate::rule::{Authority, Rule, Step};
use crate::selector::{Requirement, Test, Textual};
use crate::store::facts::Unknown;
use crate::store::object::{Body, Object};
use crate::words::listed;

static EXCEEDED: Rule = Rule {
    id: "priority-quota",
    authority: Authority::Stock,
    summary: "A ResourceQuota with a PriorityClass scope has no room for the pod.",
    explanation: "Every quota whose scopes match must have room for one more such pod, by its status, and each \
        container must state the cpu and memory that the quota counts. Only quotas with a PriorityClass scope are \
        applied, and each pod is weighed alone. The server checks Pods only, so on a template this is a warning.",
};

pub(crate) static STEP: Step = Step { rules: &[&EXCEEDED], run: check };

const CLASS_SCOPE: &str = "PriorityClass";

pub(crate) struct Quota {
    /// Scope names, each with its test of the class name.
    scopes: Vec<Requirement<Textual>>,
    /// None until the quota controller has written a status.
    limits: Option<Vec<Limit>>,
}

struct Limit {
    resource: Box<str>,
    hard: Quantity,
    used: Option<Quantity>,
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

    fn covers(&self, pod: Pod<'_>) -> bool {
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
enum Counted<'q> {
    Pods,
    Resource(Side, &'q str),
}

impl<'q> Counted<'q> {
    fn by(line: &'q str) -> Option<Self> {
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

fn check(review: &Review<'_>) {
    let Some(pod) = review.new_pod().filter(|_| review.stands_in_for_server()) else { return };
    for object in review.facts.store.objects.in_namespace("", "ResourceQuota", review.namespace) {
        match &object.body {
            Body::Quota(quota) if quota.covers(pod) => match &quota.limits {
                Some(limits) => limits.iter().for_each(|limit| check_limit(review, pod, object, limit)),
                None => {
                    let what = format_args!("{object}, which has no status,");
                    review.unchecked(&EXCEEDED, pod.spec.path_to(CLASS_FIELD), what, Unknown::NotLoaded);
                }
            },
            _ => {}
        }
    }
}

fn check_limit(review: &Review<'_>, pod: Pod<'_>, quota: &Object, limit: &Limit) {
    let Limit { resource: line, hard, used } = limit;
    let refuse = |message, help: &str| review.refuse_pod(&EXCEEDED, pod.spec.path_to(CLASS_FIELD), message, help);
    let Some(counted) = Counted::by(line) else { return };
    let wanted = match counted {
        Counted::Pods => Quantity::ONE,
        Counted::Resource(side, name) => {
            let is_silent = |container: &Json<'_>| !resources::stated(*container, side, name).is_set();
            let silent: Vec<_> =
                pod.containers().filter(is_silent).map(|container| container.get("name").text()).collect();
            if matches!(name, "cpu" | "memory") && !silent.is_empty() && !resources::has_pod_level_resources(pod) {
                return refuse(
                    format!("{quota} counts {line}, which is not stated by: {}", listed(silent, 5)),
                    "state it for every container",
                );
            }
            resources::total(pod, side).get(name).copied().unwrap_or_default()
        }
    };
    match used {
        None => refuse(format!("{quota} has not counted its {line} yet"), "retry once its status is complete"),
        Some(used) if wanted != Quantity::ZERO && used.plus(wanted) > *hard => {
            let message = format!("{quota} has {used} of {hard} {line} in use, and the pod needs {wanted} more");
            refuse(message, "ask for less, use another class, or have the quota raised");
        }
        Some(_) => {}
    }
}
