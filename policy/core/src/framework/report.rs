//! What the rules have found so far.

use std::cell::RefCell;
use std::rc::Rc;

use super::api::{Finding, Level, Severity};
use super::policy::Policy;
use super::rule::Rule;
use crate::json::FieldPath;

/// How sure and how grave a violation is, before any Policy has a say.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Certainty {
    Full,
    /// Never more than a warning.
    Advisory,
    /// The rule could not be checked.
    Unchecked,
}

/// A finding that has no severity yet.
pub(crate) struct Violation {
    pub(crate) rule: &'static Rule,
    pub(crate) certainty: Certainty,
    pub(crate) path: FieldPath,
    pub(crate) message: String,
    pub(crate) help: String,
    /// The Policies whose own settings it breaks; none if it is not a matter of settings.
    pub(crate) raised_by: Vec<Rc<str>>,
    /// What tells it from other violations of its rule. None if the value at its path does.
    pub(crate) offending: Option<Vec<Box<str>>>,
}

impl Violation {
    pub(crate) fn new(
        rule: &'static Rule,
        path: FieldPath,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let (message, help) = (message.into(), help.into());
        Self { rule, certainty: Certainty::Full, path, message, help, raised_by: Vec::new(), offending: None }
    }

    pub(crate) fn advisory(self) -> Self {
        Self { certainty: Certainty::Advisory, ..self }
    }

    pub(crate) fn unchecked(self) -> Self {
        Self { certainty: Certainty::Unchecked, ..self }
    }

    /// Says which Policies it comes from, so that their exemptions alone decide.
    pub(crate) fn raised_by<'p>(self, policies: impl Iterator<Item = &'p Policy>) -> Self {
        Self { raised_by: policies.map(|policy| policy.name.clone()).collect(), ..self }
    }

    /// Names the offending values, where they are more or less than the field at its path. An update that
    /// leaves them as they were is not refused.
    pub(crate) fn offending<'v>(self, values: impl IntoIterator<Item = &'v str>) -> Self {
        Self { offending: Some(values.into_iter().map(Box::from).collect()), ..self }
    }

    pub(crate) fn into_finding(self, severity: Severity) -> Finding {
        let FieldPath { dotted: path, pointer } = self.path;
        Finding { rule: self.rule.id.into(), severity, path, pointer, message: self.message, help: self.help }
    }

    fn denies_by_default(&self) -> bool {
        self.certainty == Certainty::Full && self.rule.default_level() == Level::Deny
    }
}

#[derive(Default)]
pub(crate) struct Report(RefCell<Vec<Violation>>);

impl Report {
    pub(crate) fn add(
        &self,
        rule: &'static Rule,
        path: FieldPath,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.push(Violation::new(rule, path, message, help));
    }

    pub(crate) fn push(&self, violation: Violation) {
        self.0.borrow_mut().push(violation);
    }

    /// This report, for code that several rules share.
    pub(crate) fn under(&self, rule: &'static Rule) -> RuleReport<'_> {
        RuleReport { report: self, rule }
    }

    /// Whether something is wrong that no Policy can waive.
    pub(crate) fn has_errors(&self) -> bool {
        self.0.borrow().iter().any(Violation::denies_by_default)
    }

    pub(crate) fn take(&self) -> Vec<Violation> {
        self.0.take()
    }

    /// The findings at their default levels.
    pub(crate) fn into_findings(self) -> Vec<Finding> {
        let at_default_level = |violation: Violation| {
            let severity = if violation.denies_by_default() { Severity::Deny } else { Severity::Warn };
            violation.into_finding(severity)
        };
        self.take().into_iter().map(at_default_level).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct RuleReport<'r> {
    pub(crate) report: &'r Report,
    pub(crate) rule: &'static Rule,
}

impl RuleReport<'_> {
    pub(crate) fn add(self, path: FieldPath, message: impl Into<String>, help: impl Into<String>) {
        self.report.add(self.rule, path, message, help);
    }

    pub(crate) fn push(self, violation: Violation) {
        self.report.push(violation);
    }
}
