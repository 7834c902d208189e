//! usher's ServiceAccount, and the least that it must be allowed.

use k8s_openapi::Resource;
use k8s_openapi::api::admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration};
use k8s_openapi::api::authorization::v1::SubjectAccessReview;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{Secret, ServiceAccount};
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding, RoleRef, Subject};
use usher_runtime::Collection;
use usher_runtime::requirements::AdmissionRequirements;

use crate::metadata::{NAME, cluster_scoped, namespaced};
use crate::resources::by_group_version;
use crate::{CERTIFICATE_SECRET, Certificate, Registrar};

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

pub(crate) fn rules_on(collections: &[Collection], verbs: &[&str]) -> impl Iterator<Item = PolicyRule> {
    by_group_version(collections).map(move |resources| rule(resources.group, resources.plurals, verbs))
}

pub(crate) fn rule(group: String, plurals: Vec<String>, verbs: &[&str]) -> PolicyRule {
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

/// A rule on the one object of that name.
fn rule_on<K: Resource>(name: &str, verbs: &[&str]) -> PolicyRule {
    PolicyRule {
        resource_names: Some(vec![name.into()]),
        ..rule(K::GROUP.into(), vec![K::URL_PATH_SEGMENT.into()], verbs)
    }
}

/// Never `create`, so that what someone deletes stays deleted.
const KEEP_UP_TO_DATE: &[&str] = &["get", "list", "watch", "patch"];

pub(crate) fn cluster_role(requirements: &AdmissionRequirements, registrar: Registrar) -> ClusterRole {
    let mut rules = policy_rules(requirements);
    if registrar == Registrar::Server {
        rules.push(rule_on::<MutatingWebhookConfiguration>(NAME, KEEP_UP_TO_DATE));
        rules.push(rule_on::<ValidatingWebhookConfiguration>(NAME, KEEP_UP_TO_DATE));
    }
    ClusterRole { metadata: cluster_scoped(NAME), rules: Some(rules), ..Default::default() }
}

pub(crate) fn cluster_role_binding(namespace: &str) -> ClusterRoleBinding {
    ClusterRoleBinding {
        metadata: cluster_scoped(NAME),
        role_ref: role_ref::<ClusterRole>(),
        subjects: Some(vec![subject(namespace)]),
    }
}

/// What a server that keeps the registration needs in its own namespace.
pub(crate) fn role(namespace: &str, certificate: &Certificate) -> Role {
    // The Lease is not among the install objects, since Argo CD leaves that kind out.
    let mut rules = vec![
        rule(Lease::GROUP.into(), vec![Lease::URL_PATH_SEGMENT.into()], &["create"]),
        rule_on::<Lease>(NAME, &["get", "patch"]),
    ];
    if matches!(certificate, Certificate::SelfManaged) {
        rules.push(rule_on::<Secret>(CERTIFICATE_SECRET, KEEP_UP_TO_DATE));
    }
    Role { metadata: namespaced(namespace, NAME), rules: Some(rules) }
}

pub(crate) fn role_binding(namespace: &str) -> RoleBinding {
    RoleBinding {
        metadata: namespaced(namespace, NAME),
        role_ref: role_ref::<Role>(),
        subjects: Some(vec![subject(namespace)]),
    }
}

fn role_ref<K: Resource>() -> RoleRef {
    RoleRef { api_group: K::GROUP.into(), kind: K::KIND.into(), name: NAME.into() }
}

fn subject(namespace: &str) -> Subject {
    Subject { kind: ServiceAccount::KIND.into(), namespace: Some(namespace.into()), name: NAME.into(), api_group: None }
}
