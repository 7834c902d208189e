//! Other levels for rules in some namespaces.

use super::fields::{SELECTOR, level, names, rule_level, selector};
use crate::framework::api::Level;
use crate::framework::facts::{Facts, Unknown};
use crate::framework::report::RuleReport;
use crate::framework::rule::Rule;
use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, Map, Text};
use crate::kubernetes::schema::{TEXTS, closed};
use crate::kubernetes::selector::{Selector, Values};

pub(crate) const SCHEMA: Schema = closed(&[("names", TEXTS), ("selector", SELECTOR), ("rules", Map(&Text))]);

const EVERY_RULE: &str = "*";

pub(crate) struct Override {
    names: Values,
    pub(super) selector: Option<Selector>,
    levels: Vec<(&'static Rule, Level)>,
    /// For the rules that `levels` leaves out.
    of_every_rule: Option<Level>,
}

impl Override {
    pub(crate) fn read(json: Json<'_>, known_rules: &[&'static Rule], report: RuleReport<'_>) -> Self {
        let rules = json.get("rules");
        if json.get("names").is_empty() != json.get("selector").is_set() {
            let help = "give one of the two; `selector: {}` is every namespace";
            report.add(json.path(), "an override needs either names or a selector", help);
        }
        if rules.is_empty() {
            report.add(json.path_to("rules"), "the override names no rule", "give a level to a rule's id, or to \"*\"");
        }
        let named = rules.members().filter(|entry| entry.key() != EVERY_RULE);
        Self {
            names: names(json.get("names"), report),
            selector: selector(json.get("selector"), report),
            levels: named.filter_map(|entry| rule_level(entry, known_rules, report)).collect(),
            of_every_rule: rules.get(EVERY_RULE).if_set().and_then(|entry| level(entry, report)),
        }
    }

    pub(super) fn level(&self, rule: &Rule) -> Option<Level> {
        self.levels.iter().find(|(known, _)| known.is(rule)).map(|&(_, level)| level).or(self.of_every_rule)
    }

    pub(super) fn matches<'a>(&self, facts: &Facts<'a>, namespace: &str) -> Result<bool, Unknown<'a>> {
        self.selector
            .as_ref()
            .map_or(Ok(self.names.contains(namespace)), |selector| facts.stored_namespace_matches(namespace, selector))
    }
}
