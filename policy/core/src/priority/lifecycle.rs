//! Retiring a class safely: deprecation, deletion, and pods left with an old value.

use super::class::{self, system_value};
use super::resolve::CLASS_FIELD;
use crate::api::Level;
use crate::kube::kinds;
use crate::kube::pod::Pod;
use crate::review::Review;
use crate::rule::{Authority, Rule, Step};
use crate::selector::Selector;
use crate::store::Role;
use crate::store::facts::Unknown;
use crate::store::object::{Body, Object};
use crate::words::{counted, listed};

pub(super) static DEPRECATED: Rule = Rule {
    id: "priority-class-deprecated",
    authority: Authority::Added(Level::Warn),
    summary: "A new pod uses a class annotated usher.dev/deprecated.",
    explanation: "The annotation retires a class without breaking what runs: new pods are refused once a Policy has \
        a priority section, while existing pods and unchanged templates stay updatable. Its value is shown to \
        the user, so let it name the successor. The value \"false\" switches it off.",
};

static STALE: Rule = Rule {
    id: "priority-stale",
    authority: Authority::Added(Level::Warn),
    summary: "A running pod holds a value that its class no longer has.",
    explanation: "A pod keeps the value it was created with, even if its class is deleted or re-created with \
        another. It then preempts and is preempted by the old value. Replace the pod.",
};

static IN_USE: Rule = Rule {
    id: "priority-class-in-use",
    authority: Authority::Added(Level::Warn),
    summary: "A class is deleted while pods still use it.",
    explanation: "The pods keep running, but their controllers can no longer replace them. Annotate the class \
        usher.dev/deprecated, move the workloads, and delete it last.",
};

pub(crate) static POD_STEP: Step = Step { rules: &[&DEPRECATED, &STALE], run: check_pod };
pub(crate) static DELETE_STEP: Step = Step { rules: &[&IN_USE, &class::INVALID], run: check_delete };

fn check_pod(review: &Review<'_>) {
    let Some((pod, name)) = review.new_pod().and_then(|pod| Some((pod, pod.class_name()?))) else { return };
    let path = || pod.spec.path_to(CLASS_FIELD);
    let class = match review.class(name) {
        Ok(class) => class,
        Err(why @ Unknown::LookupFailed(_)) if review.is_behind_server() => {
            return review.unchecked(&DEPRECATED, path(), format_args!("PriorityClass {name:?}"), why);
        }
        Err(_) => return,
    };
    if let Some(stored) = review.stored_pod() {
        check_latched(review, stored, name, class.as_ref().map(|class| class.value));
    }
    if let Some(advice) = class.and_then(|class| class.deprecated) {
        let help = if matches!(&*advice, "" | "true") { "use another class" } else { &advice };
        review.report.add(&DEPRECATED, path(), format!("class {name:?} is deprecated and takes no new pods"), help);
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
    if review.role() != Role::Class {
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
    let Some(pods) = kinds::builtin("", "Pod").filter(|_| review.heeds(&IN_USE)) else { return };
    let listing = review.facts.list(pods, "", &Selector(Vec::new()));
    let uses_class = |object: &&std::rc::Rc<Object>| matches!(&object.body, Body::Pod(pod) if pod.class.as_deref() == Some(name.text()));
    let users: Vec<_> = listing.objects.iter().filter(uses_class).map(|pod| pod.qualified_name()).collect();
    if !users.is_empty() {
        let message = format!("class {name} is still used by {}: {}", counted(users.len(), "pod"), listed(&users, 5));
        let help = format!("annotate it {}, move their workloads to another class, then delete it", class::DEPRECATED);
        review.report.add(&IN_USE, name.path(), message, help);
    } else if let Some(why) = listing.gap {
        review.unchecked(&IN_USE, name.path(), format_args!("which pods use class {name}"), why);
    }
}
