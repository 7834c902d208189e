//! One ClusterAdmissionPolicy for each webhook that the module requires.

use std::collections::BTreeSet;
use std::ops::Not;

use k8s_openapi::api::admissionregistration::v1::{MatchCondition, RuleWithOperations};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use serde::Serialize;
use serde_json::Value;
use usher_runtime::Phase;
use usher_runtime::requirements::{AdmissionRequirements, Webhook};

use super::Kubewarden;
use crate::metadata::{NAME, cluster_scoped};
use crate::registration::{excluding, match_conditions, phase_name, rules, webhooks_in};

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
    policy_server: String,
    module: String,
    mode: &'static str,
    mutating: bool,
    failure_policy: &'static str,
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
#[serde(rename_all = "camelCase")]
struct Settings {
    phase: &'static str,
    #[serde(skip_serializing_if = "Not::not")]
    monitor: bool,
    #[serde(skip_serializing_if = "Not::not")]
    stored_presets: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    default_namespace: Option<String>,
    objects: Vec<Value>,
}

impl Kubewarden {
    /// One for each webhook, since a policy has one list of conditions and one failure policy.
    pub fn policies(&self, requirements: &AdmissionRequirements) -> Vec<ClusterAdmissionPolicy> {
        requirements.webhooks.iter().map(|webhook| self.policy_for(webhook, requirements)).collect()
    }

    /// The first release's form: one policy that takes all requests of a phase, and fails closed.
    pub fn policy(&self, phase: Phase, requirements: &AdmissionRequirements) -> ClusterAdmissionPolicy {
        let whole_phase = Webhook {
            name: phase_name(phase).into(),
            phase,
            operations: Vec::new(),
            resources: Vec::new(),
            // Those of mutation hold for any request.
            conditions: webhooks_in(requirements, Phase::Mutate)
                .flat_map(|webhook| webhook.conditions.clone())
                .collect(),
            may_fail_open: false,
            all_namespaces: false,
            background_audit: phase == Phase::Validate,
        };
        let mut policy = self.policy_for(&whole_phase, requirements);
        policy.spec.rules = webhooks_in(requirements, phase).flat_map(rules).collect();
        policy
    }

    fn policy_for(&self, webhook: &Webhook, requirements: &AdmissionRequirements) -> ClusterAdmissionPolicy {
        let spec = Spec {
            policy_server: self.server.name.clone(),
            module: self.module.clone(),
            mode: if self.monitor { "monitor" } else { "protect" },
            mutating: webhook.phase != Phase::Validate,
            failure_policy: if webhook.may_fail_open || self.monitor { "Ignore" } else { "Fail" },
            background_audit: webhook.background_audit,
            rules: rules(webhook),
            match_conditions: match_conditions(webhook),
            namespace_selector: excluding(if webhook.all_namespaces { &[] } else { &self.excluded_namespaces }),
            context_aware_resources: context_aware_resources(requirements),
            settings: Settings {
                phase: phase_name(webhook.phase),
                monitor: self.monitor,
                stored_presets: self.stored_presets,
                default_namespace: self.default_namespace.clone(),
                objects: self.bundle.clone(),
            },
        };
        ClusterAdmissionPolicy {
            api_version: "policies.kubewarden.io/v1",
            kind: "ClusterAdmissionPolicy",
            metadata: cluster_scoped(&format!("{NAME}-{}", webhook.name)),
            spec,
        }
    }
}

fn context_aware_resources(requirements: &AdmissionRequirements) -> BTreeSet<ContextAwareResource> {
    let looked_up = requirements.gets.iter().chain(&requirements.lists);
    looked_up
        // The first release's footprint can name a resource alone. Today's module refuses that for Kubewarden.
        .filter(|collection| !collection.kind.is_empty())
        .map(|collection| ContextAwareResource {
            api_version: collection.api_version.clone(),
            kind: collection.kind.clone(),
        })
        .collect()
}
