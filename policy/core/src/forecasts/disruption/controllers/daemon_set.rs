//! The DaemonSet controller (`manage` and `rollingUpdate`).

use super::is_on_delete;
use crate::forecasts::disruption::world::{Cause, State, World};
use crate::forecasts::placement::workload::Replica;
use crate::kubernetes::budget::Share;

/// A DaemonSet on one node.
#[derive(Clone, Copy, Default)]
struct Seat {
    should_run: bool,
    may_stay: bool,
    /// Terminating pods count here alone.
    is_taken: bool,
    old: Option<usize>,
    new: Option<usize>,
}

impl World<'_, '_> {
    fn seats(&self, workload: usize) -> Vec<Seat> {
        let (played, scheduler) = (&self.workloads[workload], self.stored.scheduler);
        let definition = &played.definition;
        let Some(template) = definition.revisions[definition.target].template(scheduler, definition.namespace) else {
            return Vec::new();
        };
        let pod = scheduler.pod(template, Replica::Itself);
        let seat = |node| Seat {
            should_run: pod.is_meant_for(self.cluster, node),
            may_stay: pod.may_stay_on(self.cluster, node),
            ..Seat::default()
        };
        let mut seats: Vec<_> = (0..self.cluster.nodes.len()).map(seat).collect();
        for &number in &played.pods {
            let pod = &self.pods[number];
            let Some(seat) = pod.node.map(|node| &mut seats[node]) else { continue };
            seat.is_taken = true;
            if pod.is_active() {
                *(if pod.revision == definition.target { &mut seat.new } else { &mut seat.old }) = Some(number);
            }
        }
        seats
    }

    fn is_up(&self, pod: Option<usize>) -> bool {
        pod.is_some_and(|pod| self.pods[pod].state == State::Ready)
    }

    pub(super) fn is_daemon_set_rolled_out(&self, workload: usize) -> bool {
        self.seats(workload).iter().all(|seat| !seat.should_run || (seat.old.is_none() && self.is_up(seat.new)))
    }

    pub(super) fn sync_daemon_set(&mut self, workload: usize) {
        let (definition, seats) = (self.workloads[workload].definition.clone(), self.seats(workload));
        let desired = seats.iter().filter(|seat| seat.should_run).count() as i64;
        let share = |field| {
            Share::of(definition.spec.at(&["updateStrategy", "rollingUpdate", field]))
                .map(|share| share.rounded_up(desired))
        };
        let surge = share("maxSurge").unwrap_or(0);
        let mut allowance = if surge > 0 { surge } else { share("maxUnavailable").unwrap_or(1).max(1) };
        let (mut at_once, mut candidates) = (Vec::new(), Vec::new());
        for (node, seat) in seats.iter().enumerate() {
            if !seat.may_stay {
                seat.old.into_iter().chain(seat.new).for_each(|pod| self.delete(pod, Cause::Controller));
                continue;
            }
            if seat.should_run && !seat.is_taken {
                self.create(workload, definition.target, None, Some(node));
            }
            match (seat.old, seat.new) {
                (Some(old), Some(_)) if self.is_up(seat.new) || !self.is_up(seat.old) => {
                    self.delete(old, Cause::Controller)
                }
                (Some(_), Some(_)) => allowance -= 1,
                (Some(_), None) if self.is_up(seat.old) => candidates.push(node),
                (Some(_), None) => {
                    at_once.push(node);
                    allowance -= i64::from(surge == 0);
                }
                (None, new) => {
                    allowance -= i64::from(surge == 0 && (seat.should_run || seat.is_taken) && !self.is_up(new))
                }
            }
        }
        if is_on_delete(definition.spec) {
            return;
        }
        // The controller goes through its nodes in no order.
        self.chance.shuffle(&mut candidates);
        for node in at_once.into_iter().chain(candidates.into_iter().take(allowance.max(0) as usize)) {
            match seats[node].old {
                Some(old) if surge == 0 || !seats[node].should_run => self.delete(old, Cause::Controller),
                _ => _ = self.create(workload, definition.target, None, Some(node)),
            }
        }
    }
}
