//! The `priority` section of a Policy.

use super::{allowed, default, lifecycle, qos};
use crate::collections::Set;
use crate::framework::facts::Unknown;
use crate::framework::policy::fields::{SELECTOR, contradiction, name, names, selector};
use crate::framework::policy::{InPolicy, Section};
use crate::framework::report::RuleReport;
use crate::framework::review::Review;
use crate::framework::rule::Rule;
use crate::json::Json;
use crate::kubernetes::resources::Qos;
use crate::kubernetes::schema::Schema::{self, List, Text};
use crate::kubernetes::schema::{TEXTS, closed};
use crate::kubernetes::selector::{Selector, Values};
use crate::text::suggest;

pub(crate) struct PrioritySettings {
    pub(super) namespaces: Vec<NamespaceEntry>,
    pub(super) qos: Vec<QosEntry>,
}

pub(super) struct NamespaceEntry {
    names: Values,
    selector: Option<Selector>,
    pub(super) allowed: Option<Values>,
    pub(super) default: Option<Box<str>>,
}

pub(super) struct QosEntry {
    pub(super) classes: Values,
    pub(super) allowed: Vec<Qos>,
}

impl Section for PrioritySettings {
    const FIELD: &'static str = "priority";
    const SCHEMA: Schema = closed(&[
        (
            "namespaces",
            List(&closed(&[("names", TEXTS), ("selector", SELECTOR), ("allowed", TEXTS), ("default", Text)])),
        ),
        ("qos", List(&closed(&[("classes", TEXTS), ("allowed", TEXTS)]))),
    ]);

    fn read(json: Json<'_>, others: &[InPolicy<'_, Self>], report: RuleReport<'_>) -> Self {
        let settings = Self {
            namespaces: json.get("namespaces").items().map(|entry| NamespaceEntry::read(entry, report)).collect(),
            qos: json.get("qos").items().map(|entry| QosEntry::read(entry, report)).collect(),
        };
        for (entry, written) in settings.namespaces.iter().zip(json.get("namespaces").items()) {
            for namespace in entry.names.iter() {
                let Some(default) = settings.default_by_name(namespace) else { continue };
                let differs = |other: &&InPolicy<'_, Self>| {
                    other.section.default_by_name(namespace).is_some_and(|theirs| theirs != default)
                };
                if let Some(other) = others.iter().find(differs) {
                    contradiction(
                        written,
                        &format!("the default class of namespace {namespace:?}"),
                        other.policy,
                        report,
                    );
                }
            }
        }
        settings
    }

    fn settings(json: Json<'_>) -> Vec<&str> {
        // Those that `default_by_name` answers for.
        let (mut seen, by_name) =
            (Set::default(), json.get("namespaces").items().take_while(|entry| !entry.get("selector").is_set()));
        let entries = by_name.flat_map(|entry| entry.get("names").strings().map(move |name| (name, entry)));
        entries
            .filter(|(name, entry)| seen.insert(*name) && entry.get("default").is_set())
            .map(|(name, _)| name)
            .collect()
    }

    fn enforced_rules(&self) -> Vec<&'static Rule> {
        let mut rules = vec![&lifecycle::DEPRECATED];
        rules.extend(self.has_allow_list().then_some(&allowed::NOT_ALLOWED));
        rules.extend(self.has_defaults().then_some(&default::UNUSABLE));
        rules.extend((!self.qos.is_empty()).then_some(&qos::QOS));
        rules
    }
}

impl PrioritySettings {
    pub(super) fn has_allow_list(&self) -> bool {
        self.namespaces.iter().any(|entry| entry.allowed.is_some())
    }

    pub(super) fn has_defaults(&self) -> bool {
        self.namespaces.iter().any(|entry| entry.default.is_some())
    }

    pub(super) fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.namespaces.iter().filter_map(|entry| entry.selector.as_ref())
    }

    /// The default of a namespace, where its name alone decides.
    fn default_by_name(&self, namespace: &str) -> Option<&str> {
        let first = self.namespaces.iter().find(|entry| entry.selector.is_some() || entry.names.contains(namespace))?;
        if first.selector.is_some() { None } else { first.default.as_deref() }
    }

    /// The first entry that matches the request's namespace.
    pub(super) fn entry_for<'a>(&self, review: &Review<'a>) -> Result<Option<&NamespaceEntry>, Unknown<'a>> {
        for entry in &self.namespaces {
            if entry.matches(review)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// Each answer that [`Self::entry_for`] could give once the namespace's labels are known.
    pub(super) fn possible_entries(&self, review: &Review<'_>) -> Vec<Option<&NamespaceEntry>> {
        let certain = self.namespaces.iter().position(|entry| matches!(entry.matches(review), Ok(true)));
        let earlier = self.namespaces.iter().take(certain.unwrap_or(usize::MAX));
        let undecided = earlier.filter(|entry| entry.matches(review).is_err()).map(Some);
        undecided.chain([certain.and_then(|index| self.namespaces.get(index))]).collect()
    }
}

impl NamespaceEntry {
    fn matches<'a>(&self, review: &Review<'a>) -> Result<bool, Unknown<'a>> {
        let selected = |selector| review.namespace_matches(selector);
        Ok(self.names.contains(review.namespace) || self.selector.as_ref().map_or(Ok(false), selected)?)
    }

    fn read(json: Json<'_>, report: RuleReport<'_>) -> Self {
        let entry = Self {
            names: names(json.get("names"), report),
            selector: selector(json.get("selector"), report),
            allowed: json.get("allowed").if_set().map(|list| names(list, report)),
            default: json.get("default").if_set().map(|default| name(default, report).into()),
        };
        if entry.names.is_empty() == entry.selector.is_none() {
            report.add(
                json.path(),
                "an entry needs either names or a selector",
                "give one of the two; `selector: {}` is every namespace",
            );
        }
        match (&entry.allowed, &entry.default) {
            (None, None) => report.add(
                json.path(),
                "the entry has neither allowed nor default",
                "give one; `allowed: []` allows no class",
            ),
            (Some(allowed), Some(default)) if !allowed.contains(default) => {
                let message = format!(
                    "the default {default:?} is not on the `allowed` list, so pods without a class would be refused"
                );
                report.add(json.path_to("default"), message, "add it to allowed");
            }
            _ => {}
        }
        entry
    }
}

impl QosEntry {
    fn read(json: Json<'_>, report: RuleReport<'_>) -> Self {
        for field in ["classes", "allowed"].into_iter().filter(|field| json.get(field).is_empty()) {
            report.add(json.path_to(field), format!("{field} is empty"), "list at least one");
        }
        let qos = |item: Json<'_>| {
            let found = Qos::ALL.into_iter().find(|qos| qos.name() == item.text());
            if found.is_none() {
                report.add(
                    item.path(),
                    format!("{item} is not a QoS class"),
                    suggest(item.text(), Qos::ALL.map(Qos::name)),
                );
            }
            found
        };
        Self {
            classes: names(json.get("classes"), report),
            allowed: json.get("allowed").items().filter_map(qos).collect(),
        }
    }
}
