//! The `numericLabels` section of a Policy.

use super::labels::{OUT_OF_RANGE, is_derived};
use crate::framework::policy::fields::contradiction;
use crate::framework::policy::{InPolicy, Policies, Section};
use crate::framework::report::RuleReport;
use crate::framework::rule::Rule;
use crate::framework::selectors::check_key;
use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, Int64, List, Text};
use crate::kubernetes::schema::closed;

/// The labels that one Policy declares.
pub(crate) struct NumericLabels(pub(super) Vec<Declaration>);

/// Up to here a range is listed value by value.
const MAX_LISTED: u64 = 1000;

/// A label that holds an integer from 0 to `max`.
#[derive(PartialEq)]
pub(crate) struct Declaration {
    pub(crate) key: Box<str>,
    pub(super) max: u64,
}

impl Section for NumericLabels {
    const FIELD: &'static str = "numericLabels";
    const SCHEMA: Schema = List(&closed(&[("key", Text), ("max", Int64)]));

    fn read(list: Json<'_>, others: &[InPolicy<'_, Self>], report: RuleReport<'_>) -> Self {
        let mut all: Vec<Declaration> = Vec::new();
        for entry in list.items() {
            let declaration = Declaration::new(entry);
            let key = &*declaration.key;
            check_key(key, || entry.path_to("key"), report);
            if is_derived(key) {
                report.add(
                    entry.path_to("key"),
                    format!("{key} is a label that usher derives"),
                    "declare the label that you write yourself",
                );
            }
            if let Some(max @ ..0) = entry.get("max").as_i64() {
                report.add(
                    entry.path_to("max"),
                    format!("max is {max}, and no label can be negative"),
                    "use 0 or more",
                );
            }
            if all.iter().any(|earlier| earlier.key == declaration.key) {
                report.add(entry.path_to("key"), format!("{key} is declared twice"), "keep one entry");
            }
            let differs = |theirs: &Declaration| theirs.key == declaration.key && theirs.max != declaration.max;
            if let Some(other) = others.iter().find(|other| other.section.0.iter().any(differs)) {
                contradiction(entry, &format!("the max of {key}"), other.policy, report);
            }
            all.push(declaration);
        }
        Self(all)
    }

    fn settings(json: Json<'_>) -> Vec<&str> {
        json.items().map(|entry| entry.get("key").text()).collect()
    }

    fn enforced_rules(&self) -> Vec<&'static Rule> {
        if self.0.is_empty() { Vec::new() } else { vec![&OUT_OF_RANGE] }
    }
}

impl Declaration {
    pub(super) fn new(entry: Json<'_>) -> Self {
        Self { key: entry.get("key").text().into(), max: entry.get("max").as_i64().unwrap_or(i64::MAX).unsigned_abs() }
    }

    /// How many prefix labels a pod gets: none where ranges are listed.
    pub(super) fn levels(&self) -> u32 {
        if self.max <= MAX_LISTED { 0 } else { self.max.ilog10() + 1 }
    }
}

pub(crate) fn declarations(policies: &Policies) -> impl Iterator<Item = &Declaration> {
    policies.sections::<NumericLabels>().flat_map(|found| &found.section.0)
}
