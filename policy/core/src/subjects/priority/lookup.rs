//! What is known about the classes of the cluster.

use crate::framework::api::Origin;
use crate::framework::facts::{Lookup, Unknown};
use crate::framework::objects::Objects;
use crate::framework::review::Review;
use crate::kubernetes::kinds;
use crate::kubernetes::object::Object;
use crate::kubernetes::priority_class::{Class, GROUP, KIND, default_among};
use crate::kubernetes::selector::Selector;

fn has_classes_from(review: &Review<'_>, origin: Origin) -> bool {
    review.facts.objects().by_origin(GROUP, KIND, "").is_some_and(|classes| classes.has_any_from(origin))
}

/// Offline, whoever gives one class is taken to have given them all.
fn absent_if_classes_are_known<'a>(review: &Review<'a>, why: Unknown<'a>) -> Lookup<'a, Class> {
    let known = has_classes_from(review, Origin::Bundle) || has_classes_from(review, Origin::Cluster);
    if known && !review.is_behind_server() && matches!(why, Unknown::NotLoaded) { Ok(None) } else { Err(why) }
}

pub(super) fn find_class<'a>(review: &Review<'a>, name: &str) -> Lookup<'a, Class> {
    if let Some(loaded) = review.facts.objects().get(GROUP, KIND, "", name) {
        return Ok(loaded.class().cloned());
    }
    if let Some(system) = Class::system(name) {
        return Ok(Some(system));
    }
    match review.facts.get_builtin(GROUP, KIND, name) {
        Ok(found) => Ok(found.as_deref().and_then(Object::class).cloned()),
        Err(why) => absent_if_classes_are_known(review, why),
    }
}

pub(super) fn is_global_default<'a>(review: &Review<'a>, name: &str) -> Result<bool, Unknown<'a>> {
    Ok(find_class(review, name)?.is_some_and(|class| class.is_default))
}

pub(super) fn loaded_default(objects: &Objects) -> Option<Class> {
    default_among(objects.of_kind(GROUP, KIND).filter_map(|object| object.class())).cloned()
}

pub(super) fn global_default<'a>(review: &Review<'a>) -> Lookup<'a, Class> {
    let loaded = loaded_default(review.facts.objects());
    // A watch delivers the system classes at least, so any class from the cluster means all of them.
    if loaded.is_some() || has_classes_from(review, Origin::Cluster) {
        return Ok(loaded);
    }
    let Some(resource) = kinds::builtin(GROUP, KIND) else { return Ok(None) };
    let listing = review.facts.list(resource, "", &Selector::everything());
    match listing.gap {
        None => Ok(default_among(listing.objects.iter().filter_map(|object| object.class())).cloned()),
        // A webhook without a watch has nothing but its bundle to go by.
        Some(Unknown::NotLoaded) if has_classes_from(review, Origin::Bundle) => Ok(None),
        Some(why) => absent_if_classes_are_known(review, why),
    }
}

pub(super) fn is_class_from_manifest(review: &Review<'_>, name: &str) -> bool {
    let classes = review.facts.objects().by_origin(GROUP, KIND, "");
    classes.and_then(|classes| classes.versions(name).first()).is_some_and(|(origin, _)| *origin == Origin::Manifest)
}

pub(super) fn class_names<'a>(review: &Review<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    review.facts.objects().of_kind(GROUP, KIND).map(|object| &*object.name)
}
