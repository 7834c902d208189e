//! The API server's delete and the garbage collector, played to their end on one schedule.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by the graph")]

use super::graph::{Graph, Id, Lead, is_container, is_event};
use super::schedule::{Queue, Task};
use super::{FOREGROUND, ORPHAN};
use crate::api::Propagation;
use crate::kube::kinds;
use crate::store::object::Object;

/// Finalizers that Kubernetes' own controllers remove once the object's holders are gone.
const PASSING: [&str; 6] = [
    "kubernetes.io/pvc-protection",
    "kubernetes.io/pv-protection",
    "batch.kubernetes.io/job-tracking",
    "service.kubernetes.io/load-balancer-cleanup",
    "customresourcecleanup.apiextensions.k8s.io",
    "networking.k8s.io/service-cidr-finalizer",
];

/// Whether nobody that usher knows of will remove a finalizer.
pub(super) fn is_third_party(finalizer: &str) -> bool {
    ![ORPHAN, FOREGROUND].contains(&finalizer) && !PASSING.contains(&finalizer)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Life {
    Live,
    Terminating,
    Gone,
}

#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub(super) life: Life,
    /// Foreground or Orphan while it has that finalizer of the collector's.
    pub(super) finalizer: Propagation,
    is_held: bool,
    /// The collector never forgets that an object once waited.
    has_waited: bool,
    has_passed_on: bool,
    is_queued: bool,
    is_reached: bool,
    dependents: u32,
    blockers: u32,
    pub(super) holders: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    Blocking,
    Loose,
    /// The collector wrote `blockOwnerDeletion: false`.
    Loosened,
    /// Removed because its owner went or waits.
    Stripped,
    Orphaned,
}

impl Tie {
    pub(super) fn stands(self) -> bool {
        !matches!(self, Self::Stripped | Self::Orphaned)
    }
}

/// What sets things going.
#[derive(Clone, Copy)]
pub(super) enum Trigger {
    Delete(Propagation),
    /// The object is terminating already, and is left to it.
    Wait,
}

#[derive(Clone)]
pub(super) struct World {
    pub(super) objects: Vec<Standing>,
    pub(super) ties: Vec<Tie>,
    /// Each object that the delete reached, and the one through which it did.
    pub(super) reached: Vec<(Id, Option<Id>)>,
    /// In the order in which they went.
    pub(super) deleted: Vec<Id>,
}

impl World {
    pub(super) fn new(graph: &Graph) -> Self {
        let ties: Vec<_> = (0..graph.links.len())
            .map(|link| if graph.reference(link).blocks == Some(true) { Tie::Blocking } else { Tie::Loose })
            .collect();
        let standing = |(id, object): (Id, &std::rc::Rc<Object>)| {
            let finalizer = preset_policy(object).unwrap_or(Propagation::Background);
            Standing {
                life: if object.terminating { Life::Terminating } else { Life::Live },
                finalizer,
                is_held: object.finalizers.iter().any(|finalizer| is_third_party(finalizer)),
                has_waited: object.terminating && finalizer == Propagation::Foreground,
                has_passed_on: false,
                is_queued: false,
                is_reached: false,
                dependents: graph.incoming[id].len() as u32,
                blockers: graph.incoming[id].iter().filter(|&&link| ties[link] == Tie::Blocking).count() as u32,
                holders: graph.holders_of(id).len() as u32,
            }
        };
        Self {
            objects: graph.objects.iter().enumerate().map(standing).collect(),
            ties,
            reached: Vec::new(),
            deleted: Vec::new(),
        }
    }

    pub(super) fn is_waiting(&self, id: Id) -> bool {
        self.objects[id].life == Life::Terminating && self.objects[id].finalizer == Propagation::Foreground
    }

    /// Whether someone who looked at an object afterwards could tell two ends apart.
    pub(super) fn differs_at(&self, other: &Self, graph: &Graph, id: Id) -> bool {
        let seen = |tie: Tie| if tie.stands() { tie } else { Tie::Stripped };
        let (ours, theirs) = (self.objects[id], other.objects[id]);
        let same_ties = || graph.links_of(id).all(|link| seen(self.ties[link]) == seen(other.ties[link]));
        ours.life != theirs.life || (ours.life != Life::Gone && (ours.finalizer != theirs.finalizer || !same_ties()))
    }

    fn differs_from(&self, other: &Self, graph: &Graph) -> bool {
        self.reached.iter().chain(&other.reached).any(|&(id, _)| self.differs_at(other, graph, id))
    }
}

