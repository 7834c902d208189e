//! The `Policy` object, and how several of them combine.

pub(crate) mod exemption;
pub(crate) mod fields;
pub(crate) mod names;

use std::any::Any;
use std::rc::Rc;

use super::api::{Level, Origin};
use super::by_origin::ByOrigin;
use super::by_type::ByType;
use super::policy::exemption::{Exemption, ExemptionSubject};
use super::report::{RuleReport, Violation};
use super::rule::Rule;
use crate::json::Json;
use crate::kubernetes::schema::Schema;

/// The group of usher's own kinds.
pub(crate) const GROUP: &str = "usher.dev";

/// A subject's part of a Policy: one field of its spec.
pub(crate) trait Section: Any + Sized {
    const FIELD: &'static str;
    const SCHEMA: Schema;

    /// Reads a value that fits the schema. `others` are this section in the other Policies, which it may not contradict.
    fn read(json: Json<'_>, others: &[InPolicy<'_, Self>], report: RuleReport<'_>) -> Self;

    /// The rules that it turns to deny.
    fn enforced_rules(&self) -> Vec<&'static Rule>;
}

/// A section, with the Policy that it is in.
pub(crate) struct InPolicy<'p, S> {
    pub(crate) policy: &'p Policy,
    pub(crate) section: &'p S,
}

pub(crate) struct Policy {
    pub(crate) name: Rc<str>,
    pub(crate) sections: ByType,
    /// From `rules`, and then from the sections. The first entry for a rule counts.
    pub(crate) levels: Vec<(&'static Rule, Level)>,
    pub(crate) exemptions: Vec<Exemption>,
}

impl Policy {
    fn level(&self, rule: &Rule) -> Option<Level> {
        self.levels.iter().find(|(known, _)| known.is(rule)).map(|&(_, level)| level)
    }

    fn waiver(&self, rule: &Rule, subject: &ExemptionSubject<'_>) -> Option<&str> {
        self.exemptions.iter().find(|exemption| exemption.covers(rule, subject)).map(|exemption| &*exemption.reason)
    }
}

#[derive(Default)]
pub(crate) struct Policies {
    by_origin: ByOrigin<Policy>,
    /// The one that counts of each name, in name order.
    in_force: Vec<Rc<Policy>>,
}

impl Policies {
    pub(crate) fn put(&mut self, origin: Origin, policy: Policy) {
        self.by_origin.put(origin, policy.name.clone(), Rc::new(policy));
        self.in_force = self.by_origin.iter().cloned().collect();
    }

    pub(crate) fn remove(&mut self, origin: Origin, name: &str) {
        self.by_origin.remove(origin, name);
        self.in_force = self.by_origin.iter().cloned().collect();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Policy> + Clone {
        self.in_force.iter().map(|policy| &**policy)
    }

    /// One subject's section in each Policy that has it.
    pub(crate) fn sections<S: Section>(&self) -> impl Iterator<Item = InPolicy<'_, S>> + Clone {
        self.iter().filter_map(|policy| Some(InPolicy { policy, section: policy.sections.get()? }))
    }

    /// The strictest level that any Policy gives a rule.
    pub(crate) fn level(&self, rule: &Rule) -> Level {
        self.iter().filter_map(|policy| policy.level(rule)).max().unwrap_or(rule.default_level())
    }

    /// The level after exemptions.
    ///
    /// A Policy waives only what it imposes itself, so adding one never loosens another. Any of
    /// them may waive a rule that none sets.
    pub(crate) fn level_for<'c>(
        &self,
        violation: &Violation,
        subject: impl FnOnce() -> ExemptionSubject<'c>,
    ) -> EffectiveLevel<'_> {
        let (rule, level) = (violation.rule, self.level(violation.rule));
        if level == Level::Ignore || self.iter().all(|policy| policy.exemptions.is_empty()) {
            return level.into();
        }
        let subject = subject();
        let waiver = self.iter().find_map(|policy| policy.waiver(rule, &subject));
        let mut raising = self.iter().filter(|policy| violation.raised_by.contains(&policy.name));
        if !violation.raised_by.is_empty() && raising.all(|policy| policy.waiver(rule, &subject).is_some()) {
            return EffectiveLevel { level: Level::Ignore, exempted_for: waiver };
        }
        let imposed = |policy: &Policy| {
            policy.level(rule).map(|level| if policy.waiver(rule, &subject).is_some() { Level::Ignore } else { level })
        };
        let unset = if waiver.is_some() { Level::Ignore } else { level };
        EffectiveLevel { level: self.iter().filter_map(imposed).max().unwrap_or(unset), exempted_for: waiver }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct EffectiveLevel<'p> {
    pub(crate) level: Level,
    /// The reason of an exemption that applied.
    pub(crate) exempted_for: Option<&'p str>,
}

impl From<Level> for EffectiveLevel<'_> {
    fn from(level: Level) -> Self {
        Self { level, exempted_for: None }
    }
}
