//! Objects and their references, numbered, for the collector to walk.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by this graph")]

use std::ops::Range;
use std::rc::Rc;

use super::ancestors::{Resolution, resolve};
use crate::Map;
use crate::api::{Failure, FailureCode};
use crate::store::facts::Facts;
use crate::store::object::{Body, Object, OwnerReference};

/// An object's position in the graph.
pub(super) type Id = usize;

/// What the collector finds when it follows a reference.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lead {
    Owner,
    Dangling,
    /// It cannot follow it, and then leaves the dependent alone for good.
    Frozen,
    /// Not in the snapshot, which is not complete.
    Unseen,
}

pub(super) struct Link {
    pub(super) dependent: Id,
    /// Whatever has the reference's uid. Blocking and orphaning go by this alone.
    pub(super) owner: Option<Id>,
    pub(super) lead: Lead,
}

pub(super) struct Graph {
    pub(super) objects: Vec<Rc<Object>>,
    pub(super) links: Vec<Link>,
    /// Where each object's own links start, and one more for the end.
    first_link: Vec<usize>,
    /// The links that name each object.
    pub(super) incoming: Vec<Vec<usize>>,
    /// What has to be gone before an object can go: the contents of a Namespace or CRD, a claim's pods.
    pub(super) holders: Map<Id, Vec<Id>>,
    /// The reverse of `holders`.
    pub(super) holding: Map<Id, Vec<Id>>,
}

pub(super) fn is_event(object: &Object) -> bool {
    object.is("", "Event") || object.is("events.k8s.io", "Event")
}

/// Whether deleting it deletes its holders.
pub(super) fn is_container(object: &Object) -> bool {
    object.is("", "Namespace") || matches!(object.body, Body::Definition(_))
}

impl Graph {
    pub(super) fn new(objects: Vec<Rc<Object>>, facts: &Facts<'_>) -> Result<Self, Failure> {
        let mut by_uid: Map<&str, Id> = Map::default();
        for (id, object) in objects.iter().enumerate().filter(|(_, object)| !object.uid.is_empty()) {
            // Both Event APIs serve the same objects.
            if let Some(first) = by_uid
                .insert(&object.uid, id)
                .map(|first| &objects[first])
                .filter(|first| !(is_event(first) && is_event(object)))
            {
                return Err(Failure::new(
                    FailureCode::InvalidCluster,
                    format!("{first} and {object} have the same uid {:?}", object.uid),
                ));
            }
        }
        let (mut links, mut first_link, mut incoming) =
            (Vec::new(), Vec::with_capacity(objects.len() + 1), vec![Vec::new(); objects.len()]);
        for (dependent, object) in objects.iter().enumerate() {
            first_link.push(links.len());
            // The collector does not watch Events.
            for reference in object.owners.iter().filter(|_| !is_event(object)) {
                let owner = by_uid.get(&*reference.uid).copied();
                owner.inspect(|&owner| incoming[owner].push(links.len()));
                links.push(Link {
                    dependent,
                    owner,
                    lead: lead(facts, object, reference, owner.map(|owner| &*objects[owner])),
                });
            }
        }
        first_link.push(links.len());
        let mut graph =
            Self { links, first_link, incoming, holders: Map::default(), holding: Map::default(), objects: Vec::new() };
        for (held, holder) in holds(&objects) {
            graph.holders.entry(held).or_default().push(holder);
            graph.holding.entry(holder).or_default().push(held);
        }
        Ok(Self { objects, ..graph })
    }

    pub(super) fn links_of(&self, id: Id) -> Range<usize> {
        self.first_link[id]..self.first_link[id + 1]
    }

    pub(super) fn reference(&self, link: usize) -> &OwnerReference {
        let dependent = self.links[link].dependent;
        &self.objects[dependent].owners[link - self.first_link[dependent]]
    }

    pub(super) fn holders_of(&self, id: Id) -> &[Id] {
        self.holders.get(&id).map_or(&[], Vec::as_slice)
    }
}

fn lead(facts: &Facts<'_>, dependent: &Object, reference: &OwnerReference, by_uid: Option<&Object>) -> Lead {
    let is_plainly = |owner: &Object| {
        (&owner.api_version, &owner.kind, &owner.name) == (&reference.api_version, &reference.kind, &reference.name)
            && (owner.namespace.is_empty() || owner.namespace == dependent.namespace)
    };
    if by_uid.is_some_and(is_plainly) {
        return Lead::Owner;
    }
    match resolve(facts, &dependent.namespace, reference) {
        Resolution::Owner(_) if by_uid.is_some() => Lead::Owner,
        Resolution::Replaced(_) | Resolution::Elsewhere(_) | Resolution::Missing => Lead::Dangling,
        Resolution::Unserved | Resolution::WrongScope => Lead::Frozen,
        Resolution::Owner(_) | Resolution::Unknown(_) => Lead::Unseen,
    }
}

/// Pairs of an object and one that must go before it.
fn holds(objects: &[Rc<Object>]) -> Vec<(Id, Id)> {
    let (mut namespaces, mut definitions, mut claims) = (Map::default(), Map::default(), Map::default());
    for (id, object) in objects.iter().enumerate() {
        match &object.body {
            Body::Definition(resource) => definitions.insert((&*resource.group, &*resource.kind), id),
            _ if object.is("", "Namespace") => namespaces.insert(&*object.name, id),
            _ if object.is("", "PersistentVolumeClaim") => claims.insert((&*object.namespace, &*object.name), id),
            _ => None,
        };
    }
    let is_protected = |id: &Id| objects[*id].finalizers.iter().any(|finalizer| finalizer.ends_with("-protection"));
    let mut pairs = Vec::new();
    for (id, object) in objects.iter().enumerate() {
        let containers = [namespaces.get(&*object.namespace), definitions.get(&(object.group(), &*object.kind))];
        pairs.extend(containers.into_iter().flatten().map(|&container| (container, id)));
        match &object.body {
            Body::Pod(pod) if pod.node.is_some() => {
                let used = pod.claims.iter().filter_map(|claim| claims.get(&(&*object.namespace, &**claim)).copied());
                pairs.extend(used.filter(is_protected).map(|claim| (claim, id)));
            }
            Body::Volume(claim) if is_protected(&id) => {
                pairs.extend(claims.get(&(&*claim.0, &*claim.1)).map(|&claim| (id, claim)))
            }
            _ => {}
        }
    }
    pairs
}
