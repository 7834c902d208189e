//! The `Policy` object, and how several of them combine.

pub(crate) mod exemption;
pub(crate) mod fields;
pub(crate) mod levels;
pub(crate) mod names;
pub(crate) mod overrides;
pub(crate) mod workloads;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::api::{Level, Origin};
use super::by_origin::ByOrigin;
use super::by_type::ByType;
use super::policy::exemption::Exemption;
use super::policy::overrides::Override;
use super::report::RuleReport;
use super::rule::Rule;
use crate::collections::distinct;
use crate::json::{Json, same_text};
use crate::kubernetes::schema::Schema;
use crate::kubernetes::workloads::{CUSTOM_WORKLOADS, Workload};

/// The group of usher's own kinds.
pub(crate) const GROUP: &str = "usher.dev";

/// A subject's part of a Policy: one field of its spec.
pub(crate) trait Section: Any + Sized {
    const FIELD: &'static str;
    const SCHEMA: Schema;

    /// Reads a value that fits the schema. `others` are this section in the other Policies that make one of its
    /// settings, which it may not contradict.
    fn read(json: Json<'_>, others: &[InPolicy<'_, Self>], report: RuleReport<'_>) -> Self;

    /// The names of those of its settings to which two Policies may not give two values.
    fn settings(_: Json<'_>) -> Vec<&str> {
        Vec::new()
    }

    /// The rules that it turns to deny.
    fn enforced_rules(&self) -> Vec<&'static Rule>;
}

/// A section, with the Policy that it is in.
pub(crate) struct InPolicy<'p, S> {
    pub(crate) policy: &'p Policy,
    pub(crate) section: &'p S,
}

/// A section's field, and a name from [`Section::settings`].
pub(crate) type Setting = (&'static str, Box<str>);

#[derive(Default)]
pub(crate) struct Policy {
    pub(crate) name: Rc<str>,
    pub(crate) sections: ByType,
    /// The [`Section::FIELD`] of each.
    pub(crate) fields: Vec<&'static str>,
    /// From `rules`, and then from the sections. The first entry for a rule counts.
    pub(crate) levels: Vec<(&'static Rule, Level)>,
    pub(crate) overrides: Vec<Override>,
    pub(crate) exemptions: Vec<Exemption>,
    pub(crate) settings: Vec<Setting>,
}

#[derive(Default)]
pub(crate) struct Policies {
    by_origin: ByOrigin<Policy>,
    /// The one that counts of each name, in name order.
    in_force: Vec<Rc<Policy>>,
    /// Those that have each section, in name order. There are too few sections for a map to pay.
    by_section: Vec<(&'static str, Vec<Rc<Policy>>)>,
    /// The names of those that make each setting.
    by_setting: BTreeMap<Setting, BTreeSet<Rc<str>>>,
    /// The rows that their `workloads` add or extend.
    workloads: Vec<Workload>,
}

impl Policies {
    pub(crate) fn put(&mut self, origin: Origin, policy: Policy) {
        let name = policy.name.clone();
        self.by_origin.put(origin, name.clone(), Rc::new(policy));
        self.refile(&name);
    }

    pub(crate) fn remove(&mut self, origin: Origin, name: &str) {
        self.by_origin.remove(origin, name);
        self.refile(name);
    }

    /// Brings the indexes up to date with whichever Policy of this name counts now.
    fn refile(&mut self, name: &str) {
        let position = self.in_force.partition_point(|policy| *policy.name < *name);
        let is_known = self.in_force.get(position).is_some_and(|policy| *policy.name == *name);
        let (old, new) = (is_known.then(|| self.in_force.remove(position)), self.by_origin.get(name).cloned());
        for setting in old.iter().flat_map(|old| &old.settings) {
            if self.by_setting.get_mut(setting).is_some_and(|names| names.remove(name) && names.is_empty()) {
                self.by_setting.remove(setting);
            }
        }
        for field in old.iter().flat_map(|old| &old.fields) {
            self.holders_of(field).retain(|policy| *policy.name != *name);
        }
        if let Some(new) = &new {
            for field in &new.fields {
                let holders = self.holders_of(field);
                holders.insert(holders.partition_point(|policy| *policy.name < *name), new.clone());
            }
            for setting in &new.settings {
                self.by_setting.entry(setting.clone()).or_default().insert(new.name.clone());
            }
            self.in_force.insert(position, new.clone());
        }
        if old.iter().chain(&new).any(|policy| policy.sections.get::<workloads::Workloads>().is_some()) {
            self.workloads = workloads::combined(self);
        }
    }

    #[allow(clippy::indexing_slicing, reason = "the position has just been found")]
    fn holders_of(&mut self, field: &'static str) -> &mut Vec<Rc<Policy>> {
        match self.by_section.iter().position(|(known, _)| *known == field) {
            Some(position) => &mut self.by_section[position].1,
            None => &mut self.by_section.push_mut((field, Vec::new())).1,
        }
    }

    /// A section in the Policies that make one of these settings. They agree, so two of each setting stand for all.
    pub(crate) fn sharing<S: Section>(&self, settings: &[Setting]) -> Vec<InPolicy<'_, S>> {
        let setters = settings.iter().filter_map(|setting| self.by_setting.get(setting));
        let names = distinct(setters.flat_map(|names| names.iter().take(2)));
        let policies = names.into_iter().filter_map(|name| self.by_origin.get(name));
        policies.filter_map(|policy| Some(InPolicy { policy, section: policy.sections.get()? })).collect()
    }

    /// The row for a kind that is or makes pods.
    pub(crate) fn workload(&self, group: &str, kind: &str) -> Option<&Workload> {
        self.workloads.iter().find(|row| row.is(group, kind)).or_else(|| Workload::of(group, kind))
    }

    /// The rows of all custom kinds: usher's own, and those of the Policies.
    pub(crate) fn custom_workloads(&self) -> impl Iterator<Item = &Workload> + Clone {
        let is_extended =
            |own: &Workload| self.workloads.iter().any(|row| row.is(&own.resource.group, &own.resource.kind));
        CUSTOM_WORKLOADS.iter().filter(move |own| !is_extended(own)).chain(&self.workloads)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Policy> + Clone {
        self.in_force.iter().map(|policy| &**policy)
    }

    /// One subject's section in each Policy that has it.
    pub(crate) fn sections<S: Section>(&self) -> impl Iterator<Item = InPolicy<'_, S>> + Clone {
        let holders = self.by_section.iter().find(|(field, _)| same_text(field, S::FIELD));
        let holders = holders.map_or(&[][..], |(_, holders)| holders);
        holders.iter().filter_map(|policy| Some(InPolicy { policy, section: policy.sections.get()? }))
    }
}
