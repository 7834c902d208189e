//! The `requiredPresets` section of a Policy: presets that a pod may not go without.

use super::draft::{Cluster, Draft};
use super::{Preset, inject, opt_out, selection};
use crate::collections::Order;
use crate::framework::api::Level;
use crate::framework::policy::{InPolicy, Section, fields};
use crate::framework::report::{RuleReport, Violation};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::{FieldPath, Json};
use crate::kubernetes::defaults::is_default;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::schema::{Schema, TEXTS};
use crate::kubernetes::selector::Values;

static REQUIRED: Rule = Rule {
    id: "preset-required",
    authority: Authority::Added(Level::Warn),
    summary: "A pod lacks a ClusterPodPreset that a Policy requires.",
    explanation: "This rule denies as soon as a Policy sets `requiredPresets`. Each pod that a required preset \
        selects must get all of the preset's values. usher denies a pod that opts out or sets other values, even with \
        onConflict: keep. If the required preset does not exist, usher only warns.",
};

pub(super) static STEP: Step = Step { rules: &[&REQUIRED], run: Run::NewPod(check) };

/// Names of ClusterPodPresets.
pub(crate) struct RequiredPresets(Values);

impl Section for RequiredPresets {
    const FIELD: &'static str = "requiredPresets";
    const SCHEMA: Schema = TEXTS;

    fn read(list: Json<'_>, _: &[InPolicy<'_, Self>], report: RuleReport<'_>) -> Self {
        Self(fields::names(list, report))
    }

    fn enforced_rules(&self) -> Vec<&'static Rule> {
        if self.0.is_empty() { Vec::new() } else { vec![&REQUIRED] }
    }
}

/// How a pod falls short of a preset.
struct Shortfall {
    path: FieldPath,
    /// Without the pod's list indexes, so that it tells one violation from another.
    subject: String,
    message: String,
    help: &'static str,
}

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let sections = review.policies().sections::<RequiredPresets>();
    if sections.clone().next().is_none() || is_from_a_kubelet(review, pod) {
        return;
    }
    let mut names: Vec<_> = sections.clone().flat_map(|found| found.section.0.iter()).collect();
    names.order();
    names.dedup();
    for name in names {
        let requiring = sections.clone().filter(|found| found.section.0.contains(name)).map(|found| found.policy);
        let path = || pod.top.path_to("metadata");
        let Some(preset) = selection::index(review).and_then(|index| index.cluster_wide(name)) else {
            let message = format!(
                "a Policy requires ClusterPodPreset {name:?}, which is not loaded, so the requirement has no effect"
            );
            let violation = Violation::new(&REQUIRED, path(), message, "add the preset, or correct requiredPresets");
            review.report.push(violation.advisory().offending([name]));
            continue;
        };
        // A tenant's preset can add the selected label, and a tenant can claim that a preset added it.
        if !preset.selector.matches(&pod.labels()) && !preset.selector.matches(&selection::own_labels(review, pod)) {
            continue;
        }
        match review.namespace_matches(&preset.namespace_selector) {
            Ok(false) => {}
            Ok(true) => {
                if let Some(Shortfall { path, subject, message, help }) = shortfall(review, pod, preset) {
                    let violation = Violation::new(&REQUIRED, path, message, help).offending([name, &subject]);
                    review.report.push(violation.raised_by(requiring));
                }
            }
            Err(why) => review.unchecked_namespace(&REQUIRED, path(), why),
        }
    }
}

/// Anyone can annotate a pod as a mirror pod.
fn is_from_a_kubelet(review: &Review<'_>, pod: Pod<'_>) -> bool {
    pod.is_mirror() && (review.is_stored_pod() || review.user.get("username").text().starts_with("system:node:"))
}

fn shortfall<'a>(review: &Review<'a>, pod: Pod<'a>, preset: &'a Preset) -> Option<Shortfall> {
    let annotations = pod.annotations();
    let from_all = Some(annotations.get(opt_out::ANNOTATION)).filter(|annotation| annotation.text() == "true");
    if let Some(annotation) = from_all.or_else(|| opt_out::of_preset(annotations, preset)) {
        let message = format!("the pod opts out of {preset}, which a Policy requires");
        let help = "opt out of the other presets only, by naming them in usher.dev/exclude-presets";
        return Some(Shortfall { path: annotation.path(), subject: "opt-out".into(), message, help });
    }
    // A snapshot holds only part of a running pod, so there the preset's annotation has to tell.
    if review.is_stored_pod() {
        return (!annotations.get(&preset.annotation_key).is_set()).then(|| Shortfall {
            path: pod.top.path_to("metadata"),
            subject: String::new(),
            message: format!("the pod was created without {preset}, which a Policy requires"),
            help: "replace the pod",
        });
    }
    // Whatever applying it once more would change, the pod lacks.
    let is_default_class = |name: &str| inject::is_default_class(review, name);
    let cluster = Cluster { version: review.facts.version(), is_default_class: &is_default_class };
    let mut draft = Draft::new(&review.editor, pod, &cluster);
    draft.is_strict = true;
    let shortfall = match draft.write_all(&[preset.offer(review.facts.arena)]) {
        Err(conflict) => Some(Shortfall {
            message: format!("{}, and a Policy requires that preset", conflict.message()),
            help: "remove the other value, or make it equal to the required one",
            path: conflict.path,
            subject: conflict.subject,
        }),
        Ok(()) => {
            // The server leaves some defaults out of the pod that it sends.
            let missing = draft.writes.iter().find(|write| write.replaces_a_value() || !is_default(write.value));
            missing.map(|write| write.value).or(draft.is_too_large().then_some(pod.spec)).map(|value| Shortfall {
                message: format!("the pod lacks {} from {preset}, which a Policy requires", value.path().dotted),
                help: "resolve the conflict that keeps the preset out; `usher explain --pod` shows it",
                path: value.path(),
                subject: value.key().into(),
            })
        }
    };
    draft.roll_back_to(0);
    shortfall
}
