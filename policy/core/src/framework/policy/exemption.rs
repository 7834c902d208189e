//! Who is spared a rule.

use super::fields::{SELECTOR, added_rule, names, selector};
use crate::framework::facts::{Facts, Unknown};
use crate::framework::report::RuleReport;
use crate::framework::rule::Rule;
use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, Text};
use crate::kubernetes::schema::{TEXTS, closed};
use crate::kubernetes::selector::{Selector, Values};
use crate::kubernetes::time::{self, TIME_FORM, Timestamp};
use crate::text::listed;

pub(crate) const SCHEMA: Schema = closed(&[
    ("rules", TEXTS),
    ("namespaces", TEXTS),
    ("namespaceSelector", SELECTOR),
    ("selector", SELECTOR),
    ("users", TEXTS),
    ("groups", TEXTS),
    ("reason", Text),
    ("expires", Text),
]);

/// Who or what a finding is about.
pub(crate) struct ExemptionSubject<'a> {
    pub(crate) namespace: &'a str,
    pub(crate) labels: Json<'a>,
    /// Absent where the finding is about a template, or nobody is asking.
    pub(crate) user: Json<'a>,
}

impl<'a> ExemptionSubject<'a> {
    pub(crate) fn anyone_in(namespace: &'a str) -> Self {
        Self { namespace, labels: Json::default(), user: Json::default() }
    }
}

/// Every part that is given has to fit.
pub(crate) struct Exemption {
    pub(super) rules: Vec<&'static Rule>,
    namespaces: Values,
    pub(super) namespace_selector: Option<Selector>,
    selector: Option<Selector>,
    users: Values,
    groups: Values,
    pub(crate) reason: Box<str>,
    pub(crate) expires: Option<Timestamp>,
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
        let chooses_namespaces = is_given("namespaces") || json.get("namespaceSelector").is_set();
        let expires = json.get("expires").if_set().and_then(|written| {
            time::parse(written.text()).or_else(|| {
                report.add(written.path(), format!("{written} is not a date, or a time with a zone"), TIME_FORM);
                None
            })
        });
        if json.get("selector").is_set() && !chooses_namespaces {
            let message = "a selector needs namespaces too, because any tenant can set a label";
            report.add(json.path_to("selector"), message, "name the namespaces too");
        } else if !chooses_namespaces && !is_given("users") && !is_given("groups") {
            let help = "add `namespaces`, `users` or `groups`; to switch a rule off, set it to ignore under spec.rules";
            report.add(json.path(), "the exemption does not say whom it covers", help);
        }
        Self {
            rules: json.get("rules").items().filter_map(|id| added_rule(id.text(), known_rules, id, report)).collect(),
            namespaces: names(json.get("namespaces"), report),
            namespace_selector: selector(json.get("namespaceSelector"), report),
            selector: selector(json.get("selector"), report),
            expires,
            users: json.get("users").strings().collect(),
            groups: json.get("groups").strings().collect(),
            reason: json.get("reason").text().into(),
        }
    }

    pub(super) fn reaches<'a>(&self, facts: &Facts<'a>, namespace: &str) -> Result<bool, Unknown<'a>> {
        let selects = |selector| facts.stored_namespace_matches(namespace, selector);
        Ok((self.namespaces.is_empty() || self.namespaces.contains(namespace))
            && self.namespace_selector.as_ref().map_or(Ok(true), selects)?)
    }

    /// The pods, users and groups that it is limited to, in words.
    pub(super) fn limits(&self) -> Vec<String> {
        let named =
            [("users", &self.users), ("groups", &self.groups)].into_iter().filter(|(_, names)| !names.is_empty());
        let pods = self.selector.iter().map(|selector| format!("objects with {selector}"));
        pods.chain(named.map(|(what, names)| format!("{what} {}", listed(names.iter(), 10)))).collect()
    }

    /// Leaving the namespace and the time aside.
    pub(super) fn covers(&self, rule: &Rule, subject: &ExemptionSubject<'_>) -> bool {
        let is_named = subject.user.get("username").as_str().is_some_and(|name| self.users.contains(name))
            || subject.user.get("groups").strings().any(|group| self.groups.contains(group));
        self.rules.iter().any(|known| known.is(rule))
            && self.selector.as_ref().is_none_or(|selector| selector.matches(&subject.labels))
            && (is_named || (self.users.is_empty() && self.groups.is_empty()))
    }
}
