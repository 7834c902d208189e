//! Running pods that a preset has changed for, or would now select.

use super::{opt_out, selection};
use crate::framework::api::Level;
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::Labels;

static STALE: Rule = Rule {
    id: "preset-stale",
    authority: Authority::Added(Level::Warn),
    summary: "A running pod has an old version of a preset, or lacks a preset that now matches it.",
    explanation: "Presets apply only when a pod is created. Restart the workload to give its pods today's presets. \
        usher reports this when it checks a whole cluster. Even at the level deny, this rule only warns.",
};

pub(super) static STEP: Step = Step { rules: &[&STALE], run: Run::Pod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if opt_out::reason(pod).is_some() || matches!(pod.top.at(&["status", "phase"]).text(), "Succeeded" | "Failed") {
        return;
    }
    for preset in selection::selecting(review, pod) {
        // The presets have just been applied again, which writes their records.
        let record = pod.annotations().get(&preset.annotation_key);
        let message = match record.as_str() {
            Some(_) if record.is_added() => format!("{preset} now selects the pod, which was created without it"),
            Some(version) if record.is_edited() || version != &*preset.version => {
                format!("{preset} has changed since the pod was created")
            }
            _ => continue,
        };
        review
            .report
            .push(Violation::new(&STALE, pod.top.path_to("metadata"), message, how_to_restart(review, pod)).advisory());
    }
}

fn how_to_restart(review: &Review<'_>, pod: Pod<'_>) -> String {
    let is_controller = |owner: &Json<'_>| owner.get("controller").is_true();
    let Some(owner) = pod.metadata().get("ownerReferences").items().find(is_controller) else {
        return "it has no controller, so create it again from its manifest".into();
    };
    let (name, labels, namespace) = (owner.get("name").text(), pod.labels(), review.namespace);
    let deployment = labels.value("pod-template-hash").and_then(|hash| name.strip_suffix(hash)?.strip_suffix('-'));
    match (owner.get("apiVersion").text(), owner.get("kind").text(), deployment) {
        ("apps/v1", "ReplicaSet", Some(deployment)) => {
            format!("run `kubectl rollout restart deployment/{deployment} -n {namespace}`")
        }
        ("apps/v1", kind @ ("StatefulSet" | "DaemonSet"), _) => {
            format!("run `kubectl rollout restart {}/{name} -n {namespace}`", kind.to_lowercase())
        }
        _ => format!("run `kubectl delete pod {} -n {namespace}`", pod.metadata().get("name").text()),
    }
}
