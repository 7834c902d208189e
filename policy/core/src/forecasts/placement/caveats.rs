//! What a pod depends on that is not modelled, so that the answer can say so.

use super::cluster::Cluster;
use super::workload::Admitted;
use crate::framework::api::Knowledge;
use crate::framework::facts::Facts;
use crate::kubernetes::affinity::{Strength, is_purely_negative, node_terms, pod_terms};
use crate::kubernetes::names::is_label_value;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Comparison, is_comparison};

pub(super) fn of(facts: &Facts<'_>, admitted: &Admitted<'_>, pod: Pod<'_>, cluster: &Cluster) -> Vec<String> {
    let (spec, objects, terms) = (pod.spec, facts.objects(), pod_terms(pod));
    let needs_volume = |volume: crate::json::Json<'_>| {
        ["persistentVolumeClaim", "ephemeral", "csi"].iter().any(|source| volume.get(source).is_set())
    };
    let selects_namespaces = terms.iter().any(|term| !term.json.get("namespaceSelector").is_empty())
        || cluster
            .terms
            .iter()
            .any(|(term, _)| term.namespace_selector.as_ref().is_some_and(|selector| !selector.0.is_empty()));
    let mut preferences = node_terms(pod)
        .filter(|(strength, _)| *strength == Strength::Preferred)
        .flat_map(|(_, term)| term.get("matchExpressions").items());
    let is_unreadable = |expression| {
        (is_comparison(expression) && Comparison::of(expression).is_none())
            || !expression.get("values").strings().all(is_label_value)
    };
    let caveats = [
        (
            spec.get("volumes").items().any(needs_volume)
                || !pod.controller_spec().get("volumeClaimTemplates").is_empty(),
            "not modelled: the topology and attach limits of its volumes can rule out more nodes",
        ),
        (!spec.get("resourceClaims").is_empty(), "not modelled: its resource claims can rule out more nodes"),
        (
            !matches!(spec.get("schedulerName").text(), "" | "default-scheduler"),
            "not modelled: it names another scheduler, and this is kube-scheduler's answer",
        ),
        (
            !spec.get("schedulingGates").is_empty(),
            "not modelled: it has scheduling gates, and waits until they are removed",
        ),
        (
            spec.get("nodeName").non_empty().is_some(),
            "it names its node, so no scheduler sees it and only the kubelet can turn it down",
        ),
        (
            spec.get("runtimeClassName").non_empty().is_some() && !admitted.is_stored,
            "not modelled: its RuntimeClass can add overhead, a node selector and tolerations",
        ),
        (
            objects.in_namespace("", "LimitRange", admitted.namespace).next().is_some() && !admitted.is_stored,
            "not modelled: a LimitRange in its namespace can add requests",
        ),
        (
            cluster.has_nominated_pods,
            "not modelled: a pending pod is nominated for a node, and the scheduler holds room for it",
        ),
        (
            terms.iter().any(|term| is_purely_negative(term.json.get("namespaceSelector"))),
            "kube-scheduler 1.34.3 lets its purely negative namespaceSelector match every namespace; this is the documented meaning",
        ),
        (
            selects_namespaces
                && facts.knowledge != Knowledge::Complete
                && cluster.namespaces.iter().any(|namespace| !namespace.is_loaded),
            "a namespaceSelector is in play, and namespaces that the snapshot lacks are taken to have no labels",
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
