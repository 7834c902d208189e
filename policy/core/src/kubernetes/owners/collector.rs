//! The API server's delete and the garbage collector, played to their end on one schedule.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by the graph")]

use super::graph::{Graph, Id, OwnerState, is_container, is_event};
use super::implied::is_undeletable;
use super::queue::{Queue, Task};
use super::{FOREGROUND, ORPHAN, Propagation};
use crate::kubernetes::kinds;
use crate::kubernetes::object::Object;
use crate::kubernetes::workloads::Workload;

/// Finalizers that Kubernetes' own controllers remove once the object's holders are gone.
const BUILT_IN_FINALIZERS: [&str; 6] = [
    "kubernetes.io/pvc-protection",
    "kubernetes.io/pv-protection",
    "batch.kubernetes.io/job-tracking",
    "service.kubernetes.io/load-balancer-cleanup",
    "customresourcecleanup.apiextensions.k8s.io",
    "networking.k8s.io/service-cidr-finalizer",
];

/// Whether nobody that usher knows of will remove a finalizer.
pub(crate) fn is_third_party(finalizer: &str) -> bool {
    ![ORPHAN, FOREGROUND].contains(&finalizer) && !BUILT_IN_FINALIZERS.contains(&finalizer)
}

fn has_third_party_finalizer(object: &Object) -> bool {
    object.finalizers.iter().any(|finalizer| is_third_party(finalizer))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifecycle {
    Live,
    Terminating,
    Gone,
}

#[derive(Clone, Copy)]
pub(crate) struct ObjectState {
    pub(crate) lifecycle: Lifecycle,
    /// Foreground or Orphan while it has that finalizer of the collector's.
    pub(crate) finalizer: Propagation,
    is_held: bool,
    /// The collector never forgets that an object once waited.
    has_waited: bool,
    has_passed_on: bool,
    /// Whether all that a Namespace or a definition holds has been deleted.
    is_emptied: bool,
    is_queued: bool,
    is_reached: bool,
    dependents: u32,
    blockers: u32,
    pub(crate) holders: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReferenceState {
    Blocking,
    Loose,
    /// The collector wrote `blockOwnerDeletion: false`.
    Loosened,
    /// Removed because its owner went or waits.
    Stripped,
    Orphaned,
}

impl ReferenceState {
    pub(crate) fn stands(self) -> bool {
        !matches!(self, Self::Stripped | Self::Orphaned)
    }
}

/// What sets things going.
#[derive(Clone, Copy)]
pub(crate) enum Trigger {
    Delete(Propagation),
    /// The object is terminating already, and is left to it.
    Wait,
}

#[derive(Clone)]
pub(crate) struct ClusterState {
    pub(crate) objects: Vec<ObjectState>,
    pub(crate) references: Vec<ReferenceState>,
    /// Each object that the delete reached, and the one through which it did.
    pub(crate) reached: Vec<(Id, Option<Id>)>,
    /// In the order in which they went.
    pub(crate) deleted: Vec<Id>,
}

impl ClusterState {
    pub(crate) fn new(graph: &Graph) -> Self {
        let references: Vec<_> = (0..graph.links.len())
            .map(|link| {
                if graph.reference(link).blocks == Some(true) {
                    ReferenceState::Blocking
                } else {
                    ReferenceState::Loose
                }
            })
            .collect();
        let state = |(id, object): (Id, &std::rc::Rc<Object>)| {
            let finalizer = policy_of_finalizer(object).unwrap_or(Propagation::Background);
            ObjectState {
                lifecycle: if object.terminating { Lifecycle::Terminating } else { Lifecycle::Live },
                finalizer,
                is_held: has_third_party_finalizer(object) || graph.obstacles.contains_key(&id),
                is_emptied: false,
                has_waited: object.terminating && finalizer == Propagation::Foreground,
                has_passed_on: false,
                is_queued: false,
                is_reached: false,
                dependents: graph.incoming[id].len() as u32,
                blockers: graph.incoming[id]
                    .iter()
                    .filter(|&&link| references[link] == ReferenceState::Blocking)
                    .count() as u32,
                holders: graph.holders_of(id).len() as u32,
            }
        };
        Self {
            objects: graph.objects.iter().enumerate().map(state).collect(),
            references,
            reached: Vec::new(),
            deleted: Vec::new(),
        }
    }

    pub(crate) fn is_waiting(&self, id: Id) -> bool {
        self.objects[id].lifecycle == Lifecycle::Terminating && self.objects[id].finalizer == Propagation::Foreground
    }

    /// Whether someone who looked at an object afterwards could tell two ends apart.
    pub(crate) fn differs_at(&self, other: &Self, graph: &Graph, id: Id) -> bool {
        let seen = |state: ReferenceState| if state.stands() { state } else { ReferenceState::Stripped };
        let (ours, theirs) = (self.objects[id], other.objects[id]);
        let same_ties = || graph.links_of(id).all(|link| seen(self.references[link]) == seen(other.references[link]));
        ours.lifecycle != theirs.lifecycle
            || (ours.lifecycle != Lifecycle::Gone && (ours.finalizer != theirs.finalizer || !same_ties()))
    }

    fn differs_from(&self, other: &Self, graph: &Graph) -> bool {
        self.reached.iter().chain(&other.reached).any(|&(id, _)| self.differs_at(other, graph, id))
    }
}

/// The policy that a finalizer on the object asks for.
pub(crate) fn policy_of_finalizer(object: &Object) -> Option<Propagation> {
    object.finalizers.iter().find_map(|finalizer| match &**finalizer {
        ORPHAN => Some(Propagation::Orphan),
        FOREGROUND => Some(Propagation::Foreground),
        _ => None,
    })
}

/// The policy of a delete that names none (`DefaultGarbageCollectionPolicy`).
pub(crate) fn default_policy(object: &Object) -> Propagation {
    let orphans =
        Workload::of(object.group(), &object.kind).is_some_and(|workload| workload.controller.orphans_by_default);
    policy_of_finalizer(object).unwrap_or(if orphans { Propagation::Orphan } else { Propagation::Background })
}

/// Where a delete can end.
pub(crate) struct Ends<Others> {
    pub(crate) usual: ClusterState,
    /// Those that differ from it under another order of the collector's work, each played when it is asked for.
    pub(crate) others: Others,
}

pub(crate) fn simulate(graph: &Graph, targets: Vec<(Id, Trigger)>) -> Ends<impl Iterator<Item = ClusterState>> {
    // Many schedules for a small cascade and a few for a vast one, so that the whole stays linear.
    const BUDGET: u64 = 400_000;
    let start = ClusterState::new(graph);
    let play = move |schedule| {
        let mut collector = Collector { graph, cluster: start.clone(), queue: Queue::new(schedule) };
        collector.play(&targets);
        (collector.cluster, collector.queue.arrivals())
    };
    let (usual, steps) = play(0);
    let schedules = if steps < 2 { 0 } else { (BUDGET / (steps + graph.objects.len() as u64 / 32)).clamp(6, 500) };
    let reference = usual.clone();
    let others =
        (1..=schedules).map(move |schedule| play(schedule).0).filter(move |end| end.differs_from(&reference, graph));
    Ends { usual, others }
}

struct Collector<'g> {
    graph: &'g Graph,
    cluster: ClusterState,
    queue: Queue,
}

impl Collector<'_> {
    fn play(&mut self, targets: &[(Id, Trigger)]) {
        targets.iter().for_each(|&(target, _)| self.reach(target, None));
        for &(target, trigger) in targets {
            match trigger {
                _ if self.cluster.objects[target].lifecycle == Lifecycle::Gone => {}
                Trigger::Delete(policy) => self.delete(target, policy),
                Trigger::Wait => self.begin(target),
            }
        }
        while let Some(task) = self.queue.pop() {
            match task {
                Task::Examine(id) => self.examine(id),
                Task::LookAgain(id) => self.look_again(id),
                Task::Orphan(id) => self.orphan(id),
            }
        }
    }

    fn reach(&mut self, id: Id, through: Option<Id>) {
        if !std::mem::replace(&mut self.cluster.objects[id].is_reached, true) {
            self.cluster.reached.push((id, through));
        }
    }

    fn enqueue(&mut self, id: Id, through: Id) {
        self.reach(id, Some(through));
        if self.cluster.objects[id].lifecycle != Lifecycle::Gone
            && !std::mem::replace(&mut self.cluster.objects[id].is_queued, true)
        {
            self.queue.push(Task::Examine(id));
        }
    }

    /// The links from the dependents that an object still has.
    fn dependents(&self, id: Id) -> Vec<usize> {
        let is_there = |&link: &usize| {
            self.cluster.references[link].stands()
                && self.cluster.objects[self.graph.links[link].dependent].lifecycle != Lifecycle::Gone
        };
        self.graph.incoming[id].iter().copied().filter(is_there).collect()
    }

    fn enqueue_dependents(&mut self, id: Id) {
        self.dependents(id).into_iter().for_each(|link| self.enqueue(self.graph.links[link].dependent, id));
    }

    /// The API server's part: an explicit policy replaces the collector's finalizers (`deletionFinalizersForGarbageCollection`).
    fn delete(&mut self, id: Id, policy: Propagation) {
        if is_undeletable(&self.graph.objects[id]) {
            return;
        }
        let state = &mut self.cluster.objects[id];
        state.lifecycle = Lifecycle::Terminating;
        if !is_event(&self.graph.objects[id]) {
            state.finalizer = policy;
        }
        self.begin(id);
    }

    /// Deletes what a Namespace or a definition holds. A Namespace can wait for its pods before it starts on the rest.
    fn empty(&mut self, id: Id) {
        let graph = self.graph;
        if !is_container(&graph.objects[id]) || self.cluster.objects[id].is_emptied {
            return;
        }
        let is_namespace = graph.objects[id].is("", "Namespace");
        let goes_first =
            |&content: &Id| graph.deletes_pods_first && is_namespace && graph.objects[content].is("", "Pod");
        let (first, rest): (Vec<_>, Vec<_>) = graph.holders_of(id).iter().copied().partition(goes_first);
        for contents in [&first, &rest] {
            for &content in contents {
                self.reach(content, Some(id));
                // The namespace controller asks for Background; the CRD finalizer asks for nothing.
                let policy =
                    if is_namespace { Propagation::Background } else { self.cluster.objects[content].finalizer };
                if self.cluster.objects[content].lifecycle != Lifecycle::Gone && !is_container(&graph.objects[content])
                {
                    self.delete(content, policy);
                }
            }
            if first.iter().any(|&pod| self.cluster.objects[pod].lifecycle != Lifecycle::Gone) {
                return rest.iter().for_each(|&content| self.reach(content, Some(id)));
            }
        }
        self.cluster.objects[id].is_emptied = true;
    }

    fn begin(&mut self, id: Id) {
        self.empty(id);
        match self.cluster.objects[id].finalizer {
            Propagation::Foreground => {
                self.cluster.objects[id].has_waited = true;
                self.pass_on(id);
                self.enqueue(id, id);
            }
            Propagation::Orphan => self.queue.push(Task::Orphan(id)),
            Propagation::Background => self.finish(id),
        }
    }

    /// Lets a terminating object go if nothing holds it.
    fn finish(&mut self, id: Id) {
        let ObjectState { lifecycle, finalizer, is_held, holders, .. } = self.cluster.objects[id];
        if lifecycle != Lifecycle::Terminating || finalizer != Propagation::Background || is_held || holders > 0 {
            return;
        }
        self.cluster.objects[id].lifecycle = Lifecycle::Gone;
        self.cluster.deleted.push(id);
        self.enqueue_dependents(id);
        for link in self.graph.links_of(id) {
            self.change_reference(link, ReferenceState::Stripped);
        }
        for &held in self.graph.holding.get(&id).into_iter().flatten() {
            self.cluster.objects[held].holders -= 1;
            if self.cluster.objects[held].lifecycle == Lifecycle::Terminating {
                self.enqueue(held, id);
            }
        }
        for &follower in self.graph.followers.get(&id).into_iter().flatten() {
            // Once its node is gone, a pod does not wait for the kubelet.
            self.cluster.objects[follower].is_held = has_third_party_finalizer(&self.graph.objects[follower]);
            if self.cluster.objects[follower].lifecycle != Lifecycle::Gone {
                self.reach(follower, Some(id));
                self.delete(follower, self.cluster.objects[follower].finalizer);
            }
        }
    }

    /// Loosens or removes a reference, and tells an owner that waited for it.
    fn change_reference(&mut self, link: usize, state: ReferenceState) {
        let before = self.cluster.references[link];
        if !before.stands() {
            return;
        }
        self.cluster.references[link] = state;
        let Some(owner) = self.graph.links[link].owner else { return };
        self.cluster.objects[owner].dependents -= u32::from(!state.stands());
        self.cluster.objects[owner].blockers -= u32::from(before == ReferenceState::Blocking);
        if before == ReferenceState::Blocking && self.cluster.is_waiting(owner) {
            self.enqueue(owner, self.graph.links[link].dependent);
        }
    }

    /// Mirrors `attemptToOrphanWorker`.
    fn orphan(&mut self, id: Id) {
        for link in self.dependents(id) {
            self.reach(self.graph.links[link].dependent, Some(id));
            self.change_reference(link, ReferenceState::Orphaned);
        }
        self.cluster.objects[id].finalizer = Propagation::Background;
        self.finish(id);
    }

    /// Mirrors `attemptToDeleteItem`.
    fn examine(&mut self, id: Id) {
        self.cluster.objects[id].is_queued = false;
        if self.cluster.objects[id].lifecycle == Lifecycle::Terminating {
            self.empty(id);
        }
        let state = self.cluster.objects[id];
        match (state.lifecycle, state.finalizer) {
            (Lifecycle::Live, _) => self.examine_owners(id),
            (Lifecycle::Terminating, Propagation::Orphan) => self.orphan(id),
            (Lifecycle::Terminating, Propagation::Foreground) if state.blockers > 0 => self.pass_on(id),
            (Lifecycle::Terminating, _) => {
                self.cluster.objects[id].finalizer = Propagation::Background;
                self.finish(id);
            }
            (Lifecycle::Gone, _) => {}
        }
    }

    /// Queues the dependents of a waiting object, once. A snapshot can catch one before that happened.
    fn pass_on(&mut self, id: Id) {
        if !std::mem::replace(&mut self.cluster.objects[id].has_passed_on, true) {
            self.enqueue_dependents(id);
        }
    }

    /// Mirrors `classifyReferences`, and what is done with its result.
    fn examine_owners(&mut self, id: Id) {
        let (mut solid, mut waiting, mut stale) = (false, false, Vec::new());
        for link in self.graph.links_of(id).filter(|&link| self.cluster.references[link].stands()) {
            match (self.graph.links[link].owner_state, self.graph.links[link].owner) {
                (OwnerState::Unresolvable, _) => return,
                (OwnerState::Exists, Some(owner)) if self.cluster.is_waiting(owner) => {
                    waiting = true;
                    stale.push(link);
                }
                (OwnerState::Exists, Some(owner)) if self.cluster.objects[owner].lifecycle == Lifecycle::Gone => {
                    stale.push(link)
                }
                (OwnerState::Dangling, _) => stale.push(link),
                (OwnerState::Exists | OwnerState::Unseen, _) => solid = true,
            }
        }
        if solid || stale.is_empty() {
            return stale.into_iter().for_each(|link| self.change_reference(link, ReferenceState::Stripped));
        }
        if !waiting || self.cluster.objects[id].dependents == 0 {
            return self.delete(id, self.cluster.objects[id].finalizer);
        }
        // The edit makes the collector's own delete fail, to be tried again later.
        if !(self.suspects_cycle(id) && self.loosen(id, &stale)) {
            // The waiting owner queues the object twice, and the second look may come much later.
            self.queue.push(Task::LookAgain(id));
            self.delete(id, Propagation::Foreground);
        }
    }

    /// The collector's cycle breaker fires on any dependent that waits, cycle or not.
    fn suspects_cycle(&self, id: Id) -> bool {
        self.dependents(id).into_iter().any(|link| self.cluster.objects[self.graph.links[link].dependent].has_waited)
    }

    fn look_again(&mut self, id: Id) {
        let links: Vec<_> = self.graph.links_of(id).filter(|&link| self.cluster.references[link].stands()).collect();
        let is_awaited = |&link: &usize| {
            self.cluster.references[link] == ReferenceState::Blocking
                && self.graph.links[link].owner.is_some_and(|owner| self.cluster.is_waiting(owner))
        };
        if self.cluster.objects[id].lifecycle == Lifecycle::Terminating
            && links.iter().any(is_awaited)
            && self.suspects_cycle(id)
        {
            self.loosen(id, &links);
        }
    }

    /// Turns references non-blocking, and says whether that changed anything (`unblockOwnerReferencesStrategicMergePatch`).
    fn loosen(&mut self, id: Id, links: &[usize]) -> bool {
        // Custom resources take no strategic patch, so there the collector rewrites the whole list.
        let is_custom = kinds::builtin(self.graph.objects[id].group(), &self.graph.objects[id].kind).is_none();
        let changes = |&link: &usize| match self.cluster.references[link] {
            ReferenceState::Blocking => true,
            state => state == ReferenceState::Loose && is_custom && self.graph.reference(link).blocks.is_none(),
        };
        let changed: Vec<_> = links.iter().copied().filter(changes).collect();
        if !changed.is_empty() {
            // It is back in the queue before the owners hear of the edit.
            self.enqueue(id, id);
        }
        changed.iter().for_each(|&link| self.change_reference(link, ReferenceState::Loosened));
        !changed.is_empty()
    }
}
