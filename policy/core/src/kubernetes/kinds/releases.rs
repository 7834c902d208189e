//! The apiVersions of built-in kinds that only some releases serve, or serve only when they are switched on.
//!
//! The releases are those of `zz_generated.prerelease-lifecycle.go` in k8s.io/api, or those whose source has the type.

use crate::kubernetes::api_resource::Scope::{Cluster, Namespaced};
use crate::kubernetes::api_resource::{Resource, kind};
use crate::kubernetes::version::Version;

/// A version of a kind, from the release that brought it up to the one that removed it.
struct Span {
    version: &'static str,
    introduced: Version,
    removed: Version,
}

const fn span(version: &'static str, releases: std::ops::Range<u32>) -> Span {
    Span { version, introduced: Version(releases.start), removed: Version(releases.end) }
}

const fn stable(introduced: u32) -> Span {
    span("v1", introduced..u32::MAX)
}

struct Changing {
    resource: Resource,
    /// The newest first.
    spans: &'static [Span],
}

const fn namespaced([group, name, plural]: [&'static str; 3], spans: &'static [Span]) -> Changing {
    Changing { resource: kind([group, "", name, plural, ""], Namespaced), spans }
}

const fn cluster([group, name, plural]: [&'static str; 3], spans: &'static [Span]) -> Changing {
    Changing { resource: kind([group, "", name, plural, ""], Cluster), spans }
}

const ADMISSION: &str = "admissionregistration.k8s.io";
const FLOW_CONTROL: &str = "flowcontrol.apiserver.k8s.io";
const RESOURCE: &str = "resource.k8s.io";
const SCHEDULING: &str = "scheduling.k8s.io";

const VALIDATING: &[Span] = &[stable(30), span("v1beta1", 28..34), span("v1alpha1", 26..32)];
const MUTATING: &[Span] = &[stable(36), span("v1beta1", 34..40), span("v1alpha1", 32..38)];
const FAIRNESS: &[Span] = &[stable(29), span("v1beta3", 26..32), span("v1beta2", 23..29), span("v1beta1", 20..26)];
const ADDRESSES: &[Span] = &[stable(33), span("v1beta1", 31..37), span("v1alpha1", 27..34)];
const DEVICES: &[Span] =
    &[stable(34), span("v1beta2", 33..39), span("v1beta1", 32..38), span("v1alpha3", 31..34), span("v1alpha2", 27..31)];
const FIRST_DEVICES: &[Span] = &[span("v1alpha2", 27..31)];
const GANGS: &[Span] =
    &[span("v1beta1", 37..43), span("v1alpha3", 37..43), span("v1alpha2", 36..37), span("v1alpha1", 35..36)];
const EVICTIONS: &[Span] = &[span("v1alpha1", 37..43)];

/// The kinds whose versions differ among the releases that usher knows.
#[rustfmt::skip]
static CHANGING: &[Changing] = &[
    cluster([ADMISSION, "MutatingAdmissionPolicy", "mutatingadmissionpolicies"], MUTATING),
    cluster([ADMISSION, "MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings"], MUTATING),
    cluster([ADMISSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies"], VALIDATING),
    cluster([ADMISSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"], VALIDATING),
    cluster(["certificates.k8s.io", "ClusterTrustBundle", "clustertrustbundles"], &[stable(37), span("v1beta1", 33..40), span("v1alpha1", 26..37)]),
    namespaced(["certificates.k8s.io", "PodCertificateRequest", "podcertificaterequests"], &[stable(37), span("v1beta1", 35..40), span("v1alpha1", 34..35)]),
    namespaced(["coordination.k8s.io", "LeaseCandidate", "leasecandidates"], &[span("v1beta1", 33..39), span("v1alpha2", 32..38), span("v1alpha1", 31..32)]),
    cluster([FLOW_CONTROL, "FlowSchema", "flowschemas"], FAIRNESS),
    cluster([FLOW_CONTROL, "PriorityLevelConfiguration", "prioritylevelconfigurations"], FAIRNESS),
    cluster(["internal.apiserver.k8s.io", "StorageVersion", "storageversions"], &[span("v1alpha1", 20..u32::MAX)]),
    namespaced(["lifecycle.k8s.io", "Eviction", "evictions"], EVICTIONS),
    namespaced(["lifecycle.k8s.io", "EvictionRequest", "evictionrequests"], EVICTIONS),
    cluster(["networking.k8s.io", "IPAddress", "ipaddresses"], ADDRESSES),
    cluster(["networking.k8s.io", "ServiceCIDR", "servicecidrs"], ADDRESSES),
    cluster([RESOURCE, "DeviceClass", "deviceclasses"], DEVICES),
    cluster([RESOURCE, "DeviceTaintRule", "devicetaintrules"], &[stable(37), span("v1beta2", 36..42), span("v1alpha3", 33..39)]),
    namespaced([RESOURCE, "PodSchedulingContext", "podschedulingcontexts"], &[span("v1alpha3", 31..32), span("v1alpha2", 27..31)]),
    namespaced([RESOURCE, "ResourceClaim", "resourceclaims"], DEVICES),
    namespaced([RESOURCE, "ResourceClaimParameters", "resourceclaimparameters"], FIRST_DEVICES),
    namespaced([RESOURCE, "ResourceClaimTemplate", "resourceclaimtemplates"], DEVICES),
    cluster([RESOURCE, "ResourceClass", "resourceclasses"], FIRST_DEVICES),
    namespaced([RESOURCE, "ResourceClassParameters", "resourceclassparameters"], FIRST_DEVICES),
    cluster([RESOURCE, "ResourcePoolStatusRequest", "resourcepoolstatusrequests"], &[span("v1alpha3", 36..42)]),
    cluster([RESOURCE, "ResourceSlice", "resourceslices"], DEVICES),
    namespaced([SCHEDULING, "CompositePodGroup", "compositepodgroups"], &[span("v1alpha3", 37..43)]),
    namespaced([SCHEDULING, "PodGroup", "podgroups"], &[span("v1beta1", 37..43), span("v1alpha3", 37..43), span("v1alpha2", 36..37)]),
    namespaced([SCHEDULING, "Workload", "workloads"], GANGS),
    cluster(["storage.k8s.io", "VolumeAttributesClass", "volumeattributesclasses"], &[stable(34), span("v1beta1", 31..37), span("v1alpha1", 29..35)]),
    cluster(["storagemigration.k8s.io", "StorageVersionMigration", "storageversionmigrations"], &[stable(37), span("v1beta1", 35..40), span("v1alpha1", 30..35)]),
];

/// What was removed before the oldest release that usher knows.
struct Retired {
    api_versions: &'static str,
    /// Separated by spaces, like the apiVersions. Empty for all kinds that no earlier row names.
    kinds: &'static str,
    removed: Version,
}

const fn retired(api_versions: &'static str, kinds: &'static str, removed: u32) -> Retired {
    Retired { api_versions, kinds, removed: Version(removed) }
}

static RETIRED: &[Retired] = &[
    retired("extensions/v1beta1", "DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet", 16),
    retired("apps/v1beta1 apps/v1beta2", "", 16),
    retired("extensions/v1beta1 networking.k8s.io/v1beta1", "Ingress IngressClass", 22),
    retired("admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration", 22),
    retired("apiextensions.k8s.io/v1beta1 apiregistration.k8s.io/v1beta1 rbac.authorization.k8s.io/v1beta1", "", 22),
    retired("certificates.k8s.io/v1beta1", "CertificateSigningRequest", 22),
    retired("coordination.k8s.io/v1beta1", "Lease", 22),
    retired("scheduling.k8s.io/v1beta1", "PriorityClass", 22),
    retired("storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", 22),
    retired("batch/v1beta1 discovery.k8s.io/v1beta1 events.k8s.io/v1beta1 node.k8s.io/v1beta1", "", 25),
    retired("autoscaling/v2beta1 policy/v1beta1", "", 25),
    retired("autoscaling/v2beta2", "", 26),
    retired("storage.k8s.io/v1beta1", "CSIStorageCapacity", 27),
];

/// What a release makes of an apiVersion and a kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Availability {
    /// By default, or once it is switched on.
    Served,
    Removed(Version),
    Introduced(Version),
    /// No release that usher knows has it built in.
    Never,
}

/// `told` is the cluster's release, if it is known. If not, what is newer than the default release may be served too.
pub(crate) fn availability(group: &str, version: &str, kind: &str, told: Option<Version>) -> Availability {
    if let Some(changing) = CHANGING.iter().find(|row| row.resource.kind == kind && row.resource.group == group) {
        let span = changing.spans.iter().find(|span| span.version == version);
        return span.map_or(Availability::Never, |span| span.availability(told));
    }
    if super::builtin(group, kind).is_some_and(|resource| resource.has_version(version)) {
        return Availability::Served;
    }
    let is_listed = |row: &&Retired| {
        row.api_versions.split(' ').any(|listed| listed.split_once('/') == Some((group, version)))
            && (row.kinds.is_empty() || row.kinds.split(' ').any(|listed| listed == kind))
    };
    RETIRED.iter().find(is_listed).map_or(Availability::Never, |row| Availability::Removed(row.removed))
}

/// Each version of the changing kinds that a release can serve, the newest first.
pub(crate) fn served(told: Option<Version>) -> impl Iterator<Item = Resource> {
    CHANGING.iter().flat_map(move |row| {
        let spans = row.spans.iter().filter(move |span| span.availability(told) == Availability::Served);
        spans.map(|span| row.resource.in_version(span.version))
    })
}

/// The changing kinds, without their versions.
pub(crate) fn changing_kinds() -> impl Iterator<Item = &'static Resource> + Clone {
    CHANGING.iter().map(|row| &row.resource)
}

impl Span {
    fn availability(&self, told: Option<Version>) -> Availability {
        if told.unwrap_or(Version::DEFAULT) >= self.removed {
            Availability::Removed(self.removed)
        } else if told.is_some_and(|release| release < self.introduced) {
            Availability::Introduced(self.introduced)
        } else {
            Availability::Served
        }
    }
}
