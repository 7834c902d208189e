//! Strict reading of the kinds of field that many sections of a Policy have.

use super::Policy;
use crate::framework::api::Level;
use crate::framework::report::RuleReport;
use crate::framework::rule::Rule;
use crate::framework::selectors::check_selector;
use crate::json::Json;
use crate::kubernetes::names::{DNS_SUBDOMAIN_FORM, is_dns_subdomain};
use crate::kubernetes::schema::Schema::{self, List, Map, Text};
use crate::kubernetes::schema::{TEXTS, closed};
use crate::kubernetes::selector::{Selector, Textual, Values};
use crate::text::{nearest, suggest};

pub(crate) const SELECTOR: Schema = closed(&[
    ("matchLabels", Map(&Text)),
    ("matchExpressions", List(&closed(&[("key", Text), ("operator", Text), ("values", TEXTS)]))),
]);

/// Every kind that usher defines or revives has this one version.
pub(crate) fn check_version(json: Json<'_>, report: RuleReport<'_>) {
    let api_version = json.get("apiVersion");
    if let Some((group, version)) = api_version.text().split_once('/')
        && version != "v1alpha1"
    {
        report.add(api_version.path(), format!("there is no version {api_version}"), format!("use {group}/v1alpha1"));
    }
}

/// An entry of `rules`.
pub(crate) fn rule_level(
    entry: Json<'_>,
    known_rules: &[&'static Rule],
    report: RuleReport<'_>,
) -> Option<(&'static Rule, Level)> {
    added_rule(entry.key(), known_rules, entry, report).zip(level(entry, report))
}

pub(super) fn level(entry: Json<'_>, report: RuleReport<'_>) -> Option<Level> {
    match entry.text() {
        "ignore" => Some(Level::Ignore),
        "warn" => Some(Level::Warn),
        "deny" => Some(Level::Deny),
        other => {
            report.add(entry.path(), format!("{entry} is not a level"), suggest(other, ["ignore", "warn", "deny"]));
            None
        }
    }
}

pub(super) fn added_rule(
    id: &str,
    known_rules: &[&'static Rule],
    at: Json<'_>,
    report: RuleReport<'_>,
) -> Option<&'static Rule> {
    match known_rules.iter().copied().find(|rule| rule.id == id) {
        Some(rule) if rule.is_added() => return Some(rule),
        Some(_) => {
            let message = format!("the level of {id} is fixed, so no Policy can change it");
            report.add(at.path(), message, "remove the entry; to fail CI on warnings, use --deny-warnings");
        }
        None => {
            let near = nearest(id, known_rules.iter().copied().map(|rule| rule.id));
            let help = near.map_or("`usher explain` lists the rules".into(), |id| format!("did you mean {id:?}?"));
            report.add(at.path(), format!("there is no rule {id:?}"), help);
        }
    }
    None
}

/// The name of a namespace or a class. There are no wildcards.
pub(crate) fn name<'a>(json: Json<'a>, report: RuleReport<'_>) -> &'a str {
    if !is_dns_subdomain(json.text()) {
        report.add(json.path(), format!("{json} is not a name"), DNS_SUBDOMAIN_FORM);
    }
    json.text()
}

pub(crate) fn names(list: Json<'_>, report: RuleReport<'_>) -> Values {
    list.items().map(|item| name(item, report)).collect()
}

pub(crate) fn selector(json: Json<'_>, report: RuleReport<'_>) -> Option<Selector> {
    check_selector::<Textual>(json, report);
    Selector::if_set(json)
}

/// Reports that another Policy gives the same setting another value.
pub(crate) fn contradiction(at: Json<'_>, setting: &str, other: &Policy, report: RuleReport<'_>) {
    let message = format!("Policy {:?} gives {setting} another value", other.name);
    report.add(at.path(), message, "keep the setting in one Policy, or make the two agree");
}
