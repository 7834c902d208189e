//! The ReplicaSet controller (`manageReplicas`).

use std::cmp::Reverse;

use crate::collections::{Map, Order};
use crate::forecasts::disruption::world::{Cause, World};

impl World<'_, '_> {
    /// Brings each revision of a workload to the replicas that it wants.
    pub(super) fn sync_replica_sets(&mut self, workload: usize) {
        self.workloads[workload].refusal = None;
        for revision in 0..self.workloads[workload].wanted.len() {
            let lacking =
                self.workloads[workload].wanted[revision] - self.count(workload, |pod| pod.revision == revision);
            self.create_replicas(workload, revision, lacking);
            for pod in self.least_valuable(workload, revision, -lacking) {
                self.delete(pod, Cause::Controller);
            }
        }
    }

    pub(super) fn create_replicas(&mut self, workload: usize, revision: usize, count: i64) {
        if let Some(refused) = (0..count).find(|_| !self.create(workload, revision, None, None))
            && let Some((_, lacking)) = &mut self.workloads[workload].refusal
        {
            *lacking += count - refused - 1;
        }
    }

    /// Mirrors `ActivePodsWithRanks`. It compares ages by their logarithms, so among pods of a similar age any can go.
    fn least_valuable(&mut self, workload: usize, revision: usize, count: i64) -> Vec<usize> {
        let Ok(count @ 1..) = usize::try_from(count) else { return Vec::new() };
        let mut pods = self.workloads[workload].pods.clone();
        pods.retain(|&pod| self.pods[pod].is_active());
        let mut on_node: Map<_, usize> = Map::default();
        pods.iter().for_each(|&pod| *on_node.entry(self.pods[pod].node).or_default() += 1);
        pods.retain(|&pod| self.pods[pod].revision == revision);
        pods.order_by_key(|&pod| (Reverse(self.pods[pod].since), self.pods[pod].object.uid.clone()));
        self.chance.shuffle(&mut pods);
        pods.order_by_key(|&number| {
            let pod = &self.pods[number];
            let cost = pod.object.pod().map(|facts| facts.lifecycle.deletion_cost);
            (pod.state, cost, Reverse(on_node.get(&pod.node).copied()))
        });
        pods.truncate(count);
        pods
    }
}
