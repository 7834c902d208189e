//! One request or manifest on its way through the rules.

use std::cell::RefCell;
use std::fmt::{Display, Write};

use super::api::{Level, Phase};
use super::facts::{Facts, Unknown};
use super::policy::Policies;
use super::report::{Report, Violation};
use super::request::{Context, Operation, Request};
use super::rule::Rule;
use crate::json::{Editor, FieldPath, Json};
use crate::kubernetes::object::{LabelSet, NAMESPACE_NAME_LABEL};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Requirement, Selector};
use crate::kubernetes::workloads::{Controller, Workload};

/// What a rule sees. It reads as its [`Request`].
pub(crate) struct Review<'a> {
    pub(crate) request: Request<'a>,
    /// The kind's row, if it is or makes pods.
    pub(crate) workload: Option<&'a Workload>,
    /// The Pod that the object is, or its templates.
    pub(crate) pods: Vec<Pod<'a>>,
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
    pub(crate) fn new(request: Request<'a>, facts: &'a Facts<'a>) -> Self {
        let workload = facts.policies().workload(request.group, request.kind);
        Self {
            workload,
            pods: workload.map(|workload| Pod::all_in(workload, request.object)).unwrap_or_default(),
            request,
            facts,
            editor: Editor::new(facts.arena),
            report: Report::default(),
            notes: None,
        }
    }

    /// Makes [`Review::note`] keep what it is told.
    pub(crate) fn start_notes(&mut self) {
        self.notes = Some(RefCell::default());
    }

    pub(crate) fn take_notes(&self) -> Vec<String> {
        self.notes.as_ref().map(RefCell::take).unwrap_or_default()
    }

    /// What the kind's controller does with its templates.
    pub(crate) fn controller(&self) -> Option<Controller> {
        self.workload.map(|workload| workload.controller)
    }

    pub(crate) fn policies(&self) -> &'a Policies {
        self.facts.policies()
    }

    /// Whether no API server has judged or will judge this object, so that stock rules have to.
    pub(crate) fn stands_in_for_server(&self) -> bool {
        matches!(self.context, Context::Manifest | Context::Fragment | Context::Admission(Phase::Both))
    }

    pub(crate) fn is_behind_server(&self) -> bool {
        matches!(self.context, Context::Admission(Phase::Mutate | Phase::Validate))
    }

    /// Whether a pod is yet to be created: a template always, a Pod on CREATE.
    pub(crate) fn is_new(&self, pod: Pod<'_>) -> bool {
        pod.is_template || self.operation == Operation::Create
    }

    /// The same Pod or template before an UPDATE.
    pub(crate) fn old_version(&self, pod: Pod<'a>) -> Option<Pod<'a>> {
        pod.counterpart_in(self.old)
    }

    /// Whether the object is a Pod that a server has stored.
    pub(crate) fn is_stored_pod(&self) -> bool {
        self.is_stored() && self.pods.iter().any(|pod| !pod.is_template)
    }

    pub(crate) fn has_templates(&self) -> bool {
        self.pods.iter().any(|pod| pod.is_template)
    }

    /// Whether a rule could have any effect. Rules ask this before they look anything up.
    pub(crate) fn is_enabled(&self, rule: &Rule) -> bool {
        self.policies().level(rule) != Level::Ignore
    }

    /// Whether a selector picks the request's namespace. Its labels are looked up only if they matter.
    pub(crate) fn namespace_matches(&self, selector: &Selector) -> Result<bool, Unknown<'a>> {
        let is_by_name = |requirement: &&Requirement<_>| &*requirement.key == NAMESPACE_NAME_LABEL;
        if selector.0.iter().any(|requirement| !is_by_name(&requirement))
            && selector.0.iter().filter(is_by_name).all(|requirement| requirement.test.passes(Some(self.namespace)))
            && let Some(namespace) = self.facts.get_builtin("", "Namespace", self.namespace)?
        {
            return Ok(selector.matches(&namespace.labels));
        }
        Ok(selector.matches(&LabelSet::of_bare_namespace(self.namespace)))
    }

    /// Reports what Kubernetes refuses on a Pod but lets into a template, where it is a warning.
    pub(crate) fn refuse_pod(&self, rule: &'static Rule, path: FieldPath, message: String, help: impl Into<String>) {
        if self.has_templates() {
            self.report.push(
                Violation::new(rule, path, format!("{message}, so the pods of this workload will be refused"), help)
                    .advisory(),
            );
        } else {
            self.report.add(rule, path, message, help);
        }
    }

    /// Reports that a rule could not be checked, because `what` is not known.
    pub(crate) fn unchecked(&self, rule: &'static Rule, path: FieldPath, what: impl Display, why: Unknown<'_>) {
        let help = "pass its manifest with -b or --cluster, or use --live";
        self.report_unknown(rule, path, what, why, help);
    }

    fn report_unknown(
        &self,
        rule: &'static Rule,
        path: FieldPath,
        what: impl Display,
        why: Unknown<'_>,
        how_to_load: &str,
    ) {
        let (cause, help) = match why {
            Unknown::LookupFailed(reason) => {
                (reason, "retry, and check usher's access to the API server if it persists")
            }
            Unknown::NotRead(reason) => {
                (reason, "read the cluster again with the right to list it, or give it with --cluster")
            }
            Unknown::Pending => return,
            Unknown::NotLoaded if self.is_behind_server() => {
                ("usher does not watch the cluster", "retry once usher runs with --live")
            }
            Unknown::NotLoaded => ("usher has no manifest for it", how_to_load),
        };
        // It names no rule, so that all the rules that miss one fact say the same.
        let mut message = String::with_capacity(128);
        let _ = write!(message, "cannot check {what}: {cause}");
        self.report.push(Violation::new(rule, path, message, help).unchecked());
    }

    /// Reports that a rule depends on the labels of the request's namespace, which are not known.
    pub(crate) fn unchecked_namespace(&self, rule: &'static Rule, path: FieldPath, why: Unknown<'_>) {
        // Not with -b: in a bundle, it would hide the real labels from the webhook.
        let help = "pass the Namespace with --cluster, or use --live. Without it, usher skips rules and presets \
            that select namespaces by label";
        self.report_unknown(rule, path, format_args!("the labels of namespace {:?}", self.namespace), why, help);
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
        self.context == Context::Stored
    }

    /// The namespace, which for a Namespace is its own name.
    pub(crate) fn home_namespace(&self) -> &'a str {
        if self.is("", "Namespace") { self.subject().at(&["metadata", "name"]).text() } else { self.namespace }
    }

    /// The object that the request is about: the old one on DELETE.
    pub(crate) fn subject(&self) -> Json<'a> {
        self.object.if_set().unwrap_or(self.old)
    }
}
