//! The level of a rule under all Policies, with their overrides and exemptions.

use super::exemption::{Exemption, ExemptionSubject};
use super::{Policies, Policy};
use crate::framework::api::{ExemptionInForce, Level};
use crate::framework::facts::{Facts, Unknown};
use crate::framework::rule::Rule;
use crate::kubernetes::selector::Selector;
use crate::kubernetes::time::SignedDuration;

/// For this long before it expires, the use of an exemption draws a warning.
const NOTICE: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Clone, Copy)]
pub(crate) struct EffectiveLevel<'a> {
    pub(crate) level: Level,
    /// None where it is the rule's default.
    pub(crate) set_by: Option<&'a Policy>,
    /// The reason of an exemption that applied.
    pub(crate) exempted_for: Option<&'a str>,
    pub(crate) remark: Option<Remark<'a>>,
}

/// What the author of an object should know about how its level came about.
#[derive(Clone, Copy)]
pub(crate) enum Remark<'a> {
    EndsSoon(&'a Exemption),
    Expired(&'a Exemption),
    /// It expires, and the time is not known.
    NoTime(&'a Exemption),
    /// An override or an exemption selects namespaces by labels that are not known. The strictest answer is taken.
    NoLabels(Unknown<'a>),
}

impl From<Level> for EffectiveLevel<'_> {
    fn from(level: Level) -> Self {
        Self { level, set_by: None, exempted_for: None, remark: None }
    }
}

/// What one Policy says of a rule for one subject.
struct Say<'a> {
    policy: &'a Policy,
    everywhere: Option<Level>,
    overridden: Option<Level>,
    waiver: Option<&'a Exemption>,
    remark: Option<Remark<'a>>,
}

impl Policy {
    pub(crate) fn level(&self, rule: &Rule) -> Option<Level> {
        self.levels.iter().find(|(known, _)| known.is(rule)).map(|&(_, level)| level)
    }

    /// Whether it gives a rule a level anywhere.
    pub(crate) fn sets(&self, rule: &Rule) -> bool {
        self.level(rule).is_some() || self.overrides.iter().any(|entry| entry.level(rule).is_some())
    }

    fn say<'a>(&'a self, facts: &Facts<'a>, rule: &Rule, subject: &ExemptionSubject<'_>) -> Say<'a> {
        let mut say = Say { policy: self, everywhere: self.level(rule), overridden: None, waiver: None, remark: None };
        if self.overrides.iter().any(|entry| entry.level(rule).is_some()) {
            say.find_override(facts, rule, subject.namespace);
        }
        for exemption in self.exemptions.iter().filter(|exemption| exemption.covers(rule, subject)) {
            let left = exemption.expires.map(|end| facts.loaded.now.map(|now| now.duration_until(end)));
            match (exemption.reaches(facts, subject.namespace), left) {
                (Ok(false), _) => {}
                (Err(why), _) if say.waiver.is_none() => say.remark = Some(Remark::NoLabels(why)),
                (Ok(true), Some(None)) if say.waiver.is_none() => say.remark = Some(Remark::NoTime(exemption)),
                (Ok(true), Some(Some(left))) if !left.is_positive() => {
                    _ = say.remark.get_or_insert(Remark::Expired(exemption))
                }
                (Ok(true), Some(Some(left))) if left <= NOTICE => {
                    (say.waiver, say.remark) = (Some(exemption), Some(Remark::EndsSoon(exemption)));
                }
                (Ok(true), None | Some(Some(_))) => return Say { waiver: Some(exemption), remark: None, ..say },
                (Err(_), _) | (Ok(true), Some(None)) => {}
            }
        }
        say
    }
}

impl<'a> Say<'a> {
    fn find_override(&mut self, facts: &Facts<'a>, rule: &Rule, namespace: &str) {
        let usual = self.everywhere.unwrap_or(rule.default_level());
        let (mut undecided, mut certain) = (Vec::new(), None);
        for entry in &self.policy.overrides {
            match entry.matches(facts, namespace) {
                Ok(false) => {}
                Err(why) => undecided.push((entry.level(rule).unwrap_or(usual), why)),
                Ok(true) => {
                    certain = entry.level(rule);
                    break;
                }
            }
        }
        undecided.retain(|&(level, _)| level != certain.unwrap_or(usual));
        self.remark = undecided.first().map(|&(_, why)| Remark::NoLabels(why));
        let stricter =
            undecided.iter().map(|&(level, _)| level).filter(|&level| level > certain.unwrap_or(usual)).max();
        // Unknown is not absent, but neither is it a reason to deny what may well be allowed here.
        self.overridden = if facts.is_live() { stricter.or(certain) } else { certain };
    }

