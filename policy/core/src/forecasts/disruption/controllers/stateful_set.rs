//! The StatefulSet controller (`updateStatefulSet`).

use std::collections::BTreeMap;

use super::is_on_delete;
use crate::forecasts::disruption::world::{Cause, State, World};
use crate::json::Json;

/// How many of its first pods keep the old template.
pub(crate) fn partition(spec: Json<'_>) -> i64 {
    spec.at(&["updateStrategy", "rollingUpdate", "partition"]).as_i64().unwrap_or(0).clamp(0, i32::MAX.into())
}

impl World<'_, '_> {
    pub(super) fn sync_stateful_set(&mut self, workload: usize) {
        let definition = self.workloads[workload].definition.clone();
        let is_ordered = definition.spec.get("podManagementPolicy").text() != "Parallel";
        let first = definition.spec.at(&["ordinals", "start"]).as_i64().unwrap_or(0).clamp(0, i32::MAX.into());
        let (ordinals, first_updated) = (first..first + definition.replicas, first + partition(definition.spec));
        let ordinal_of =
            |&pod: &usize| Some((self.pods[pod].object.name.rsplit_once('-')?.1.parse::<i64>().ok()?, pod));
        let mut pods = BTreeMap::new();
        pods.extend(self.workloads[workload].pods.iter().filter_map(ordinal_of));

        for ordinal in ordinals.clone() {
            let is_ready = pods.get(&ordinal).map(|&pod| self.pods[pod].state == State::Ready);
            let revision = if ordinal < first_updated { definition.current } else { definition.target };
            let is_refused = is_ready.is_none() && !self.create(workload, revision, Some(ordinal), None);
            if is_refused || (is_ordered && is_ready != Some(true)) {
                return;
            }
        }

        let first_unhealthy = pods.values().copied().find(|&pod| self.pods[pod].state != State::Ready);
        for (_, &pod) in pods.iter().rev().filter(|(ordinal, _)| !ordinals.contains(ordinal)) {
            if !is_ordered || self.pods[pod].state == State::Ready || Some(pod) == first_unhealthy {
                self.delete(pod, Cause::Controller);
            }
            if is_ordered {
                return;
            }
        }

        for ordinal in (first_updated..ordinals.end).rev().filter(|_| !is_on_delete(definition.spec)) {
            let Some(&pod) = pods.get(&ordinal) else { return };
            if self.pods[pod].revision != definition.target {
                return self.delete(pod, Cause::Controller);
            }
            if self.pods[pod].state != State::Ready {
                return;
            }
        }
    }
}
