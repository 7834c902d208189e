//! Which classes a namespace may use.

use super::lookup::{is_class_from_manifest, is_global_default};
use super::resolve::CLASS_FIELD;
use super::settings::{NamespaceEntry, PrioritySettings};
use crate::framework::api::Level;
use crate::framework::facts::Unknown;
use crate::framework::policy::{InPolicy, Policy};
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::priority_class::system_value;
use crate::text::listed;

pub(super) static NOT_ALLOWED: Rule = Rule {
    id: "priority-not-allowed",
    authority: Authority::Added(Level::Warn),
    summary: "A pod uses a class that its namespace may not use.",
    explanation: "Kubernetes lets any namespace use any class, so one tenant can evict another. \
        priority.namespaces in a Policy is an allow-list: once an entry has `allowed`, a namespace that none lists \
        may use only the global default or no class. kube-system keeps the system classes. Without a list, a \
        system class anywhere else warns.",
};

pub(crate) static STEP: Step = Step { rules: &[&NOT_ALLOWED], run: Run::NewPod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let Some(name) = pod.class_name() else { return };
    let (namespace, is_system) = (review.namespace, system_value(name).is_some());
    let path = || pod.spec.path_to(CLASS_FIELD);
    if (is_system && namespace == "kube-system") || !review.is_enabled(&NOT_ALLOWED) {
        return;
    }
    if !review.policies().sections::<PrioritySettings>().any(|found| found.section.has_allow_list()) {
        if is_system {
            let message = format!("{name} outside kube-system can evict any other pod");
            review.report.add(
                &NOT_ALLOWED,
                path(),
                message,
                format!("use a class of your own, or allow it for {namespace:?} in a Policy"),
            );
        }
        return;
    }
    let entries = match entries_for(review) {
        Ok(entries) => entries,
        Err(why) => {
            return review.unchecked(&NOT_ALLOWED, path(), format_args!("the labels of namespace {namespace:?}"), why);
        }
    };
    let lists = entries.iter().filter_map(|found| found.entry.allowed.as_ref());

    let usable: Vec<&str> = match lists.clone().next() {
        Some(_) if lists.clone().all(|list| list.contains(name)) => return,
        Some(first) => first.iter().filter(|class| lists.clone().all(|list| list.contains(class))).collect(),
        None => {
            // A Policy without a list of its own opens nothing that another has closed.
            let closing = entries.iter().filter(|found| found.settings.has_allow_list());
            let defaults: Vec<_> = closing.filter_map(|found| found.entry.default.as_deref()).collect();
            if defaults.contains(&name) {
                return;
            }
            match is_global_default(review, name) {
                // Nor does a change that brings its own global default.
                Ok(true) if !is_class_from_manifest(review, name) => return,
                // Offline and unknown it could be the global default, but a gate that stays open is no gate.
                Ok(_) | Err(Unknown::NotLoaded) => defaults,
                Err(why) => {
                    return review.unchecked(
                        &NOT_ALLOWED,
                        path(),
                        format_args!("whether {name:?} is the global default"),
                        why,
                    );
                }
            }
        }
    };
    let help: String = match listed(usable, 20) {
        none if none.is_empty() => {
            "no class is listed for it: leave priorityClassName out, or have the Policy list the namespace".into()
        }
        usable => format!("use one of: {usable}"),
    };
    let role = if matches!(is_global_default(review, name), Ok(true)) { ", the global default," } else { "" };
    let message = format!("class {name:?}{role} is not allowed in namespace {namespace:?}");
    let objecting =
        entries.iter().filter(|found| found.entry.allowed.as_ref().is_some_and(|list| !list.contains(name)));
    review
        .report
        .push(Violation::new(&NOT_ALLOWED, path(), message, help).raised_by(objecting.map(|found| found.policy)));
}

/// One Policy's entry for the request's namespace.
struct MatchingEntry<'a> {
    policy: &'a Policy,
    settings: &'a PrioritySettings,
    entry: &'a NamespaceEntry,
}

fn entries_for<'a>(review: &Review<'a>) -> Result<Vec<MatchingEntry<'a>>, Unknown<'a>> {
    let mut entries = Vec::new();
    for InPolicy { policy, section: settings } in review.policies().sections::<PrioritySettings>() {
        entries.extend(settings.entry_for(review)?.map(|entry| MatchingEntry { policy, settings, entry }));
    }
    Ok(entries)
}
