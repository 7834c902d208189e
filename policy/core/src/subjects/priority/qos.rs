//! Classes that are limited to some QoS classes.

use super::class_use::ClassUse;
use super::settings::PrioritySettings;
use crate::framework::api::Level;
use crate::framework::facts::Unknown;
use crate::framework::limit_ranges::{awaits_defaults, fill_from_all};
use crate::framework::policy::InPolicy;

use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::resources::Qos;

pub(super) static QOS: Rule = Rule {
    id: "priority-qos",
    authority: Authority::Added(Level::Warn),
    summary: "A pod's QoS class is not one that its PriorityClass allows.",
    explanation: "This rule denies as soon as a Policy sets `priority.qos`. Priority and QoS are independent in \
        Kubernetes, so a BestEffort pod can outrank a Guaranteed one. priority.qos in a Policy says which QoS classes \
        may use a PriorityClass. A pod is Guaranteed if every container and init container has cpu and memory limits, \
        and requests equal to them. It is BestEffort if no container has a request or limit for cpu or memory. \
        Pod-level resources replace those of the containers, and the defaults of a LimitRange count.",
};

pub(crate) static STEP: Step = Step { rules: &[&QOS], run: Run::NewPod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let Some(used @ ClassUse { name, .. }) = ClassUse::of(pod) else { return };
    let sections = review.policies().sections::<PrioritySettings>();
    let entries = sections.clone().flat_map(|found| &found.section.qos).filter(|entry| entry.classes.contains(name));
    if entries.clone().next().is_none() {
        return;
    }
    let is_allowed = |qos: &Qos| entries.clone().all(|entry| entry.allowed.contains(qos));
    let possible = if awaits_defaults(review, pod) { Qos::possible_for(pod) } else { Vec::new() };
    if !possible.is_empty() && possible.iter().all(is_allowed) {
        return;
    }
    if possible.iter().any(is_allowed) {
        match fill_from_all(review, pod) {
            // As with quotas, only the LimitRanges that usher is given count offline.
            Ok(()) | Err(Unknown::NotLoaded) => {}
            Err(why) => {
                return review.unchecked(
                    &QOS,
                    used.path(),
                    format_args!("the LimitRanges of namespace {:?}", review.namespace),
                    why,
                );
            }
        }
    }
    let qos = Qos::of(pod);
    if is_allowed(&qos) {
        return;
    }
    let allowed: Vec<_> = Qos::ALL.into_iter().filter(is_allowed).collect();
    let help = match allowed.last() {
        Some(Qos::Guaranteed) => "give every container cpu and memory limits with equal requests, or use another class",
        Some(Qos::Burstable) if qos == Qos::BestEffort => {
            "give a container a cpu or memory request, or use another class"
        }
        _ => "use another class",
    };
    let allowed = allowed.into_iter().map(Qos::name).collect::<Vec<_>>().join(" or ");
    let allowed = if allowed.is_empty() { "no" } else { &allowed };
    let fault = format!("is for {allowed} pods, and this one is {}", qos.name());
    let objects = |found: &InPolicy<'_, PrioritySettings>| {
        found.section.qos.iter().any(|entry| entry.classes.contains(name) && !entry.allowed.contains(&qos))
    };
    let violation = used.violation(review, &QOS, &fault, help).offending([name, qos.name()]);
    review.report.push(violation.raised_by(sections.filter(objects).map(|found| found.policy)));
}
