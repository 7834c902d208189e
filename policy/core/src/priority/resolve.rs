//! The API server's Priority plugin: a pod's class becomes its value, once, at creation.

use super::class::{Class, PREEMPTS, check_preemption_policy};
use crate::json::Json;
use crate::kube::names::{DNS_SUBDOMAIN_FORM, is_dns_subdomain};
use crate::kube::pod::Pod;
use crate::review::{Review, Setting};
use crate::rule::{Authority, Rule, Step};
use crate::words::{listed, nearest};

static UNKNOWN: Rule = Rule {
    id: "priority-class-unknown",
    authority: Authority::Stock,
    summary: "A pod names a PriorityClass that does not exist.",
    explanation: "The API server refuses such a Pod. It accepts the template, whose controller then fails to make \
        any pod, so there this is a warning. Offline, the classes count as known once the bundle or the cluster \
        files hold one, or with --complete.",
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
    explanation: "The three are latched when the pod is created. Replace the pod to change them.",
};

pub(crate) static STEP: Step = Step { rules: &[&UNKNOWN, &MISMATCH, &IMMUTABLE], run: resolve };

pub(super) const CLASS_FIELD: &str = "priorityClassName";
pub(super) const FILLED_FIELDS: [&str; 2] = ["priority", "preemptionPolicy"];

fn resolve(review: &Review<'_>) {
    let Some(pod) = review.pod else { return };
    match review.new_pod() {
        Some(_) if review.stands_in_for_server() => admit(review, pod),
        // The server will give the template's pods the default, and the checks must see them so.
        Some(_) if pod.is_template && pod.class_name().is_none() && review.is_behind_server() => {
            if let Ok(Some(default)) = review.global_default() {
                review.editor.set_text(pod.spec, CLASS_FIELD, &default.name);
            }
        }
        None if review.stands_in_for_server() => {
            review.old_pod().into_iter().for_each(|old| keep_latched(review, pod, old))
        }
        _ => {}
    }
}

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
        Some(name) => match review.class(name) {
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
        None if review.setting == Setting::Fragment => return,
        None => match review.global_default() {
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
    match (nearest(name, review.class_names()), listed(review.class_names(), 10)) {
        (Some(near), _) => format!("did you mean {near:?}?"),
        (None, known) if known.is_empty() => "create the class first".into(),
        (None, known) => format!("create the class first, or use one of: {known}"),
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
    if let Some(class) = class {
        review.editor.set_text(pod.spec, CLASS_FIELD, &class.name);
    }
    if matches!(review.setting, Setting::Admission(_)) {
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