/// The policy that a finalizer on the object asks for.
pub(super) fn preset_policy(object: &Object) -> Option<Propagation> {
    object.finalizers.iter().find_map(|finalizer| match &**finalizer {
        ORPHAN => Some(Propagation::Orphan),
        FOREGROUND => Some(Propagation::Foreground),
        _ => None,
    })
}

/// The policy of a delete that names none.
pub(super) fn default_policy(object: &Object) -> Propagation {
    let orphans = object.is("batch", "Job") || object.is("", "ReplicationController");
    preset_policy(object).unwrap_or(if orphans { Propagation::Orphan } else { Propagation::Background })
}

/// The usual end, and then the ends of other schedules that differ from it.
pub(super) fn foretell(graph: &Graph, target: Id, trigger: Trigger) -> (World, impl Iterator<Item = World>) {
    // Many schedules for a small cascade and a few for a vast one, so that the whole stays linear.
    const BUDGET: u64 = 400_000;
    let start = World::new(graph);
    let play = move |schedule| {
        let mut collector = Collector { graph, world: start.clone(), queue: Queue::new(schedule) };
        collector.play(target, trigger);
        (collector.world, collector.queue.arrivals())
    };
    let (usual, steps) = play(0);
    let schedules = if steps < 2 { 0 } else { (BUDGET / (steps + graph.objects.len() as u64 / 32)).clamp(6, 500) };
    let reference = usual.clone();
    (
        usual,
        (1..=schedules).map(move |schedule| play(schedule).0).filter(move |end| end.differs_from(&reference, graph)),
    )
}

struct Collector<'g> {
    graph: &'g Graph,
    world: World,
    queue: Queue,
}

