//! Retiring a class safely: deprecation, deletion, and pods left with an old value.

use super::class;
use super::class_use::ClassUse;
use super::lookup::find_class;
use super::settings::PrioritySettings;
use crate::framework::api::Level;
use crate::framework::facts::Unknown;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::FieldPath;
use crate::kubernetes::kinds;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::priority_class::{self, system_value};
use crate::kubernetes::selector::Selector;
use crate::text::{counted, listed};

const ANNOTATION: &str = "usher.dev/deprecated";

pub(super) static DEPRECATED: Rule = Rule {
    id: "priority-class-deprecated",
    authority: Authority::Added(Level::Warn),
    summary: "A new pod uses a class annotated usher.dev/deprecated.",
    explanation: "This rule denies as soon as a Policy sets `priority`. It then blocks new pods of the class, \
        including replacements for running pods. Running pods stay, and you can still update their workloads. usher \
        shows the annotation's value to the user, so name the class to use instead. The value \"false\" means not \
        deprecated.",
};

static STALE: Rule = Rule {
    id: "priority-stale",
    authority: Authority::Added(Level::Warn),
    summary: "A running pod's priority differs from the current value of its class.",
    explanation: "A pod keeps the value it was created with, even if its class is deleted or re-created with another. \
        The scheduler goes on using the old value for preemption. Replace the pod.",
};

pub(super) static IN_USE: Rule = Rule {
    id: "priority-class-in-use",
    authority: Authority::Added(Level::Warn),
    summary: "A class is deleted while pods use it, or is retired while a Policy names it as a default.",
    explanation: "The pods keep running, but their controllers can no longer replace them. Where the class is a \
        namespace's default, every new pod without a class is refused. Change the Policy's default, annotate the \
        class usher.dev/deprecated, move the workloads, and delete it last.",
};

pub(crate) static POD_STEP: Step = Step { rules: &[&DEPRECATED, &STALE], run: Run::NewPod(check_pod) };
pub(crate) static DELETE_STEP: Step = Step { rules: &[&IN_USE, &class::INVALID], run: Run::Object(check_delete) };

pub(crate) static CLASS_STEP: Step = Step { rules: &[], run: Run::Object(check_deprecation) };

fn check_deprecation(review: &Review<'_>) {
    if !review.is(priority_class::GROUP, priority_class::KIND) {
        return;
    }
    let metadata = review.object.get("metadata");
    let advice = metadata.at(&["annotations", ANNOTATION]);
    if advice.as_str().is_some_and(deprecates) && review.policies().level(&DEPRECATED) == Level::Deny {
        check_not_a_default(review, metadata.get("name").text(), advice.path());
    }
}

fn deprecates(annotation: &str) -> bool {
    annotation != "false"
}

pub(crate) fn is_deprecated(class: &Object) -> bool {
    class.class().and_then(|class| class.annotations.get(ANNOTATION)).is_some_and(|advice| deprecates(advice))
}

fn check_not_a_default(review: &Review<'_>, class: &str, path: FieldPath) {
    let sections = review.policies().sections::<PrioritySettings>();
    let naming =
        sections.filter(|found| found.section.namespaces.iter().any(|entry| entry.default.as_deref() == Some(class)));
    let policies = listed(naming.map(|found| format!("{:?}", found.policy.name)), 5);
    if !policies.is_empty() {
        let message = format!(
            "class {class:?} is a default in Policy {policies}, so new pods that rely on the default will be refused"
        );
        review.report.add(&IN_USE, path, message, "give those namespaces another default first");
    }
}

fn check_pod<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let Some(used @ ClassUse { name, .. }) = ClassUse::of(pod) else { return };
    let class = match find_class(review, name) {
        Ok(class) => class,
        Err(why @ Unknown::LookupFailed(_)) if review.is_behind_server() => {
            return review.unchecked(&DEPRECATED, used.path(), format_args!("PriorityClass {name:?}"), why);
        }
        // Offline, a class that was not given has drawn its own warning.
        Err(_) => return,
    };
    if review.is_stored_pod() {
        check_latched(review, pod, name, class.as_ref().map(|class| class.value));
    }
    let advice = class.as_ref().and_then(|class| class.annotations.get(ANNOTATION)).map(|value| &**value);
    if let Some(advice) = advice.filter(|advice| deprecates(advice)) {
        let help = if matches!(advice, "" | "true") { "use another class" } else { advice };
        review.report.push(used.violation(review, &DEPRECATED, "is deprecated and takes no new pods", help));
    }
}

fn check_latched(review: &Review<'_>, pod: Pod<'_>, name: &str, current: Option<i64>) {
    let priority = pod.spec.get("priority");
    let Some(latched) = priority.as_i64().filter(|&latched| current != Some(latched)) else { return };
    let now = current.map_or("no longer exists".into(), |value| format!("now has the value {value}"));
    review.report.add(
        &STALE,
        priority.path(),
        format!("the pod runs at priority {latched}, but class {name:?} {now}"),
        "replace the pod",
    );
}

fn check_delete(review: &Review<'_>) {
    if !review.is(priority_class::GROUP, priority_class::KIND) {
        return;
    }
    let name = review.old.at(&["metadata", "name"]);
    if system_value(name.text()).is_some() {
        return review.report.add(
            &class::INVALID,
            name.path(),
            format!("{name} is built in and cannot be deleted"),
            "leave it",
        );
    }
    if !review.is_enabled(&IN_USE) {
        return;
    }
    check_not_a_default(review, name.text(), name.path());
    let Some(pods) = kinds::builtin("", "Pod") else { return };
    let listing = review.facts.list(pods, "", &Selector::everything());
    let uses_class = |object: &&std::rc::Rc<Object>| matches!(&object.body, Body::Pod(pod) if pod.class.as_deref() == Some(name.text()));
    let users: Vec<_> = listing.objects.iter().filter(uses_class).map(|pod| pod.qualified_name()).collect();
    if !users.is_empty() {
        let message = format!("class {name} is still used by {}: {}", counted(users.len(), "pod"), listed(&users, 5));
        let help = format!("annotate it {ANNOTATION}, move their workloads to another class, then delete it");
        review.report.add(&IN_USE, name.path(), message, help);
    } else if let Some(why) = listing.gap {
        review.unchecked(&IN_USE, name.path(), format_args!("which pods use class {name}"), why);
    }
}
