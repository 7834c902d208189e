//! Pod groups, whose class decides whom their pods may preempt.

use super::allowed;
use super::class_use::ClassUse;
use crate::framework::api::Collection;
use crate::framework::review::Review;
use crate::framework::rule::{Run, Step};
use crate::json::Json;

struct GroupKind {
    group: &'static str,
    kind: &'static str,
    plural: &'static str,
}

const KINDS: [GroupKind; 6] = [
    GroupKind { group: "scheduling.k8s.io", kind: "PodGroup", plural: "podgroups" },
    GroupKind { group: "scheduling.k8s.io", kind: "CompositePodGroup", plural: "compositepodgroups" },
    GroupKind { group: "scheduling.k8s.io", kind: "Workload", plural: "workloads" },
    GroupKind { group: "scheduling.volcano.sh", kind: "PodGroup", plural: "podgroups" },
    GroupKind { group: "batch.volcano.sh", kind: "Job", plural: "jobs" },
    GroupKind { group: "batch.volcano.sh", kind: "CronJob", plural: "cronjobs" },
];

pub(crate) static STEP: Step = Step { rules: &[], run: Run::Object(check) };

/// In any version, since each release of Kubernetes has had another.
pub(super) fn collections() -> Vec<Collection> {
    KINDS.iter().map(|known| Collection::named(&format!("{}/*", known.group), known.kind, known.plural)).collect()
}

fn check(review: &Review<'_>) {
    if KINDS.iter().any(|known| review.is(known.group, known.kind)) {
        let spec = review.object.get("spec");
        check_group(review, spec.at(&["jobTemplate", "spec"]).if_set().unwrap_or(spec));
    }
}

fn check_group<'a>(review: &Review<'a>, group: Json<'a>) {
    if let Some(used) = ClassUse::in_spec(group) {
        allowed::check(review, used);
    }
    let members = group.get("podGroupTemplates").items().chain(group.get("compositePodGroupTemplates").items());
    members.for_each(|member| check_group(review, member));
}
