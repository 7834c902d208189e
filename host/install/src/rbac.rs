//! usher's ServiceAccount, and the least that it must be allowed.

use k8s_openapi::Resource;
use k8s_openapi::api::admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration};
use k8s_openapi::api::authorization::v1::SubjectAccessReview;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, RoleRef, Subject};
use usher_runtime::Collection;
use usher_runtime::requirements::AdmissionRequirements;

use crate::metadata::{NAME, cluster_scoped, namespaced};
use crate::resources::by_group_version;

/// The rights that the module's watches and look-ups take, and the status of its own kinds.
pub fn policy_rules(requirements: &AdmissionRequirements) -> Vec<PolicyRule> {
    let mut rules = Vec::new();
    rules.extend(rules_on(&requirements.watches, &["get", "list", "watch"]));
    rules.extend(rules_on(&requirements.gets, &["get"]));
    rules.extend(rules_on(&requirements.lists, &["list"]));
    if requirements.access_reviews {
        rules.push(rule(
            SubjectAccessReview::GROUP.into(),
            vec![SubjectAccessReview::URL_PATH_SEGMENT.into()],
            &["create"],
        ));
    }
    let status_of = |kind: Collection| Collection { plural: format!("{}/status", kind.plural), ..kind };
    let statuses: Vec<_> = requirements.own_kinds().into_iter().map(status_of).collect();
    rules.extend(rules_on(&statuses, &["patch"]));
    // A status tells whether the registration covers its object.
    let registrations =
        [MutatingWebhookConfiguration::URL_PATH_SEGMENT, ValidatingWebhookConfiguration::URL_PATH_SEGMENT];
    rules.push(PolicyRule {
        resource_names: Some(vec![NAME.into()]),
        ..rule(ValidatingWebhookConfiguration::GROUP.into(), registrations.map(String::from).into(), &["get"])
    });
    rules
}

fn rules_on(collections: &[Collection], verbs: &[&str]) -> impl Iterator<Item = PolicyRule> {
    by_group_version(collections).map(move |resources| rule(resources.group, resources.plurals, verbs))
}

fn rule(group: String, plurals: Vec<String>, verbs: &[&str]) -> PolicyRule {
    PolicyRule {
        api_groups: Some(vec![group]),
        resources: Some(plurals),
        verbs: verbs.iter().map(|&verb| verb.into()).collect(),
        ..Default::default()
    }
}

pub(crate) fn service_account(namespace: &str) -> ServiceAccount {
    ServiceAccount { metadata: namespaced(namespace, NAME), ..Default::default() }
}

pub(crate) fn cluster_role(requirements: &AdmissionRequirements) -> ClusterRole {
    ClusterRole { metadata: cluster_scoped(NAME), rules: Some(policy_rules(requirements)), ..Default::default() }
}

pub(crate) fn cluster_role_binding(namespace: &str) -> ClusterRoleBinding {
    let subject = Subject {
        kind: ServiceAccount::KIND.into(),
        namespace: Some(namespace.into()),
        name: NAME.into(),
        ..Default::default()
    };
    ClusterRoleBinding {
        metadata: cluster_scoped(NAME),
        role_ref: RoleRef { api_group: ClusterRole::GROUP.into(), kind: ClusterRole::KIND.into(), name: NAME.into() },
        subjects: Some(vec![subject]),
    }
}
