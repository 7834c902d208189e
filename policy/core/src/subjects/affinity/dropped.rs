//! Fields of a pod affinity term that an older API server drops (`dropDisabledMatchLabelKeysFieldInPodAffinity`).

use crate::framework::api::Level;
use crate::framework::request::Context;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::affinity::pod_terms;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::version::Feature;

static DROPPED: Rule = Rule {
    id: "affinity-field-dropped",
    authority: Authority::Added(Level::Warn),
    summary: "The cluster's Kubernetes version drops a field of a pod affinity term.",
    explanation: "Kubernetes 1.30 removes matchLabelKeys and mismatchLabelKeys from pod affinity without a warning, \
        so the term selects more pods than it was meant to. Write the labels into the labelSelector.",
};

pub(crate) static STEP: Step = Step { rules: &[&DROPPED], run: Run::NewPod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let version = review.facts.version();
    // The server has dropped them before it asks for validation.
    if version.has(Feature::MatchLabelKeysInPodAffinity) || matches!(review.context, Context::Admission(_)) {
        return;
    }
    let fields = pod_terms(pod)
        .into_iter()
        .flat_map(|term| ["matchLabelKeys", "mismatchLabelKeys"].map(|key| term.json.get(key)));
    for field in fields.filter(|field| !field.is_empty()) {
        let message = format!("Kubernetes {version} drops {}, so the term selects more pods", field.key());
        review.report.add(&DROPPED, field.path(), message, "write the labels into the labelSelector");
    }
}
