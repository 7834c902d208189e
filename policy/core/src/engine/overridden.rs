//! An object in the cluster that has no effect, because the bundle holds one of its name.

use super::store::Role;
use crate::framework::api::Level;
use crate::framework::loaded::{BundleKey, Loaded};
use crate::framework::report::Report;
use crate::framework::request::Context;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::object::Object;
use crate::subjects::priority::lifecycle::is_deprecated;
use crate::text::digest;

static OVERRIDDEN: Rule = Rule {
    id: "overridden-by-bundle",
    authority: Authority::Added(Level::Warn),
    summary: "usher ignores an object in the cluster, because the bundle has one of the same name.",
    explanation: "If two objects have the same kind and name, usher uses the one in the bundle. For a Policy or a \
        preset, change the bundle instead, or give the object another name. To move one from the bundle into the \
        cluster, first create it there with the same spec, and then take it out of the bundle. A Namespace in the \
        bundle hides the labels of the real one, and a PriorityClass hides its value and its annotations.",
};

pub(super) static CHECKS: &[&Step] = &[&Step { rules: &[&OVERRIDDEN], run: Run::Object(check) }];

fn check(review: &Review<'_>) {
    // A file under review is usually the next version of the bundle itself.
    if review.context == Context::Manifest || !review.pods.is_empty() {
        return;
    }
    let role = Role::of(review.group, review.kind);
    if matches!(role, Role::Policy | Role::Preset(_)) {
        let key = role.key(review.kind, review.namespace, review.object.at(&["metadata", "name"]).text());
        check_against_bundle(review.facts.loaded, &key, review.object, &review.report);
    }
}

pub(super) fn check_against_bundle(loaded: &Loaded, key: &BundleKey, json: Json<'_>, report: &Report) {
    if loaded.bundled_specs.get(key).is_some_and(|bundled| *bundled != spec_digest(json)) {
        let message = format!("the bundle holds another {} named {:?}, so this one has no effect", key.kind, key.name);
        report.add(
            &OVERRIDDEN,
            json.path_to("metadata").join("name"),
            message,
            "change the bundle, or use another name",
        );
    }
}

/// For a Namespace or a PriorityClass of the cluster that has just been loaded.
pub(super) fn check_hidden(loaded: &Loaded, stored: &Object, json: Json<'_>, report: &Report) {
    let Some(in_force) = loaded.objects.get(stored.group(), &stored.kind, "", &stored.name) else { return };
    let is_same = match (stored.class(), in_force.class()) {
        (Some(a), Some(b)) => {
            (a.value, a.is_default, a.preemption_policy) == (b.value, b.is_default, b.preemption_policy)
                && (is_deprecated(in_force) || !is_deprecated(stored))
        }
        _ => {
            let (own, other) = (&stored.labels.0, &in_force.labels.0);
            own.len() == other.len() && own.iter().all(|label| other.contains(label))
        }
    };
    if !is_same {
        let what = if stored.class().is_some() { "settings or annotations" } else { "labels" };
        let message =
            format!("{stored} has different {what} in the bundle and in the cluster; usher uses the bundle's");
        report.add(
            &OVERRIDDEN,
            json.path_to("metadata").join("name"),
            message,
            "take it out of the bundle, or make the two equal",
        );
    }
}

pub(super) fn spec_digest(json: Json<'_>) -> String {
    digest(&json.get("spec").canonical())
}
