//! What a delete costs beyond its objects: the data on volumes, and classes that are still in use.

use super::api::LostVolume;
use crate::collections::Set;
use crate::framework::facts::Facts;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::{priority_class, storage};
use crate::text::{counted, listed};

/// The volumes whose reclaim policy erases them once `gone` are. `notes` gets the claims for which that is not known.
pub(super) fn lost_volumes(facts: &Facts<'_>, gone: &[&Object], notes: &mut Vec<String>) -> Vec<LostVolume> {
    let claims: Vec<_> = gone.iter().filter(|object| object.is("", "PersistentVolumeClaim")).collect();
    let mut open: Set<_> = claims.iter().map(|claim| (&*claim.namespace, &*claim.name)).collect();
    let volumes: Set<_> =
        gone.iter().filter(|object| object.is("", "PersistentVolume")).map(|volume| &*volume.name).collect();
    let mut lost = Vec::new();
    for object in facts.objects().of_kind("", "PersistentVolume") {
        let Body::Volume(volume) = &object.body else { continue };
        let (Some(is_reclaimed), claim) = (volume.is_reclaimed, &volume.claim) else { continue };
        // A released volume can still name a claim, of which there is now a namesake.
        let is_its_claim = |found: &std::rc::Rc<Object>| claim.uid.is_empty() || found.uid == claim.uid;
        let loses_claim =
            facts.objects().get("", "PersistentVolumeClaim", &claim.namespace, &claim.name).is_some_and(is_its_claim)
                && open.remove(&(&*claim.namespace, &*claim.name));
        if is_reclaimed && (loses_claim || (volumes.contains(&*object.name) && !claim.name.is_empty())) {
            let claim = format!("{}/{}", claim.namespace, claim.name);
            lost.push(LostVolume { name: object.name.to_string(), claim, size: volume.terms.size.to_string() });
        }
    }
    let may_be_bound = |claim: &Object| !matches!(&claim.body, Body::Claim(own) if own.volume.is_none());
    let unknown = listed(
        claims.iter().filter(|claim| open.contains(&(&*claim.namespace, &*claim.name)) && may_be_bound(claim)),
        3,
    );
    notes.extend(
        (!unknown.is_empty()).then(|| {
            format!("not checked: data may be lost with {unknown}, whose volume's reclaim policy is not known")
        }),
    );
    lost
}

pub(super) fn classes_in_use(facts: &Facts<'_>, gone: &[&Object]) -> Vec<String> {
    let is_gone: Set<_> = gone.iter().map(|&object| std::ptr::from_ref(object)).collect();
    let note = |class: &&Object| {
        let (kind, noun, harm) = match (class.group(), &*class.kind) {
            (priority_class::GROUP, priority_class::KIND) => {
                ("Pod", "pod", "the API server refuses their replacements")
            }
            (storage::GROUP, "StorageClass") => {
                ("PersistentVolumeClaim", "claim", "new claims like them get no volume")
            }
            _ => return None,
        };
        let uses = |user: &&std::rc::Rc<Object>| match &user.body {
            _ if is_gone.contains(&std::rc::Rc::as_ptr(user)) => false,
            Body::Pod(pod) => pod.class.as_ref() == Some(&class.name),
            Body::Claim(claim) => claim.terms.class_name() == &*class.name,
            _ => false,
        };
        let users: Vec<_> = facts.objects().of_kind("", kind).filter(uses).map(|user| user.qualified_name()).collect();
        (!users.is_empty()).then(|| {
            format!("{class} is in use by {} ({}); without it {harm}", counted(users.len(), noun), listed(&users, 3))
        })
    };
    gone.iter().filter_map(note).collect()
}
