//! Finds the presets that select a pod, without trying the others.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Preset, PresetKind};
use crate::collections::Map;
use crate::framework::api::Origin;
use crate::framework::by_origin::ByOrigin;
use crate::json::Json;
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::selector::Test;

/// Trying this many costs less than building an index, which Kubewarden would have usher do for each request.
const FEW: usize = 4;

#[derive(Default)]
pub(crate) struct Presets {
    by_namespace: Map<Box<str>, Group>,
    cluster_wide: Group,
    /// Whether any preset that was ever loaded goes beyond upstream's.
    pub(super) may_have_extended: bool,
}

#[derive(Default)]
struct Group {
    by_origin: ByOrigin<Preset>,
    /// Built by the first review after a change, so that loading many presets stays linear.
    index: OnceCell<Index>,
}

type ByValue = Map<Box<str>, Vec<Rc<Preset>>>;

#[derive(Default)]
struct Index {
    /// Each preset is filed under one label that it cannot match without.
    by_label: Map<Box<str>, ByValue>,
    unfiled: Vec<Rc<Preset>>,
}

impl Presets {
    pub(crate) fn put(&mut self, origin: Origin, namespace: &str, preset: Preset) {
        self.may_have_extended |= preset.is_extended;
        let group = match preset.kind.scope() {
            Scope::Namespaced => self.by_namespace.entry(namespace.into()).or_default(),
            Scope::Cluster => &mut self.cluster_wide,
        };
        group.index.take();
        group.by_origin.put(origin, filed_as(preset.kind, &preset.name), Rc::new(preset));
    }

    pub(crate) fn remove(&mut self, origin: Origin, kind: &str, namespace: &str, name: &str) {
        let kind = PresetKind::named(kind);
        let scope = kind.scope();
        let group =
            if scope == Scope::Cluster { Some(&mut self.cluster_wide) } else { self.by_namespace.get_mut(namespace) };
        let Some(group) = group else { return };
        group.index.take();
        group.by_origin.remove(origin, &filed_as(kind, name));
        if group.by_origin.is_empty() && scope == Scope::Namespaced {
            self.by_namespace.remove(namespace);
        }
    }

    fn groups(&self, namespace: &str) -> impl Iterator<Item = &Group> {
        self.by_namespace
            .get(namespace)
            .into_iter()
            .chain([&self.cluster_wide])
            .filter(|group| !group.by_origin.is_empty())
    }

    /// Every preset that could reach a namespace.
    pub(crate) fn reaching(&self, namespace: &str) -> impl Iterator<Item = &Preset> {
        self.groups(namespace).flat_map(|group| group.by_origin.iter()).map(|preset| &**preset)
    }

    pub(super) fn cluster_wide(&self, name: &str) -> Option<&Preset> {
        self.cluster_wide.by_origin.get(name).map(|preset| &**preset)
    }

    /// Those whose pod selector matches, in name order.
    pub(super) fn selecting<'p>(&'p self, namespace: &str, labels: Json<'_>) -> Vec<&'p Preset> {
        let mut found: Vec<&Preset> = Vec::new();
        // A pod matches few presets, so inserting each in its place is cheaper than a sort.
        let mut try_one = |preset: &'p Rc<Preset>| {
            if preset.selector.matches(&labels)
                && let Err(place) = found.binary_search_by_key(&(&preset.name, preset.kind), |it| (&it.name, it.kind))
            {
                found.insert(place, preset);
            }
        };
        for group in self.groups(namespace) {
            if group.by_origin.len() <= FEW {
                group.by_origin.iter().for_each(&mut try_one);
                continue;
            }
            let index = group.index.get_or_init(|| Index::new(&group.by_origin));
            let filed = labels.members().filter_map(|label| index.by_label.get(label.key())?.get(label.text()));
            filed.flatten().chain(&index.unfiled).for_each(&mut try_one);
        }
        found
    }
}

/// A PodDefault may have the name of a PodPreset beside it.
fn filed_as(kind: PresetKind, name: &str) -> Rc<str> {
    if kind == PresetKind::PodDefault { [name, "/PodDefault"].concat().into() } else { name.into() }
}

impl Index {
    fn new(by_origin: &ByOrigin<Preset>) -> Self {
        let mut index = Self::default();
        for preset in by_origin.iter() {
            let needed = preset.selector.0.iter().find_map(|requirement| match &requirement.test {
                Test::In(values) => Some((&requirement.key, values)),
                _ => None,
            });
            let Some((key, values)) = needed else {
                index.unfiled.push(preset.clone());
                continue;
            };
            let by_value = index.by_label.entry(key.clone()).or_default();
            values.iter().for_each(|value| by_value.entry(value.into()).or_default().push(preset.clone()));
        }
        index
    }
}
