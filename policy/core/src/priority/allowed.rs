//! Which classes a namespace may use.

use super::class::system_value;
use super::resolve::CLASS_FIELD;
use super::settings::NamespaceEntry;
use crate::api::Level;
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
    let mut lists = entries.iter().filter_map(|entry| entry.allowed.as_ref());
    let usable: Vec<&str> = match lists.next() {
        Some(first) => {
            let on_all = |class: &&str| lists.clone().all(|list| list.contains(class));
            if first.contains(name) && on_all(&name) {
                return;
            }
            first.iter().filter(on_all).collect()
        }
        None => {
            let defaults: Vec<_> = entries.iter().filter_map(|entry| entry.default.as_deref()).collect();
            match review.class(name) {
                _ if defaults.contains(&name) => return,
                Ok(Some(class)) if class.is_default => return,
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
    review.report.add(&NOT_ALLOWED, path(), format!("class {name:?} is not allowed in namespace {namespace:?}"), help);
}

/// The entry of each Policy that matches the namespace.
fn entries_for<'a>(review: &Review<'a>) -> Result<Vec<&'a NamespaceEntry>, Unknown<'a>> {
    review.policies().iter().filter_map(|policy| policy.priority.entry_for(review).transpose()).collect()
}
