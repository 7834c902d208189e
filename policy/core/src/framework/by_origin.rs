//! Objects by name. Where several origins have one name, the most trusted origin wins.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::api::Origin;

/// Each name's versions are kept in the order of their origins.
pub(crate) struct ByOrigin<T>(BTreeMap<Rc<str>, Vec<(Origin, Rc<T>)>>);

impl<T> Default for ByOrigin<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> ByOrigin<T> {
    pub(crate) fn put(&mut self, origin: Origin, name: Rc<str>, value: Rc<T>) {
        let versions = self.0.entry(name).or_insert_with(|| Vec::with_capacity(1));
        versions.retain(|(known, _)| *known != origin);
        versions.insert(versions.partition_point(|(known, _)| *known < origin), (origin, value));
    }

    pub(crate) fn remove(&mut self, origin: Origin, name: &str) {
        if let Some(versions) = self.0.get_mut(name) {
            versions.retain(|(known, _)| *known != origin);
            if versions.is_empty() {
                self.0.remove(name);
            }
        }
    }

    /// How many names there are.
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn versions(&self, name: &str) -> &[(Origin, Rc<T>)] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Rc<T>> {
        self.versions(name).first().map(|(_, value)| value)
    }

    /// In name order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Rc<T>> {
        self.0.values().filter_map(|versions| versions.first()).map(|(_, value)| value)
    }

    pub(crate) fn has_any_from(&self, origin: Origin) -> bool {
        self.0.values().flatten().any(|(known, _)| *known == origin)
    }
}
