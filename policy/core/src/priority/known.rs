//! What is known about the classes of the cluster.

use super::class::{Class, GROUP, KIND, default_among};
use crate::api::{Knowledge, Origin};
use crate::kube::kinds;
use crate::review::Review;
use crate::selector::Selector;
use crate::store::facts::{Lookup, Unknown};

impl<'a> Review<'a> {
    fn has_classes_from(&self, origin: Origin) -> bool {
        self.facts.store.objects.shelf(GROUP, KIND, "").is_some_and(|shelf| shelf.has_any_from(origin))
    }

    /// Offline, whoever gives one class is taken to have given them all.
    fn absent_if_classes_are_known<T>(&self, why: Unknown<'a>) -> Lookup<'a, T> {
        let known = self.has_classes_from(Origin::Bundle) || self.has_classes_from(Origin::Cluster);
        if known && !self.is_behind_server() { Ok(None) } else { Err(why) }
    }

    pub(crate) fn class(&self, name: &str) -> Lookup<'a, Class> {
        if let Some(loaded) = self.facts.store.objects.get(GROUP, KIND, "", name) {
            return Ok(Class::of(loaded).cloned());
        }
        if let Some(system) = Class::system(name) {
            return Ok(Some(system));
        }
        match self.facts.get_builtin(GROUP, KIND, name) {
            Ok(found) => Ok(found.as_deref().and_then(Class::of).cloned()),
            Err(why) => self.absent_if_classes_are_known(why),
        }
    }

    pub(crate) fn global_default(&self) -> Lookup<'a, Class> {
        let loaded = default_among(self.facts.store.objects.of_kind(GROUP, KIND)).cloned();
        // A watch delivers the system classes at least, so any class from the cluster means all of them.
        if loaded.is_some() || self.facts.knowledge == Knowledge::Complete || self.has_classes_from(Origin::Cluster) {
            return Ok(loaded);
        }
        let Some(resource) = kinds::builtin(GROUP, KIND) else { return Ok(None) };
        let listing = self.facts.list(resource, "", &Selector(Vec::new()));
        match listing.gap {
            None => Ok(default_among(listing.objects.iter()).cloned()),
            // A webhook without a watch has nothing but its bundle to go by.
            Some(Unknown::NotLoaded) if self.has_classes_from(Origin::Bundle) => Ok(None),
            Some(why) => self.absent_if_classes_are_known(why),
        }
    }

    pub(super) fn is_class_from_manifest(&self, name: &str) -> bool {
        let shelf = self.facts.store.objects.shelf(GROUP, KIND, "");
        shelf.and_then(|shelf| shelf.versions(name).first()).is_some_and(|(origin, _)| *origin == Origin::Manifest)
    }

    pub(crate) fn class_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.facts.store.objects.of_kind(GROUP, KIND).map(|object| &*object.name)
    }
}
