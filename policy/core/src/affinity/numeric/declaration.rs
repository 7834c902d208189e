//! The `numericLabels` section of a Policy.

use super::labels::is_derived;
use crate::json::Json;
use crate::policy::read::contradiction;
use crate::policy::{Policies, Policy};
use crate::rule::RuleReport;
use crate::selector::validate::check_key;
use crate::shape::Shape::{self, Int64, List, Text};
use crate::shape::closed;

pub(crate) const SHAPE: Shape = List(&closed(&[("key", Text), ("max", Int64)]));

/// Up to here a range is listed value by value.
const LONGEST_LIST: u64 = 1000;

/// A label that holds an integer from 0 to `max`.
#[derive(PartialEq)]
pub(crate) struct Declaration {
    pub(crate) key: Box<str>,
    pub(super) max: u64,
}

impl Declaration {
    pub(crate) fn read_all(list: Json<'_>, others: &[&Policy], report: RuleReport<'_>) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for entry in list.items() {
            let declaration = Self::new(entry);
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
            let differs = |theirs: &Self| theirs.key == declaration.key && theirs.max != declaration.max;
            if let Some(other) = others.iter().find(|other| other.numeric_labels.iter().any(differs)) {
                contradiction(entry, &format!("the max of {key}"), other, report);
            }
            all.push(declaration);
        }
        all
    }

    pub(super) fn new(entry: Json<'_>) -> Self {
        Self { key: entry.get("key").text().into(), max: entry.get("max").as_i64().unwrap_or(i64::MAX).unsigned_abs() }
    }

    /// How many prefix labels a pod gets: none where ranges are listed.
    pub(super) fn levels(&self) -> u32 {
        if self.max <= LONGEST_LIST { 0 } else { self.max.ilog10() + 1 }
    }
}

impl Policies {
    pub(crate) fn declarations(&self) -> impl Iterator<Item = &Declaration> + Clone {
        self.iter().flat_map(|policy| &policy.numeric_labels)
    }

    pub(super) fn declaration(&self, key: &str) -> Option<&Declaration> {
        self.declarations().find(|declaration| &*declaration.key == key)
    }
}
