//! What a pod depends on that is not modelled, so that the answer can say so.

use super::cluster::Cluster;
use super::profile::DEFAULT_SCHEDULER;
use super::scheduler::Scheduler;
use super::workload::{Replica, Template};
use crate::framework::api::Knowledge;
use crate::framework::facts::Facts;
use crate::kubernetes::affinity::{Strength, is_purely_negative, node_terms, pod_terms};
use crate::kubernetes::names::is_label_value;
use crate::kubernetes::object::Body;
use crate::kubernetes::openapi;
use crate::kubernetes::selector::{Comparison, is_comparison};
use crate::kubernetes::storage::GROUP as STORAGE;
use crate::kubernetes::version::{Feature, Version};
use crate::text::listed;

/// Whether an object of this kind that is not loaded does not exist.
pub(super) fn is_all_loaded(facts: &Facts<'_>, group: &str, kind: &str, namespace: &str) -> bool {
    facts.knowledge == Knowledge::Complete && facts.gap(group, kind, namespace).is_none()
}

pub(super) fn of<'a>(scheduler: &Scheduler<'a>, cluster: &Cluster, template: &Template<'a>) -> Vec<String> {
    let profile = scheduler.profile_for(template.pod.spec);
    let groups =
        [not_modelled(scheduler, cluster, template), not_known(scheduler, cluster, template), profile.notes.clone()];
    template.notes.iter().cloned().chain(groups.into_iter().flatten()).collect()
}

/// What the loaded objects leave open.
fn not_known<'a>(scheduler: &Scheduler<'a>, cluster: &Cluster, template: &Template<'a>) -> Vec<String> {
    let (facts, namespace, pod) = (scheduler.facts, template.namespace, template.pod);
    let (objects, mut notes) = (facts.objects(), Vec::new());
    let has_volumes = !scheduler.pod(template, Replica::Itself).facts.volumes.is_empty()
        || !template.controller_spec.get("volumeClaimTemplates").is_empty();
    let always = [
        ("", "LimitRange"),
        ("", "ResourceQuota"),
        ("", "Service"),
        ("policy", "PodDisruptionBudget"),
        ("apps", "ReplicaSet"),
    ];
    let for_volumes = [
        ("", "PersistentVolume"),
        (STORAGE, "CSIDriver"),
        (STORAGE, "CSINode"),
        (STORAGE, "CSIStorageCapacity"),
        (STORAGE, "VolumeAttachment"),
    ];
    for (group, kind) in always.into_iter().chain(for_volumes.into_iter().filter(|_| has_volumes)) {
        notes.extend(
            facts
                .gap(group, kind, namespace)
                .map(|reason| format!("not checked: not every {kind} could be read: {reason}")),
        );
    }
    // Every cluster has a Service, and the first release kept only their metadata.
    if objects.of_kind("", "Service").next().is_some_and(|service| matches!(service.body, Body::None)) {
        notes.push(
            "not checked: the snapshot is from an earlier usher, and lacks volumes, Services, images and \
            resizes; take it again"
                .into(),
        );
    }
    if let Some(name) = pod.spec.get("runtimeClassName").non_empty()
        && !pod.metadata().get("uid").is_set()
        && !is_all_loaded(facts, "node.k8s.io", "RuntimeClass", "")
        && objects.get("node.k8s.io", "RuntimeClass", "", name).is_none()
    {
        notes.push(format!(
            "not checked: RuntimeClass {name} is not known, and can add overhead, a node selector and tolerations"
        ));
    }
    let unweighed = cluster.quotas.in_namespace(namespace).filter(|(_, quota)| quota.limits.is_none());
    notes.extend(unweighed.map(|(object, _)| format!("not checked: {object} has no status")));
    let newer = openapi::unknown_fields(pod);
    if !newer.is_empty() {
        let fields = listed(newer.iter().map(|field| field.path().dotted), 5);
        notes.push(format!(
            "not modelled: Kubernetes {} does not have {fields}, which may change where it runs",
            Version::DEFAULT
        ));
    }
    if facts.version() != Version::DEFAULT {
        notes.push(format!(
            "the scores are those of kube-scheduler {}, and {} may rank the nodes otherwise",
            Version::DEFAULT,
            facts.version()
        ));
    }
    notes
}

