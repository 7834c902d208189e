//! The shapes of Kubernetes' own objects, as far as usher reads them.

use super::Shape::{self, Amount, Any, Flag, Int32, Int64, List, Map, Text};
use super::{MISSPELT, TEXTS, open};
use crate::kube::kinds;
use crate::review::Review;
use crate::rule::{Authority, Rule, Step};

pub(crate) static FIELD_TYPE: Rule = Rule {
    id: "field-type",
    authority: Authority::Stock,
    summary: "A field has the wrong type, or the object has no apiVersion.",
    explanation: "The API server cannot decode the object. The usual cause is YAML reading an unquoted 8080, 1.10 \
        or no as a number or a boolean where Kubernetes wants a string. Quote the value.",
};

pub(crate) static STEP: Step = Step { rules: &[&FIELD_TYPE, &MISSPELT], run: check };

fn check(review: &Review<'_>) {
    if !review.stands_in_for_server() {
        return;
    }
    let report = review.report.under(&FIELD_TYPE);
    if review.version.is_empty() {
        report.add(
            review.object.path_to("apiVersion"),
            "the object has no apiVersion",
            "add one, such as v1 or apps/v1",
        );
    }
    let miscased =
        |known: &&kinds::Resource| known.kind.eq_ignore_ascii_case(review.kind) && known.group == review.group;
    if review.pod.is_none()
        && let Some(known) = kinds::BUILT_IN.iter().find(miscased).filter(|known| known.kind != review.kind)
    {
        let message = format!("there is no kind {:?}", review.kind);
        report.add(review.object.path_to("kind"), message, format!("did you mean {:?}?", known.kind));
    }
    of_kind(review.group, review.kind).check(review.object, report);
}

pub(crate) fn of_kind(group: &str, kind: &str) -> &'static Shape {
    match (group, kind) {
        ("", "Pod") => &POD,
        ("", "PodTemplate") => &POD_TEMPLATE,
        ("", "ReplicationController") => &REPLICATION_CONTROLLER,
        ("apps" | "extensions", "Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet") | ("batch", "Job") => {
            &WORKLOAD
        }
        ("batch", "CronJob") => &CRON_JOB,
        ("scheduling.k8s.io", "PriorityClass") => &PRIORITY_CLASS,
        ("policy", "PodDisruptionBudget") => &BUDGET,
        ("networking.k8s.io", "NetworkPolicy") => &NETWORK_POLICY,
        ("", "ResourceQuota") => &RESOURCE_QUOTA,
        ("", "Node") => &NODE,
        _ => &ANY_OBJECT,
    }
}

const TEXT_MAP: Shape = Map(&Text);
const AMOUNTS: Shape = Map(&Amount);

const OWNER_REFERENCE: Shape = open(&[
    ("apiVersion", Text),
    ("kind", Text),
    ("name", Text),
    ("uid", Text),
    ("controller", Flag),
    ("blockOwnerDeletion", Flag),
]);

pub(crate) const METADATA: Shape = open(&[
    ("name", Text),
    ("generateName", Text),
    ("namespace", Text),
    ("labels", TEXT_MAP),
    ("annotations", TEXT_MAP),
    ("ownerReferences", List(&OWNER_REFERENCE)),
    ("finalizers", TEXTS),
]);

const EXPRESSIONS: Shape = List(&open(&[("key", Text), ("operator", Text), ("values", TEXTS)]));
pub(crate) const SELECTOR: Shape = open(&[("matchLabels", TEXT_MAP), ("matchExpressions", EXPRESSIONS)]);
const NODE_TERM: Shape = open(&[("matchExpressions", EXPRESSIONS), ("matchFields", EXPRESSIONS)]);

pub(crate) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(crate) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

const NODE_AFFINITY: Shape = open(&[
    (REQUIRED, open(&[("nodeSelectorTerms", List(&NODE_TERM))])),
    (PREFERRED, List(&open(&[("weight", Int32), ("preference", NODE_TERM)]))),
]);

const POD_TERM: Shape = open(&[
    ("labelSelector", SELECTOR),
    ("topologyKey", Text),
    ("namespaces", TEXTS),
    ("namespaceSelector", SELECTOR),
    ("matchLabelKeys", TEXTS),
    ("mismatchLabelKeys", TEXTS),
]);

