//! Which classes a namespace may use.

use super::class::system_value;
use super::resolve::CLASS_FIELD;
use super::settings::NamespaceEntry;
use crate::api::Level;
use crate::policy::Policy;
use crate::review::Review;
use crate::rule::{Authority, Rule, Step};
use crate::store::facts::Unknown;
use crate::words::listed;

pub(super) static NOT_ALLOWED: Rule = Rule {
    id: "priority-not-allowed",
    authority: Authority::Added(Level::Warn),
    summary: "A pod uses a class that its namespace may not use.",
    explanation: "Kubernetes lets any namespace use any class, so one tenant can evict another. \
        priority.namespaces in a Policy is an allow-list: once an entry has `allowed`, a namespace that none lists \
        may use only the global default or no class. kube-system keeps the system classes. Without a list, a \
        system class anywhere else warns.",
};

pub(crate) static STEP: Step = Step { rules: &[&NOT_ALLOWED], run: check };

fn check(review: &Review<'_>) {
    let Some((pod, name)) = review.new_pod().and_then(|pod| Some((pod, pod.class_name()?))) else { return };
    let (namespace, is_system) = (review.namespace, system_value(name).is_some());
    let path = || pod.spec.path_to(CLASS_FIELD);
    if (is_system && namespace == "kube-system") || !review.heeds(&NOT_ALLOWED) {
        return;
    }
    if !review.policies().iter().any(|policy| policy.priority.has_allow_list()) {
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
    let lists = entries.iter().filter_map(|(_, entry)| entry.allowed.as_ref());
    let class = || review.class(name);
    let is_global_default = || class().is_ok_and(|class| class.is_some_and(|class| class.is_default));
    let usable: Vec<&str> = match lists.clone().next() {
        Some(_) if lists.clone().all(|list| list.contains(name)) => return,
        Some(first) => first.iter().filter(|class| lists.clone().all(|list| list.contains(class))).collect(),
        None => {
            // A Policy without a list of its own opens nothing that another has closed.
            let closing = entries.iter().filter(|(policy, _)| policy.priority.has_allow_list());
            let defaults: Vec<_> = closing.filter_map(|(_, entry)| entry.default.as_deref()).collect();
            match class() {
                _ if defaults.contains(&name) => return,
                // Nor does a change that brings its own global default.
                Ok(_) if is_global_default() && !review.is_class_from_manifest(name) => return,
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
    let help = match listed(usable, 20) {
        none if none.is_empty() => {
            "no class is listed for it: leave priorityClassName out, or have the Policy list the namespace".into()
        }
        usable => format!("use one of: {usable}"),
    };
    let role = if is_global_default() { ", the global default," } else { "" };
    review.report.add(
        &NOT_ALLOWED,
        path(),
        format!("class {name:?}{role} is not allowed in namespace {namespace:?}"),
        help,
    );
    let objecting = entries.iter().filter(|(_, entry)| entry.allowed.as_ref().is_some_and(|list| !list.contains(name)));
    review.report.attribute(objecting.map(|(policy, _)| *policy));
}

/// Each Policy that has an entry for the namespace, with that entry.
fn entries_for<'a>(review: &Review<'a>) -> Result<Vec<(&'a Policy, &'a NamespaceEntry)>, Unknown<'a>> {
    let with_entry =
        |policy: &'a Policy| policy.priority.entry_for(review).map(|entry| entry.map(|entry| (policy, entry)));
    review.policies().iter().filter_map(|policy| with_entry(policy).transpose()).collect()
}
