//! One play: the pods and controllers that a disruption reaches, round by round.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::chance::{Chance, Delay};
use super::definition::Definition;
use super::stored::Stored;
use crate::collections::{Map, Order};
use crate::forecasts::placement::cluster::Cluster;
use crate::forecasts::placement::incoming::Incoming;
use crate::forecasts::placement::scheduler::Reasons;
use crate::forecasts::placement::workload::Replica;
use crate::kubernetes::object::Object;
use crate::kubernetes::owners::collector::is_third_party;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    Waiting,
    /// It is bound, and will be ready.
    Starting,
    Unready,
    Ready,
    Terminating,
    Gone,
}

/// Why a pod is deleted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Eviction,
    /// By `kubectl drain --disable-eviction`, or by hand.
    Deletion,
    Preemption,
    Controller,
}

pub(super) struct PlayedPod<'a> {
    pub(super) object: Rc<Object>,
    pub(super) state: State,
    /// Where it is bound, or for a DaemonSet's pod where it is meant to be.
    pub(super) node: Option<usize>,
    /// Positions in `World::workloads` and in that one's revisions.
    pub(super) workload: Option<usize>,
    pub(super) revision: usize,
    pub(super) is_new: bool,
    pub(super) since: i64,
    pub(super) deleted_by: Option<Cause>,
    /// None for a pod that was bound before the play.
    pub(super) incoming: Option<Incoming<'a>>,
    /// In `Cluster::pods`.
    position: Option<usize>,
    /// The value of `World::changes` at which the scheduler last found no node.
    tried_at: Option<u64>,
}

impl PlayedPod<'_> {
    /// Neither terminating nor gone.
    pub(super) fn is_active(&self) -> bool {
        self.state < State::Terminating
    }
}

