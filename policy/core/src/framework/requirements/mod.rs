//! How a subject says what its rules need from a host in a cluster.

pub(crate) mod api;

use api::{AdmissionRequirements, HostKind, HostSetup, MatchCondition, Operation, Webhook};

use super::api::{Collection, Failure, Level, Phase};
use super::loaded::Loaded;
use super::rule::Rule;
use crate::kubernetes::kinds;
use crate::kubernetes::object::NAMESPACE_NAME_LABEL;
use crate::kubernetes::selector::Selector;

/// The requirements, while each subject adds its own.
pub(crate) struct Needs<'l> {
    pub(crate) loaded: &'l Loaded,
    pub(crate) setup: &'l HostSetup,
    /// The kinds whose every write is mutated and then validated.
    pub(crate) mutated: Vec<Collection>,
    /// The kinds that configure usher. They are watched, and validated in every namespace.
    pub(crate) configuration: Vec<Collection>,
    /// Whether a rule that denies follows owners, which can be of kinds that `required` does not foresee.
    pub(crate) follows_any_owner: bool,
    pub(crate) required: AdmissionRequirements,
    /// Why `required` is incomplete.
    pub(crate) failure: Option<Failure>,
}

impl<'l> Needs<'l> {
    pub(crate) fn new(loaded: &'l Loaded, setup: &'l HostSetup) -> Self {
        Self {
            loaded,
            setup,
            mutated: Vec::new(),
            configuration: Vec::new(),
            follows_any_owner: false,
            required: AdmissionRequirements::default(),
            failure: None,
        }
    }

    pub(crate) fn is_for_kubewarden(&self) -> bool {
        matches!(self.setup.host, HostKind::Kubewarden(_))
    }

    /// Whether some rules get their look-ups. Under Kubewarden a Policy has to ask for one of them, by a section or
    /// by name, since each look-up is a host call there and takes rights that its server does not have.
    pub(crate) fn looks_up_for(&self, rules: &[&Rule]) -> bool {
        let is_set = |rule: &Rule| self.loaded.policies.iter().any(|policy| policy.sets(rule));
        !self.is_for_kubewarden() || rules.iter().any(|rule| is_set(rule) && self.level(&[rule]) != Level::Ignore)
    }

    /// For each selector that a rule gives to `Review::namespace_matches`. A webhook watches namespaces anyway.
    pub(crate) fn select_namespaces_by(&mut self, selector: &Selector) {
        if selector.0.iter().any(|requirement| &*requirement.key != NAMESPACE_NAME_LABEL) {
            self.required.needs_cluster = Some("it selects namespaces by their labels".into());
            self.read_namespaces();
        }
    }

    pub(crate) fn read_namespaces(&mut self) {
        if self.is_for_kubewarden() {
            self.required.gets.extend(builtin_collections("", &["Namespace"]));
        }
    }

    /// The strictest level in force among some rules.
    pub(crate) fn level(&self, rules: &[&Rule]) -> Level {
        rules.iter().map(|rule| self.loaded.policies.level(rule)).max().unwrap_or(Level::Ignore)
    }
}

/// Built-in kinds of one group, in all namespaces.
pub(crate) fn builtin_collections(group: &str, names: &[&str]) -> Vec<Collection> {
    names.iter().filter_map(|kind| kinds::builtin(group, kind)).map(|resource| Collection::of(resource, "")).collect()
}

/// The control plane stops if it cannot write these, so no webhook may stand in their way.
pub(crate) fn is_never_intercepted(collection: &Collection) -> bool {
    matches!((&*collection.api_version, &*collection.plural), ("v1", "nodes") | ("coordination.k8s.io/v1", "leases"))
}

impl Webhook {
    /// One that fails closed, and is sent everything outside the excluded namespaces.
    pub(crate) fn validating(name: &str, operations: &[Operation], resources: Vec<Collection>) -> Self {
        Self {
            name: name.into(),
            phase: Phase::Validate,
            operations: operations.into(),
            resources,
            conditions: Vec::new(),
            may_fail_open: false,
            all_namespaces: false,
            background_audit: false,
        }
    }

    pub(crate) fn when(mut self, name: &str, expression: &str) -> Self {
        self.conditions.push(MatchCondition { name: name.into(), expression: expression.into() });
        self
    }

    /// Given the strictest level of the rules that it serves.
    pub(crate) fn failing_open_unless_denying(self, level: Level) -> Self {
        Self { may_fail_open: level != Level::Deny, ..self }
    }
}
