//! Which requests are sent to usher. Each resource is named: there are no wildcards.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use usher_runtime::{Collection, Footprint, Level};

use super::certificate::Trust;
use super::{FailurePolicy, Installation, NAME, object};

/// An apiVersion and a plural.
pub(super) type Resource<'r> = (&'r str, &'r str);

pub(super) const PODS: Resource<'_> = ("v1", "pods");

pub(super) const WORKLOADS: [Resource<'_>; 8] = [
    ("v1", "podtemplates"),
    ("v1", "replicationcontrollers"),
    ("apps/v1", "daemonsets"),
    ("apps/v1", "deployments"),
    ("apps/v1", "replicasets"),
    ("apps/v1", "statefulsets"),
    ("batch/v1", "cronjobs"),
    ("batch/v1", "jobs"),
];

pub(super) const OWN_KINDS: [Resource<'_>; 3] = [
    ("usher.dev/v1alpha1", "policies"),
    ("usher.dev/v1alpha1", "clusterpodpresets"),
    ("settings.k8s.io/v1alpha1", "podpresets"),
];

pub(super) const CLASSES: Resource<'_> = ("scheduling.k8s.io/v1", "priorityclasses");
pub(super) const NAMESPACES: Resource<'_> = ("v1", "namespaces");

/// Beside pods and workloads, the kinds whose owner references are checked.
pub(super) const COMMONLY_OWNED: [Resource<'_>; 5] = [
    ("v1", "configmaps"),
    ("v1", "persistentvolumeclaims"),
    ("v1", "persistentvolumes"),
    ("v1", "serviceaccounts"),
    ("v1", "services"),
];

const CLOUDSTACK: [Resource<'_>; 3] = [
    ("infrastructure.cluster.x-k8s.io/v1beta3", "cloudstackmachines"),
    ("infrastructure.cluster.x-k8s.io/v1beta3", "cloudstackmachinetemplates"),
    ("infrastructure.cluster.x-k8s.io/v1beta3", "cloudstackaffinitygroups"),
];

/// The control plane stops if it cannot write these, so no webhook may stand in their way.
const NEVER: [Resource<'_>; 2] = [("v1", "nodes"), ("coordination.k8s.io/v1", "leases")];

const WRITES: &[&str] = &["CREATE", "UPDATE"];
const DELETE: &[&str] = &["DELETE"];

/// A name and a CEL expression.
type Condition = (&'static str, &'static str);

/// With usher down, a terminating object must still be able to go.
const NOT_ONLY_FINALIZERS: Condition = (
    "not-only-finalizers",
    "request.operation != 'UPDATE' || !( \
    object.metadata.?finalizers.orValue([]).size() < oldObject.metadata.?finalizers.orValue([]).size() && \
    object.metadata.?finalizers.orValue([]).all(f, f in oldObject.metadata.finalizers) && \
    object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) && \
    object.metadata.?annotations.orValue({}) == oldObject.metadata.?annotations.orValue({}) && \
    object.metadata.?ownerReferences.orValue([]) == oldObject.metadata.?ownerReferences.orValue([]) && \
    object.?spec.orValue({}) == oldObject.?spec.orValue({}))",
);

const OWNERS_CHANGE: Condition = (
    "owners-change",
    "object.metadata.?ownerReferences.orValue([]) != \
    (request.operation == 'UPDATE' ? oldObject.metadata.?ownerReferences.orValue([]) : [])",
);

pub(super) struct Webhook<'f> {
    name: &'static str,
    operations: &'static [&'static str],
    resources: Vec<Resource<'f>>,
    /// Whether it does more than warn.
    is_needed: bool,
    condition: Option<Condition>,
}

pub(super) fn resources_of(collections: &[Collection]) -> impl Iterator<Item = Resource<'_>> {
    collections.iter().map(|collection| (&*collection.api_version, &*collection.plural))
}

/// The strictest level among the rules whose id starts so.
pub(super) fn level(footprint: &Footprint, prefix: &str) -> Level {
    let is_set = |wanted| footprint.levels.iter().any(|(id, level)| id.starts_with(prefix) && *level == wanted);
    [Level::Deny, Level::Warn].into_iter().find(|&level| is_set(level)).unwrap_or(Level::Ignore)
}

/// CREATE stands apart, since a match condition makes the API server convert the whole object.
pub(super) fn mutating(footprint: &Footprint) -> Vec<Webhook<'_>> {
    let resources: Vec<_> =
        WORKLOADS.into_iter().chain([PODS]).chain(CLOUDSTACK.into_iter().filter(|_| footprint.cloudstack)).collect();
    vec![
        Webhook {
            name: "new-pods",
            operations: &["CREATE"],
            resources: resources.clone(),
            is_needed: true,
            condition: None,
        },
        Webhook {
            name: "pods",
            operations: &["UPDATE"],
            resources,
            is_needed: true,
            condition: Some(NOT_ONLY_FINALIZERS),
        },
    ]
}

