//! What a rule is, and how it reports.

use std::cell::RefCell;
use std::rc::Rc;

use crate::api::{Finding, Level, RuleInfo, Severity};
use crate::json::FieldPath;
use crate::policy::Policy;
use crate::review::Review;

/// On whose authority a rule speaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Authority {
    /// The API server's. It denies, and is left out behind a real server.
    Stock,
    /// Nothing could make the request work, so it denies everywhere.
    Fixed,
    /// usher's own, at this level until a Policy sets another.
    Added(Level),
}

pub(crate) struct Rule {
    pub(crate) id: &'static str,
    pub(crate) authority: Authority,
    pub(crate) summary: &'static str,
    pub(crate) explanation: &'static str,
}

impl Rule {
    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    pub(crate) fn is_added(&self) -> bool {
        matches!(self.authority, Authority::Added(_))
    }

    pub(crate) fn default_level(&self) -> Level {
        match self.authority {
            Authority::Stock | Authority::Fixed => Level::Deny,
            Authority::Added(level) => level,
        }
    }

    pub(crate) fn info(&self) -> RuleInfo {
        RuleInfo {
            id: self.id.into(),
            level: self.default_level(),
            configurable: self.is_added(),
            stock: self.authority == Authority::Stock,
            summary: self.summary.into(),
            explanation: self.explanation.into(),
        }
    }
}

/// One step of a review, with the rules that it can report.
pub(crate) struct Step {
    pub(crate) rules: &'static [&'static Rule],
    pub(crate) run: for<'a> fn(&Review<'a>),
}

/// How sure and how grave a draft is, before any Policy has a say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weight {
    Full,
    /// Never more than a warning.
    Advisory,
    /// The rule could not be checked.
    Unchecked,
}

/// A finding that has no severity yet.
pub(crate) struct Draft {
    pub(crate) rule: &'static Rule,
    pub(crate) weight: Weight,
    pub(crate) path: FieldPath,
    pub(crate) message: String,
    pub(crate) help: String,
    /// The Policies whose own settings it breaks; none if it is not a matter of settings.
    pub(crate) raised_by: Vec<Rc<str>>,
}

impl Draft {
    pub(crate) fn into_finding(self, severity: Severity) -> Finding {
        let FieldPath { dotted: path, pointer } = self.path;
        Finding { rule: self.rule.id.into(), severity, path, pointer, message: self.message, help: self.help }
    }

    fn denies_by_default(&self) -> bool {
        self.weight == Weight::Full && self.rule.default_level() == Level::Deny
    }
}

#[derive(Default)]
pub(crate) struct Report(RefCell<Vec<Draft>>);

impl Report {
    pub(crate) fn add(
        &self,
        rule: &'static Rule,
        path: FieldPath,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.weighed(Weight::Full, rule, path, message.into(), help.into());
    }

    pub(crate) fn weighed(&self, weight: Weight, rule: &'static Rule, path: FieldPath, message: String, help: String) {
        self.0.borrow_mut().push(Draft { rule, weight, path, message, help, raised_by: Vec::new() });
    }

    /// Says of the last finding which Policies it comes from, so that their exemptions alone decide.
    pub(crate) fn attribute<'p>(&self, policies: impl Iterator<Item = &'p Policy>) {
        if let Some(last) = self.0.borrow_mut().last_mut() {
            last.raised_by = policies.map(|policy| policy.name.clone()).collect();
        }
    }

    /// This report, for code that several rules share.
    pub(crate) fn under(&self, rule: &'static Rule) -> RuleReport<'_> {
        RuleReport { report: self, rule }
    }

    /// Whether something is wrong that no Policy can waive.
    pub(crate) fn has_errors(&self) -> bool {
        self.0.borrow().iter().any(Draft::denies_by_default)
    }

    pub(crate) fn take(&self) -> Vec<Draft> {
        self.0.take()
    }

    /// The findings at their default levels.
    pub(crate) fn into_findings(self) -> Vec<Finding> {
        let settle = |draft: Draft| {
            let severity = if draft.denies_by_default() { Severity::Deny } else { Severity::Warn };
            draft.into_finding(severity)
        };
        self.take().into_iter().map(settle).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct RuleReport<'r> {
    pub(crate) report: &'r Report,
    rule: &'static Rule,
}

impl RuleReport<'_> {
    pub(crate) fn add(self, path: FieldPath, message: impl Into<String>, help: impl Into<String>) {
        self.report.add(self.rule, path, message, help);
    }
}
