//! Pod templates that usher sees and does not judge.

use super::identity::near_kind;
use crate::collections::Set;
use crate::framework::api::Level;
use crate::framework::policy::GROUP;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule};
use crate::json::{Json, Kind, quoted};
use crate::kubernetes::kinds;
use crate::kubernetes::workloads::is_template_path;
use crate::text::listed;

pub(super) static UNCHECKED_TEMPLATE: Rule = Rule {
    id: "unchecked-template",
    authority: Authority::Added(Level::Warn),
    summary: "An unknown kind holds a pod template, or looks like a misspelt kind.",
    explanation: "usher does not check the template, so you would learn of a problem only when a pod is refused. \
        Correct the kind, or list the kind and its templates under `workloads` in a Policy.",
};

/// Their objects hold patterns and patches for the pods of others, and make none.
const POLICY_GROUPS: &[&str] = &[GROUP, "settings.k8s.io", "kyverno.io", "policies.kyverno.io"];

/// Deeper than any real template.
const MAX_DEPTH: usize = 24;
const MAX_PATHS: usize = 10;

pub(super) fn check(review: &Review<'_>) {
    let (group, kind) = (review.group, review.kind);
    let is_built_in = review.workload.map_or_else(|| kinds::builtin(group, kind).is_some(), |row| row.is_builtin());
    if is_built_in || POLICY_GROUPS.contains(&group) {
        return;
    }
    let unjudged = unjudged_templates(review);
    if let Some(near) = near_kind(review) {
        // A kind in the wrong case is an error already.
        if !unjudged.is_empty() || !review.report.has_errors() {
            let message = format!("the object is not checked, because the kind {kind:?} is unknown");
            let help = format!("did you mean {:?}?", near.kind);
            review.report.add(&UNCHECKED_TEMPLATE, review.object.path_to("kind"), message, help);
        }
    } else if let Some(first) = unjudged.first()
        // A missing apiVersion is an error already, and the kind may well be one that usher checks.
        && !(review.version.is_empty() && review.report.has_errors())
    {
        let message = format!("this looks like a pod template, and usher does not check it in a {kind}");
        review.report.add(&UNCHECKED_TEMPLATE, first.path(), message, lines_to_add(review, &unjudged));
    }
}

fn lines_to_add(review: &Review<'_>, templates: &[Json<'_>]) -> String {
    if !review.group.contains('.') {
        return "correct the apiVersion and the kind, or check the objects that are made from this one".into();
    }
    let mut seen = Set::default();
    let paths = templates.iter().map(|&template| general_path(template)).filter(|path| seen.insert(path.clone()));
    let paths = listed(paths.take(MAX_PATHS).map(|path| quoted(&path)), MAX_PATHS);
    format!("add to a Policy's spec: workloads: [{{kind: {}.{}, templates: [{paths}]}}]", review.kind, review.group)
}

fn unjudged_templates<'a>(review: &Review<'a>) -> Vec<Json<'a>> {
    let mut found = Vec::new();
    for member in review.object.members().filter(|member| !matches!(member.key(), "metadata" | "status")) {
        collect_templates(member, MAX_DEPTH, &mut found);
    }
    if !found.is_empty() {
        let judged: Set<_> = review.pods.iter().map(|pod| pod.top.path().pointer).collect();
        found.retain(|template| !judged.contains(&template.path().pointer));
    }
    found
}

fn collect_templates<'a>(json: Json<'a>, depth_left: usize, found: &mut Vec<Json<'a>>) {
    if json.at(&["spec", "containers"]).items().any(is_container) {
        found.push(json);
    } else if let Some(depth_left) = depth_left.checked_sub(1) {
        json.members().chain(json.items()).for_each(|inner| collect_templates(inner, depth_left, found));
    }
}

fn is_container(json: Json<'_>) -> bool {
    ["name", "image"].iter().any(|field| json.get(field).non_empty().is_some())
}

/// The path as a Policy writes it, with `[*]` for a position, and for a key that a path cannot spell.
fn general_path(json: Json<'_>) -> String {
    let holder = json.parent();
    if !holder.parent().exists() {
        return json.key().to_owned();
    }
    if holder.kind() == Kind::Array || json.key().contains(['.', '[']) || !is_template_path(json.key()) {
        return general_path(holder) + "[*]";
    }
    format!("{}.{}", general_path(holder), json.key())
}