pub(super) fn validating(footprint: &Footprint) -> Vec<Webhook<'_>> {
    let mut webhooks = mutating(footprint);
    // Secrets come here only where their references need guarding.
    let secrets = (level(footprint, "owner-permission") != Level::Ignore).then_some(("v1", "secrets"));
    let mut owned: Vec<_> =
        COMMONLY_OWNED.into_iter().chain(secrets).chain(resources_of(&footprint.protected)).collect();
    owned.retain(|resource| *resource != PODS && !WORKLOADS.contains(resource));
    let containers = [NAMESPACES, ("apiextensions.k8s.io/v1", "customresourcedefinitions")]
        .into_iter()
        .filter(|_| !footprint.protected.is_empty());
    let guarded = resources_of(&footprint.protected).chain(resources_of(&footprint.owners)).chain(containers).collect();
    let denies = |prefix| level(footprint, prefix) == Level::Deny;
    webhooks.extend([
        Webhook {
            name: "policies",
            operations: WRITES,
            resources: OWN_KINDS.into(),
            is_needed: true,
            condition: Some(NOT_ONLY_FINALIZERS),
        },
        Webhook {
            name: "owners",
            operations: WRITES,
            resources: owned,
            is_needed: denies("owner-") || denies("protect-"),
            condition: Some(OWNERS_CHANGE),
        },
        Webhook {
            name: "classes",
            operations: DELETE,
            resources: vec![CLASSES],
            is_needed: denies("priority-class-in-use"),
            condition: None,
        },
        Webhook {
            name: "protect",
            operations: DELETE,
            resources: guarded,
            is_needed: denies("delete-protected"),
            condition: None,
        },
    ]);
    webhooks.iter_mut().for_each(|webhook| webhook.resources.retain(|resource| !NEVER.contains(resource)));
    webhooks.retain(|webhook| !webhook.resources.is_empty());
    webhooks
}

/// What `protect` asks for and no webhook may give.
pub(super) fn unguarded(footprint: &Footprint) -> impl Iterator<Item = String> {
    let wanted = resources_of(&footprint.protected).chain(resources_of(&footprint.owners));
    wanted
        .filter(|resource| NEVER.contains(resource))
        .map(|(_, plural)| format!("protect names {plural}, whose deletes are never sent to a webhook"))
}

/// The plurals of each group and version.
pub(super) fn grouped<'r>(
    resources: impl IntoIterator<Item = Resource<'r>>,
) -> BTreeMap<(&'r str, &'r str), BTreeSet<&'r str>> {
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (api_version, plural) in resources {
        groups.entry(api_version.split_once('/').unwrap_or(("", api_version))).or_default().insert(plural);
    }
    groups
}

pub(super) fn outside(namespaces: &[String]) -> Value {
    json!({"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": namespaces}]})
}

impl Webhook<'_> {
    pub(super) fn rules(&self) -> Vec<Value> {
        let rule = |((group, version), plurals)| json!({"apiGroups": [group], "apiVersions": [version], "resources": plurals, "operations": self.operations});
        grouped(self.resources.iter().copied()).into_iter().map(rule).collect()
    }

    pub(super) fn conditions(&self) -> Value {
        self.condition.iter().map(|(name, expression)| json!({"name": name, "expression": expression})).collect()
    }

    fn to_json(&self, installation: &Installation, route: &str, trust: &Trust) -> Value {
        let mut client = match &installation.url {
            Some(url) => json!({"url": format!("{}/{route}", url.trim_end_matches('/'))}),
            None => {
                json!({"service": {"namespace": installation.namespace, "name": NAME, "path": format!("/{route}"), "port": 443}})
            }
        };
        if let Trust::Bundle(authority) = trust {
            client["caBundle"] = authority.clone().into();
        }
        let usual = if self.is_needed && !installation.audit || route == "mutate" {
            FailurePolicy::Fail
        } else {
            FailurePolicy::Ignore
        };
        let mut webhook = json!({
            "name": format!("{}.{route}.usher.dev", self.name),
            "admissionReviewVersions": ["v1"],
            "clientConfig": client,
            "failurePolicy": format!("{:?}", installation.failure_policy.unwrap_or(usual)),
            "matchPolicy": "Equivalent",
            "rules": self.rules(),
            "sideEffects": "None",
            "timeoutSeconds": 5,
        });
        if self.condition.is_some() {
            webhook["matchConditions"] = self.conditions();
        }
        // No pod waits for a preset's admission, and one in a namespace that is left out should be told so.
        if self.name != "policies" {
            webhook["namespaceSelector"] = outside(&installation.excluded_namespaces);
        }
        if route == "mutate" {
            // Sidecars that later webhooks add get the presets too.
            webhook["reinvocationPolicy"] = "IfNeeded".into();
        }
        webhook
    }
}

pub(super) fn configurations(installation: &Installation, footprint: &Footprint, trust: &Trust) -> [Value; 2] {
    let kinds = [
        ("MutatingWebhookConfiguration", "mutate", mutating(footprint)),
        ("ValidatingWebhookConfiguration", "validate", validating(footprint)),
    ];
    kinds.map(|(kind, route, webhooks)| {
        let webhooks: Value = webhooks.iter().map(|webhook| webhook.to_json(installation, route, trust)).collect();
        let mut configuration =
            object(["admissionregistration.k8s.io/v1", kind], "", NAME, json!({"webhooks": webhooks}));
        if let Trust::Injected = trust {
            configuration["metadata"]["annotations"] =
                json!({"cert-manager.io/inject-ca-from": format!("{}/{NAME}", installation.namespace)});
        }
        configuration
    })
}
