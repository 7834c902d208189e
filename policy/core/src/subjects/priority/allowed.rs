//! Which classes a namespace may use.

use super::class_use::ClassUse;
use super::lookup::{is_class_from_manifest, is_global_default};
use super::settings::{NamespaceEntry, PrioritySettings};
use crate::collections::distinct;
use crate::framework::api::Level;
use crate::framework::facts::Unknown;
use crate::framework::policy::{InPolicy, Policies, Policy};
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::priority_class::{system_names, system_value};
use crate::text::listed;

pub(super) static NOT_ALLOWED: Rule = Rule {
    id: "priority-not-allowed",
    authority: Authority::Added(Level::Warn),
    summary: "A pod or a pod group uses a class that its namespace may not use.",
    explanation: "This rule denies as soon as a Policy has an `allowed` list. Each namespace may then use only the \
        classes on its list. A namespace without a list may use only the global default class. Pods that name no \
        class get the global default, so add that class to your lists. kube-system may always use the system \
        classes.",
};

pub(crate) static STEP: Step = Step { rules: &[&NOT_ALLOWED], run: Run::NewPod(check_pod) };

/// It may always use the system classes.
const SYSTEM_NAMESPACE: &str = "kube-system";

/// With more ways for the namespace's labels to choose entries, the class stays unchecked.
const MAX_COMBINATIONS: usize = 1024;

/// One Policy's entry for the request's namespace.
#[derive(Clone, Copy)]
struct MatchingEntry<'a> {
    policy: &'a Policy,
    settings: &'a PrioritySettings,
    entry: &'a NamespaceEntry,
}

enum Decision<'a> {
    Allowed,
    Refused {
        usable: Vec<&'a str>,
    },
    /// It depends on whether the class is the global default.
    Unknown(Unknown<'a>),
}

fn check_pod<'a>(review: &Review<'a>, pod: Pod<'a>) {
    // A class that the controller hands down is judged once, with the pod group.
    if let Some(used) = ClassUse::in_spec(pod.spec) {
        check(review, used);
    }
}

pub(super) fn has_allow_list(policies: &Policies) -> bool {
    policies.sections::<PrioritySettings>().any(|found| found.section.has_allow_list())
}

pub(super) fn check<'a>(review: &Review<'a>, used: ClassUse<'a>) {
    let (name, namespace) = (used.name, review.namespace);
    let is_system = system_value(name).is_some();
    if (is_system && namespace == SYSTEM_NAMESPACE) || !review.is_enabled(&NOT_ALLOWED) {
        return;
    }
    if !has_allow_list(review.policies()) {
        if is_system {
            let message = format!("{name} outside kube-system can evict any other pod");
            let help = format!("use a class of your own, or allow it for {namespace:?} in a Policy");
            review.report.push(Violation::new(&NOT_ALLOWED, used.path(), message, help).offending([name]));
        }
        return;
    }
    let entries = match entries_for(review) {
        Ok(entries) => entries,
        Err(why) => return check_under_any_labels(review, used, why),
    };
    match decide(review, name, &entries) {
        Decision::Allowed => {}
        Decision::Refused { usable } => {
            let help = match listed(usable, 20) {
                none if none.is_empty() => {
                    "remove priorityClassName, or list this namespace and class in the Policy".into()
                }
                usable => format!("use one of: {usable}"),
            };
            let violation =
                used.violation(review, &NOT_ALLOWED, &format!("is not allowed in namespace {namespace:?}"), help);
            review.report.push(violation.raised_by(objecting(&entries, name)));
        }
        Decision::Unknown(why) => {
            review.unchecked(&NOT_ALLOWED, used.path(), format_args!("whether {name:?} is the global default"), why);
        }
    }
}

/// None if there is no allow-list.
pub(super) fn usable_classes<'a>(
    review: &Review<'a>,
    global_default: Option<&str>,
) -> Result<Option<Vec<String>>, Unknown<'a>> {
    if !has_allow_list(review.policies()) {
        return Ok(None);
    }
    let entries = entries_for(review)?;
    let named = entries.iter().flat_map(|found| {
        found.entry.allowed.iter().flat_map(|list| list.iter()).chain(found.entry.default.as_deref())
    });
    let mut names: Vec<&str> = named.chain(global_default).collect();
    names.retain(|name| matches!(decide(review, name, &entries), Decision::Allowed));
    if review.namespace == SYSTEM_NAMESPACE {
        system_names().for_each(|name| names.push(name));
    }
    Ok(Some(distinct(names).into_iter().map(String::from).collect()))
}

