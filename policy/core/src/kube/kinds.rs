//! The kinds that an API server serves.

use std::borrow::Cow;

use Scope::{Cluster, Namespaced};

use crate::api::Collection;
use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Namespaced,
    Cluster,
}

/// One served kind.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub(crate) group: Cow<'static, str>,
    pub(crate) kind: Cow<'static, str>,
    pub(crate) plural: Cow<'static, str>,
    /// Separated by spaces, the preferred one first.
    versions: Cow<'static, str>,
    /// Separated by spaces.
    short_names: Cow<'static, str>,
    pub(crate) scope: Scope,
}

impl Resource {
    pub(crate) fn from_definition(definition: Json<'_>) -> Self {
        let (spec, names) = (definition.get("spec"), definition.at(&["spec", "names"]));
        let served = spec.get("versions").items().filter(|version| version.get("served").is_true());
        let short_names = names.get("shortNames").strings().chain(names.get("singular").non_empty());
        Self {
            group: spec.get("group").text().to_owned().into(),
            kind: names.get("kind").text().to_owned().into(),
            plural: names.get("plural").text().to_owned().into(),
            versions: served.map(|version| version.get("name").text()).collect::<Vec<_>>().join(" ").into(),
            short_names: short_names.collect::<Vec<_>>().join(" ").into(),
            scope: if spec.get("scope").text() == "Cluster" { Cluster } else { Namespaced },
        }
    }

    /// What an object reveals about a kind whose definition is not at hand.
    pub(crate) fn inferred(group: &str, version: &str, kind: &str, scope: Scope) -> Self {
        let singular = kind.to_lowercase();
        let plural = match singular.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
            _ if singular.ends_with('s') => format!("{singular}es"),
            _ => format!("{singular}s"),
        };
        let [group, kind, versions] = [group, kind, version].map(|text| text.to_owned().into());
        Self { group, kind, plural: plural.into(), versions, short_names: "".into(), scope }
    }

    /// Whether a reference resolves to this kind. The server's mapper also takes a kind in lower case.
    #[inline]
    pub(crate) fn serves(&self, group: &str, version: &str, kind: &str) -> bool {
        self.kind.len() == kind.len()
            && self.kind.eq_ignore_ascii_case(kind)
            && (self.kind == kind || !kind.bytes().any(|byte| byte.is_ascii_uppercase()))
            && self.group == group
            && self.has_version(version)
    }

    fn has_version(&self, version: &str) -> bool {
        self.versions.as_bytes().split(|&byte| byte == b' ').any(|served| served == version.as_bytes())
    }

    /// Whether kubectl would take `name` for this kind: `deploy`, `Deployment`, `deployments.v1.apps`.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        let (head, group) = name.split_once('.').unwrap_or((name, &self.group));
        let versioned =
            group.split_once('.').is_some_and(|(version, group)| self.has_version(version) && group == self.group);
        let mut names = [&*self.kind, &self.plural].into_iter().chain(self.short_names.split_whitespace());
        (group == self.group || versioned) && names.any(|known| known.eq_ignore_ascii_case(head))
    }

    pub(crate) fn api_version(&self) -> String {
        let version = self.versions.split(' ').next().unwrap_or_default();
        if self.group.is_empty() { version.to_owned() } else { format!("{}/{version}", self.group) }
    }

    /// The namespace in which to look for such an object on behalf of one in `namespace`.
    pub(crate) fn namespace_for<'n>(&self, namespace: &'n str) -> &'n str {
        if self.scope == Namespaced { namespace } else { "" }
    }

    pub(crate) fn collection(&self, namespace: &str) -> Collection {
        Collection {
            api_version: self.api_version(),
            kind: self.kind.to_string(),
            plural: self.plural.to_string(),
            namespace: self.namespace_for(namespace).to_owned(),
        }
    }
}

pub(crate) fn builtin(group: &str, kind: &str) -> Option<&'static Resource> {
    BUILT_IN.iter().find(|resource| resource.kind == kind && resource.group == group)
}

const fn kind(names: [&'static str; 5], scope: Scope) -> Resource {
    let [group, versions, kind, plural, short_names] = names;
    Resource {
        group: Cow::Borrowed(group),
        kind: Cow::Borrowed(kind),
        plural: Cow::Borrowed(plural),
        versions: Cow::Borrowed(versions),
        short_names: Cow::Borrowed(short_names),
        scope,
    }
}

/// What Kubernetes 1.34 serves by default: group, versions, kind, plural and short names.
#[rustfmt::skip]
pub(crate) static BUILT_IN: &[Resource] = &[
    kind(["", "v1", "ComponentStatus", "componentstatuses", "cs"], Cluster),
    kind(["", "v1", "ConfigMap", "configmaps", "cm"], Namespaced),
    kind(["", "v1", "Endpoints", "endpoints", "ep"], Namespaced),
    kind(["", "v1", "Event", "events", "ev"], Namespaced),
    kind(["", "v1", "LimitRange", "limitranges", "limits"], Namespaced),
    kind(["", "v1", "Namespace", "namespaces", "ns"], Cluster),
    kind(["", "v1", "Node", "nodes", "no"], Cluster),
    kind(["", "v1", "PersistentVolume", "persistentvolumes", "pv"], Cluster),
    kind(["", "v1", "PersistentVolumeClaim", "persistentvolumeclaims", "pvc"], Namespaced),
    kind(["", "v1", "Pod", "pods", "po"], Namespaced),
    kind(["", "v1", "PodTemplate", "podtemplates", ""], Namespaced),
    kind(["", "v1", "ReplicationController", "replicationcontrollers", "rc"], Namespaced),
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
    kind(["apps", "v1", "DaemonSet", "daemonsets", "ds"], Namespaced),
    kind(["apps", "v1", "Deployment", "deployments", "deploy"], Namespaced),
    kind(["apps", "v1", "ReplicaSet", "replicasets", "rs"], Namespaced),
    kind(["apps", "v1", "StatefulSet", "statefulsets", "sts"], Namespaced),
    kind(["autoscaling", "v2 v1", "HorizontalPodAutoscaler", "horizontalpodautoscalers", "hpa"], Namespaced),
    kind(["batch", "v1", "CronJob", "cronjobs", "cj"], Namespaced),
    kind(["batch", "v1", "Job", "jobs", ""], Namespaced),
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
