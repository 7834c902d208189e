//! Tells a slip from a field that is newer than usher.

use std::collections::VecDeque;

use crate::framework::report::Violation;
use crate::framework::schema::MISSPELT;
use crate::json::Json;
use crate::kubernetes::affinity::{PREFERRED, REQUIRED};
use crate::kubernetes::openapi::{Shape, Type, types};
use crate::text::listed;

/// The names of the fields that usher judges. Kubernetes does give other known names to new fields, as it did `mode`.
#[rustfmt::skip]
const JUDGED: &[&str] = &[
    // Objects and workloads
    "metadata", "spec", "name", "generateName", "namespace", "labels", "annotations", "ownerReferences", "finalizers",
    "template", "jobTemplate", "replicas", "parallelism", "completions", "selector", "manualSelector", "strategy",
    "updateStrategy", "rollingUpdate", "maxSurge", "maxUnavailable", "minAvailable", "volumeClaimTemplates",
    // Selectors
    "matchLabels", "matchExpressions", "matchFields", "key", "operator", "values", "podSelector", "namespaceSelector",
    // Scheduling
    "priorityClassName", "priority", "preemptionPolicy", "nodeSelector", "nodeName", "schedulerName", "schedulingGates",
    "runtimeClassName", "overhead", "hostNetwork", "tolerations", "effect", "affinity", "nodeAffinity", "podAffinity",
    "podAntiAffinity", REQUIRED, PREFERRED, "nodeSelectorTerms", "preference", "weight", "podAffinityTerm",
    "labelSelector", "topologyKey", "namespaces", "matchLabelKeys", "mismatchLabelKeys", "topologySpreadConstraints",
    "maxSkew", "minDomains", "whenUnsatisfiable", "activeDeadlineSeconds",
    // Containers
    "containers", "initContainers", "image", "resources", "requests", "limits", "ports", "hostPort", "containerPort",
    "restartPolicy", "env", "envFrom", "value", "valueFrom", "volumes", "volumeMounts", "mountPath",
    // Classes and quotas
    "globalDefault", "hard", "scopes", "scopeSelector",
];

/// A selector that loses a member selects more, so no stranger may pass in one.
static SELECTORS: [&Type; 7] = [
    &types::LABEL_SELECTOR,
    &types::LABEL_SELECTOR_REQUIREMENT,
    &types::NODE_SELECTOR,
    &types::NODE_SELECTOR_TERM,
    &types::NODE_SELECTOR_REQUIREMENT,
    &types::SCOPE_SELECTOR,
    &types::SCOPED_RESOURCE_SELECTOR_REQUIREMENT,
];

/// A mapping of a known type.
pub(super) struct Place<'a> {
    pub(super) json: Json<'a>,
    pub(super) of_type: &'static Type,
}

/// What to say of a member that the innermost of `places` does not have. None if it may be a newer field.
#[cold]
pub(super) fn diagnose(member: Json<'_>, places: &[Place<'_>]) -> Option<Violation> {
    let (key, place) = (member.key(), places.last()?);
    // The directives of a strategic merge patch.
    if key.starts_with('$') {
        return None;
    }
    let names = || place.of_type.fields.iter().map(|field| field.name);
    let help = if place.of_type.is(&types::LABEL_SELECTOR) && is_label(member) {
        "put it under matchLabels: without that the selector ignores it".to_owned()
    } else if let Some(meant) = meant_by(key, place.of_type).filter(|_| !is_judged_elsewhere(key, places)) {
        format!("did you mean {meant:?}?")
    } else if JUDGED.contains(&key) {
        right_place(key, places).map_or("remove it".to_owned(), |path| format!("move it to {path}"))
    } else if SELECTORS.iter().any(|selector| selector.is(place.of_type)) {
        format!("use one of: {}", listed(names(), 20))
    } else {
        return None;
    };
    let message = format!("there is no field {key:?} here");
    Some(Violation::new(&MISSPELT, member.path(), message, help).offending([key]))
}

fn is_label(member: Json<'_>) -> bool {
    member.as_str().is_some()
        && !matches!(member.key(), "key" | "operator" | "topologyKey")
        && meant_by(member.key(), &types::LABEL_SELECTOR).is_none()
}

/// `labels` in a pod's spec has strayed, however near another name is. `value` for `values` has not.
fn is_judged_elsewhere(key: &str, places: &[Place<'_>]) -> bool {
    JUDGED.contains(&key) && key.len() > "values".len() && right_place(key, places).is_some()
}

/// The field that a key is a near miss of, or the first words of. One that adds words to a field may be newer.
fn meant_by(key: &str, of_type: &Type) -> Option<&'static str> {
    if key.len() > 60 {
        return None;
    }
    let plain = key.replace(['-', '_'], "").to_ascii_lowercase();
    let names = || of_type.fields.iter().map(|field| field.name);
    let allowed = |name: &str| if name.len() > 7 { 2 } else { 1 };
    let nearest = names()
        .filter(|name| name.len().abs_diff(plain.len()) <= allowed(name))
        .map(|name| (strsim::osa_distance(&plain, &name.to_ascii_lowercase()), name))
        .filter(|&(distance, name)| distance <= allowed(name))
        .min();
    let has_several_words = key.contains(|letter: char| letter.is_ascii_uppercase());
    let cut_short = || names().find(|name| has_several_words && name.starts_with(key));
    nearest.map(|(_, name)| name).or_else(cut_short)
}

/// The nearest place in the object that has such a field.
fn right_place(key: &str, places: &[Place<'_>]) -> Option<String> {
    let candidates = places.iter().rev().enumerate().filter_map(|(steps_up, place)| {
        let below = way_down(key, place.of_type)?;
        Some((steps_up + below.matches('.').count(), place, below))
    });
    let (_, start, below) = candidates.min_by_key(|(steps, ..)| *steps)?;
    Some(format!("{}{below}", start.json.path().dotted).trim_start_matches('.').to_owned())
}

/// The shortest path from a type to a field, such as `.containers[*].env`.
fn way_down(key: &str, from: &'static Type) -> Option<String> {
    let mut queue = VecDeque::from([(String::new(), from)]);
    while let Some((path, of_type)) = queue.pop_front() {
        if of_type.field(key).is_some() {
            return Some(format!("{path}.{key}"));
        }
        for field in of_type.fields.iter().filter(|field| field.name != "status") {
            let each = if matches!(field.shape, Shape::List(_)) { "[*]" } else { "" };
            queue.extend(field.shape.object_type().map(|inner| (format!("{path}.{}{each}", field.name), inner)));
        }
    }
    None
}
