//! The values that pods give a numeric label, and the prefix labels derived from them.

use super::declaration::{Declaration, declarations};
use crate::framework::api::{Level, Phase};
use crate::framework::request::Context;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::names::split_at_slash;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::integer;
use crate::text::digest;

pub(crate) static OUT_OF_RANGE: Rule = Rule {
    id: "numeric-label",
    authority: Authority::Added(Level::Warn),
    summary: "A pod's numeric label has an integer that Gt and Lt would miss.",
    explanation: "This rule denies as soon as a Policy sets `numericLabels`. Gt and Lt cover 0 to the label's max in \
        the Policy. With a max of up to 1000, usher lists the values as text, so they also miss a number with leading \
        zeros, such as 007. A value that is not an integer is allowed, and matches neither Gt nor Lt.",
};

static UNDERIVED: Rule = Rule {
    id: "numeric-prefix-labels",
    authority: Authority::Added(Level::Warn),
    summary: "A running pod lacks the prefix labels of its numeric label, or has wrong ones.",
    explanation: "With a max above 1000, usher adds prefix labels to each pod, and Gt and Lt select on them. A pod \
        that is older than the Policy's entry has none, so Gt and Lt miss it. Replace the pod, or change any of its \
        labels or annotations so that usher sees it again.",
};

pub(crate) static DERIVE_STEP: Step = Step { rules: &[], run: Run::Pod(derive) };
pub(crate) static CHECK_STEP: Step = Step { rules: &[&OUT_OF_RANGE, &UNDERIVED], run: Run::Pod(check) };

const DOMAIN: &str = ".numeric.usher.dev";

/// The level is in the prefix and the key's own prefix is hashed, so any key gives valid, distinct keys.
pub(super) fn derived_key(key: &str, level: u32) -> String {
    match key.split_once('/') {
        Some((prefix, name)) => format!("p{level}.{}{DOMAIN}/{name}", digest(prefix)),
        None => format!("p{level}{DOMAIN}/{key}"),
    }
}

pub(crate) fn is_derived(key: &str) -> bool {
    key.starts_with('p') && split_at_slash(key).is_some_and(|(prefix, _)| prefix.ends_with(DOMAIN))
}

fn value_of(labels: Json<'_>, declaration: &Declaration) -> Option<u64> {
    integer(labels.get(&declaration.key).text())?.try_into().ok()
}

/// The derived labels that a pod should have: `v`, `v/10`, `v/100` and so on.
fn wanted(review: &Review<'_>, labels: Json<'_>) -> Vec<(String, String)> {
    let mut wanted = Vec::new();
    for declaration in declarations(review.policies()).filter(|declaration| declaration.levels() > 0) {
        let Some(value) = value_of(labels, declaration).filter(|&value| value <= declaration.max) else { continue };
        wanted.extend(
            (0..declaration.levels())
                .map(|level| (derived_key(&declaration.key, level), (value / 10_u64.pow(level)).to_string())),
        );
    }
    wanted
}

fn derive<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if declarations(review.policies()).next().is_none() {
        return;
    }
    let labels = pod.labels();
    if !pod.is_template && review.old_version(pod).is_some_and(|old| keeps_metadata(old, pod)) {
        return;
    }
    let wanted = wanted(review, labels);
    for label in
        labels.members().filter(|label| is_derived(label.key()) && wanted.iter().all(|(key, _)| key != label.key()))
    {
        review.editor.remove(label);
    }
    wanted.iter().for_each(|(key, value)| review.editor.set_text(labels, key, value));
}

/// An update that touches neither labels nor annotations stays a no-op, even under a new declaration.
fn keeps_metadata(old: Pod<'_>, new: Pod<'_>) -> bool {
    old.labels().same_as(new.labels()) && old.annotations().same_as(new.annotations())
}

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let labels = pod.labels();
    for declaration in declarations(review.policies()) {
        let Some(value) = value_of(labels, declaration) else { continue };
        let (Declaration { key, max }, label) = (declaration, labels.get(&declaration.key));
        if value > *max {
            let message = format!("{key} is {value}, above its declared max of {max}, so Gt and Lt would miss the pod");
            review.report.add(&OUT_OF_RANGE, label.path(), message, "use a smaller value, or raise max in the Policy");
        } else if declaration.levels() == 0 && label.text() != itoa::Buffer::new().format(value) {
            review.report.add(
                &OUT_OF_RANGE,
                label.path(),
                format!("{key} is {label}, which a list of values would miss"),
                format!("write it as \"{value}\""),
            );
        }
    }
    // Anywhere else the labels have just been derived.
    let is_unmutated =
        review.is_stored_pod() || (review.context == Context::Admission(Phase::Validate) && review.is_new(pod));
    if is_unmutated
        && let Some((key, value)) =
            wanted(review, labels).into_iter().find(|(key, value)| labels.get(key).text() != value)
    {
        let message = format!("the pod lacks the prefix label {key}={value}, so Gt and Lt cannot match it");
        review.report.add(&UNDERIVED, labels.path(), message, "replace the pod, or annotate it through the webhook");
    }
}
