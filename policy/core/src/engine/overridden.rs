//! A Policy or preset in the cluster that has no effect, because the bundle holds one of its name.

use super::store::Role;
use crate::framework::api::Level;
use crate::framework::loaded::{BundleKey, Loaded};
use crate::framework::report::Report;
use crate::framework::request::Context;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::text::digest;

static OVERRIDDEN: Rule = Rule {
    id: "overridden-by-bundle",
    authority: Authority::Added(Level::Warn),
    summary: "A Policy or preset in the cluster has the name of one in the bundle, and is ignored.",
    explanation: "If two objects have the same kind and name, usher uses the one in the bundle. Change the bundle \
        instead, or give the object another name. To move an object from the bundle into the cluster, first create it \
        there with the same spec, and then take it out of the bundle.",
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

pub(super) fn spec_digest(json: Json<'_>) -> String {
    digest(&json.get("spec").canonical())
}