impl Collector<'_> {
    fn play(&mut self, target: Id, trigger: Trigger) {
        self.reach(target, None);
        match trigger {
            Trigger::Delete(policy) => self.delete(target, policy),
            Trigger::Wait => self.begin(target),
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
        if !std::mem::replace(&mut self.world.objects[id].is_reached, true) {
            self.world.reached.push((id, through));
        }
    }

    fn enqueue(&mut self, id: Id, through: Id) {
        self.reach(id, Some(through));
        if self.world.objects[id].life != Life::Gone && !std::mem::replace(&mut self.world.objects[id].is_queued, true)
        {
            self.queue.push(Task::Examine(id));
        }
    }

    /// The links from the dependents that an object still has.
    fn dependents(&self, id: Id) -> Vec<usize> {
        let is_there = |&link: &usize| {
            self.world.ties[link].stands() && self.world.objects[self.graph.links[link].dependent].life != Life::Gone
        };
        self.graph.incoming[id].iter().copied().filter(is_there).collect()
    }

    fn enqueue_dependents(&mut self, id: Id) {
        self.dependents(id).into_iter().for_each(|link| self.enqueue(self.graph.links[link].dependent, id));
    }

    /// The API server's part: an explicit policy replaces the collector's finalizers.
    fn delete(&mut self, id: Id, policy: Propagation) {
        let standing = &mut self.world.objects[id];
        standing.life = Life::Terminating;
        if !is_event(&self.graph.objects[id]) {
            standing.finalizer = policy;
        }
        self.begin(id);
    }

    fn begin(&mut self, id: Id) {
        if is_container(&self.graph.objects[id]) {
            for &content in self.graph.holders_of(id) {
                self.reach(content, Some(id));
                // The namespace controller asks for Background; the CRD finalizer asks for nothing.
                let policy = if self.graph.objects[id].is("", "Namespace") {
                    Propagation::Background
                } else {
                    self.world.objects[content].finalizer
                };
                if self.world.objects[content].life != Life::Gone && !is_container(&self.graph.objects[content]) {
                    self.delete(content, policy);
                }
            }
        }
        match self.world.objects[id].finalizer {
            Propagation::Foreground => {
                self.world.objects[id].has_waited = true;
                self.pass_on(id);
                self.enqueue(id, id);
            }
            Propagation::Orphan => self.queue.push(Task::Orphan(id)),
            Propagation::Background => self.finish(id),
        }
    }

    /// Lets a terminating object go if nothing holds it.
    fn finish(&mut self, id: Id) {
        let Standing { life, finalizer, is_held, holders, .. } = self.world.objects[id];
        if life != Life::Terminating || finalizer != Propagation::Background || is_held || holders > 0 {
            return;
        }
        self.world.objects[id].life = Life::Gone;
        self.world.deleted.push(id);
        self.enqueue_dependents(id);
        for link in self.graph.links_of(id) {
            self.untie(link, Tie::Stripped);
        }
        for &held in self.graph.holding.get(&id).into_iter().flatten() {
            self.world.objects[held].holders -= 1;
            if self.world.objects[held].life == Life::Terminating {
                self.enqueue(held, id);
            }
        }
    }

    /// Loosens or removes a reference, and tells an owner that waited for it.
    fn untie(&mut self, link: usize, tie: Tie) {
        let before = self.world.ties[link];
        if !before.stands() {
            return;
        }
        self.world.ties[link] = tie;
        let Some(owner) = self.graph.links[link].owner else { return };
        self.world.objects[owner].dependents -= u32::from(!tie.stands());
        self.world.objects[owner].blockers -= u32::from(before == Tie::Blocking);
        if before == Tie::Blocking && self.world.is_waiting(owner) {
            self.enqueue(owner, self.graph.links[link].dependent);
        }
    }

    fn orphan(&mut self, id: Id) {
        for link in self.dependents(id) {
            self.reach(self.graph.links[link].dependent, Some(id));
            self.untie(link, Tie::Orphaned);
        }
        self.world.objects[id].finalizer = Propagation::Background;
        self.finish(id);
    }

    fn examine(&mut self, id: Id) {
        self.world.objects[id].is_queued = false;
        let standing = self.world.objects[id];
        match (standing.life, standing.finalizer) {
            (Life::Live, _) => self.examine_owners(id),
            (Life::Terminating, Propagation::Orphan) => self.orphan(id),
            (Life::Terminating, Propagation::Foreground) if standing.blockers > 0 => self.pass_on(id),
            (Life::Terminating, _) => {
                self.world.objects[id].finalizer = Propagation::Background;
                self.finish(id);
            }
            (Life::Gone, _) => {}
        }
    }

    /// Queues the dependents of a waiting object, once. A snapshot can catch one before that happened.
    fn pass_on(&mut self, id: Id) {
        if !std::mem::replace(&mut self.world.objects[id].has_passed_on, true) {
            self.enqueue_dependents(id);
        }
    }

    fn examine_owners(&mut self, id: Id) {
        let (mut solid, mut waiting, mut stale) = (false, false, Vec::new());
        for link in self.graph.links_of(id).filter(|&link| self.world.ties[link].stands()) {
            match (self.graph.links[link].lead, self.graph.links[link].owner) {
                (Lead::Frozen, _) => return,
                (Lead::Owner, Some(owner)) if self.world.is_waiting(owner) => {
                    waiting = true;
                    stale.push(link);
                }
                (Lead::Owner, Some(owner)) if self.world.objects[owner].life == Life::Gone => stale.push(link),
                (Lead::Dangling, _) => stale.push(link),
                (Lead::Owner | Lead::Unseen, _) => solid = true,
            }
        }
        if solid || stale.is_empty() {
            return stale.into_iter().for_each(|link| self.untie(link, Tie::Stripped));
        }
        if !waiting || self.world.objects[id].dependents == 0 {
            return self.delete(id, self.world.objects[id].finalizer);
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
        self.dependents(id).into_iter().any(|link| self.world.objects[self.graph.links[link].dependent].has_waited)
    }

    fn look_again(&mut self, id: Id) {
        let links: Vec<_> = self.graph.links_of(id).filter(|&link| self.world.ties[link].stands()).collect();
        let is_awaited = |&link: &usize| {
            self.world.ties[link] == Tie::Blocking
                && self.graph.links[link].owner.is_some_and(|owner| self.world.is_waiting(owner))
        };
        if self.world.objects[id].life == Life::Terminating && links.iter().any(is_awaited) && self.suspects_cycle(id) {
            self.loosen(id, &links);
        }
    }

    /// Turns references non-blocking, and says whether that changed anything.
    fn loosen(&mut self, id: Id, links: &[usize]) -> bool {
        // Custom resources take no strategic patch, so there the collector rewrites the whole list.
        let is_custom = kinds::builtin(self.graph.objects[id].group(), &self.graph.objects[id].kind).is_none();
        let changes = |&link: &usize| match self.world.ties[link] {
            Tie::Blocking => true,
            tie => tie == Tie::Loose && is_custom && self.graph.reference(link).blocks.is_none(),
        };
        let changed: Vec<_> = links.iter().copied().filter(changes).collect();
        if !changed.is_empty() {
            // It is back in the queue before the owners hear of the edit.
            self.enqueue(id, id);
        }
        changed.iter().for_each(|&link| self.untie(link, Tie::Loosened));
        !changed.is_empty()
    }
}
