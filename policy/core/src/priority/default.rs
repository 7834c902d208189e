//! A default class for each namespace.
//!
//! The server fills in the global default before any webhook runs, so "named none" and "named the
//! global default" look alike there. Both therefore get the namespace's default, offline too.

use super::resolve::{CLASS_FIELD, FILLED_FIELDS, fill};
use crate::api::Level;
use crate::review::{Review, Setting};
use crate::rule::{Authority, Rule, Step};
use crate::sort::sort;
use crate::store::facts::Unknown;

pub(super) static UNUSABLE: Rule = Rule {
    id: "priority-default",
    authority: Authority::Added(Level::Warn),
    summary: "The namespace's default class cannot be given to the pod.",
    explanation: "The class that the Policy names as the default does not exist, or the selectors of two Policies \
        give the namespace different defaults. Create the class or correct the Policy; a pod that names its own \
        class is not affected.",
};

pub(crate) static STEP: Step = Step { rules: &[&UNUSABLE], run: apply };

fn apply(review: &Review<'_>) {
    let Some(pod) = review.new_pod() else { return };
    if !review.policies().iter().any(|policy| policy.priority.has_defaults()) {
        return;
    }
    let is_global_default = |name| review.class(name).is_ok_and(|class| class.is_some_and(|class| class.is_default));
    if pod.class_name().is_some_and(|name| !is_global_default(name)) || pod.is_mirror() {
        return;
    }
    let path = || pod.spec.path_to(CLASS_FIELD);
    let defaults = match defaults_for(review) {
        Ok(defaults) => defaults,
        Err(why) => {
            return review.unchecked(
                &UNUSABLE,
                path(),
                format_args!("the labels of namespace {:?}", review.namespace),
                why,
            );
        }
    };
    let name = match defaults[..] {
        [] => return,
        [name] => name,
        [first, second, ..] => {
            let message =
                format!("two Policies give namespace {:?} a default class: {first:?} and {second:?}", review.namespace);
            return review.report.add(
                &UNUSABLE,
                path(),
                message,
                "name a class in the pod, or make the Policies agree",
            );
        }
    };
    if pod.class_name() == Some(name) {
        return;
    }
    // The server runs its plugin again after a webhook: the values must be the class's, or absent.
    match review.class(name) {
        Ok(None) => {
            let message =
                format!("the default class of namespace {:?} is {name:?}, which does not exist", review.namespace);
            review.refuse_pod(&UNUSABLE, path(), message, "create the class, or name another in the pod");
        }
        Ok(Some(class)) if matches!(review.setting, Setting::Admission(_)) => fill(review, pod, Some(&class)),
        Ok(Some(_)) | Err(_) => {
            review.editor.set_text(pod.spec, CLASS_FIELD, name);
            FILLED_FIELDS.into_iter().for_each(|field| review.editor.remove(pod.spec.get(field)));
        }
    }
    review.note(|| format!("the default class of namespace {:?} is {name:?}", review.namespace));
}

fn defaults_for<'a>(review: &Review<'a>) -> Result<Vec<&'a str>, Unknown<'a>> {
    let mut defaults = Vec::new();
    for policy in review.policies().iter().filter(|policy| policy.priority.has_defaults()) {
        defaults.extend(policy.priority.entry_for(review)?.and_then(|entry| entry.default.as_deref()));
    }
    sort(&mut defaults);
    defaults.dedup();
    Ok(defaults)
}