fn not_modelled<'a>(scheduler: &Scheduler<'a>, cluster: &Cluster, template: &Template<'a>) -> Vec<String> {
    let (facts, pod, first) = (scheduler.facts, template.pod, scheduler.pod(template, Replica::Itself));
    let (spec, terms) = (pod.spec, pod_terms(pod));
    let selects_namespaces = || {
        let mut all = first.facts.terms.iter().chain(cluster.index.held_terms.iter().map(|held| &held.term));
        all.any(|term| term.namespace_selector.as_ref().is_some_and(|selector| !selector.0.is_empty()))
    };
    // A DeviceClass can stand behind any extended resource, and nodes then do not list it.
    let may_come_from_a_device_class = |(resource, _): (&str, i64)| {
        let classes = || facts.objects().of_kind("resource.k8s.io", "DeviceClass");
        resource.starts_with("deviceclass.resource.kubernetes.io/")
            || classes().any(|class| matches!(&class.body, Body::DeviceClass(backed) if &***backed == resource))
            || (resource.contains('/')
                && facts.version().has(Feature::DraExtendedResource)
                && !is_all_loaded(facts, "resource.k8s.io", "DeviceClass", ""))
    };
    let mut preferences = node_terms(pod)
        .filter(|(strength, _)| *strength == Strength::Preferred)
        .flat_map(|(_, term)| term.get("matchExpressions").items());
    let is_unreadable = |expression| {
        (is_comparison(expression) && Comparison::of(expression).is_none())
            || !expression.get("values").strings().all(is_label_value)
    };
    let caveats = [
        (!spec.get("resourceClaims").is_empty(), "not modelled: its resource claims can rule out more nodes"),
        (
            spec.get("schedulerName").non_empty().unwrap_or(DEFAULT_SCHEDULER) != first.demands.profile.name,
            "not modelled: the pod's own scheduler. This answer is for kube-scheduler",
        ),
        (!spec.get("schedulingGates").is_empty(), "this result assumes that the scheduling gates were removed"),
        (spec.get("nodeName").non_empty().is_some(), "the pod sets nodeName, so it bypasses the scheduler"),
        (
            spec.get("workloadRef").is_set() || spec.get("schedulingGroup").is_set(),
            "not modelled: it belongs to a pod group, and with gang scheduling none of the group starts unless enough of it fits",
        ),
        (
            cluster.has_declared_features,
            "not modelled: nodes declare features, and the scheduler keeps a pod that needs one off the nodes that lack it",
        ),
        (
            first.facts.usage.requests.iter().any(may_come_from_a_device_class),
            "not modelled: a DeviceClass can provide an extended resource that it requests, on nodes that do not list it",
        ),
        (
            first.demands.tolerations.iter().any(|toleration| toleration.compares())
                && !pod.metadata().get("uid").is_set(),
            "its Gt and Lt tolerations need Kubernetes 1.35 or later, with the feature gate TaintTolerationComparisonOperators",
        ),
        (
            terms.iter().any(|term| is_purely_negative(term.json.get("namespaceSelector"))),
            "kube-scheduler 1.34.3 lets its purely negative namespaceSelector match every namespace; this is the documented meaning",
        ),
        (
            facts.knowledge != Knowledge::Complete
                && cluster.namespaces.iter().any(|namespace| !namespace.is_loaded)
                && selects_namespaces(),
            "a namespaceSelector applies here; usher assumes that unknown namespaces have no labels",
        ),
        (
            terms
                .iter()
                .flat_map(|term| term.expressions().items())
                .any(|expression| is_comparison(expression) && Comparison::of(expression).is_none()),
            "admission will refuse it: a Gt or Lt in its pod affinity has no integer as its bound",
        ),
        (
            preferences.any(is_unreadable),
            "the scheduler cannot read one of its preferred node terms, and may fail to score it at all",
        ),
    ];
    caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
}