const POD_AFFINITY: Shape =
    open(&[(REQUIRED, List(&POD_TERM)), (PREFERRED, List(&open(&[("weight", Int32), ("podAffinityTerm", POD_TERM)])))]);

const SPREAD: Shape = open(&[
    ("labelSelector", SELECTOR),
    ("topologyKey", Text),
    ("maxSkew", Int32),
    ("minDomains", Int32),
    ("whenUnsatisfiable", Text),
    ("matchLabelKeys", TEXTS),
]);

const REFERENCE: Shape = open(&[("name", Text), ("key", Text), ("optional", Flag)]);
const VALUE_FROM: Shape = open(&[
    ("configMapKeyRef", REFERENCE),
    ("secretKeyRef", REFERENCE),
    ("fieldRef", open(&[("fieldPath", Text)])),
    ("resourceFieldRef", open(&[("resource", Text), ("divisor", Amount)])),
]);
pub(crate) const ENV: Shape = List(&open(&[("name", Text), ("value", Text), ("valueFrom", VALUE_FROM)]));
pub(crate) const ENV_FROM: Shape =
    List(&open(&[("prefix", Text), ("configMapRef", REFERENCE), ("secretRef", REFERENCE)]));
pub(crate) const MOUNTS: Shape =
    List(&open(&[("name", Text), ("mountPath", Text), ("readOnly", Flag), ("subPath", Text), ("subPathExpr", Text)]));

const FILES: Shape = open(&[("defaultMode", Int32), ("optional", Flag)]);
pub(crate) const VOLUMES: Shape = List(&open(&[
    ("name", Text),
    ("configMap", FILES),
    ("secret", FILES),
    ("emptyDir", open(&[("sizeLimit", Amount)])),
]));

const RESOURCES: Shape = open(&[("requests", AMOUNTS), ("limits", AMOUNTS)]);

const CONTAINERS: Shape = List(&open(&[
    ("name", Text),
    ("env", ENV),
    ("envFrom", ENV_FROM),
    ("volumeMounts", MOUNTS),
    ("resources", RESOURCES),
    ("ports", List(&open(&[("hostPort", Int32), ("hostIP", Text), ("containerPort", Int32)]))),
    ("restartPolicy", Text),
]));

const POD_SPEC: Shape = open(&[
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

const POD: Shape = open(&[("metadata", METADATA), ("spec", POD_SPEC)]);

const WORKLOAD: Shape =
    open(&[("metadata", METADATA), ("spec", open(&[("template", POD), ("selector", SELECTOR), ("replicas", Int32)]))]);

const POD_TEMPLATE: Shape = open(&[("metadata", METADATA), ("template", POD)]);
const REPLICATION_CONTROLLER: Shape =
    open(&[("metadata", METADATA), ("spec", open(&[("template", POD), ("selector", TEXT_MAP), ("replicas", Int32)]))]);
const CRON_JOB: Shape = open(&[("metadata", METADATA), ("spec", open(&[("jobTemplate", WORKLOAD)]))]);
const BUDGET: Shape = open(&[("metadata", METADATA), ("spec", open(&[("selector", SELECTOR)]))]);
const NODE: Shape = open(&[("metadata", METADATA), ("status", open(&[("allocatable", AMOUNTS)]))]);
const ANY_OBJECT: Shape = open(&[("metadata", METADATA)]);

const PRIORITY_CLASS: Shape = open(&[
    ("metadata", METADATA),
    ("value", Int32),
    ("globalDefault", Flag),
    ("preemptionPolicy", Text),
    ("description", Text),
]);

const PEERS: Shape = List(&open(&[("podSelector", SELECTOR), ("namespaceSelector", SELECTOR)]));
const NETWORK_POLICY: Shape = open(&[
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

const QUOTA: Shape = open(&[("hard", AMOUNTS), ("used", AMOUNTS), ("scopes", TEXTS), ("scopeSelector", Any)]);
const RESOURCE_QUOTA: Shape = open(&[("metadata", METADATA), ("spec", QUOTA), ("status", QUOTA)]);
