//! Objects and their references, numbered, for the collector to walk.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by this graph")]

use std::ops::Range;
use std::rc::Rc;

use super::implied::{Principal, can_have_followers};
use crate::collections::Map;
use crate::kubernetes::object::{Body, Object, OwnerReference};

/// An object's position in the graph.
pub(crate) type Id = usize;

/// What the collector finds when it follows a reference.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OwnerState {
    Exists,
    Dangling,
    /// It cannot follow it, and then leaves the dependent alone for good.
    Unresolvable,
    /// Not in the snapshot, which is not complete.
    Unseen,
}

/// Two objects have one uid, which no cluster can hold.
#[derive(Debug, thiserror::Error)]
#[error("{first} and {second} have the same uid {uid:?}")]
pub(crate) struct DuplicateUid {
    first: String,
    second: String,
    uid: String,
}

pub(crate) struct Link {
    pub(crate) dependent: Id,
    /// Whatever has the reference's uid. Blocking and orphaning go by this alone.
    pub(crate) owner: Option<Id>,
    pub(crate) owner_state: OwnerState,
}

pub(crate) struct Graph {
    pub(crate) objects: Vec<Rc<Object>>,
    pub(crate) links: Vec<Link>,
    /// Where each object's own links start, and one more for the end.
    first_link: Vec<usize>,
    /// The links that name each object.
    pub(crate) incoming: Vec<Vec<usize>>,
    /// What has to be gone before an object can go: the contents of a Namespace or CRD, a claim's pods.
    pub(crate) holders: Map<Id, Vec<Id>>,
    /// The reverse of `holders`.
    pub(crate) holding: Map<Id, Vec<Id>>,
    /// What Kubernetes deletes once an object is gone, with no reference to it.
    pub(crate) followers: Map<Id, Vec<Id>>,
    /// Why an object would stay terminating, beside its finalizers and its holders.
    pub(crate) obstacles: Map<Id, String>,
    /// Whether a Namespace deletes nothing else until its pods are gone.
    pub(crate) deletes_pods_first: bool,
}

pub(crate) fn is_event(object: &Object) -> bool {
    object.is("", "Event") || object.is("events.k8s.io", "Event")
}

/// Whether deleting it deletes its holders.
pub(crate) fn is_container(object: &Object) -> bool {
    object.is("", "Namespace") || matches!(object.body, Body::Definition(_))
}

impl Graph {
    /// `owner_state` is given a dependent, its reference, and the object of the graph with that uid.
    pub(crate) fn new(
        objects: Vec<Rc<Object>>,
        owner_state: impl Fn(&Object, &OwnerReference, Option<&Object>) -> OwnerState,
    ) -> Result<Self, DuplicateUid> {
        let mut by_uid: Map<&str, Id> = Map::default();
        for (id, object) in objects.iter().enumerate().filter(|(_, object)| !object.uid.is_empty()) {
            // Both Event APIs serve the same objects.
            if let Some(first) = by_uid
                .insert(&object.uid, id)
                .map(|first| &objects[first])
                .filter(|first| !(is_event(first) && is_event(object)))
            {
                return Err(DuplicateUid {
                    first: first.to_string(),
                    second: object.to_string(),
                    uid: object.uid.to_string(),
                });
            }
        }
        let (mut links, mut first_link, mut incoming) =
            (Vec::new(), Vec::with_capacity(objects.len() + 1), vec![Vec::new(); objects.len()]);
        for (dependent, object) in objects.iter().enumerate() {
            first_link.push(links.len());
            // The collector does not watch Events.
            if is_event(object) {
                continue;
            }
            for reference in &object.owners {
                let owner = by_uid.get(&*reference.uid).copied();
                owner.inspect(|&owner| incoming[owner].push(links.len()));
                links.push(Link {
                    dependent,
                    owner,
                    owner_state: owner_state(object, reference, owner.map(|owner| &*objects[owner])),
                });
            }
        }
        first_link.push(links.len());
        let mut graph = Self {
            links,
            first_link,
            incoming,
            holders: Map::default(),
            holding: Map::default(),
            followers: followers(&objects),
            obstacles: super::obstacles::among(&objects),
            deletes_pods_first: false,
            objects: Vec::new(),
        };
        for (held, holder) in holds(&objects) {
            graph.holders.entry(held).or_default().push(holder);
            graph.holding.entry(holder).or_default().push(held);
        }
        Ok(Self { objects, ..graph })
    }

    pub(crate) fn links_of(&self, id: Id) -> Range<usize> {
        self.first_link[id]..self.first_link[id + 1]
    }

    pub(crate) fn reference(&self, link: usize) -> &OwnerReference {
        let dependent = self.links[link].dependent;
        &self.objects[dependent].owners[link - self.first_link[dependent]]
    }

    pub(crate) fn holders_of(&self, id: Id) -> &[Id] {
        self.holders.get(&id).map_or(&[], Vec::as_slice)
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
                let used = pod.claims().filter_map(|claim| claims.get(&(&*object.namespace, &**claim)).copied());
                pairs.extend(used.filter(is_protected).map(|claim| (claim, id)));
            }
            Body::Volume(volume) if is_protected(&id) => {
                let claim = &volume.claim;
                pairs.extend(claims.get(&(&*claim.namespace, &*claim.name)).map(|&claim| (id, claim)))
            }
            _ => {}
        }
    }
    pairs
}

fn followers(objects: &[Rc<Object>]) -> Map<Id, Vec<Id>> {
    let principals = objects.iter().enumerate().filter(|(_, object)| can_have_followers(object));
    let by_name: Map<_, _> =
        principals.map(|(id, object)| ((&*object.kind, &*object.namespace, &*object.name), id)).collect();
    let mut followers: Map<Id, Vec<Id>> = Map::default();
    for (id, object) in objects.iter().enumerate() {
        if let Some(principal) = Principal::of(object)
            && let Some(&principal) = by_name.get(&(principal.kind, &*principal.namespace, &*principal.name))
        {
            followers.entry(principal).or_default().push(id);
        }
    }
    followers
}
