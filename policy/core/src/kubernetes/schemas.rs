//! The schemas of Kubernetes' own objects, as far as usher reads them.

use super::affinity::{PREFERRED, REQUIRED};
use super::schema::Schema::{self, Amount, Any, Boolean, Int32, Int64, List, Map, Text};
use super::schema::{TEXTS, open};

/// For a kind that is not in the table of workloads.
pub(crate) fn of_kind(group: &str, kind: &str) -> &'static Schema {
    match (group, kind) {
        ("scheduling.k8s.io", "PriorityClass") => &PRIORITY_CLASS,
        ("policy", "PodDisruptionBudget") => &BUDGET,
        ("networking.k8s.io", "NetworkPolicy") => &NETWORK_POLICY,
        ("", "ResourceQuota") => &RESOURCE_QUOTA,
        ("", "Node") => &NODE,
        _ => &ANY_OBJECT,
    }
}

const TEXT_MAP: Schema = Map(&Text);
const AMOUNTS: Schema = Map(&Amount);

const OWNER_REFERENCE: Schema = open(&[
    ("apiVersion", Text),
    ("kind", Text),
    ("name", Text),
    ("uid", Text),
    ("controller", Boolean),
    ("blockOwnerDeletion", Boolean),
]);

pub(crate) const METADATA: Schema = open(&[
    ("name", Text),
    ("generateName", Text),
    ("namespace", Text),
    ("labels", TEXT_MAP),
    ("annotations", TEXT_MAP),
    ("ownerReferences", List(&OWNER_REFERENCE)),
    ("finalizers", TEXTS),
]);

const EXPRESSIONS: Schema = List(&open(&[("key", Text), ("operator", Text), ("values", TEXTS)]));
pub(crate) const SELECTOR: Schema = open(&[("matchLabels", TEXT_MAP), ("matchExpressions", EXPRESSIONS)]);
const NODE_TERM: Schema = open(&[("matchExpressions", EXPRESSIONS), ("matchFields", EXPRESSIONS)]);

const NODE_AFFINITY: Schema = open(&[
    (REQUIRED, open(&[("nodeSelectorTerms", List(&NODE_TERM))])),
    (PREFERRED, List(&open(&[("weight", Int32), ("preference", NODE_TERM)]))),
]);

const POD_TERM: Schema = open(&[
    ("labelSelector", SELECTOR),
    ("topologyKey", Text),
    ("namespaces", TEXTS),
    ("namespaceSelector", SELECTOR),
    ("matchLabelKeys", TEXTS),
    ("mismatchLabelKeys", TEXTS),
]);

const POD_AFFINITY: Schema =
    open(&[(REQUIRED, List(&POD_TERM)), (PREFERRED, List(&open(&[("weight", Int32), ("podAffinityTerm", POD_TERM)])))]);

const SPREAD: Schema = open(&[
    ("labelSelector", SELECTOR),
    ("topologyKey", Text),
    ("maxSkew", Int32),
    ("minDomains", Int32),
    ("whenUnsatisfiable", Text),
    ("matchLabelKeys", TEXTS),
]);

const REFERENCE: Schema = open(&[("name", Text), ("key", Text), ("optional", Boolean)]);
const VALUE_FROM: Schema = open(&[
    ("configMapKeyRef", REFERENCE),
    ("secretKeyRef", REFERENCE),
    ("fieldRef", open(&[("fieldPath", Text)])),
    ("resourceFieldRef", open(&[("resource", Text), ("divisor", Amount)])),
]);
pub(crate) const ENV: Schema = List(&open(&[("name", Text), ("value", Text), ("valueFrom", VALUE_FROM)]));
pub(crate) const ENV_FROM: Schema =
    List(&open(&[("prefix", Text), ("configMapRef", REFERENCE), ("secretRef", REFERENCE)]));
