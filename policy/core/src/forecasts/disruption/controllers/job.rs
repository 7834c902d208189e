//! The Job controller, as far as it answers the loss of a pod.

use crate::forecasts::disruption::world::{Cause, World};
use crate::json::Json;
use crate::kubernetes::workloads::Reconciler;

const DEFAULT_BACKOFF_LIMIT: i64 = 6;

impl World<'_, '_> {
    /// Mirrors `matchPodFailurePolicy`, for the rules about disruptions.
    pub(in crate::forecasts::disruption) fn count_failure(&mut self, pod: usize, cause: Cause) {
        let Some(job) = self.pods[pod].workload.map(|workload| &mut self.workloads[workload]) else { return };
        let is_about_disruptions = |rule: &Json<'_>| {
            let mut conditions = rule.get("onPodConditions").items();
            conditions.any(|condition| {
                condition.get("type").text() == "DisruptionTarget"
                    && matches!(condition.get("status").text(), "" | "True")
            })
        };
        // A plain delete sets no such condition.
        let rules = job.definition.spec.at(&["podFailurePolicy", "rules"]).items().filter(|_| cause != Cause::Deletion);
        match rules.into_iter().find(is_about_disruptions).unwrap_or_default().get("action").text() {
            "Ignore" => {}
            "FailJob" | "FailIndex" => job.failures = i64::MAX,
            _ => job.failures = job.failures.saturating_add(1),
        }
    }

    pub(in crate::forecasts::disruption) fn has_failed(&self, workload: usize) -> bool {
        let (played, definition) = (&self.workloads[workload], &self.workloads[workload].definition);
        let limit = definition.spec.get("backoffLimit").as_i64().unwrap_or(DEFAULT_BACKOFF_LIMIT);
        let fails_an_index = definition.spec.get("backoffLimitPerIndex").as_i64() == Some(0) && played.failures > 0;
        definition.reconciler == Reconciler::Job && (played.failures > limit || fails_an_index)
    }

    pub(super) fn sync_job(&mut self, workload: usize) {
        let definition = self.workloads[workload].definition.clone();
        if !self.has_failed(workload) {
            let wanted = definition.pods.iter().filter(|(pod, _)| !pod.terminating).count() as i64;
            self.create_replicas(workload, definition.target, wanted - self.count(workload, |_| true));
        } else if !definition.spec.get("backoffLimitPerIndex").is_set() {
            self.workloads[workload].pods.clone().into_iter().for_each(|pod| self.delete(pod, Cause::Controller));
        }
    }
}
