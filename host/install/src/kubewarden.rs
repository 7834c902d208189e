//! A bundle as Kubewarden's ClusterAdmissionPolicy objects.

use std::collections::BTreeSet;

use k8s_openapi::api::admissionregistration::v1::{MatchCondition, RuleWithOperations};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use serde::Serialize;
use serde_json::Value;
use usher_runtime::Phase;
use usher_runtime::requirements::AdmissionRequirements;

use crate::metadata::{NAME, cluster_scoped};
use crate::registration::{excluding, match_conditions, phase_name, rules, webhooks_in};

/// How to install usher as Kubewarden policies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kubewarden {
    /// Where Kubewarden pulls the module from.
    pub module: String,
    /// The bundle's objects, which become the policies' settings.
    pub bundle: Vec<Value>,
    /// Namespaces whose requests are not sent.
    pub excluded_namespaces: Vec<String>,
}

/// An object of Kubewarden's kind of that name, to serialize.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterAdmissionPolicy {
    api_version: &'static str,
    kind: &'static str,
    metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    module: String,
    mutating: bool,
    background_audit: bool,
    rules: Vec<RuleWithOperations>,
    match_conditions: Vec<MatchCondition>,
    namespace_selector: LabelSelector,
    context_aware_resources: BTreeSet<ContextAwareResource>,
    settings: Settings,
}

/// A kind that the policy may read from the cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
struct ContextAwareResource {
    api_version: String,
    kind: String,
}

#[derive(Clone, Debug, Serialize)]
struct Settings {
    phase: &'static str,
    objects: Vec<Value>,
}

impl Kubewarden {
    /// Policies that apply in every namespace.
    pub fn new(module: String, bundle: Vec<Value>) -> Self {
        Self { module, bundle, excluded_namespaces: Vec::new() }
    }

    /// One mutating policy, and one that validates after all mutation.
    pub fn policies(&self, requirements: &AdmissionRequirements) -> Vec<ClusterAdmissionPolicy> {
        vec![self.policy(Phase::Mutate, requirements), self.policy(Phase::Validate, requirements)]
    }

    /// The policy that takes all requests of one phase.
    pub fn policy(&self, phase: Phase, requirements: &AdmissionRequirements) -> ClusterAdmissionPolicy {
        let spec = Spec {
            module: self.module.clone(),
            mutating: phase != Phase::Validate,
            // The audit scanner replays stored objects as creations, which only validation can judge.
            background_audit: phase == Phase::Validate,
            rules: webhooks_in(requirements, phase).flat_map(rules).collect(),
            // A policy has one list of conditions for all its rules. Those of mutation hold for any request.
            match_conditions: webhooks_in(requirements, Phase::Mutate).flat_map(match_conditions).collect(),
            namespace_selector: excluding(&self.excluded_namespaces),
            context_aware_resources: context_aware_resources(requirements),
            settings: Settings { phase: phase_name(phase), objects: self.bundle.clone() },
        };
        ClusterAdmissionPolicy {
            api_version: "policies.kubewarden.io/v1",
            kind: "ClusterAdmissionPolicy",
            metadata: cluster_scoped(&format!("{NAME}-{}", phase_name(phase))),
            spec,
        }
    }
}

fn context_aware_resources(requirements: &AdmissionRequirements) -> BTreeSet<ContextAwareResource> {
    let looked_up = requirements.gets.iter().chain(&requirements.lists);
    looked_up
        // Kubewarden grants by kind, and a Policy may have named only the resource.
        .filter(|collection| !collection.kind.is_empty())
        .map(|collection| ContextAwareResource {
            api_version: collection.api_version.clone(),
            kind: collection.kind.clone(),
        })
        .collect()
}
