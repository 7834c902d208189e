//! A default class for each namespace.
//!
//! The server fills in the global default before any webhook runs, so "named none" and "named the
//! global default" look alike there. Both therefore get the namespace's default, offline too.

use super::lookup::{find_class, is_global_default};
use super::resolve::{CLASS_FIELD, FILLED_FIELDS, fill};
use super::settings::{NamespaceEntry, PrioritySettings};
use crate::collections::Order;
use crate::framework::api::Level;
use crate::framework::facts::Unknown;
use crate::framework::request::Context;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::pod::Pod;

pub(super) static UNUSABLE: Rule = Rule {
    id: "priority-default",
    authority: Authority::Added(Level::Warn),
    summary: "The namespace's default class cannot be given to the pod.",
    explanation: "This rule denies as soon as a Policy sets `default` for a namespace. The class that the Policy names \
        as the default does not exist, or the selectors of two Policies give the namespace different defaults. Create \
        the class or correct the Policy; a pod that names its own class is not affected.",
};

pub(crate) static STEP: Step = Step { rules: &[&UNUSABLE], run: Run::NewPod(apply) };

fn apply<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if !review.policies().sections::<PrioritySettings>().any(|found| found.section.has_defaults()) || pod.is_mirror() {
        return;
    }
    let path = || pod.spec.path_to(CLASS_FIELD);
    if let Some(named) = pod.class_name() {
        match is_global_default(review, named) {
            Ok(true) => {}
            Err(why @ Unknown::LookupFailed(_)) => {
                return review.unchecked(
                    &UNUSABLE,
                    path(),
                    format_args!("whether {named:?} is the global default"),
                    why,
                );
            }
            // Offline, a class that was not given has drawn its own warning.
            Ok(false) | Err(_) => return,
        }
    }
    let defaults = match defaults_for(review) {
        Ok(defaults) => defaults,
        Err(why) => {
            return review.unchecked_namespace(&UNUSABLE, path(), why);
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
    match find_class(review, name) {
        Ok(None) => {
            let message =
                format!("the default class of namespace {:?} is {name:?}, which does not exist", review.namespace);
            review.refuse_pod(&UNUSABLE, path(), message, "create the class, or name another in the pod");
        }
        Ok(Some(class)) if matches!(review.context, Context::Admission(_)) => fill(review, pod, Some(&class)),
        Ok(Some(_)) | Err(_) => {
            review.editor.set_text(pod.spec, CLASS_FIELD, name);
            FILLED_FIELDS.into_iter().for_each(|field| review.editor.remove(pod.spec.get(field)));
        }
    }
    review.note(|| format!("the default class of namespace {:?} is {name:?}", review.namespace));
}

pub(super) fn defaults_for<'a>(review: &Review<'a>) -> Result<Vec<&'a str>, Unknown<'a>> {
    let mut defaults = Vec::new();
    for found in review.policies().sections::<PrioritySettings>().filter(|found| found.section.has_defaults()) {
        let default = |entry: Option<&'a NamespaceEntry>| entry?.default.as_deref();
        let entry = found.section.entry_for(review).or_else(|why| match found.section.possible_entries(review)[..] {
            [first, ref others @ ..] if others.iter().all(|&other| default(other) == default(first)) => Ok(first),
            _ => Err(why),
        });
        defaults.extend(default(entry?));
    }
    defaults.order();
    defaults.dedup();
    Ok(defaults)
}
