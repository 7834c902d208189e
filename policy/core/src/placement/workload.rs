//! The pods that a manifest would make, as admission would leave them.

use std::rc::Rc;

use super::caveats;
use super::cluster::Cluster;
use super::incoming::{Incoming, Toleration};
use super::model::PodFacts;
use crate::api::Failure;
use crate::json::Json;
use crate::kube::pod::Pod;
use crate::registry::{POD_MUTATIONS, SHAPE};
use crate::review::{Request, Review};
use crate::store::facts::Facts;
use crate::store::object::{Body, Names, Object};
use crate::words::digest;

/// What the DaemonSet controller adds to its pods.
const DAEMON_TOLERATIONS: [Toleration<'static>; 4] = [
    ["node.kubernetes.io/disk-pressure", "Exists", "", "NoSchedule"],
    ["node.kubernetes.io/memory-pressure", "Exists", "", "NoSchedule"],
    ["node.kubernetes.io/pid-pressure", "Exists", "", "NoSchedule"],
    ["node.kubernetes.io/unschedulable", "Exists", "", "NoSchedule"],
];

/// Kinds that make no pods give none.
pub(super) fn for_each_pod<'a>(
    facts: &'a Facts<'a>,
    cluster: &Cluster,
    manifest: Json<'a>,
    namespace: &'a str,
    mut place: impl FnMut(Incoming<'a>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let review = Review::new(Request::from_manifest(manifest, namespace, false, facts.store)?, facts, false);
    let Some(pod) = review.pod else { return Ok(()) };
    let metadata = manifest.get("metadata");
    let name = metadata.get("name").non_empty().or(metadata.get("generateName").non_empty()).unwrap_or("pod");
    let notes = admit(&review, pod).map_err(|cause| Failure::input(format!("{} {name}: {cause}", review.kind)))?;
    let notes = [notes, caveats::of(&review, pod, cluster)].concat();
    label_as_controller(&review, pod, name);
    let mut names = Names::default();
    let mut make = |name: &str| {
        let facts = Rc::new(PodFacts::new(pod, review.namespace, &mut names));
        let bare = Object::of_metadata(pod.metadata(), "v1", "Pod", review.namespace, &mut names);
        let object = Object { name: name.into(), terminating: false, body: Body::Pod(facts.clone()), ..bare };
        Incoming { notes: notes.clone(), ..Incoming::new(pod, Rc::new(object), facts) }
    };
    let spec =
        if review.kind == "CronJob" { manifest.at(&["spec", "jobTemplate", "spec"]) } else { manifest.get("spec") };
    let count = |field| spec.get(field).as_i64();
    let replicas = match review.kind {
        "Pod" | "PodTemplate" => return place(make(name)),
        "DaemonSet" => {
            let host_network = pod.spec.get("hostNetwork").is_true().then_some([
                "node.kubernetes.io/network-unavailable",
                "Exists",
                "",
                "NoSchedule",
            ]);
            for (number, node) in cluster.nodes.iter().map(|node| &node.object).enumerate() {
                let mut daemon = Incoming { only_node: Some(number), ..make(&format!("{name}-{}", node.name)) };
                daemon.tolerations.extend(DAEMON_TOLERATIONS.into_iter().chain(host_network));
                if daemon.selects(node)
                    && daemon.untolerated(node).is_none()
                    && daemon.node_name.is_none_or(|only| only == &*node.name)
                {
                    place(daemon)?;
                }
            }
            return Ok(());
        }
        "Job" | "CronJob" => count("parallelism").unwrap_or(1).min(count("completions").unwrap_or(i64::MAX)),
        _ => count("replicas").unwrap_or(1),
    };
    let first = spec.at(&["ordinals", "start"]).as_i64().unwrap_or(0);
    (first..first.saturating_add(replicas)).try_for_each(|index| {
        let replica = format!("{name}-{index}");
        if review.kind == "StatefulSet" {
            let labels = pod.metadata_map(&review.editor, "labels");
            review.editor.set_text(labels, "statefulset.kubernetes.io/pod-name", &replica);
            review.editor.set_text(labels, "apps.kubernetes.io/pod-index", &index.to_string());
        }
        place(Incoming { has_own_name: review.kind == "StatefulSet", ..make(&replica) })
    })
}

/// Applies admission's changes, and gives what it had to say. Only an unreadable pod is an error.
fn admit<'a>(review: &Review<'a>, pod: Pod<'a>) -> Result<Vec<String>, String> {
    review.run_steps(SHAPE);
    if let Some(unreadable) = review.report.take().into_iter().find(|draft| !draft.rule.is_added()) {
        return Err(format!("{}: {}; {}", unreadable.path.dotted, unreadable.message, unreadable.help));
    }
    // Gt and Lt are not lowered: they are evaluated as they stand.
    review.run_steps(POD_MUTATIONS);
    let class = pod.class_name().map_or_else(|| review.global_default(), |name| review.class(name));
    if let (Ok(Some(class)), false) = (class, pod.spec.get("priority").is_set()) {
        review.editor.set_integer(pod.spec, "priority", class.value);
        review.editor.set_text(pod.spec, "preemptionPolicy", class.preemption_policy);
    }
    Ok(review.report.take().into_iter().take(10).map(|draft| draft.message).collect())
}

/// The labels that tell one revision or one Job from another, since matchLabelKeys may name them.
fn label_as_controller<'a>(review: &Review<'a>, pod: Pod<'a>, name: &str) {
    let (keys, value): (&[&str], _) = match review.kind {
        "Deployment" => (&["pod-template-hash"], digest(&pod.top.canonical())),
        "StatefulSet" | "DaemonSet" => (&["controller-revision-hash"], digest(&pod.top.canonical())),
        "Job" | "CronJob" => (&["job-name", "batch.kubernetes.io/job-name"], name.into()),
        _ => return,
    };
    keys.iter().for_each(|key| review.editor.set_text(pod.metadata_map(&review.editor, "labels"), key, &value));
}