pub(super) struct PlayedWorkload<'a> {
    pub(super) definition: Rc<Definition<'a>>,
    /// Those that are not gone.
    pub(super) pods: Vec<usize>,
    /// For each revision, the replicas of its ReplicaSet.
    pub(super) wanted: Vec<i64>,
    /// Whether the controller has yet to act on a new count of replicas.
    pub(super) is_scaling: bool,
    /// The pods that count against a Job's `backoffLimit`.
    pub(super) failures: i64,
    /// Why it could not create a pod at its last try, and how many it lacks.
    pub(super) refusal: Option<(String, i64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Event {
    Deleted(Cause),
    Bound,
}

pub(super) struct World<'w, 'a> {
    pub(super) stored: &'w Stored<'a>,
    pub(super) cluster: &'w mut Cluster,
    pub(super) chance: Chance,
    pub(super) pods: Vec<PlayedPod<'a>>,
    pub(super) workloads: Vec<PlayedWorkload<'a>>,
    /// Each with its pod.
    pub(super) events: Vec<(Event, usize)>,
    /// Roughly, the pairs of pod and node that have been tried.
    pub(super) work: u64,
    /// The fewest nodes that a pod had to choose from. With 0, one had to wait or to preempt.
    pub(super) least_choice: usize,
    pod_numbers: Map<*const Object, usize>,
    workload_numbers: Map<*const Object, usize>,
    /// The pods that are waiting, starting or terminating.
    moving: BTreeSet<usize>,
    /// The workloads whose controllers have something to look at.
    dirty: BTreeSet<usize>,
    changes: u64,
    is_delayed: bool,
}

impl<'w, 'a> World<'w, 'a> {
    /// `applied` take the place of the stored workloads of their names, and are the first of `workloads`.
    pub(super) fn new(
        stored: &'w Stored<'a>,
        cluster: &'w mut Cluster,
        seed: u64,
        applied: &[Rc<Definition<'a>>],
    ) -> Self {
        let mut world = Self {
            stored,
            cluster,
            chance: Chance::new(seed),
            pods: Vec::new(),
            workloads: Vec::new(),
            events: Vec::new(),
            work: 0,
            least_choice: usize::MAX,
            pod_numbers: Map::default(),
            workload_numbers: Map::default(),
            moving: BTreeSet::new(),
            dirty: BTreeSet::new(),
            changes: 0,
            is_delayed: false,
        };
        applied.iter().for_each(|definition| world.adopt(definition.clone()));
        world.dirty.extend(0..applied.len());
        stored.unsettled.iter().for_each(|pod| _ = world.track(pod));
        world
    }

    pub(super) fn tracked(&self, pod: &Object) -> Option<&PlayedPod<'a>> {
        self.pod_numbers.get(&std::ptr::from_ref(pod)).map(|&number| &self.pods[number])
    }

    /// Brings a pod into the play, with its workload and that one's other pods.
    pub(super) fn track(&mut self, pod: &Rc<Object>) -> usize {
        if self.tracked(pod).is_none()
            && let Some(workload) = self.stored.workload_of(pod)
            && !self.workload_numbers.contains_key(&Rc::as_ptr(workload))
            && let Some(definition) = self.stored.definition(self.cluster, workload)
        {
            self.adopt(definition);
        }
        self.pod_numbers.get(&Rc::as_ptr(pod)).copied().unwrap_or_else(|| self.add_stored(pod, None, 0))
    }

    fn adopt(&mut self, definition: Rc<Definition<'a>>) {
        let number = self.workloads.len();
        self.workload_numbers.extend(definition.object.map(|object| (Rc::as_ptr(object), number)));
        let replicas_before = definition.before.at(&["spec", "replicas"]).as_i64();
        self.workloads.push(PlayedWorkload {
            pods: Vec::new(),
            wanted: definition.revisions.iter().map(|revision| revision.replicas).collect(),
            is_scaling: replicas_before.is_some_and(|before| before != definition.replicas),
            failures: definition.before.at(&["status", "failed"]).as_i64().unwrap_or(0),
            refusal: None,
            definition: definition.clone(),
        });
        definition.pods.iter().for_each(|&(pod, revision)| _ = self.add_stored(pod, Some(number), revision));
    }

    fn add_stored(&mut self, object: &Rc<Object>, workload: Option<usize>, revision: usize) -> usize {
        let incoming = self.stored.waiting(object).map(|template| self.stored.scheduler.pod(template, Replica::Itself));
        let position = self.cluster.pod_named(&object.namespace, &object.name).filter(|_| incoming.is_none());
        let node = position
            .map(|position| self.cluster.pods[position].node)
            .or_else(|| incoming.as_ref()?.daemon_node(self.cluster));
        let state = match position {
            _ if object.terminating => State::Terminating,
            Some(_) if is_ready(object) => State::Ready,
            Some(_) => State::Unready,
            None if incoming.is_some() => State::Waiting,
            // Its node is gone, so the pod garbage collector deletes it.
            None => State::Terminating,
        };
        let since = object.pod().map_or(0, |facts| facts.lifecycle.since);
        let object = object.clone();
        self.add(PlayedPod {
            object,
            state,
            node,
            workload,
            revision,
            is_new: false,
            since,
            deleted_by: None,
            incoming,
            position,
            tried_at: None,
        })
    }

    fn add(&mut self, pod: PlayedPod<'a>) -> usize {
        let number = self.pods.len();
        self.pod_numbers.insert(Rc::as_ptr(&pod.object), number);
        self.moving.extend(matches!(pod.state, State::Waiting | State::Terminating).then_some(number));
        pod.workload.into_iter().for_each(|workload| self.workloads[workload].pods.push(number));
        self.pods.push(pod);
        number
    }

    /// Makes a pod of a revision: a DaemonSet's for `node`, and any other with `ordinal` or else a new name.
    /// Says whether admission let it in.
    pub(super) fn create(
        &mut self,
        workload: usize,
        revision: usize,
        ordinal: Option<i64>,
        node: Option<usize>,
    ) -> bool {
        let (definition, scheduler) = (self.workloads[workload].definition.clone(), self.stored.scheduler);
        let Some(template) = definition.revisions[revision].template(scheduler, definition.namespace) else {
            return false;
        };
        let numbered = Replica::Numbered(ordinal.unwrap_or(self.pods.len() as i64));
        let incoming = scheduler.pod(template, node.map_or(numbered, |node| Replica::OnNode(self.cluster, node)));
        if let Err(refusal) = self.cluster.create(&incoming) {
            self.workloads[workload].refusal.get_or_insert((refusal, 0)).1 += 1;
            self.least_choice = 0;
            return false;
        }
        self.changes += 1;
        self.dirty.insert(workload);
        self.add(PlayedPod {
            object: incoming.object.clone(),
            state: State::Waiting,
            node,
            workload: Some(workload),
            revision,
            is_new: true,
            since: i64::MAX / 2 + self.changes as i64,
            deleted_by: None,
            incoming: Some(incoming),
            position: None,
            tried_at: None,
        });
        true
    }

    pub(super) fn delete(&mut self, number: usize, cause: Cause) {
        if !self.pods[number].is_active() {
            return;
        }
        self.pods[number].deleted_by = Some(cause);
        self.events.push((Event::Deleted(cause), number));
        self.set_state(number, State::Terminating);
        self.count_failure(number, cause);
        match self.pods[number].position {
            Some(position) if self.why_lingering(number).is_some() || !self.chance.terminates_at_once => {
                let position = self.cluster.start_terminating(position);
                self.pods[number].position = Some(position);
                self.pod_numbers.insert(Rc::as_ptr(&self.cluster.pods[position].object), number);
            }
            _ => self.finish(number),
        }
    }

    /// Why a deleted pod never goes, if so.
    pub(super) fn why_lingering(&self, number: usize) -> Option<String> {
        let pod = &self.pods[number];
        let node = &self.cluster.nodes[self.cluster.pods[pod.position?].node].object;
        if node.node().is_some_and(|facts| facts.is_down) {
            return Some(format!("node {} is not Ready, so no kubelet confirms that the pod has stopped", node.name));
        }
        let finalizer = pod.object.finalizers.iter().find(|finalizer| is_third_party(finalizer))?;
        Some(format!("the finalizer {finalizer} holds the pod"))
    }

    fn finish(&mut self, number: usize) {
        match self.pods[number].position {
            Some(position) => self.cluster.remove(position),
            None => self.cluster.remove_pending(&self.pods[number].object),
        }
        self.set_state(number, State::Gone);
        self.pods[number]
            .workload
            .into_iter()
            .for_each(|workload| self.workloads[workload].pods.retain(|&own| own != number));
        // It may have freed some quota.
        self.dirty.extend((0..self.workloads.len()).filter(|&workload| self.workloads[workload].refusal.is_some()));
    }

    fn set_state(&mut self, number: usize, state: State) {
        self.pods[number].state = state;
        self.changes += 1;
        self.dirty.extend(self.pods[number].workload);
        match state {
            State::Waiting | State::Starting | State::Terminating => self.moving.insert(number),
            State::Unready | State::Ready | State::Gone => self.moving.remove(&number),
        };
    }

    /// Whether something is put off to a later round.
    pub(super) fn puts_off(&mut self, delay: Delay) -> bool {
        let is_put_off = self.chance.puts_off(delay);
        self.is_delayed |= is_put_off;
        is_put_off
    }

    /// Lets `act`, and then everyone else, have a turn. False once nothing more will happen.
    pub(super) fn round(&mut self, act: impl FnOnce(&mut Self)) -> bool {
        let before = self.changes;
        self.is_delayed = false;
        act(self);
        let mut dirty = Vec::from_iter(std::mem::take(&mut self.dirty));
        self.chance.shuffle(&mut dirty);
        for workload in dirty {
            if self.puts_off(Delay::Controller) {
                self.dirty.insert(workload);
            } else {
                self.work += self.workloads[workload].pods.len() as u64;
                self.sync(workload);
            }
        }
        self.schedule();
        for number in self.moving.clone() {
            let state = self.pods[number].state;
            match state {
                State::Starting if !self.puts_off(Delay::Start) => self.set_state(number, State::Ready),
                State::Terminating if self.why_lingering(number).is_none() && !self.puts_off(Delay::Termination) => {
                    self.finish(number)
                }
                _ => {}
            }
        }
        self.changes != before || self.is_delayed
    }

    fn schedule(&mut self) {
        let mut queue: Vec<_> =
            self.moving.iter().copied().filter(|&number| self.pods[number].state == State::Waiting).collect();
        self.chance.shuffle(&mut queue);
        queue.order_by_key(|&number| Reverse(self.pods[number].object.pod().map(|facts| facts.priority)));
        // The replicas of a template are alike, so one that finds no node speaks for the rest.
        let mut misfits = Map::default();
        for number in queue {
            let pod = &self.pods[number];
            let Some(incoming) = pod.incoming.clone().filter(|_| pod.tried_at != Some(self.changes)) else { continue };
            let likeness = (Rc::as_ptr(&incoming.facts), incoming.only_node);
            if misfits.get(&likeness) == Some(&self.changes) || !self.place(number, &incoming) {
                misfits.insert(likeness, self.changes);
                self.pods[number].tried_at = Some(self.changes);
            }
        }
    }

    fn place(&mut self, number: usize, pod: &Incoming<'a>) -> bool {
        let Some(node) = pod.named_node(self.cluster).or_else(|| self.find_node(pod)) else { return false };
        let position = self.stored.scheduler.bind(self.cluster, pod, node);
        self.pod_numbers.insert(Rc::as_ptr(&pod.object), number);
        (self.pods[number].position, self.pods[number].node) = (Some(position), Some(node));
        self.events.push((Event::Bound, number));
        self.set_state(number, State::Starting);
        true
    }

    fn find_node(&mut self, pod: &Incoming<'a>) -> Option<usize> {
        if pod.is_gated() {
            return None;
        }
        let decision = self.stored.scheduler.schedule(self.cluster, pod, Reasons::None);
        self.work += self.cluster.nodes.len() as u64;
        if pod.only_node.is_none() || decision.feasible.is_empty() {
            self.least_choice = self.least_choice.min(decision.feasible.len());
        }
        if let Some(preemptions) = &decision.preemptions {
            let eviction = preemptions.best[self.chance.below(preemptions.best.len())].clone();
            let victims: Vec<_> =
                eviction.victims.iter().map(|&victim| self.cluster.pods[victim].object.clone()).collect();
            for victim in victims {
                let victim = self.track(&victim);
                self.delete(victim, Cause::Preemption);
                if self.pods[victim].state != State::Gone {
                    self.finish(victim);
                }
            }
            return Some(eviction.node);
        }
        let choices = if decision.is_sampled && self.chance.is_random() { &decision.feasible } else { &decision.best };
        choices.get(self.chance.below(choices.len())).copied()
    }
}

/// A running pod of which nothing else is known is taken to be ready.
pub(super) fn is_ready(pod: &Object) -> bool {
    let is_ready = |facts: &crate::kubernetes::scheduling::PodFacts| {
        facts.lifecycle.is_ready.unwrap_or(facts.lifecycle.is_running)
    };
    !pod.terminating && pod.pod().is_some_and(|facts| facts.node.is_some() && is_ready(facts))
}
