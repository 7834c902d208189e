//! Who is spared a rule.

use super::fields::{SELECTOR, added_rule, names, selector};
use crate::framework::report::RuleReport;
use crate::framework::rule::Rule;
use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, Text};
use crate::kubernetes::schema::{TEXTS, closed};
use crate::kubernetes::selector::{Selector, Values};

pub(crate) const SCHEMA: Schema = closed(&[
    ("rules", TEXTS),
    ("namespaces", TEXTS),
    ("selector", SELECTOR),
    ("users", TEXTS),
    ("groups", TEXTS),
    ("reason", Text),
]);

/// Who or what a finding is about.
pub(crate) struct ExemptionSubject<'a> {
    pub(crate) namespace: &'a str,
    pub(crate) labels: Json<'a>,
    /// Absent where the finding is about a template, or nobody is asking.
    pub(crate) user: Json<'a>,
}

/// Every part that is given has to fit.
pub(crate) struct Exemption {
    rules: Vec<&'static Rule>,
    namespaces: Values,
    selector: Option<Selector>,
    users: Values,
    groups: Values,
    pub(super) reason: Box<str>,
}

impl Exemption {
    pub(crate) fn read(json: Json<'_>, known_rules: &[&'static Rule], report: RuleReport<'_>) -> Self {
        let is_given = |field| !json.get(field).is_empty();
        if !is_given("rules") {
            report.add(json.path_to("rules"), "the exemption names no rule", "list the ids of the rules to waive");
        }
        if json.get("reason").text().trim().is_empty() {
            report.add(json.path_to("reason"), "the exemption has no reason", "say why: it goes into the audit log");
        }
        if json.get("selector").is_set() && !is_given("namespaces") {
            let message = "tenants write their own labels, so labels alone would let anyone exempt themselves";
            report.add(json.path_to("selector"), message, "name the namespaces too");
        } else if !["namespaces", "users", "groups"].into_iter().any(is_given) {
            let help = "name namespaces, users or groups; to switch a rule off, set it to ignore under spec.rules";
            report.add(json.path(), "the exemption does not say whom it covers", help);
        }
        Self {
            rules: json.get("rules").items().filter_map(|id| added_rule(id.text(), known_rules, id, report)).collect(),
            namespaces: names(json.get("namespaces"), report),
            selector: selector(json.get("selector"), report),
            users: json.get("users").strings().collect(),
            groups: json.get("groups").strings().collect(),
            reason: json.get("reason").text().into(),
        }
    }

    pub(super) fn covers(&self, rule: &Rule, subject: &ExemptionSubject<'_>) -> bool {
        let is_named = subject.user.get("username").as_str().is_some_and(|name| self.users.contains(name))
            || subject.user.get("groups").strings().any(|group| self.groups.contains(group));
        self.rules.iter().any(|known| known.is(rule))
            && (self.namespaces.is_empty() || self.namespaces.contains(subject.namespace))
            && self.selector.as_ref().is_none_or(|selector| selector.matches(&subject.labels))
            && (is_named || (self.users.is_empty() && self.groups.is_empty()))
    }
}
