//! What the policy server's ServiceAccount must be allowed, for the module's look-ups.

use k8s_openapi::Resource;
use k8s_openapi::api::authorization::v1::SubjectAccessReview;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, RoleRef, Subject};
use usher_runtime::requirements::AdmissionRequirements;

use super::PolicyServer;
use crate::metadata::cluster_scoped;
use crate::rbac::{rule, rules_on};

const ROLE: &str = "usher-kubewarden";

/// It is there even without a rule, so that applying it takes back what an earlier bundle needed.
pub(super) fn cluster_role(requirements: &AdmissionRequirements) -> ClusterRole {
    let mut rules: Vec<_> = rules_on(&requirements.gets, &["get"]).collect();
    // Kubewarden answers a list from a watch.
    rules.extend(rules_on(&requirements.lists, &["list", "watch"]));
    if requirements.access_reviews {
        let reviews = vec![SubjectAccessReview::URL_PATH_SEGMENT.into()];
        rules.push(rule(SubjectAccessReview::GROUP.into(), reviews, &["create"]));
    }
    ClusterRole { metadata: cluster_scoped(ROLE), rules: Some(rules), ..Default::default() }
}

pub(super) fn cluster_role_binding(server: &PolicyServer) -> ClusterRoleBinding {
    let subject = Subject {
        kind: ServiceAccount::KIND.into(),
        namespace: Some(server.namespace.clone()),
        name: server.service_account.clone(),
        api_group: None,
    };
    ClusterRoleBinding {
        metadata: cluster_scoped(ROLE),
        role_ref: RoleRef { api_group: ClusterRole::GROUP.into(), kind: ClusterRole::KIND.into(), name: ROLE.into() },
        subjects: Some(vec![subject]),
    }
}
