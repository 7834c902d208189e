//! Strict reading of a Policy. Each subject reads its own section, with the helpers here.

use super::exemption::{self, Exemption};
use super::{INVALID, Policies, Policy};
use crate::affinity::numeric::declaration::{self, Declaration};
use crate::affinity::numeric::labels::OUT_OF_RANGE;
use crate::api::Level;
use crate::cloudstack::{self, settings::CloudStackSettings};
use crate::json::Json;
use crate::kube::names::{DNS_SUBDOMAIN_FORM, is_dns_subdomain};
use crate::ownership::protect::PROTECTED;
use crate::ownership::protection::{self, Protection};
use crate::priority::settings::{self as priority, PrioritySettings};
use crate::registry;
use crate::rule::{Report, Rule, RuleReport};
use crate::selector::validate::check_selector;
use crate::selector::{Selector, Textual, Values};
use crate::shape::Shape::{self, Any, List, Map, Text};
use crate::shape::kubernetes::METADATA;
use crate::shape::{TEXTS, closed};
use crate::words::{nearest, suggest};

pub(crate) const SELECTOR: Shape = closed(&[
    ("matchLabels", Map(&Text)),
    ("matchExpressions", List(&closed(&[("key", Text), ("operator", Text), ("values", TEXTS)]))),
]);

const SPEC: Shape = closed(&[
    ("priority", priority::SHAPE),
    ("numericLabels", declaration::SHAPE),
    ("cloudstack", cloudstack::settings::SHAPE),
    ("protect", protection::SHAPE),
    ("rules", Map(&Text)),
    ("exemptions", List(&exemption::SHAPE)),
]);

const POLICY: Shape =
    closed(&[("apiVersion", Text), ("kind", Text), ("metadata", METADATA), ("spec", SPEC), ("status", Any)]);

impl Policy {
    /// None if it is invalid, or contradicts a loaded Policy of another name.
    pub(crate) fn read(json: Json<'_>, loaded: &Policies, report: &Report) -> Option<Self> {
        let invalid = report.under(&INVALID);
        check_version(json, invalid);
        POLICY.check(json, invalid);
        if report.has_errors() {
            return None;
        }
        let (name, spec) = (json.at(&["metadata", "name"]).text(), json.get("spec"));
        let others: Vec<_> = loaded.iter().filter(|other| &*other.name != name).collect();
        let mut policy = Self {
            name: name.into(),
            priority: PrioritySettings::read(spec.get("priority"), &others, invalid),
            numeric_labels: Declaration::read_all(spec.get("numericLabels"), &others, invalid),
            cloudstack: spec
                .get("cloudstack")
                .if_set()
                .map(|section| CloudStackSettings::read(section, &others, invalid)),
            protect: spec.get("protect").items().map(|entry| Protection::read(entry, invalid)).collect(),
            levels: spec.get("rules").members().filter_map(|entry| level(entry, invalid)).collect(),
            exemptions: spec.get("exemptions").items().map(|entry| Exemption::read(entry, invalid)).collect(),
        };
        // The first entry for a rule counts, so `rules` overrides these.
        let mut configured: Vec<_> = policy.priority.rules().collect();
        configured.extend((!policy.numeric_labels.is_empty()).then_some(&OUT_OF_RANGE));
        configured.extend((!policy.protect.is_empty()).then_some(&PROTECTED));
        configured.extend(policy.cloudstack.iter().flat_map(|_| cloudstack::GUARDS));
        policy.levels.extend(configured.into_iter().map(|rule| (rule, Level::Deny)));
        (!report.has_errors()).then_some(policy)
    }
}

/// Every kind that usher defines or revives has this one version.
pub(crate) fn check_version(json: Json<'_>, report: RuleReport<'_>) {
    let api_version = json.get("apiVersion");
    if let Some((group, version)) = api_version.text().split_once('/')
        && version != "v1alpha1"
    {
        report.add(api_version.path(), format!("there is no version {api_version}"), format!("use {group}/v1alpha1"));
    }
}

fn level(entry: Json<'_>, report: RuleReport<'_>) -> Option<(&'static Rule, Level)> {
    let rule = added_rule(entry.key(), entry, report)?;
    let level = match entry.text() {
        "ignore" => Level::Ignore,
        "warn" => Level::Warn,
        "deny" => Level::Deny,
        other => {
            report.add(entry.path(), format!("{entry} is not a level"), suggest(other, ["ignore", "warn", "deny"]));
            return None;
        }
    };
    Some((rule, level))
}

pub(super) fn added_rule(id: &str, at: Json<'_>, report: RuleReport<'_>) -> Option<&'static Rule> {
    match registry::rules().find(|rule| rule.id == id) {
        Some(rule) if rule.is_added() => return Some(rule),
        Some(_) => {
            let message = format!("{id} reports what cannot be stored or cannot work, so no Policy can change it");
            report.add(at.path(), message, "remove the entry");
        }
        None => {
            let near = nearest(id, registry::rules().map(|rule| rule.id));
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
