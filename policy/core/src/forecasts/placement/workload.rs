//! The pods that a manifest would make, as its controller and admission would leave them.

use std::rc::Rc;

use super::caveats;
use super::cluster::Cluster;
use super::incoming::Incoming;
use crate::framework::api::Failure;
use crate::framework::facts::Facts;
use crate::json::Editor;
use crate::kubernetes::interner::Interner;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::scheduling::{PodFacts, Toleration};
use crate::kubernetes::workloads::{Controller, PodLabels, PodNames, Replicas};
use crate::text::digest;

/// What the DaemonSet controller adds to its pods (`AddOrUpdateDaemonPodTolerations`).
const DAEMON_TOLERATIONS: [Toleration<'static>; 4] = [
    Toleration::exists("node.kubernetes.io/disk-pressure", "NoSchedule"),
    Toleration::exists("node.kubernetes.io/memory-pressure", "NoSchedule"),
    Toleration::exists("node.kubernetes.io/pid-pressure", "NoSchedule"),
    Toleration::exists("node.kubernetes.io/unschedulable", "NoSchedule"),
];
const HOST_NETWORK_TOLERATION: Toleration<'static> =
    Toleration::exists("node.kubernetes.io/network-unavailable", "NoSchedule");

/// A Pod or a workload, after admission's changes.
pub(crate) struct Admitted<'a> {
    pub(crate) controller: Controller,
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
    /// The Pod, or the templates.
    pub(crate) pods: Vec<Pod<'a>>,
    /// Whether a server has stored it, and so has made its own changes already.
    pub(crate) is_stored: bool,
    /// What admission had to say.
    pub(crate) notes: Vec<String>,
}

pub(super) fn for_each_pod<'a>(
    facts: &Facts<'a>,
    cluster: &Cluster,
    admitted: &Admitted<'a>,
    mut place: impl FnMut(Incoming<'a>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    admitted.pods.iter().try_for_each(|&pod| for_each_replica(facts, cluster, admitted, pod, &mut place))
}

fn for_each_replica<'a>(
    facts: &Facts<'a>,
    cluster: &Cluster,
    admitted: &Admitted<'a>,
    pod: Pod<'a>,
    place: &mut impl FnMut(Incoming<'a>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let Admitted { controller, namespace, name, .. } = *admitted;
    let notes = [admitted.notes.clone(), caveats::of(facts, admitted, pod, cluster)].concat();
    let editor = Editor::new(facts.arena);
    let set_label = |key: &str, value: &str| editor.set_text(pod.metadata_map(&editor, "labels"), key, value);
    // matchLabelKeys may name the labels that tell one revision or one Job from another.
    match controller.pod_labels {
        PodLabels::None => {}
        PodLabels::RevisionHash(key) => set_label(key, &digest(&pod.top.canonical())),
        PodLabels::JobName => {
            ["job-name", "batch.kubernetes.io/job-name"].into_iter().for_each(|key| set_label(key, name))
        }
    }
    let mut interner = Interner::default();
    let mut make = |name: &str| {
        let facts = Rc::new(PodFacts::new(pod, namespace, &mut interner));
        let bare = Object::of_metadata(pod.metadata(), "v1", "Pod", namespace, &mut interner);
        let object = Object { name: name.into(), terminating: false, body: Body::Pod(facts.clone()), ..bare };
        Incoming { notes: notes.clone(), ..Incoming::new(pod, Rc::new(object), facts) }
    };
    let spec = pod.controller_spec();
    let count = |field| spec.get(field).as_i64();
    let replicas = match controller.replicas {
        Replicas::One => return place(make(name)),
        Replicas::OnePerNode => {
            for (number, node) in cluster.nodes.iter().map(|node| &node.object).enumerate() {
                let mut daemon = Incoming { only_node: Some(number), ..make(&format!("{name}-{}", node.name)) };
                daemon.tolerations.extend(DAEMON_TOLERATIONS);
                if pod.spec.get("hostNetwork").is_true() {
                    daemon.tolerations.push(HOST_NETWORK_TOLERATION);
                }
                if should_run_on(&daemon, node) {
                    place(daemon)?;
                }
            }
            return Ok(());
        }
        Replicas::Parallelism => count("parallelism").unwrap_or(1).min(count("completions").unwrap_or(i64::MAX)),
        Replicas::Field(field) => count(field).unwrap_or(1),
    };
    let is_ordinal = controller.pod_names == PodNames::Ordinal;
    let first = spec.at(&["ordinals", "start"]).as_i64().unwrap_or(0);
    (first..first.saturating_add(replicas)).try_for_each(|index| {
        let replica = format!("{name}-{index}");
        if is_ordinal {
            set_label("statefulset.kubernetes.io/pod-name", &replica);
            set_label("apps.kubernetes.io/pod-index", &index.to_string());
        }
        place(Incoming { has_own_name: is_ordinal, ..make(&replica) })
    })
}

/// Mirrors `NodeShouldRunDaemonPod`.
fn should_run_on(daemon: &Incoming<'_>, node: &Object) -> bool {
    daemon.selects(node)
        && daemon.untolerated(node).is_none()
        && daemon.node_name.is_none_or(|only| only == &*node.name)
}
