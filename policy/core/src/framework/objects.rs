//! The loaded objects of a cluster, by kind, namespace and name.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::api::Origin;
use super::by_origin::ByOrigin;
use crate::collections::Map;
use crate::json::same_text;
use crate::kubernetes::api_resource::{Resource, Scope};
use crate::kubernetes::interner::Name;
use crate::kubernetes::kinds;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::{Body, Object};

/// The objects of one kind.
struct Table {
    /// As its first object showed it.
    resource: Resource,
    by_namespace: BTreeMap<Name, ByOrigin<Object>>,
}

#[derive(Default)]
pub(crate) struct Objects {
    /// In the order of kind and group.
    tables: Vec<Table>,
    /// Built at first use, and dropped by any change.
    by_uid: OnceCell<Map<Name, Rc<Object>>>,
}

impl Objects {
    fn position(&self, group: &str, kind: &str) -> Result<usize, usize> {
        self.tables.binary_search_by(|table| (&*table.resource.kind, &*table.resource.group).cmp(&(kind, group)))
    }

    fn table(&self, group: &str, kind: &str) -> Option<&Table> {
        self.tables
            .iter()
            .find(|table| same_text(&table.resource.kind, kind) && same_text(&table.resource.group, group))
    }

    pub(crate) fn put(&mut self, origin: Origin, object: Rc<Object>) {
        self.by_uid.take();
        let (group, version) = split_api_version(&object.api_version);
        let position = self.position(group, &object.kind).unwrap_or_else(|position| {
            let scope = if object.namespace.is_empty() { Scope::Cluster } else { Scope::Namespaced };
            let resource = Resource::inferred(group, version, &object.kind, scope);
            self.tables.insert(position, Table { resource, by_namespace: BTreeMap::new() });
            position
        });
        if let Some(table) = self.tables.get_mut(position) {
            table.by_namespace.entry(object.namespace.clone()).or_default().put(origin, object.name.clone(), object);
        }
    }

    pub(crate) fn remove(&mut self, origin: Origin, group: &str, kind: &str, namespace: &str, name: &str) {
        self.by_uid.take();
        let table = self.position(group, kind).ok().and_then(|position| self.tables.get_mut(position));
        if let Some(by_origin) = table.and_then(|table| table.by_namespace.get_mut(namespace)) {
            by_origin.remove(origin, name);
        }
    }

    pub(crate) fn by_origin(&self, group: &str, kind: &str, namespace: &str) -> Option<&ByOrigin<Object>> {
        self.table(group, kind)?.by_namespace.get(namespace)
    }

    pub(crate) fn get(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<&Rc<Object>> {
        self.by_origin(group, kind, namespace)?.get(name)
    }

    pub(crate) fn in_namespace<'s>(
        &'s self,
        group: &str,
        kind: &str,
        namespace: &str,
    ) -> impl Iterator<Item = &'s Rc<Object>> + use<'s> {
        self.by_origin(group, kind, namespace).into_iter().flat_map(ByOrigin::iter)
    }

    /// In the order of namespace and name.
    pub(crate) fn of_kind<'s>(&'s self, group: &str, kind: &str) -> impl Iterator<Item = &'s Rc<Object>> + use<'s> {
        self.table(group, kind).into_iter().flat_map(Table::objects)
    }

    /// In the order of kind, namespace and name.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Rc<Object>> {
        self.tables.iter().flat_map(Table::objects)
    }

    pub(crate) fn by_uid(&self, uid: &str) -> Option<&Rc<Object>> {
        let index = || {
            self.all()
                .filter(|object| !object.uid.is_empty())
                .map(|object| (object.uid.clone(), object.clone()))
                .collect()
        };
        self.by_uid.get_or_init(index).get(uid)
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = &Resource> {
        self.of_kind("apiextensions.k8s.io", "CustomResourceDefinition").filter_map(|object| match &object.body {
            Body::Definition(resource) => Some(&**resource),
            _ => None,
        })
    }

    /// Every kind known to be served: built in, defined, or seen. The best description of each comes first.
    pub(crate) fn resources(&self) -> impl Iterator<Item = &Resource> {
        let described = kinds::all_builtin()
            .map(|resource| -> &Resource { resource })
            .chain(std::iter::once(()).flat_map(|()| self.definitions()));
        described.chain(self.tables.iter().map(|table| &table.resource))
    }

    /// The scope of a kind, where it is certain.
    pub(crate) fn scope_of(&self, group: &str, kind: &str) -> Option<Scope> {
        let defined = || self.definitions().find(|resource| resource.kind == kind && resource.group == group);
        kinds::builtin(group, kind).or_else(defined).map(|resource| resource.scope)
    }
}

impl Table {
    fn objects(&self) -> impl Iterator<Item = &Rc<Object>> {
        self.by_namespace.values().flat_map(ByOrigin::iter)
    }
}
