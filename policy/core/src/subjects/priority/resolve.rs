//! The API server's Priority plugin: a pod's class becomes its value, once, at creation.

use super::allowed::{NOT_ALLOWED, has_allow_list};
use super::class::check_preemption_policy;
use super::lookup::{class_names, find_class, global_default};

use crate::framework::facts::Unknown;
use crate::framework::request::Context;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::names::{DNS_SUBDOMAIN_FORM, is_dns_subdomain};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::priority_class::{Class, PREEMPTS};
use crate::text::{listed, nearest};

pub(crate) static UNKNOWN: Rule = Rule {
    id: "priority-class-unknown",
    authority: Authority::Stock,
    summary: "A pod names a PriorityClass that does not exist.",
    explanation: "The API server refuses such a Pod, and so does usher. A Deployment or another workload gets only a \
        warning: the API server accepts the workload, but refuses its pods. To fail CI on that warning, pass \
        --deny-warnings. usher needs your PriorityClasses for this rule, from the bundle, --cluster or --live.",
};

static MISMATCH: Rule = Rule {
    id: "priority-mismatch",
    authority: Authority::Stock,
    summary: "A pod's priority or preemptionPolicy is not that of its class.",
    explanation: "The API server fills both fields in from the class, and refuses a pod that states other values. \
        Leave them out and name a class instead.",
};

static IMMUTABLE: Rule = Rule {
    id: "priority-immutable",
    authority: Authority::Stock,
    summary: "An update changes a pod's class, priority or preemptionPolicy.",
    explanation: "All three are fixed when the pod is created. Replace the pod to change them.",
};

pub(crate) static STEP: Step = Step { rules: &[&UNKNOWN, &MISMATCH, &IMMUTABLE], run: Run::Pod(resolve) };

pub(super) const CLASS_FIELD: &str = "priorityClassName";
pub(super) const FILLED_FIELDS: [&str; 2] = ["priority", "preemptionPolicy"];

fn resolve<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if !review.stands_in_for_server() {
        if pod.is_template && pod.class_name().is_none() && review.is_behind_server() {
            assume_global_default(review, pod);
        }
    } else if review.is_new(pod) {
        admit(review, pod);
    } else if let Some(old) = review.old_version(pod) {
        keep_latched(review, pod, old);
    }
}

/// The server will give a template's pods the default, and the checks must see them so.
fn assume_global_default<'a>(review: &Review<'a>, pod: Pod<'a>) {
    match global_default(review) {
        Ok(Some(default)) => review.editor.set_text(pod.spec, CLASS_FIELD, &default.name),
        Err(why @ Unknown::LookupFailed(_)) if has_allow_list(review.policies()) => {
            review.unchecked(&NOT_ALLOWED, pod.spec.path_to(CLASS_FIELD), "which class is the global default", why);
        }
        Ok(None) | Err(_) => {}
    }
}

/// Gives a pod the value that the scheduler will see. A class that is not known has been reported by then.
pub(crate) fn fill_for_scheduler<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let class = pod.class_name().map_or_else(|| global_default(review), |name| find_class(review, name));
    if let Ok(Some(class)) = class
        && !pod.spec.get("priority").is_set()
    {
        review.editor.set_integer(pod.spec, "priority", class.value);
        review.editor.set_text(pod.spec, "preemptionPolicy", class.preemption_policy);
    }
}

