//! The kinds that an API server serves.

pub(crate) mod releases;

use super::api_resource::Scope::{Cluster, Namespaced};
use super::api_resource::{Resource, kind};
use super::workloads::WORKLOADS;

/// Every kind that Kubernetes serves by default. Workloads come first, since most requests are about one.
pub(crate) fn all_builtin() -> impl Iterator<Item = &'static Resource> + Clone {
    WORKLOADS.iter().map(|workload| &workload.resource).chain(OTHER_KINDS)
}

pub(crate) fn builtin(group: &str, kind: &str) -> Option<&'static Resource> {
    all_builtin().find(|resource| resource.kind == kind && resource.group == group)
}

/// What Kubernetes 1.34 serves by default, beside the workloads: group, versions, kind, plural and short names.
#[rustfmt::skip]
static OTHER_KINDS: &[Resource] = &[
    kind(["", "v1", "ComponentStatus", "componentstatuses", "cs"], Cluster),
    kind(["", "v1", "ConfigMap", "configmaps", "cm"], Namespaced),
    kind(["", "v1", "Endpoints", "endpoints", "ep"], Namespaced),
    kind(["", "v1", "Event", "events", "ev"], Namespaced),
    kind(["", "v1", "LimitRange", "limitranges", "limits"], Namespaced),
    kind(["", "v1", "Namespace", "namespaces", "ns"], Cluster),
    kind(["", "v1", "Node", "nodes", "no"], Cluster),
    kind(["", "v1", "PersistentVolume", "persistentvolumes", "pv"], Cluster),
    kind(["", "v1", "PersistentVolumeClaim", "persistentvolumeclaims", "pvc"], Namespaced),
    kind(["", "v1", "ResourceQuota", "resourcequotas", "quota"], Namespaced),
    kind(["", "v1", "Secret", "secrets", ""], Namespaced),
    kind(["", "v1", "Service", "services", "svc"], Namespaced),
    kind(["", "v1", "ServiceAccount", "serviceaccounts", "sa"], Namespaced),
    kind(["admissionregistration.k8s.io", "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", ""], Cluster),
    kind(["admissionregistration.k8s.io", "v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", ""], Cluster),
    kind(["admissionregistration.k8s.io", "v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", ""], Cluster),
    kind(["admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", ""], Cluster),
    kind(["apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions", "crd crds"], Cluster),
    kind(["apiregistration.k8s.io", "v1", "APIService", "apiservices", ""], Cluster),
    kind(["apps", "v1", "ControllerRevision", "controllerrevisions", ""], Namespaced),
    kind(["autoscaling", "v2 v1", "HorizontalPodAutoscaler", "horizontalpodautoscalers", "hpa"], Namespaced),
    kind(["certificates.k8s.io", "v1", "CertificateSigningRequest", "certificatesigningrequests", "csr"], Cluster),
    kind(["coordination.k8s.io", "v1", "Lease", "leases", ""], Namespaced),
    kind(["discovery.k8s.io", "v1", "EndpointSlice", "endpointslices", ""], Namespaced),
    kind(["events.k8s.io", "v1", "Event", "events", "ev"], Namespaced),
    kind(["flowcontrol.apiserver.k8s.io", "v1", "FlowSchema", "flowschemas", ""], Cluster),
    kind(["flowcontrol.apiserver.k8s.io", "v1", "PriorityLevelConfiguration", "prioritylevelconfigurations", ""], Cluster),
    kind(["networking.k8s.io", "v1", "IPAddress", "ipaddresses", "ip"], Cluster),
    kind(["networking.k8s.io", "v1", "Ingress", "ingresses", "ing"], Namespaced),
    kind(["networking.k8s.io", "v1", "IngressClass", "ingressclasses", ""], Cluster),
    kind(["networking.k8s.io", "v1", "NetworkPolicy", "networkpolicies", "netpol"], Namespaced),
    kind(["networking.k8s.io", "v1", "ServiceCIDR", "servicecidrs", ""], Cluster),
    kind(["node.k8s.io", "v1", "RuntimeClass", "runtimeclasses", ""], Cluster),
    kind(["policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets", "pdb"], Namespaced),
    kind(["rbac.authorization.k8s.io", "v1", "ClusterRole", "clusterroles", ""], Cluster),
    kind(["rbac.authorization.k8s.io", "v1", "ClusterRoleBinding", "clusterrolebindings", ""], Cluster),
    kind(["rbac.authorization.k8s.io", "v1", "Role", "roles", ""], Namespaced),
    kind(["rbac.authorization.k8s.io", "v1", "RoleBinding", "rolebindings", ""], Namespaced),
    kind(["resource.k8s.io", "v1", "DeviceClass", "deviceclasses", ""], Cluster),
    kind(["resource.k8s.io", "v1", "ResourceClaim", "resourceclaims", ""], Namespaced),
    kind(["resource.k8s.io", "v1", "ResourceClaimTemplate", "resourceclaimtemplates", ""], Namespaced),
    kind(["resource.k8s.io", "v1", "ResourceSlice", "resourceslices", ""], Cluster),
    kind(["scheduling.k8s.io", "v1", "PriorityClass", "priorityclasses", "pc"], Cluster),
    kind(["storage.k8s.io", "v1", "CSIDriver", "csidrivers", ""], Cluster),
    kind(["storage.k8s.io", "v1", "CSINode", "csinodes", ""], Cluster),
    kind(["storage.k8s.io", "v1", "CSIStorageCapacity", "csistoragecapacities", ""], Namespaced),
    kind(["storage.k8s.io", "v1", "StorageClass", "storageclasses", "sc"], Cluster),
    kind(["storage.k8s.io", "v1", "VolumeAttachment", "volumeattachments", ""], Cluster),
    kind(["storage.k8s.io", "v1", "VolumeAttributesClass", "volumeattributesclasses", "vac"], Cluster),
];
