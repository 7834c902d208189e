//! A finished play in words: its timeline, the pods that are left waiting, and what it could not know.

use std::collections::{BTreeMap, BTreeSet};

use super::api::{Course, HeldPods, PodChange, PodOutcome};
use super::world::{Cause, Event, PlayedPod, State, World};
use crate::collections::distinct;
use crate::kubernetes::workloads::Reconciler;
use crate::text::{counted, listed};

/// A longer timeline keeps this many of its first steps, and half as many of its last.
const SHOWN_STEPS: usize = 12;

impl<'a> World<'_, 'a> {
    pub(super) fn label_of(&self, pod: &PlayedPod<'a>) -> String {
        pod.workload.map_or_else(
            || self.stored.top_owner(&pod.object),
            |workload| self.workloads[workload].definition.label.clone(),
        )
    }

    fn node_name(&self, pod: &PlayedPod<'a>) -> Option<String> {
        pod.node.map(|node| self.cluster.nodes[node].object.name.to_string())
    }

    /// The numbers of some pods, by their top owner.
    pub(super) fn by_workload(&self, pods: impl Iterator<Item = usize>) -> BTreeMap<String, Vec<usize>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        pods.for_each(|pod| groups.entry(self.label_of(&self.pods[pod])).or_default().push(pod));
        groups
    }

    pub(super) fn waiting(&self) -> impl Iterator<Item = usize> {
        (0..self.pods.len()).filter(|&pod| self.pods[pod].state == State::Waiting)
    }

    pub(super) fn why_waiting(&self, pod: usize) -> String {
        self.pods[pod]
            .incoming
            .as_ref()
            .map(|pod| self.stored.scheduler.why_waiting(self.cluster, pod))
            .unwrap_or_default()
    }

    pub(super) fn not_created(&self) -> Vec<HeldPods> {
        let refused =
            self.workloads.iter().filter_map(|played| Some((&played.definition.label, played.refusal.clone()?)));
        refused.map(|(label, (reason, pods))| HeldPods { workload: label.clone(), pods: pods as u32, reason }).collect()
    }

    /// Whether nothing takes the place of a deleted pod.
    pub(super) fn is_lost(&self, pod: &PlayedPod<'a>) -> bool {
        !pod.is_new && pod.workload.map_or(pod.object.controller().is_none(), |workload| self.has_failed(workload))
    }

    /// `racy` is left to the caller.
    pub(super) fn course(&self) -> Course {
        let outcome = |pod: &PlayedPod<'a>| {
            let change = match pod.state {
                State::Terminating | State::Gone if pod.is_new => return None,
                State::Terminating | State::Gone => PodChange::Goes,
                State::Waiting => PodChange::Waits,
                _ if pod.incoming.is_some() => PodChange::Starts,
                _ => PodChange::Stays,
            };
            let node = self.node_name(pod).filter(|_| change != PodChange::Waits);
            Some(PodOutcome { name: pod.object.qualified_name(), workload: self.label_of(pod), node, change })
        };
        let preempted = self.pods.iter().filter(|pod| pod.deleted_by == Some(Cause::Preemption) && !pod.is_new);
        Course {
            timeline: self.timeline(),
            pods: self.pods.iter().filter_map(outcome).collect(),
            preempted: preempted.map(|pod| pod.object.qualified_name()).collect(),
            racy: false,
            notes: self.notes(),
        }
    }

    fn timeline(&self) -> Vec<String> {
        let runs = self.events.chunk_by(|(a, _), (b, _)| a == b);
        let steps = runs
            .flat_map(|run| self.by_workload(run.iter().map(|&(_, pod)| pod)).into_iter().map(|step| (run[0].0, step)));
        let mut lines: Vec<_> =
            steps.map(|(event, (workload, pods))| format!("{workload}: {}", self.step(event, &pods))).collect();
        let hidden = SHOWN_STEPS..lines.len().saturating_sub(SHOWN_STEPS / 2);
        if hidden.len() > 2 {
            lines.splice(hidden.clone(), [format!("({} more steps)", hidden.len())]);
        }
        lines
    }

    fn step(&self, event: Event, numbers: &[usize]) -> String {
        let pods = || numbers.iter().map(|&pod| &self.pods[pod]);
        let has_real_name = |pod: &PlayedPod<'a>| {
            !pod.is_new
                || pod
                    .workload
                    .is_some_and(|workload| self.workloads[workload].definition.reconciler == Reconciler::StatefulSet)
        };
        let who = match pods().all(has_real_name) {
            true => listed(pods().map(|pod| &pod.object.name), 3),
            false => counted(numbers.len(), "new pod"),
        };
        let nodes = distinct(pods().filter_map(|pod| self.node_name(pod)));
        let place = if nodes.is_empty() { String::new() } else { format!(" on {}", listed(nodes, 3)) };
        let verb = match event {
            Event::Bound => "start",
            Event::Deleted(Cause::Eviction) => "evict",
            Event::Deleted(Cause::Deletion | Cause::Controller) => "delete",
            Event::Deleted(Cause::Preemption) => "preempt",
        };
        format!("{verb} {who}{place}")
    }

    fn notes(&self) -> Vec<String> {
        let (scheduler, mut notes) = (self.stored.scheduler, Vec::new());
        if self.stored.lacks_readiness {
            notes.push(
                "not checked: the snapshot does not say which pods are ready, so usher assumes that running \
                pods are ready; take a new snapshot"
                    .into(),
            );
        }
        for (group, kind) in
            [("policy", "PodDisruptionBudget"), ("apps", "Deployment"), ("apps", "ReplicaSet"), ("apps", "StatefulSet")]
        {
            notes.extend(
                scheduler
                    .facts
                    .gap(group, kind, "")
                    .map(|reason| format!("not checked: not every {kind} could be read: {reason}")),
            );
        }
        let deleted = || self.pods.iter().filter(|pod| pod.deleted_by.is_some());
        let unmodelled = deleted().filter(|pod| pod.workload.is_none()).filter_map(|pod| pod.object.controller());
        let unmodelled = distinct(unmodelled.map(|owner| format!("{} {}", owner.kind, owner.name)));
        if !unmodelled.is_empty() {
            notes.push(format!(
                "not modelled: usher does not simulate replacements for the pods of {}",
                listed(unmodelled, 5)
            ));
        }
        let lost = listed(
            deleted()
                .filter(|pod| pod.deleted_by == Some(Cause::Preemption) && self.is_lost(pod))
                .map(|pod| pod.object.qualified_name()),
            5,
        );
        notes.extend((!lost.is_empty()).then(|| format!("nothing replaces these preempted pods: {lost}")));
        let revisions =
            distinct(self.pods.iter().filter(|pod| pod.is_new).filter_map(|pod| Some((pod.workload?, pod.revision))));
        let mut caveats: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for (workload, revision) in revisions {
            let definition = &self.workloads[workload].definition;
            let template = definition.revisions[revision].template(scheduler, definition.namespace);
            for note in template.into_iter().flat_map(|template| scheduler.caveats(self.cluster, template)) {
                caveats.entry(note).or_default().insert(&definition.label);
            }
        }
        notes.extend(caveats.into_iter().map(|(note, workloads)| format!("{}: {note}", listed(workloads, 2))));
        notes.extend(self.workloads.iter().flat_map(|played| &played.definition.notes).cloned());
        notes
    }
}