/// Mirrors `admitPod`.
fn admit<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let class_path = || pod.spec.path_to(CLASS_FIELD);
    check_preemption_policy(pod.spec, review.report.under(&MISMATCH));
    let class = match pod.class_name() {
        Some(name) if !is_dns_subdomain(name) => {
            return review.report.add(
                &UNKNOWN,
                class_path(),
                format!("{name:?} cannot be the name of a class"),
                DNS_SUBDOMAIN_FORM,
            );
        }
        Some(name) => match find_class(review, name) {
            Ok(Some(class)) => Some(class),
            Ok(None) => {
                return review.refuse_pod(
                    &UNKNOWN,
                    class_path(),
                    format!("there is no PriorityClass {name:?}"),
                    other_classes(review, name),
                );
            }
            Err(why) => {
                return review.unchecked(
                    &UNKNOWN,
                    class_path(),
                    format_args!("that PriorityClass {name:?} exists"),
                    why,
                );
            }
        },
        None if review.context == Context::Fragment => return,
        None => match global_default(review) {
            Ok(default) => default,
            Err(why) => {
                let stated = FILLED_FIELDS.map(|field| pod.spec.get(field));
                let unusual =
                    |field: &Json<'_>| field.as_i64().is_some_and(|value| value != 0) || field.text() == "Never";
                if let Some(field) = stated.into_iter().find(unusual) {
                    review.unchecked(
                        &MISMATCH,
                        field.path(),
                        format_args!("that the default class gives {field}"),
                        why,
                    );
                }
                return;
            }
        },
    };
    check_stated(review, pod, class.as_ref());
    fill(review, pod, class.as_ref());
}

fn other_classes(review: &Review<'_>, name: &str) -> String {
    match (nearest(name, class_names(review)), listed(class_names(review), 10)) {
        (Some(near), _) => format!("did you mean {near:?}?"),
        (None, known) if known.is_empty() => "create the class first".into(),
        (None, known) => format!("create the class first; these exist: {known}"),
    }
}

fn check_stated(review: &Review<'_>, pod: Pod<'_>, class: Option<&Class>) {
    let (value, policy) = class.map_or((0, PREEMPTS), |class| (class.value, class.preemption_policy));
    let refuse = |stated: Json<'_>, computed: &dyn std::fmt::Display| {
        let source = class.map_or("a pod without a class gets".into(), |class| {
            format!(
                "{} {:?} gives",
                if pod.class_name().is_some() { "class" } else { "the global default class" },
                class.name
            )
        });
        let message = format!("{} is {stated}, but {source} {computed}", stated.key());
        review.refuse_pod(&MISMATCH, stated.path(), message, "remove the field: the server fills it in from the class");
    };
    let [stated_value, stated_policy] = FILLED_FIELDS.map(|field| pod.spec.get(field));
    if stated_value.as_i64().is_some_and(|stated| stated != value) {
        refuse(stated_value, &value);
    }
    if stated_policy.as_str().is_some_and(|stated| stated != policy) {
        refuse(stated_policy, &policy);
    }
}

/// Writes a class into a pod. A file gets only the name, so that it stays valid if the class is re-created.
pub(super) fn fill<'a>(review: &Review<'a>, pod: Pod<'a>, class: Option<&Class>) {
    if let Some(class) = class
        && pod.class_name() != Some(&class.name)
    {
        review.editor.set_text(pod.spec, CLASS_FIELD, &class.name);
    }
    if matches!(review.context, Context::Admission(_)) {
        review.editor.set_integer(pod.spec, "priority", class.map_or(0, |class| class.value));
        review.editor.set_text(pod.spec, "preemptionPolicy", class.map_or(PREEMPTS, |class| class.preemption_policy));
    }
}

fn keep_latched<'a>(review: &Review<'a>, pod: Pod<'a>, old: Pod<'a>) {
    for field in FILLED_FIELDS {
        if let (None, Some(latched)) = (pod.spec.get(field).if_set(), old.spec.get(field).if_set()) {
            review.editor.set(pod.spec, field, latched);
        }
    }
    for field in FILLED_FIELDS.into_iter().chain([CLASS_FIELD]) {
        let (before, after) = (old.spec.get(field), pod.spec.get(field));
        let same = if field == CLASS_FIELD { before.text() == after.text() } else { before.same_as(after) };
        if !same {
            let message = format!("{field} cannot change from {before} to {after}");
            review.report.add(&IMMUTABLE, pod.spec.path_to(field), message, "keep the value, or replace the pod");
        }
    }
}
