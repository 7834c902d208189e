//! One request or manifest on its way through the rules.

mod pipeline;
mod request;
mod settle;

use std::cell::RefCell;
use std::fmt::Display;

pub(crate) use pipeline::decide;
pub(crate) use request::{Operation, Request, Setting};
pub(crate) use settle::UNCHECKED;

use crate::api::{Level, Phase};
use crate::json::{Editor, FieldPath, Json};
use crate::kube::pod::Pod;
use crate::policy::Policies;
use crate::rule::{Report, Rule, Weight};
use crate::selector::Selector;
use crate::store::Role;
use crate::store::facts::{Facts, Unknown};
use crate::store::object::{LabelSet, NAMESPACE_NAME_LABEL};

/// What a rule sees. It reads as its [`Request`].
pub(crate) struct Review<'a> {
    request: Request<'a>,
    /// The pod that the object is or would make.
    pub(crate) pod: Option<Pod<'a>>,
    pub(crate) facts: &'a Facts<'a>,
    pub(crate) editor: Editor<'a>,
    pub(crate) report: Report,
    /// None unless they were asked for.
    notes: Option<RefCell<Vec<String>>>,
}

impl<'a> std::ops::Deref for Review<'a> {
    type Target = Request<'a>;

    fn deref(&self) -> &Request<'a> {
        &self.request
    }
}

impl<'a> Review<'a> {
    pub(crate) fn new(request: Request<'a>, facts: &'a Facts<'a>, explain: bool) -> Self {
        Self {
            pod: Pod::find(request.group, request.kind, request.object),
            request,
            facts,
            editor: Editor::new(facts.arena),
            report: Report::default(),
            notes: explain.then(RefCell::default),
        }
    }

    pub(crate) fn policies(&self) -> &'a Policies {
        &self.facts.store.policies
    }

    /// Whether no API server has judged or will judge this object, so that stock rules have to.
    pub(crate) fn stands_in_for_server(&self) -> bool {
        matches!(self.setting, Setting::Manifest | Setting::Fragment | Setting::Admission(Phase::Both))
    }

    pub(crate) fn is_behind_server(&self) -> bool {
        matches!(self.setting, Setting::Admission(Phase::Mutate | Phase::Validate))
    }

    /// The pod, if it is yet to be created: a template always, a Pod on CREATE.
    pub(crate) fn new_pod(&self) -> Option<Pod<'a>> {
        self.pod.filter(|pod| pod.is_template || self.operation == Operation::Create)
    }

    pub(crate) fn old_pod(&self) -> Option<Pod<'a>> {
        Pod::find(self.group, self.kind, self.old)
    }

    /// The Pod, if it is one that a server has stored.
    pub(crate) fn stored_pod(&self) -> Option<Pod<'a>> {
        self.pod.filter(|pod| !pod.is_template && self.is_stored())
    }

    /// Whether a rule could have any effect. Rules ask this before they look anything up.
    pub(crate) fn heeds(&self, rule: &Rule) -> bool {
        self.policies().level(rule) != Level::Ignore
    }

    /// Whether a selector picks the request's namespace. Its labels are looked up only if they matter.
    pub(crate) fn namespace_matches(&self, selector: &Selector) -> Result<bool, Unknown<'a>> {
        if selector.0.iter().any(|requirement| &*requirement.key != NAMESPACE_NAME_LABEL)
            && let Some(namespace) = self.facts.get_builtin("", "Namespace", self.namespace)?
        {
            return Ok(selector.matches(&namespace.labels));
        }
        Ok(selector.matches(&LabelSet::of_bare_namespace(self.namespace)))
    }

    /// Reports what Kubernetes refuses on a Pod but lets into a template, where it is a warning.
    pub(crate) fn refuse_pod(&self, rule: &'static Rule, path: FieldPath, message: String, help: impl Into<String>) {
        if self.pod.is_some_and(|pod| pod.is_template) {
            self.report.weighed(
                Weight::Advisory,
                rule,
                path,
                format!("its pods will be refused: {message}"),
                help.into(),
            );
        } else {
            self.report.add(rule, path, message, help);
        }
    }

    /// Reports that a rule could not be checked, because `what` is not known.
    pub(crate) fn unchecked(&self, rule: &'static Rule, path: FieldPath, what: impl Display, why: Unknown<'_>) {
        let (cause, help) = match why {
            Unknown::LookupFailed(reason) => {
                (reason, "retry, and check usher's access to the API server if it persists")
            }
            Unknown::Pending => return,
            Unknown::NotLoaded if self.is_behind_server() => {
                ("usher was not told", "retry once usher runs with --live")
            }
            Unknown::NotLoaded => ("usher was not told", "give it with --cluster or --live, or say --complete"),
        };
        let message = format!("cannot check {what} for {}: {cause}", rule.id);
        self.report.weighed(Weight::Unchecked, rule, path, message, help.into());
    }

    pub(crate) fn explains(&self) -> bool {
        self.notes.is_some()
    }

    pub(crate) fn note(&self, note: impl FnOnce() -> String) {
        if let Some(notes) = &self.notes {
            notes.borrow_mut().push(note());
        }
    }

    pub(crate) fn is_stored(&self) -> bool {
        self.setting == Setting::Stored
    }

    /// The namespace, which for a Namespace is its own name.
    pub(crate) fn home_namespace(&self) -> &'a str {
        if self.role() == Role::Namespace { self.subject().at(&["metadata", "name"]).text() } else { self.namespace }
    }

    /// The object that the request is about: the old one on DELETE.
    pub(crate) fn subject(&self) -> Json<'a> {
        self.object.if_set().unwrap_or(self.old)
    }
}
