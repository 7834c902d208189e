//! The `Policy` object, and how several of them combine.

mod exemption;
pub(crate) mod read;

use std::rc::Rc;

pub(crate) use exemption::Claimant;
use exemption::Exemption;

use crate::affinity::numeric::declaration::Declaration;
use crate::api::{Level, Origin};
use crate::cloudstack::settings::CloudStackSettings;
use crate::ownership::protection::Protection;
use crate::priority::settings::PrioritySettings;
use crate::review::Review;
use crate::rule::{Authority, Draft, Rule, Step};
use crate::store::{Role, Shelf};

pub(crate) static INVALID: Rule = Rule {
    id: "policy-invalid",
    authority: Authority::Fixed,
    summary: "A Policy has an unknown field or rule, a bad value, or contradicts another Policy.",
    explanation: "A Policy is read strictly, because a misspelt field would switch a guard off without a word. Two \
        Policies may not give one setting two values. An invalid Policy is not loaded; its last good version stays.",
};

pub(crate) static STEP: Step = Step { rules: &[&INVALID], run: check };

fn check(review: &Review<'_>) {
    // One that is stored but invalid must still be able to lose a finalizer.
    if review.role() == Role::Policy && !review.leaves_spec_alone() {
        Policy::read(review.object, review.policies(), &review.report);
    }
}

pub(crate) struct Policy {
    pub(crate) name: Rc<str>,
    pub(crate) priority: PrioritySettings,
    pub(crate) numeric_labels: Vec<Declaration>,
    pub(crate) cloudstack: Option<CloudStackSettings>,
    pub(crate) protect: Vec<Protection>,
    /// From `rules`, and from the sections that are configured.
    levels: Vec<(&'static Rule, Level)>,
    exemptions: Vec<Exemption>,
}

impl Policy {
    fn level(&self, rule: &Rule) -> Option<Level> {
        self.levels.iter().find(|(known, _)| known.is(rule)).map(|&(_, level)| level)
    }

    fn waiver(&self, rule: &Rule, claimant: &Claimant<'_>) -> Option<&str> {
        self.exemptions.iter().find(|exemption| exemption.covers(rule, claimant)).map(|exemption| &*exemption.reason)
    }
}

#[derive(Default)]
pub(crate) struct Policies {
    shelf: Shelf<Policy>,
    /// The shelf's contents, in name order.
    in_force: Vec<Rc<Policy>>,
}

impl Policies {
    pub(crate) fn put(&mut self, origin: Origin, policy: Policy) {
        self.shelf.put(origin, policy.name.clone(), Rc::new(policy));
        self.in_force = self.shelf.iter().cloned().collect();
    }

    pub(crate) fn remove(&mut self, origin: Origin, name: &str) {
        self.shelf.remove(origin, name);
        self.in_force = self.shelf.iter().cloned().collect();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Policy> + Clone {
        self.in_force.iter().map(|policy| &**policy)
    }

    /// The strictest level that any Policy gives a rule.
    pub(crate) fn level(&self, rule: &Rule) -> Level {
        self.iter().filter_map(|policy| policy.level(rule)).max().unwrap_or(rule.default_level())
    }

    /// The level after exemptions, and the reason of one that applied.
    ///
    /// A Policy waives only what it imposes itself, so adding one never loosens another. Any of
    /// them may waive a rule that none sets.
    pub(crate) fn level_for<'c>(
        &self,
        draft: &Draft,
        claimant: impl FnOnce() -> Claimant<'c>,
    ) -> (Level, Option<&str>) {
        let (rule, level) = (draft.rule, self.level(draft.rule));
        if level == Level::Ignore || self.iter().all(|policy| policy.exemptions.is_empty()) {
            return (level, None);
        }
        let claimant = claimant();
        let waiver = self.iter().find_map(|policy| policy.waiver(rule, &claimant));
        let mut raising = self.iter().filter(|policy| draft.raised_by.contains(&policy.name));
        if !draft.raised_by.is_empty() && raising.all(|policy| policy.waiver(rule, &claimant).is_some()) {
            return (Level::Ignore, waiver);
        }
        let imposed = |policy: &Policy| {
            policy.level(rule).map(|level| if policy.waiver(rule, &claimant).is_some() { Level::Ignore } else { level })
        };
        (self.iter().filter_map(imposed).max().unwrap_or(if waiver.is_some() { Level::Ignore } else { level }), waiver)
    }
}