pub(crate) const MOUNTS: Schema = List(&open(&[
    ("name", Text),
    ("mountPath", Text),
    ("readOnly", Boolean),
    ("subPath", Text),
    ("subPathExpr", Text),
]));

const FILES: Schema = open(&[("defaultMode", Int32), ("optional", Boolean)]);
pub(crate) const VOLUMES: Schema = List(&open(&[
    ("name", Text),
    ("configMap", FILES),
    ("secret", FILES),
    ("emptyDir", open(&[("sizeLimit", Amount)])),
]));

const RESOURCES: Schema = open(&[("requests", AMOUNTS), ("limits", AMOUNTS)]);

const CONTAINERS: Schema = List(&open(&[
    ("name", Text),
    ("env", ENV),
    ("envFrom", ENV_FROM),
    ("volumeMounts", MOUNTS),
    ("resources", RESOURCES),
    ("ports", List(&open(&[("hostPort", Int32), ("hostIP", Text), ("containerPort", Int32)]))),
    ("restartPolicy", Text),
]));

const POD_SPEC: Schema = open(&[
    ("containers", CONTAINERS),
    ("initContainers", CONTAINERS),
    ("volumes", VOLUMES),
    ("priorityClassName", Text),
    ("priority", Int32),
    ("preemptionPolicy", Text),
    (
        "affinity",
        open(&[("nodeAffinity", NODE_AFFINITY), ("podAffinity", POD_AFFINITY), ("podAntiAffinity", POD_AFFINITY)]),
    ),
    ("nodeSelector", TEXT_MAP),
    ("nodeName", Text),
    ("tolerations", List(&open(&[("key", Text), ("operator", Text), ("value", Text), ("effect", Text)]))),
    ("topologySpreadConstraints", List(&SPREAD)),
    ("resources", RESOURCES),
    ("overhead", AMOUNTS),
    ("activeDeadlineSeconds", Int64),
]);

pub(crate) const POD: Schema = open(&[("metadata", METADATA), ("spec", POD_SPEC)]);

pub(crate) const WORKLOAD: Schema =
    open(&[("metadata", METADATA), ("spec", open(&[("template", POD), ("selector", SELECTOR), ("replicas", Int32)]))]);

pub(crate) const POD_TEMPLATE: Schema = open(&[("metadata", METADATA), ("template", POD)]);
pub(crate) const REPLICATION_CONTROLLER: Schema =
    open(&[("metadata", METADATA), ("spec", open(&[("template", POD), ("selector", TEXT_MAP), ("replicas", Int32)]))]);
pub(crate) const CRON_JOB: Schema = open(&[("metadata", METADATA), ("spec", open(&[("jobTemplate", WORKLOAD)]))]);
const BUDGET: Schema = open(&[("metadata", METADATA), ("spec", open(&[("selector", SELECTOR)]))]);
const NODE: Schema = open(&[("metadata", METADATA), ("status", open(&[("allocatable", AMOUNTS)]))]);
const ANY_OBJECT: Schema = open(&[("metadata", METADATA)]);

const PRIORITY_CLASS: Schema = open(&[
    ("metadata", METADATA),
    ("value", Int32),
    ("globalDefault", Boolean),
    ("preemptionPolicy", Text),
    ("description", Text),
]);

const PEERS: Schema = List(&open(&[("podSelector", SELECTOR), ("namespaceSelector", SELECTOR)]));
const NETWORK_POLICY: Schema = open(&[
    ("metadata", METADATA),
    (
        "spec",
        open(&[
            ("podSelector", SELECTOR),
            ("ingress", List(&open(&[("from", PEERS)]))),
            ("egress", List(&open(&[("to", PEERS)]))),
        ]),
    ),
]);

const QUOTA: Schema = open(&[("hard", AMOUNTS), ("used", AMOUNTS), ("scopes", TEXTS), ("scopeSelector", Any)]);
const RESOURCE_QUOTA: Schema = open(&[("metadata", METADATA), ("spec", QUOTA), ("status", QUOTA)]);
