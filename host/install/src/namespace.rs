//! usher's namespace, and the quota that lets its pods be critical.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Namespace, ResourceQuota, ResourceQuotaSpec, ScopeSelector, ScopedResourceSelectorRequirement,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use crate::Installation;
use crate::metadata::{NAME, cluster_scoped, namespaced};

pub(crate) const PRIORITY_CLASS: &str = "system-cluster-critical";

/// A Pod Security level or a quota there would hold back the cluster's own pods.
const SYSTEM_NAMESPACE: &str = "kube-system";

pub(crate) fn namespace(installation: &Installation) -> Option<Namespace> {
    let level = if installation.host_network { "privileged" } else { "restricted" };
    let mut metadata = cluster_scoped(&installation.namespace);
    metadata.labels.get_or_insert_default().insert("pod-security.kubernetes.io/enforce".into(), level.into());
    (installation.namespace != SYSTEM_NAMESPACE).then(|| Namespace { metadata, ..Default::default() })
}

/// GKE admits a pod of a system class only where a quota names that class.
pub(crate) fn priority_quota(namespace: &str) -> Option<ResourceQuota> {
    let critical = ScopedResourceSelectorRequirement {
        scope_name: "PriorityClass".into(),
        operator: "In".into(),
        values: Some(vec![PRIORITY_CLASS.into()]),
    };
    let spec = ResourceQuotaSpec {
        hard: Some(BTreeMap::from([("pods".into(), Quantity("1G".into()))])),
        scope_selector: Some(ScopeSelector { match_expressions: Some(vec![critical]) }),
        scopes: None,
    };
    let quota = ResourceQuota { metadata: namespaced(namespace, NAME), spec: Some(spec), status: None };
    (namespace != SYSTEM_NAMESPACE).then_some(quota)
}
