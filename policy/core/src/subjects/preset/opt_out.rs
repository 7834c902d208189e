//! How a pod opts out of presets, and the near misses that do not.

use super::{Preset, PresetKind, Presets};
use crate::framework::api::Level;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::pod::Pod;
use crate::text::nearest;

pub(super) const ANNOTATION: &str = "podpreset.admission.kubernetes.io/exclude";
/// Names the presets that a pod goes without, with commas between them.
pub(super) const BY_NAME: &str = "usher.dev/exclude-presets";
pub(super) const OF_KUBEFLOW: &str = "poddefault.admission.kubeflow.org/exclude";

static NEAR_MISS: Rule = Rule {
    id: "preset-opt-out",
    authority: Authority::Added(Level::Warn),
    summary: "A pod tries to opt out of presets in a way that has no effect.",
    explanation: "Only the annotation podpreset.admission.kubernetes.io/exclude with exactly the value \"true\", on \
        the pod or its template, opts out. \"True\", a label, an annotation on the workload and the draft names \
        opt-out and PodPresetOptOut do nothing. The annotation usher.dev/exclude-presets opts out of the presets that \
        it names, with commas between the names.",
};

pub(crate) static STEP: Step = Step { rules: &[&NEAR_MISS], run: Run::NewPod(check) };

/// Why all presets pass this pod by, if they do.
pub(super) fn reason(pod: Pod<'_>) -> Option<&'static str> {
    if pod.annotations().get(ANNOTATION).text() == "true" {
        return Some("the pod opts out");
    }
    pod.is_mirror().then_some("it is a mirror pod")
}

/// The annotation by which a pod opts out of this preset in particular.
pub(super) fn of_preset<'a>(annotations: Json<'a>, preset: &Preset) -> Option<Json<'a>> {
    let by_name = annotations.get(BY_NAME);
    if by_name.is_set() && names_in(by_name).any(|name| *name == *preset.name) {
        return Some(by_name);
    }
    (preset.kind == PresetKind::PodDefault).then(|| annotations.get(OF_KUBEFLOW)).filter(|entry| entry.text() == "true")
}

fn names_in(annotation: Json<'_>) -> impl Iterator<Item = &str> {
    annotation.text().split(',').map(str::trim).filter(|name| !name.is_empty())
}

/// A name that matches nothing may be that of a preset in another cluster, so only a slip is reported.
fn check_names(review: &Review<'_>, pod: Pod<'_>, annotation: Json<'_>) {
    let Some(presets) = review.facts.loaded.indexes.get::<Presets>() else { return };
    let selecting = presets.selecting(review.namespace, pod.labels());
    for name in
        names_in(annotation).filter(|name| presets.reaching(review.namespace).all(|known| *known.name != **name))
    {
        let known = || selecting.iter().map(|preset| &*preset.name);
        let help = match nearest(name, known()) {
            Some(meant) => format!("did you mean {meant:?}?"),
            None if name.split([' ', ';', '\n']).any(|part| known().any(|known| known == part)) => {
                "put commas between the names".into()
            }
            None => continue,
        };
        review.report.add(&NEAR_MISS, annotation.path(), format!("there is no preset {name:?} to opt out of"), help);
    }
}

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let warn = |entry: Json<'_>, mistake: &str| {
        if reason(pod).is_none() {
            let message = format!("{}: {entry} does not opt out of presets, as {mistake}", entry.key());
            let (key, value) =
                if looks_like_by_name(entry.key()) { (BY_NAME, entry.text()) } else { (ANNOTATION, "true") };
            review.report.add(&NEAR_MISS, entry.path(), message, format!("annotate the pod {key}: {value:?}"));
        }
    };
    for entry in lookalikes(pod.annotations()) {
        if entry.key() == BY_NAME {
            check_names(review, pod, entry);
            continue;
        }
        warn(
            entry,
            if entry.key() == ANNOTATION { "the value must be exactly \"true\"" } else { "that is not the key" },
        );
    }
    lookalikes(pod.labels()).for_each(|entry| warn(entry, "it is a label"));
    if pod.is_template {
        let on_workload = lookalikes(review.object.at(&["metadata", "annotations"]));
        on_workload.for_each(|entry| warn(entry, "it is on the workload and not on its template"));
    }
}

fn lookalikes(map: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let is_alike = |key| looks_like_opt_out(key) || looks_like_by_name(key);
    map.members().filter(move |entry| is_alike(entry.key()) && entry.text() != "false")
}

fn looks_like_by_name(key: &str) -> bool {
    key.starts_with("usher.") && nearest(key, [BY_NAME]).is_some()
}

fn looks_like_opt_out(key: &str) -> bool {
    // Most keys fail this cheap test.
    if !matches!(key.as_bytes(), [.., b'd' | b'D' | b'u' | b'U', b'e' | b'E' | b't' | b'T'] | [.., b'd', b'e', b'd']) {
        return false;
    }
    let letters: String = key.chars().filter(|letter| letter.is_ascii_alphabetic() || *letter == '/').collect();
    let letters = letters.to_ascii_lowercase();
    let name = letters.rsplit('/').next().unwrap_or_default();
    // `podpreset-exclude` under the original prefix is the record of a preset named "exclude".
    let is_record = key.starts_with("podpreset.admission.kubernetes.io/podpreset-")
        || key.starts_with("clusterpodpreset.usher.dev/");
    letters.contains("podpreset")
        && ["exclude", "excluded", "optout"].iter().any(|word| name.ends_with(word))
        && !is_record
}
