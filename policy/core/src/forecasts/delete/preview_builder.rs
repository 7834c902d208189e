//! Tells how a cascade ended: each object's fate, and why.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by the graph")]

use super::api::{Affected, Fate};
use crate::collections::{Map, Order};
use crate::framework::api::ObjectKey;
use crate::kubernetes::object::Body;
use crate::kubernetes::owners::collector::{ClusterState, Lifecycle, ReferenceState, is_third_party};
use crate::kubernetes::owners::graph::{Graph, Id, OwnerState, is_container};
use crate::kubernetes::owners::implied::{Principal, is_undeletable};
use crate::kubernetes::owners::{FOREGROUND, ORPHAN, Propagation};
use crate::text::{counted, listed};

pub(super) struct PreviewBuilder<'g> {
    graph: &'g Graph,
    end: &'g ClusterState,
    /// What is told, with the object above it in the tree. Parents come first.
    shown: Vec<(Id, Option<Id>)>,
    /// How many of those have to do with the delete. The rest were terminating anyway.
    involved: usize,
    positions: Map<Id, u32>,
}

impl<'g> PreviewBuilder<'g> {
    pub(super) fn new(graph: &'g Graph, end: &'g ClusterState) -> Self {
        let mut builder = Self { graph, end, shown: Vec::new(), involved: 0, positions: Map::default() };
        end.reached.iter().for_each(|&(id, parent)| builder.show(id, parent));
        // Below whatever is stuck: what holds it, and what lives on because it is still there.
        let mut next = 0;
        while let Some(&(id, _)) = builder.shown.get(next) {
            next += 1;
            if end.objects[id].lifecycle == Lifecycle::Terminating {
                let dependents = graph.incoming[id]
                    .iter()
                    .filter(|&&link| end.references[link].stands())
                    .map(|&link| graph.links[link].dependent);
                dependents
                    .chain(builder.held_by(id))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|below| builder.show(below, Some(id)));
            }
        }
        builder.involved = builder.shown.len();
        (0..graph.objects.len())
            .filter(|&id| end.objects[id].lifecycle == Lifecycle::Terminating)
            .for_each(|id| builder.show(id, None));
        builder
    }

    fn show(&mut self, id: Id, parent: Option<Id>) {
        self.positions.entry(id).or_insert_with(|| {
            self.shown.push((id, parent));
            self.shown.len() as u32 - 1
        });
    }

    pub(super) fn affected(&self) -> Vec<Affected> {
        let order: Map<Id, u32> = self.end.deleted.iter().copied().zip(1..).collect();
        let tell = |(position, &(id, parent)): (usize, &(Id, Option<Id>))| {
            let object = &self.graph.objects[id];
            let (fate, reason) =
                if position < self.involved { self.fate(id) } else { (Fate::Unrelated, "terminating already".into()) };
            let is_terminating = self.end.objects[id].lifecycle == Lifecycle::Terminating;
            Affected {
                uid: if object.uid.is_empty() {
                    format!("{}/{}", object.kind, object.qualified_name())
                } else {
                    object.uid.to_string()
                },
                key: ObjectKey {
                    api_version: object.api_version.to_string(),
                    kind: object.kind.to_string(),
                    namespace: object.namespace.to_string(),
                    name: object.name.to_string(),
                },
                fate,
                reason,
                parent: parent.and_then(|parent| self.positions.get(&parent).copied()),
                order: order.get(&id).copied(),
                held_by: if is_terminating {
                    self.held_by(id).and_then(|holder| self.positions.get(&holder).copied())
                } else {
                    None
                },
                finalizers: is_terminating.then(|| self.finalizers(id)),
                owners: self.owners_if_changed(id),
            }
        };
        self.shown.iter().enumerate().map(tell).collect()
    }

    fn standing_links(&self, id: Id) -> impl Iterator<Item = usize> {
        self.graph.links_of(id).filter(|&link| self.end.references[link].stands())
    }

    fn owners_if_changed(&self, id: Id) -> Option<Vec<String>> {
        let changed = self
            .graph
            .links_of(id)
            .any(|link| !matches!(self.end.references[link], ReferenceState::Blocking | ReferenceState::Loose));
        (changed && self.end.objects[id].lifecycle != Lifecycle::Gone)
            .then(|| self.standing_links(id).map(|link| self.graph.reference(link).uid.to_string()).collect())
    }

    fn finalizers(&self, id: Id) -> Vec<String> {
        let (object, state) = (&self.graph.objects[id], self.end.objects[id]);
        let is_settled = self.positions.get(&id).is_some_and(|&position| (position as usize) < self.involved)
            && state.holders == 0
            && !self.graph.obstacles.contains_key(&id);
        let stays =
            |finalizer: &&str| is_third_party(finalizer) || (!is_settled && ![ORPHAN, FOREGROUND].contains(finalizer));
        let mut left: Vec<&str> = object.finalizers.iter().map(|finalizer| &**finalizer).filter(stays).collect();
        left.extend(match state.finalizer {
            Propagation::Foreground => Some(FOREGROUND),
            Propagation::Orphan => Some(ORPHAN),
            Propagation::Background => None,
        });
        let cleanup =
            if object.is("", "Namespace") { "kubernetes" } else { "customresourcecleanup.apiextensions.k8s.io" };
        if is_container(object)
            && (state.holders > 0 || self.graph.obstacles.contains_key(&id))
            && !left.contains(&cleanup)
        {
            left.push(cleanup);
        }
        left.into_iter().map(String::from).collect()
    }

    /// The object that a terminating one waits for.
    fn held_by(&self, id: Id) -> Option<Id> {
        let blocking = self.graph.incoming[id]
            .iter()
            .filter(|&&link| self.end.is_waiting(id) && self.end.references[link] == ReferenceState::Blocking);
        let waited_for =
            blocking.map(|&link| self.graph.links[link].dependent).chain(self.graph.holders_of(id).iter().copied());
        let left = waited_for.filter(|&other| self.end.objects[other].lifecycle != Lifecycle::Gone);
        // A Namespace waits for its terminating pods, and not for what it has yet to delete.
        left.min_by_key(|&other| {
            is_container(&self.graph.objects[id]) && self.end.objects[other].lifecycle == Lifecycle::Live
        })
    }

    fn fate(&self, id: Id) -> (Fate, String) {
        match self.end.objects[id].lifecycle {
            Lifecycle::Gone => (Fate::Deleted, self.why_deleted(id)),
            Lifecycle::Live if is_undeletable(&self.graph.objects[id]) => {
                (Fate::Survives, "the API server refuses to delete it".into())
            }
            Lifecycle::Terminating => (Fate::Stuck, self.why_stuck(id)),
            Lifecycle::Live
                if self.graph.links_of(id).any(|link| self.end.references[link] == ReferenceState::Orphaned) =>
            {
                let left = self.standing_links(id).count();
                (
                    Fate::Orphaned,
                    if left == 0 { String::new() } else { format!("it keeps {}", counted(left, "other owner")) },
                )
            }
            Lifecycle::Live => (Fate::Survives, self.why_alive(id)),
        }
    }

    /// Empty where an owner reference or the request itself explains it.
    fn why_deleted(&self, id: Id) -> String {
        let parent = self.positions.get(&id).and_then(|&position| self.shown[position as usize].1);
        match (Principal::of(&self.graph.objects[id]), parent) {
            (Some(principal), Some(parent)) if self.graph.objects[parent].is("", principal.kind) => {
                format!("Kubernetes deletes it with its {}, whatever --cascade says", principal.kind)
            }
            _ => String::new(),
        }
    }

    fn why_stuck(&self, id: Id) -> String {
        let object = &self.graph.objects[id];
        let finalizers = listed(object.finalizers.iter().filter(|finalizer| is_third_party(finalizer)), 5);
        let waits = self.held_by(id).map(|other| match &self.graph.objects[other] {
            _ if other == id => "it blocks its own deletion, a cycle".to_owned(),
            other if self.end.is_waiting(id) || is_container(object) => format!("it waits for {other}"),
            other => format!("it is in use by {other}"),
        });
        let held = (!finalizers.is_empty()).then(|| format!("the finalizer {finalizers} holds it"));
        let reasons: Vec<_> = waits.into_iter().chain(held).chain(self.graph.obstacles.get(&id).cloned()).collect();
        if reasons.is_empty() { "it is terminating already".into() } else { reasons.join(", and ") }
    }

    fn why_alive(&self, id: Id) -> String {
        let with_owner_state = |owner_state| {
            self.standing_links(id).filter(move |&link| self.graph.links[link].owner_state == owner_state)
        };
        let named = |link| format!("{} {}", self.graph.reference(link).kind, self.graph.reference(link).name);
        let mut owners = with_owner_state(OwnerState::Exists)
            .filter_map(|link| self.graph.links[link].owner)
            .filter(|&owner| self.end.objects[owner].lifecycle != Lifecycle::Gone);
        let is_terminating_namespace = |&holder: &Id| {
            self.graph.objects[holder].is("", "Namespace")
                && self.end.objects[holder].lifecycle == Lifecycle::Terminating
        };
        if self.graph.holding.get(&id).into_iter().flatten().any(is_terminating_namespace) {
            "for as long as its namespace waits for a pod to go".into()
        } else if let Some(link) = with_owner_state(OwnerState::Unresolvable).next() {
            format!(
                "the garbage collector cannot resolve its owner {} ({})",
                named(link),
                self.graph.reference(link).api_version
            )
        } else if let Some(owner) = owners.next() {
            let state = if self.end.objects[owner].lifecycle == Lifecycle::Terminating {
                ", for as long as that is stuck"
            } else {
                ""
            };
            format!("thanks to its owner {}{state}", self.graph.objects[owner])
        } else if let Some(link) = with_owner_state(OwnerState::Unseen).next() {
            format!("if its owner {} exists, which the snapshot does not show", named(link))
        } else {
            "nothing deletes it".into()
        }
    }

    /// What delays the end, what could not be seen, and how another run can end.
    pub(super) fn notes(&self, other: Option<&ClusterState>) -> Vec<String> {
        let deleted = || self.end.deleted.iter().map(|&id| &self.graph.objects[id]);
        let bound: Vec<_> =
            deleted().filter(|object| matches!(&object.body, Body::Pod(pod) if pod.node.is_some())).collect();
        let claims: Vec<_> = deleted()
            .filter(|object| object.finalizers.iter().any(|finalizer| finalizer.ends_with("/pvc-protection")))
            .collect();
        let involved = || self.shown.iter().take(self.involved).map(|&(id, _)| id);
        let unseen = involved()
            .flat_map(|id| self.standing_links(id))
            .filter(|&link| self.graph.links[link].owner_state == OwnerState::Unseen);
        let mut unseen: Vec<_> = unseen
            .map(|link| self.graph.reference(link))
            .map(|owner| format!("{} {}", owner.kind, owner.name))
            .collect();
        unseen.order();
        unseen.dedup();
        let mut notes = Vec::new();
        if !bound.is_empty() {
            notes.push(format!(
                "a pod on a node is removed only after its kubelet stops it, which can take its whole grace period: {}",
                listed(bound, 3)
            ));
        }
        if !claims.is_empty() {
            notes.push(format!(
                "a protected claim is removed only when no pod uses it, and its volume may be deleted too: {}",
                listed(claims, 3)
            ));
        }
        if !unseen.is_empty() {
            notes.push(format!(
                "usher assumes that these owners exist, although the snapshot lacks them: {}",
                listed(unseen, 5)
            ));
        }
        notes.extend(other.and_then(|other| self.other_end(other)));
        notes
    }

    fn other_end(&self, other: &ClusterState) -> Option<String> {
        let mut candidates = self.end.reached.iter().chain(&other.reached).map(|&(id, _)| id);
        let differs = candidates.clone().find(|&id| self.end.objects[id].lifecycle != other.objects[id].lifecycle);
        let id = differs.or_else(|| candidates.find(|&id| other.differs_at(self.end, self.graph, id)))?;
        let fate = match other.objects[id].lifecycle {
            _ if differs.is_none() => "keeps other references or finalizers",
            Lifecycle::Live => "survives",
            Lifecycle::Terminating => "is left terminating",
            Lifecycle::Gone => "is deleted",
        };
        Some(format!("this is the most frequent result. With other timing, {} {fate}", self.graph.objects[id]))
    }
}
