//! Tells how a cascade ended: each object's fate, and why.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by the graph")]

use super::collector::{Life, Tie, World, is_third_party};
use super::graph::{Graph, Id, Lead, is_container};
use super::{FOREGROUND, ORPHAN};
use crate::Map;
use crate::api::{Affected, Fate, ObjectKey, Propagation};
use crate::sort::sort;
use crate::store::object::Body;
use crate::words::{counted, listed};

pub(super) struct Story<'g> {
    graph: &'g Graph,
    end: &'g World,
    /// What is told, with the object above it in the tree. Parents come first.
    cast: Vec<(Id, Option<Id>)>,
    /// How many of the cast have to do with the delete. The rest were terminating anyway.
    involved: usize,
    positions: Map<Id, u32>,
}

impl<'g> Story<'g> {
    pub(super) fn new(graph: &'g Graph, end: &'g World) -> Self {
        let mut story = Self { graph, end, cast: Vec::new(), involved: 0, positions: Map::default() };
        end.reached.iter().for_each(|&(id, parent)| story.introduce(id, parent));
        // Below whatever is stuck: what holds it, and what lives on because it is still there.
        let mut next = 0;
        while let Some(&(id, _)) = story.cast.get(next) {
            next += 1;
            if end.objects[id].life == Life::Terminating {
                let dependents = graph.incoming[id]
                    .iter()
                    .filter(|&&link| end.ties[link].stands())
                    .map(|&link| graph.links[link].dependent);
                dependents
                    .chain(story.held_by(id))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|below| story.introduce(below, Some(id)));
            }
        }
        story.involved = story.cast.len();
        (0..graph.objects.len())
            .filter(|&id| end.objects[id].life == Life::Terminating)
            .for_each(|id| story.introduce(id, None));
        story
    }

    fn introduce(&mut self, id: Id, parent: Option<Id>) {
        self.positions.entry(id).or_insert_with(|| {
            self.cast.push((id, parent));
            self.cast.len() as u32 - 1
        });
    }

    pub(super) fn affected(&self) -> Vec<Affected> {
        let order: Map<Id, u32> = self.end.deleted.iter().copied().zip(1..).collect();
        let tell = |(position, &(id, parent)): (usize, &(Id, Option<Id>))| {
            let object = &self.graph.objects[id];
            let (fate, reason) =
                if position < self.involved { self.fate(id) } else { (Fate::Unrelated, "terminating already".into()) };
            let is_terminating = self.end.objects[id].life == Life::Terminating;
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
                held_by: is_terminating.then(|| self.positions.get(&self.held_by(id)?).copied()).flatten(),
                finalizers: is_terminating.then(|| self.finalizers(id)),
                owners: self.owners_if_changed(id),
            }
        };
        self.cast.iter().enumerate().map(tell).collect()
    }

    fn standing_links(&self, id: Id) -> impl Iterator<Item = usize> {
        self.graph.links_of(id).filter(|&link| self.end.ties[link].stands())
    }

    fn owners_if_changed(&self, id: Id) -> Option<Vec<String>> {
        let changed = self.graph.links_of(id).any(|link| !matches!(self.end.ties[link], Tie::Blocking | Tie::Loose));
        (changed && self.end.objects[id].life != Life::Gone)
            .then(|| self.standing_links(id).map(|link| self.graph.reference(link).uid.to_string()).collect())
    }

    fn finalizers(&self, id: Id) -> Vec<String> {
        let (object, standing) = (&self.graph.objects[id], self.end.objects[id]);
        let is_settled = self.positions.get(&id).is_some_and(|&position| (position as usize) < self.involved)
            && standing.holders == 0;
        let stays =
            |finalizer: &&str| is_third_party(finalizer) || (!is_settled && ![ORPHAN, FOREGROUND].contains(finalizer));
        let mut left: Vec<&str> = object.finalizers.iter().map(|finalizer| &**finalizer).filter(stays).collect();
        left.extend(match standing.finalizer {
            Propagation::Foreground => Some(FOREGROUND),
            Propagation::Orphan => Some(ORPHAN),
            Propagation::Background => None,
        });
        let cleanup =
            if object.is("", "Namespace") { "kubernetes" } else { "customresourcecleanup.apiextensions.k8s.io" };
        if is_container(object) && standing.holders > 0 && !left.contains(&cleanup) {
            left.push(cleanup);
        }
        left.into_iter().map(String::from).collect()
    }

    /// The object that a terminating one waits for.
    fn held_by(&self, id: Id) -> Option<Id> {
        let blocking = self.graph.incoming[id]
            .iter()
            .filter(|&&link| self.end.is_waiting(id) && self.end.ties[link] == Tie::Blocking);
        let waited_for =
            blocking.map(|&link| self.graph.links[link].dependent).chain(self.graph.holders_of(id).iter().copied());
        waited_for.into_iter().find(|&other| self.end.objects[other].life != Life::Gone)
    }

    fn fate(&self, id: Id) -> (Fate, String) {
        match self.end.objects[id].life {
            Life::Gone => (Fate::Deleted, String::new()),
            Life::Terminating => (Fate::Stuck, self.why_stuck(id)),
            Life::Live if self.graph.links_of(id).any(|link| self.end.ties[link] == Tie::Orphaned) => {
                let left = self.standing_links(id).count();
                (
                    Fate::Orphaned,
                    if left == 0 { String::new() } else { format!("it keeps {}", counted(left, "other owner")) },
                )
            }
            Life::Live => (Fate::Survives, self.why_alive(id)),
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
        let reasons: Vec<_> = waits.into_iter().chain(held).collect();
        if reasons.is_empty() { "it is terminating already".into() } else { reasons.join(", and ") }
    }

    fn why_alive(&self, id: Id) -> String {
        let with_lead = |lead| self.standing_links(id).filter(move |&link| self.graph.links[link].lead == lead);
        let named = |link| format!("{} {}", self.graph.reference(link).kind, self.graph.reference(link).name);
        let mut owners = with_lead(Lead::Owner)
            .filter_map(|link| self.graph.links[link].owner)
            .filter(|&owner| self.end.objects[owner].life != Life::Gone);
        if let Some(link) = with_lead(Lead::Frozen).next() {
            format!(
                "frozen: the collector cannot resolve its owner {} ({})",
                named(link),
                self.graph.reference(link).api_version
            )
        } else if let Some(owner) = owners.next() {
            let state =
                if self.end.objects[owner].life == Life::Terminating { ", for as long as that is stuck" } else { "" };
            format!("thanks to its owner {}{state}", self.graph.objects[owner])
        } else if let Some(link) = with_lead(Lead::Unseen).next() {
            format!("if its owner {} exists, which the snapshot does not show", named(link))
        } else {
            "nothing deletes it".into()
        }
    }

    /// What delays the end, what could not be seen, and how another run can end.
    pub(super) fn notes(&self, other: Option<&World>) -> Vec<String> {
        let deleted = || self.end.deleted.iter().map(|&id| &self.graph.objects[id]);
        let bound: Vec<_> =
            deleted().filter(|object| matches!(&object.body, Body::Pod(pod) if pod.node.is_some())).collect();
        let claims: Vec<_> = deleted()
            .filter(|object| object.finalizers.iter().any(|finalizer| finalizer.ends_with("/pvc-protection")))
            .collect();
        let involved = || self.cast.iter().take(self.involved).map(|&(id, _)| id);
        let unseen = involved()
            .flat_map(|id| self.standing_links(id))
            .filter(|&link| self.graph.links[link].lead == Lead::Unseen);
        let mut unseen: Vec<_> = unseen
            .map(|link| self.graph.reference(link))
            .map(|owner| format!("{} {}", owner.kind, owner.name))
            .collect();
        sort(&mut unseen);
        unseen.dedup();
        let mut notes = Vec::new();
        if !bound.is_empty() {
            notes.push(format!(
                "a pod on a node goes only when its kubelet has stopped it, up to its grace period later: {}",
                listed(bound, 3)
            ));
        }
        if !claims.is_empty() {
            notes.push(format!(
                "a protected claim goes only when no pod uses it, and its volume may go with it: {}",
                listed(claims, 3)
            ));
        }
        if !unseen.is_empty() {
            notes.push(format!("these owners are not in the snapshot, and are taken to exist: {}", listed(unseen, 5)));
        }
        notes.extend(other.and_then(|other| self.other_end(other)));
        notes
    }

    fn other_end(&self, other: &World) -> Option<String> {
        let mut candidates = self.end.reached.iter().chain(&other.reached).map(|&(id, _)| id);
        let differs = candidates.clone().find(|&id| self.end.objects[id].life != other.objects[id].life);
        let id = differs.or_else(|| candidates.find(|&id| other.differs_at(self.end, self.graph, id)))?;
        let fate = match other.objects[id].life {
            _ if differs.is_none() => "keeps other references or finalizers",
            Life::Live => "survives",
            Life::Terminating => "is left terminating",
            Life::Gone => "is deleted",
        };
        Some(format!(
            "the end depends on the collector's timing: this is the usual one, and in another {} {fate}",
            self.graph.objects[id]
        ))
    }
}
