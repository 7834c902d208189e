//! ResourceQuotas with a PriorityClass scope, as the API server's quota plugin applies them (`CheckRequest`).

use super::resolve::CLASS_FIELD;
use crate::framework::facts::Unknown;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::quota::{Counted, Limit};
use crate::kubernetes::resources;
use crate::text::listed;

static EXCEEDED: Rule = Rule {
    id: "priority-quota",
    authority: Authority::Stock,
    summary: "A ResourceQuota with a PriorityClass scope has no room for the pod.",
    explanation: "Every quota whose scopes match must have room for one more such pod, by its status, and each \
        container must state the cpu and memory that the quota counts. Only quotas with a PriorityClass scope are \
        applied, and each pod is weighed alone. The server checks Pods only, so on a template this is a warning.",
};

pub(crate) static STEP: Step = Step { rules: &[&EXCEEDED], run: Run::NewPod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if !review.stands_in_for_server() {
        return;
    }
    for object in review.facts.objects().in_namespace("", "ResourceQuota", review.namespace) {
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
