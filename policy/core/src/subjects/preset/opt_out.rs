//! How a pod opts out of presets, and the near misses that do not.

use crate::framework::api::Level;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::pod::Pod;

pub(super) const ANNOTATION: &str = "podpreset.admission.kubernetes.io/exclude";

static NEAR_MISS: Rule = Rule {
    id: "preset-opt-out",
    authority: Authority::Added(Level::Warn),
    summary: "Something looks like the preset opt-out, but is not it.",
    explanation: "Only the annotation podpreset.admission.kubernetes.io/exclude with exactly the value \"true\", on \
        the pod or its template, opts out. \"True\", a label, an annotation on the workload and the draft names \
        opt-out and PodPresetOptOut do nothing.",
};

pub(crate) static STEP: Step = Step { rules: &[&NEAR_MISS], run: Run::NewPod(check) };

/// Why presets pass this pod by, if they do.
pub(super) fn reason(pod: Pod<'_>) -> Option<&'static str> {
    if pod.annotations().get(ANNOTATION).text() == "true" {
        return Some("the pod opts out");
    }
    pod.is_mirror().then_some("it is a mirror pod")
}

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let warn = |entry: Json<'_>, mistake: &str| {
        if reason(pod).is_none() {
            let message = format!("{}: {entry} does not opt out of presets, as {mistake}", entry.key());
            review.report.add(&NEAR_MISS, entry.path(), message, format!("annotate the pod {ANNOTATION}: \"true\""));
        }
    };
    for entry in lookalikes(pod.annotations()) {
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
    map.members().filter(|entry| looks_like_opt_out(entry.key()) && entry.text() != "false")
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
