//! The Deployment controller, which only sets the replicas of its ReplicaSets.

use std::cmp::Reverse;

use crate::collections::Order;
use crate::forecasts::disruption::world::{State, World};
use crate::json::Json;
use crate::kubernetes::budget::Share;

/// How far a rolling update may depart from the replicas (`ResolveFenceposts`).
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) surge: i64,
    pub(crate) unavailable: i64,
}

impl Pace {
    /// None for the strategy Recreate.
    pub(crate) fn of(spec: Json<'_>, replicas: i64) -> Option<Self> {
        let share = |field| Share::of(spec.at(&["strategy", "rollingUpdate", field])).unwrap_or(Share::Percent(25));
        let (surge, unavailable) =
            (share("maxSurge").rounded_up(replicas), share("maxUnavailable").rounded_down(replicas));
        let unavailable = unavailable.max((surge == 0).into()).min(replicas);
        (spec.at(&["strategy", "type"]).text() != "Recreate").then_some(Self { surge, unavailable })
    }
}

impl World<'_, '_> {
    pub(super) fn sync_deployment(&mut self, workload: usize) {
        let definition = self.workloads[workload].definition.clone();
        let (pace, is_paused) =
            (Pace::of(definition.spec, definition.replicas), definition.spec.get("paused").is_true());
        let has_replicas = self.workloads[workload].wanted.iter().any(|&wanted| wanted > 0);
        if std::mem::take(&mut self.workloads[workload].is_scaling) && (has_replicas || is_paused) {
            self.scale(workload, pace);
        }
        loop {
            self.sync_replica_sets(workload);
            let before = self.workloads[workload].wanted.clone();
            match pace {
                _ if is_paused => {}
                Some(pace) => self.roll(workload, pace),
                None => self.recreate(workload),
            }
            if self.workloads[workload].wanted == before {
                return;
            }
        }
    }

    fn available(&self, workload: usize, revision: usize) -> i64 {
        self.count(workload, |pod| pod.revision == revision && pod.state == State::Ready)
    }

    /// Mirrors `scale`, which shares a new count out among the ReplicaSets that have replicas.
    fn scale(&mut self, workload: usize, pace: Option<Pace>) {
        let played = &mut self.workloads[workload];
        let (definition, wanted) = (&played.definition, &mut played.wanted);
        let mut active: Vec<_> = (0..wanted.len()).filter(|&revision| wanted[revision] > 0).collect();

        let pace = match (&active[..], pace) {
            ([], _) => return wanted[definition.target] = definition.replicas,
            (&[only], _) => return wanted[only] = definition.replicas,
            (_, None) => return,
            (_, Some(pace)) => pace,
        };
        let replicas_before = definition.before.at(&["spec", "replicas"]).as_i64().unwrap_or(1);
        let most_before =
            replicas_before + Pace::of(definition.before.get("spec"), replicas_before).map_or(0, |pace| pace.surge);
        let most = if definition.replicas > 0 { definition.replicas + pace.surge } else { 0 };
        let mut left = most - wanted.iter().sum::<i64>();
        let is_growing = left > 0;
        active.order_by_key(|&revision| {
            (Reverse(wanted[revision]), if is_growing { -(revision as i64) } else { revision as i64 })
        });
        for &revision in &active {
            let fraction =
                (wanted[revision] as f64 * most as f64 / most_before.max(1) as f64).round() as i64 - wanted[revision];
            let share = match left {
                0 => 0,
                _ if is_growing => fraction.min(left),
                _ => fraction.max(left),
            };
            wanted[revision] += share;
            left -= share;
        }
        wanted[active[0]] = (wanted[active[0]] + left).max(0);
    }

    /// Mirrors `reconcileNewReplicaSet`, and then `reconcileOldReplicaSets`.
    fn roll(&mut self, workload: usize, pace: Pace) {
        let available: Vec<_> =
            (0..self.workloads[workload].wanted.len()).map(|revision| self.available(workload, revision)).collect();
        let played = &mut self.workloads[workload];
        let (replicas, new, wanted) = (played.definition.replicas, played.definition.target, &mut played.wanted);
        let total: i64 = wanted.iter().sum();
        let grown = (wanted[new] + (replicas + pace.surge - total).max(0)).min(replicas);
        if grown != wanted[new] {
            return wanted[new] = grown;
        }
        let least_available = replicas - pace.unavailable;
        let mut unready_to_go = total - least_available - (wanted[new] - available[new]);
        if unready_to_go <= 0 {
            return;
        }
        let old = || (0..available.len()).filter(|&revision| revision != new);
        for revision in old() {
            let going = unready_to_go.min(wanted[revision] - available[revision]).max(0);
            wanted[revision] -= going;
            unready_to_go -= going;
        }
        let mut ready_to_go = (available.iter().sum::<i64>() - least_available).max(0);
        for revision in old() {
            let going = ready_to_go.min(wanted[revision]);
            wanted[revision] -= going;
            ready_to_go -= going;
        }
    }

    /// Mirrors `rolloutRecreate`.
    fn recreate(&mut self, workload: usize) {
        let played = &mut self.workloads[workload];
        let new = played.definition.target;
        let is_clear = played.pods.iter().all(|&pod| self.pods[pod].revision == new);
        for (revision, wanted) in played.wanted.iter_mut().enumerate() {
            match revision == new {
                true if is_clear => *wanted = played.definition.replicas,
                true => {}
                false => *wanted = 0,
            }
        }
    }
}
