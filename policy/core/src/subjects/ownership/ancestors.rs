//! Following owner references upward, as the collector resolves them.

use std::rc::Rc;

use crate::collections::Set;
use crate::framework::api::Knowledge;
use crate::framework::facts::{Facts, Unknown};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::kinds;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::{Object, OwnerReference};
use crate::kubernetes::owners::graph::{DuplicateUid, Graph, OwnerState};
use crate::kubernetes::owners::implied::Principal;

pub(super) enum Resolution<'a> {
    Owner(Rc<Object>),
    /// An object has that kind and name, and another uid.
    Replaced(Rc<Object>),
    /// The uid belongs to an object that the reference does not lead to.
    Elsewhere(Rc<Object>),
    Missing,
    /// The kind or version is not served. This and the next freeze the dependent.
    Unserved,
    /// A cluster-scoped object names a namespaced owner.
    WrongScope,
    Unknown(Unknown<'a>),
}

pub(super) fn resolve<'a>(facts: &Facts<'a>, namespace: &str, reference: &OwnerReference) -> Resolution<'a> {
    let (group, version) = split_api_version(&reference.api_version);
    let resource = match facts.resource(&reference.kind, |resource| resource.serves(group, version, &reference.kind)) {
        Ok(Some(resource)) => resource,
        Ok(None) => return Resolution::Unserved,
        Err(why) => return Resolution::Unknown(why),
    };
    if resource.scope == Scope::Namespaced && namespace.is_empty() {
        return Resolution::WrongScope;
    }
    // A live index by uid would be rebuilt after every watch event, and holds few owners anyway.
    let elsewhere =
        || if facts.knowledge == Knowledge::Live { None } else { facts.objects().by_uid(&reference.uid).cloned() };
    match facts.get(&resource, namespace, &reference.name) {
        Ok(Some(owner)) if owner.uid == reference.uid => Resolution::Owner(owner),
        // A hand-written file has no uid to compare.
        Ok(Some(owner)) if owner.uid.is_empty() => Resolution::Unknown(Unknown::NotLoaded),
        Ok(Some(other)) => elsewhere().map_or(Resolution::Replaced(other), Resolution::Elsewhere),
        Ok(None) => elsewhere().map_or(Resolution::Missing, Resolution::Elsewhere),
        Err(why) => elsewhere().map_or(Resolution::Unknown(why), Resolution::Elsewhere),
    }
}

/// Some objects, followed by every owner above them.
pub(super) struct Ancestry<'a> {
    pub(super) objects: Vec<Rc<Object>>,
    /// Why there may be more.
    pub(super) gap: Option<Unknown<'a>>,
}

/// What a climb follows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Links {
    OwnerReferences,
    /// Those, and the deletes that Kubernetes makes without one.
    AllDeletes,
}

/// Climbs from `start` until it has `limit` objects. A uid is visited once, and the first object with it stands.
pub(super) fn climb<'a>(facts: &Facts<'a>, mut start: Vec<Rc<Object>>, links: Links, limit: usize) -> Ancestry<'a> {
    let mut seen = Set::default();
    start.retain(|object| object.uid.is_empty() || seen.insert(object.uid.clone()));
    let mut ancestry = Ancestry { objects: start, gap: None };
    let mut next = 0;
    while next < limit
        && let Some(object) = ancestry.objects.get(next).cloned()
    {
        next += 1;
        if links == Links::AllDeletes
    && let Some(principal) = Principal::of(&object)
    && let Some(resource) = kinds::builtin("", principal.kind)
    // The delete of a Node is never sent to a webhook.
    && resource.scope == Scope::Namespaced
        {
            match facts.get(resource, &principal.namespace, &principal.name) {
                Ok(Some(found)) if found.uid.is_empty() || seen.insert(found.uid.clone()) => {
                    ancestry.objects.push(found)
                }
                Ok(_) => {}
                Err(why) => ancestry.gap = Some(why),
            }
        }
        for reference in &object.owners {
            if seen.contains(&reference.uid) {
                continue;
            }
            match resolve(facts, &object.namespace, reference) {
                Resolution::Owner(owner) => {
                    seen.insert(owner.uid.clone());
                    ancestry.objects.push(owner);
                }
                Resolution::Unknown(why) => ancestry.gap = Some(why),
                _ => {}
            }
        }
    }
    ancestry
}

/// The graph of some objects, with their references resolved by what is known.
pub(crate) fn graph_of(objects: Vec<Rc<Object>>, facts: &Facts<'_>) -> Result<Graph, DuplicateUid> {
    Graph::new(objects, |dependent, reference, by_uid| owner_state(facts, dependent, reference, by_uid))
}

fn owner_state(
    facts: &Facts<'_>,
    dependent: &Object,
    reference: &OwnerReference,
    by_uid: Option<&Object>,
) -> OwnerState {
    let is_plainly = |owner: &Object| {
        (&owner.api_version, &owner.kind, &owner.name) == (&reference.api_version, &reference.kind, &reference.name)
            && (owner.namespace.is_empty() || owner.namespace == dependent.namespace)
    };
    if by_uid.is_some_and(is_plainly) {
        return OwnerState::Exists;
    }
    match resolve(facts, &dependent.namespace, reference) {
        Resolution::Owner(_) if by_uid.is_some() => OwnerState::Exists,
        Resolution::Replaced(_) | Resolution::Elsewhere(_) | Resolution::Missing => OwnerState::Dangling,
        Resolution::Unserved | Resolution::WrongScope => OwnerState::Unresolvable,
        Resolution::Owner(_) | Resolution::Unknown(_) => OwnerState::Unseen,
    }
}
