//! References that the API server takes, and that get an object silently collected or frozen.

use super::ancestors::{Ancestry, Links, Resolution, climb, resolve};
use crate::collections::Set;
use crate::framework::api::Level;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::object::OwnerReference;

static MISSING: Rule = Rule {
    id: "owner-missing",
    authority: Authority::Added(Level::Warn),
    summary: "The owner that a reference names does not exist.",
    explanation: "The garbage collector deletes an object within seconds once none of its owners exists. It looks for \
        an owner by kind, name and uid, in the object's own namespace or at cluster scope.",
};

static OTHER_NAMESPACE: Rule = Rule {
    id: "owner-cross-namespace",
    authority: Authority::Added(Level::Warn),
    summary: "An owner is in another namespace.",
    explanation: "An owner reference has no namespace, so the garbage collector does not find such an owner, and \
        deletes the dependent. Use a cluster-scoped owner, or labels and a finalizer. In a live cluster usher cannot \
        search by uid, and reports owner-missing instead.",
};

static STALE_UID: Rule = Rule {
    id: "owner-stale-uid",
    authority: Authority::Added(Level::Warn),
    summary: "An owner has the right name but a different uid.",
    explanation: "This happens when a backup is restored: the owner gets a new uid, so the garbage collector does not \
        find the old one, and deletes the dependent. Put in the new uid, or drop the reference and let the controller \
        adopt the object.",
};

static SCOPE: Rule = Rule {
    id: "owner-scope",
    authority: Authority::Added(Level::Warn),
    summary: "A cluster-scoped object names a namespaced owner.",
    explanation: "The garbage collector cannot resolve the reference, and never touches the object again. If the \
        reference has blockOwnerDeletion, a foreground delete of the owner never ends.",
};

static UNSERVED: Rule = Rule {
    id: "owner-unserved",
    authority: Authority::Added(Level::Warn),
    summary: "An owner's kind or apiVersion is not served.",
    explanation: "The garbage collector leaves the object alone until that kind is served, even if its other owners \
        are deleted. A retired version such as extensions/v1beta1 counts too.",
};

static CYCLE: Rule = Rule {
    id: "owner-cycle",
    authority: Authority::Added(Level::Warn),
    summary: "An object would own itself, directly or through others.",
    explanation: "The members of a cycle keep each other alive after their real owner is deleted. If a reference in \
        the cycle has blockOwnerDeletion, a foreground delete may never end. usher finds cycles of up to 256 \
        objects.",
};

pub(super) const RULES: &[&Rule] = &[&MISSING, &OTHER_NAMESPACE, &STALE_UID, &SCOPE, &UNSERVED, &CYCLE];

pub(crate) static STEP: Step = Step { rules: RULES, run: Run::Object(check) };

pub(super) const MAX_ANCESTORS: usize = 256;

fn check(review: &Review<'_>) {
    let references = review.object.at(&["metadata", "ownerReferences"]);
    if references.is_empty() || !RULES.iter().any(|rule| review.is_enabled(rule)) {
        return;
    }
    let identity = |reference| ["apiVersion", "kind", "name", "uid"].map(|field| Json::get(reference, field).text());
    let before: Set<_> = review.old.at(&["metadata", "ownerReferences"]).items().map(identity).collect();
    let is_new_and_whole = |identity: [&str; 4]| !before.contains(&identity) && !identity.contains(&"");
    for json in references.items().filter(|&json| is_new_and_whole(identity(json))) {
        check_reference(review, json);
    }
}

fn check_reference(review: &Review<'_>, json: Json<'_>) {
    let reference = OwnerReference::new(json, |text| text.into());
    let OwnerReference { api_version, kind, name, uid, .. } = &reference;
    let own_uid = review.object.at(&["metadata", "uid"]).text();
    let report = |rule, message: String, help: &str| review.report.add(rule, json.path(), message, help);
    const COLLECTED: &str = "the garbage collector will delete this object unless it has another owner";
    if &**uid == own_uid {
        return report(&CYCLE, "the object owns itself".into(), "remove the reference");
    }
    match resolve(review.facts, review.namespace, &reference) {
        // Nothing can refer to an object that the server is only now giving its uid.
        Resolution::Owner(_) if own_uid.is_empty() || (review.is_behind_server() && !review.old.is_set()) => {}
        Resolution::Owner(owner) => {
            let Ancestry { objects: above, gap } =
                climb(review.facts, vec![owner], Links::OwnerReferences, MAX_ANCESTORS);
            if let Some(closing) =
                above.iter().find(|ancestor| ancestor.owners.iter().any(|reference| &*reference.uid == own_uid))
            {
                report(
                    &CYCLE,
                    format!("the owner {kind} {name:?} closes a cycle, as this object owns {closing}"),
                    "remove one of the references",
                );
            } else if let Some(why) = gap {
                review.unchecked(&CYCLE, json.path(), format_args!("the owners above {kind} {name}"), why);
            }
        }
        Resolution::Replaced(owner) => {
            report(
                &STALE_UID,
                format!("{owner} has the uid {}, not {uid}, so {COLLECTED}", owner.uid),
                "use the owner's current uid, or drop the reference",
            );
        }
        Resolution::Elsewhere(owner) if !owner.namespace.is_empty() && &*owner.namespace != review.namespace => {
            report(
                &OTHER_NAMESPACE,
                format!("the owner is {owner}, in another namespace, so {COLLECTED}"),
                "use an owner in this namespace or at cluster scope",
            );
        }
        Resolution::Elsewhere(owner) => report(
            &MISSING,
            format!("the uid belongs to {owner}, not to {kind} {name:?}, so {COLLECTED}"),
            "correct the kind and the name",
        ),
        Resolution::Missing => {
            report(
                &MISSING,
                format!("there is no {kind} {name:?} here, so {COLLECTED}"),
                "name an owner that exists in this namespace or at cluster scope",
            );
        }
        Resolution::WrongScope => report(
            &SCOPE,
            format!("{kind} {name:?} is namespaced and this object is not, so it will never be collected"),
            "use a cluster-scoped owner",
        ),
        Resolution::Unserved => report(
            &UNSERVED,
            format!("{api_version} {kind} is not served, so this object will never be collected"),
            "correct the apiVersion or the kind",
        ),
        Resolution::Unknown(why) => {
            // Any of these could be what is hidden, so the strictest of them decides.
            let strictest = [&STALE_UID, &OTHER_NAMESPACE, &UNSERVED, &CYCLE, &MISSING]
                .into_iter()
                .max_by_key(|rule| review.policies().level(rule));
            review.unchecked(strictest.unwrap_or(&MISSING), json.path(), format_args!("the owner {kind} {name}"), why);
        }
    }
}