/// Where the namespace's labels are unknown, there is still an answer if all labels would give the same.
fn check_under_any_labels<'a>(review: &Review<'a>, used: ClassUse<'a>, why: Unknown<'a>) {
    let combinations = possible_entries(review);
    // A pod with the global default gets the namespace's default instead, where there is one.
    let may_be_replaced = !review.pods.is_empty() && matches!(is_global_default(review, used.name), Ok(true));
    let decisions = combinations.iter().map(|entries| match may_be_replaced {
        true if entries.iter().any(|found| found.entry.default.is_some()) => Decision::Unknown(why),
        _ => decide(review, used.name, entries),
    });
    let decisions: Vec<_> = decisions.collect();
    let all = |test: fn(&Decision<'a>) -> bool| !decisions.is_empty() && decisions.iter().all(test);
    if all(|decision| matches!(decision, Decision::Refused { .. })) {
        let fault = format!("is not allowed in namespace {:?}", review.namespace);
        let violation =
            used.violation(review, &NOT_ALLOWED, &fault, "use a class that the Policy lists for the namespace");
        review.report.push(violation.raised_by(combinations.iter().flat_map(|entries| objecting(entries, used.name))));
    } else if !all(|decision| matches!(decision, Decision::Allowed)) {
        review.unchecked_namespace(&NOT_ALLOWED, used.path(), why);
    }
}

fn decide<'a>(review: &Review<'a>, name: &str, entries: &[MatchingEntry<'a>]) -> Decision<'a> {
    let lists = entries.iter().filter_map(|found| found.entry.allowed.as_ref());
    let is_on_all = |class: &&str| lists.clone().all(|list| list.contains(class));
    if let Some(first) = lists.clone().next() {
        return if is_on_all(&name) {
            Decision::Allowed
        } else {
            Decision::Refused { usable: first.iter().filter(is_on_all).collect() }
        };
    }
    // A Policy without a list of its own opens nothing that another has closed.
    let closing = entries.iter().filter(|found| found.settings.has_allow_list());
    let usable: Vec<_> = closing.filter_map(|found| found.entry.default.as_deref()).collect();
    if usable.contains(&name) {
        return Decision::Allowed;
    }
    match is_global_default(review, name) {
        // Nor does a change that brings its own global default.
        Ok(true) if !is_class_from_manifest(review, name) => Decision::Allowed,
        // Offline and unknown it could be the global default, but a gate that stays open is no gate.
        Ok(_) | Err(Unknown::NotLoaded) => Decision::Refused { usable },
        Err(why) => Decision::Unknown(why),
    }
}

fn objecting<'a>(entries: &[MatchingEntry<'a>], name: &str) -> impl Iterator<Item = &'a Policy> {
    let omits = move |found: &&MatchingEntry<'a>| found.entry.allowed.as_ref().is_some_and(|list| !list.contains(name));
    entries.iter().filter(omits).map(|found| found.policy)
}

fn entries_for<'a>(review: &Review<'a>) -> Result<Vec<MatchingEntry<'a>>, Unknown<'a>> {
    let mut entries = Vec::new();
    for InPolicy { policy, section: settings } in review.policies().sections::<PrioritySettings>() {
        entries.extend(settings.entry_for(review)?.map(|entry| MatchingEntry { policy, settings, entry }));
    }
    Ok(entries)
}

/// Each answer that [`entries_for`] could give, or none if they are too many.
fn possible_entries<'a>(review: &Review<'a>) -> Vec<Vec<MatchingEntry<'a>>> {
    let mut combinations = vec![Vec::new()];
    for InPolicy { policy, section: settings } in review.policies().sections::<PrioritySettings>() {
        let choices = settings.possible_entries(review);
        if combinations.len() * choices.len() > MAX_COMBINATIONS {
            return Vec::new();
        }
        let extended = |chosen: &Vec<MatchingEntry<'a>>, choice: Option<&'a NamespaceEntry>| {
            chosen.iter().copied().chain(choice.map(|entry| MatchingEntry { policy, settings, entry })).collect()
        };
        combinations =
            combinations.iter().flat_map(|chosen| choices.iter().map(|&choice| extended(chosen, choice))).collect();
    }
    combinations
}
