//! How a subject says what its rules need from a host in a cluster.

pub(crate) mod api;

use api::{AdmissionRequirements, Deployment, MatchCondition, Operation, Webhook};

use super::api::{Collection, Level, Phase};
use super::loaded::Loaded;
use super::rule::Rule;
use crate::kubernetes::kinds;

/// The requirements, while each subject adds its own.
pub(crate) struct Needs<'l> {
    pub(crate) loaded: &'l Loaded,
    pub(crate) deployment: &'l Deployment,
    /// The kinds whose every write is mutated and then validated.
    pub(crate) mutated: Vec<Collection>,
    /// The kinds that configure usher. They are watched, and validated in every namespace.
    pub(crate) configuration: Vec<Collection>,
    pub(crate) required: AdmissionRequirements,
}

impl<'l> Needs<'l> {
    pub(crate) fn new(loaded: &'l Loaded, deployment: &'l Deployment) -> Self {
        Self {
            loaded,
            deployment,
            mutated: Vec::new(),
            configuration: Vec::new(),
            required: AdmissionRequirements::default(),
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
