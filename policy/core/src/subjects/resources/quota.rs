//! ResourceQuotas without a PriorityClass scope, as the API server's quota plugin applies them (`CheckRequest`).

use crate::framework::quotas;
use crate::framework::request::Operation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::{FieldPath, Json};
use crate::kubernetes::object::Body;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::quota::claim_usage;
use crate::kubernetes::storage::Claim;

static EXCEEDED: Rule = Rule {
    id: "resource-quota",
    authority: Authority::Stock,
    summary: "A ResourceQuota has no room for a pod, a claim or another new object.",
    explanation: "Every quota whose scopes match must have room for the object, going by the quota's status. If the \
        quota counts cpu or memory, each container must state them, or get them from a LimitRange. usher checks each \
        new object alone, against the quotas that it is given. The API server checks a workload's pods when they are \
        created, so on a template usher warns. For quotas with a PriorityClass scope, see priority-quota.",
};

pub(super) static POD_CHECK: Step = Step { rules: &[&EXCEEDED], run: Run::NewPod(check_pod) };
pub(super) static OBJECT_CHECK: Step = Step { rules: &[&EXCEEDED], run: Run::Object(check_object) };

fn check_pod<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let help = "ask for less, or have the quota raised";
    quotas::check(review, pod, &quotas::Check { rule: &EXCEEDED, field: "containers", help }, |quota| {
        !quota.has_class_scope()
    });
}

fn check_object(review: &Review<'_>) {
    if !review.stands_in_for_server() || review.operation != Operation::Create || review.is("", "Pod") {
        return;
    }
    let objects = review.facts.objects();
    for object in objects.in_namespace("", "ResourceQuota", review.namespace) {
        let Body::Quota(quota) = &object.body else { continue };
        if quota.has_scopes() {
            continue;
        }
        let Some(resource) = objects.resources().find(|resource| review.is(&resource.group, &resource.kind)) else {
            return;
        };
        let counted_as = [&*resource.plural, &resource.group].join(".");
        for limit in quota.limits.iter().flatten() {
            let wanted = usage(review.object, counted_as.trim_end_matches('.'), &limit.resource);
            let Some(shortfall) = limit.shortfall(wanted, Quantity::ZERO) else { continue };
            let name = review.object.at(&["metadata", "name"]).text();
            let path = FieldPath::default().join("metadata").join("name");
            match review.facts.get(resource, review.namespace, name) {
                Ok(Some(_)) => {}
                Ok(None) => review.report.add(
                    &EXCEEDED,
                    path,
                    format!("{object} {shortfall}"),
                    "delete what is not needed, or have the quota raised",
                ),
                Err(why) => {
                    review.unchecked(&EXCEEDED, path, format_args!("that it exists already, as {object} is full,"), why)
                }
            }
        }
    }
}

/// What a new object takes of one line of a quota. `resource` is its plural and group, as in `deployments.apps`.
fn usage(object: Json<'_>, resource: &str, line: &str) -> Quantity {
    let spec = object.get("spec");
    let count = |number: usize| Quantity::from_units_of("", number as i64);
    if line.strip_prefix("count/") == Some(resource) || (line == resource && !resource.contains('.')) {
        return Quantity::ONE;
    }
    match (resource, line, spec.get("type").text()) {
        ("services", "services.loadbalancers", "LoadBalancer") => Quantity::ONE,
        ("services", "services.nodeports", "NodePort" | "LoadBalancer") => {
            let allocates = spec.get("allocateLoadBalancerNodePorts").as_bool() != Some(false);
            count(spec.get("ports").items().filter(|port| allocates || port.get("nodePort").is_set()).count())
        }
        ("persistentvolumeclaims", ..) => {
            Claim::new(object).map_or(Quantity::ZERO, |claim| claim_usage(&claim.terms, line))
        }
        _ => Quantity::ZERO,
    }
}
