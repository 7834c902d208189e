//! What each of Kubernetes' workload controllers does when it looks at its pods.

mod daemon_set;
mod deployment;
mod job;
mod replica_set;
mod stateful_set;

pub(super) use deployment::Pace;
pub(super) use stateful_set::partition;

use super::world::{PlayedPod, State, World};
use crate::json::Json;
use crate::kubernetes::workloads::Reconciler;

pub(super) fn is_on_delete(spec: Json<'_>) -> bool {
    spec.at(&["updateStrategy", "type"]).text() == "OnDelete"
}

impl<'a> World<'_, 'a> {
    pub(super) fn sync(&mut self, workload: usize) {
        self.workloads[workload].refusal = None;
        match self.workloads[workload].definition.reconciler {
            Reconciler::Replicas => self.sync_replica_sets(workload),
            Reconciler::Deployment => self.sync_deployment(workload),
            Reconciler::StatefulSet => self.sync_stateful_set(workload),
            Reconciler::DaemonSet => self.sync_daemon_set(workload),
            Reconciler::Job => self.sync_job(workload),
            Reconciler::Unknown => {}
        }
    }

    /// How many of a workload's pods that are neither terminating nor gone pass a test.
    pub(super) fn count(&self, workload: usize, test: impl Fn(&PlayedPod<'a>) -> bool) -> i64 {
        self.workloads[workload]
            .pods
            .iter()
            .map(|&pod| &self.pods[pod])
            .filter(|pod| pod.is_active() && test(pod))
            .count() as i64
    }

    /// The test of `kubectl rollout status`.
    pub(super) fn is_rolled_out(&self, workload: usize) -> bool {
        let definition = &self.workloads[workload].definition;
        let is_updated = |pod: &PlayedPod<'a>| pod.revision == definition.target;
        let (ready, updated) =
            (self.count(workload, |pod| pod.state == State::Ready), self.count(workload, is_updated));
        match definition.reconciler {
            Reconciler::StatefulSet => {
                ready >= definition.replicas && updated >= definition.replicas - partition(definition.spec)
            }
            Reconciler::DaemonSet => self.is_daemon_set_rolled_out(workload),
            _ => updated >= definition.replicas && self.count(workload, |_| true) == updated && ready >= updated,
        }
    }
}