    /// `is_own` says whether the finding is this Policy's, or nobody's in particular.
    fn level(&self, is_own: bool) -> Option<Level> {
        let level = match self.overridden {
            Some(overridden) if is_own => Some(overridden),
            overridden => {
                self.everywhere.map(|everywhere| overridden.map_or(everywhere, |level| level.min(everywhere)))
            }
        };
        level.map(|level| if self.waiver.is_some() { Level::Ignore } else { level })
    }
}

impl Policies {
    /// The strictest level that a rule has in any namespace.
    pub(crate) fn level(&self, rule: &Rule) -> Level {
        let (mut everywhere, mut overridden) = (None, None);
        for policy in self.iter() {
            everywhere = everywhere.max(policy.level(rule));
            if !policy.overrides.is_empty() && rule.is_added() {
                overridden = overridden.max(policy.overrides.iter().filter_map(|entry| entry.level(rule)).max());
            }
        }
        let everywhere = everywhere.unwrap_or(rule.default_level());
        overridden.map_or(everywhere, |overridden| overridden.max(everywhere))
    }

    /// The level of an added rule for one subject. `raised_by` names the Policies whose settings the finding breaks.
    ///
    /// A Policy relaxes only what it imposes itself, so adding one never loosens another. Any of them may relax
    /// a rule that none sets.
    pub(crate) fn level_for<'a>(
        &'a self,
        facts: &Facts<'a>,
        rule: &Rule,
        raised_by: &[std::rc::Rc<str>],
        subject: &ExemptionSubject<'_>,
    ) -> EffectiveLevel<'a> {
        let mut says: Vec<_> = self.iter().map(|policy| policy.say(facts, rule, subject)).collect();
        let is_own = |say: &Say<'_>| raised_by.is_empty() || raised_by.contains(&say.policy.name);
        let is_adjusted = |say: &Say<'_>| say.waiver.is_some() || say.overridden.is_some();
        if !raised_by.is_empty() && says.iter().filter(|say| is_own(say)).all(is_adjusted) {
            says.retain(is_own);
        }
        let waiver = says.iter().find_map(|say| say.waiver);
        let strictest = says
            .iter()
            .rev()
            .filter_map(|say| Some((say.level(is_own(say))?, say.policy)))
            .max_by_key(|&(level, _)| level);
        let unset = if waiver.is_some() { Level::Ignore } else { rule.default_level() };
        EffectiveLevel {
            level: strictest.map_or(unset, |(level, _)| level),
            set_by: strictest.map(|(_, policy)| policy),
            exempted_for: waiver.map(|exemption| &*exemption.reason),
            remark: says.iter().find_map(|say| say.remark),
        }
    }

    /// Those by which overrides and exemptions choose namespaces.
    pub(crate) fn namespace_selectors(&self) -> impl Iterator<Item = &Selector> {
        self.iter().flat_map(|policy| {
            let of_exemptions = policy.exemptions.iter().flat_map(|exemption| &exemption.namespace_selector);
            policy.overrides.iter().flat_map(|entry| &entry.selector).chain(of_exemptions)
        })
    }

    /// The Policy and the reason of each exemption that expires.
    pub(crate) fn expiring(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().flat_map(|policy| {
            let expiring = policy.exemptions.iter().filter(|exemption| exemption.expires.is_some());
            expiring.map(|exemption| (&*policy.name, &*exemption.reason))
        })
    }

    /// The exemptions that can apply in a namespace, or anywhere if it is empty. Expired ones are among them.
    pub(crate) fn exemptions_in(&self, facts: &Facts<'_>, namespace: &str) -> Vec<ExemptionInForce> {
        let all = self.iter().flat_map(|policy| policy.exemptions.iter().map(move |exemption| (policy, exemption)));
        let describe = |(policy, exemption): (&Policy, &Exemption)| {
            let mut limits = exemption.limits();
            match exemption.reaches(facts, namespace) {
                _ if namespace.is_empty() => {}
                Ok(false) => return None,
                Ok(true) => {}
                Err(_) => limits
                    .extend(exemption.namespace_selector.iter().map(|selector| format!("namespaces with {selector}"))),
            }
            Some(ExemptionInForce {
                policy: policy.name.to_string(),
                rules: exemption.rules.iter().map(|rule| rule.id.into()).collect(),
                limits,
                reason: exemption.reason.to_string(),
                expires: exemption.expires.map(|end| end.to_string()),
                has_expired: exemption.expires.zip(facts.loaded.now).is_some_and(|(end, now)| end <= now),
            })
        };
        all.filter_map(describe).collect()
    }
}
