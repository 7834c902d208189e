//! Several deletes at once, the data that they cost, and namespaces that never go.

use serde_json::{Value, json};
use usher_core::{DeleteOptions, DeletePreview, Fate, Origin};

use crate::fixtures::*;
use crate::recorded::bytes;

fn delete(cluster: &[Value], targets: &[&str], manifests: &[Value]) -> DeletePreview {
    let targets = targets.iter().map(|&target| target.into()).collect();
    let options = DeleteOptions {
        targets,
        manifests: bytes(manifests),
        namespace: "shop".into(),
        complete: true,
        ..DeleteOptions::default()
    };
    let cluster = [cluster, &[object("v1", "Namespace", "shop", json!({}))]].concat();
    Usher::new(&[]).with(Origin::Cluster, &cluster).engine.preview_deletes(&options).unwrap()
}

fn end_of<'p>(played: &'p DeletePreview, kind: &str) -> &'p usher_core::Affected {
    played.preview.objects.iter().find(|object| object.key.kind == kind).unwrap()
}

fn claim_and_volume(name: &str, policy: &str) -> [Value; 2] {
    let spec = json!({"capacity": {"storage": "5Gi"}, "persistentVolumeReclaimPolicy": policy, "claimRef": {"namespace": "shop", "name": name}});
    [
        object("v1", "PersistentVolumeClaim", name, json!({"spec": {"volumeName": name, "storageClassName": "fast"}})),
        object("v1", "PersistentVolume", name, json!({"spec": spec})),
    ]
}

#[test]
fn only_a_volume_that_is_reclaimed_is_lost() {
    let cluster = [claim_and_volume("erased", "Delete"), claim_and_volume("kept", "Retain")].concat();
    let played = delete(&cluster, &["pvc/kept"], &[cluster[0].clone(), object("v1", "ConfigMap", "absent", json!({}))]);
    assert_eq!((played.targets, played.completes), (2, true));
    assert_eq!(
        played.lost_volumes.iter().map(|lost| (&*lost.name, &*lost.size)).collect::<Vec<_>>(),
        [("erased", "5Gi")]
    );
    assert_eq!(played.preview.notes, ["not in the cluster: ConfigMap absent"]);
}

#[test]
fn a_class_that_is_in_use_draws_a_note() {
    let cluster = [class("high", 9), pod(json!({"spec": {"priorityClassName": "high"}}))];
    assert!(delete(&cluster, &["pc/high"], &[]).preview.notes[0].contains("in use by 1 pod (shop/web)"));
    assert_eq!(delete(&cluster, &["pc/high", "pod/web"], &[]).preview.notes, [""; 0]);
}

#[test]
fn a_pod_on_a_node_that_is_not_ready_holds_its_namespace_and_all_else_in_it() {
    let cluster = |ready| {
        let node = node("a", json!({"status": {"conditions": [{"type": "Ready", "status": ready}]}}));
        [node, pod(json!({"spec": {"nodeName": "a"}})), object("v1", "ConfigMap", "settings", json!({}))]
    };
    let stuck = delete(&cluster("Unknown"), &["ns/shop"], &[]);
    assert_eq!(
        (stuck.completes, end_of(&stuck, "Namespace").fate, end_of(&stuck, "ConfigMap").fate),
        (false, Fate::Stuck, Fate::Survives)
    );
    assert!(end_of(&stuck, "Pod").reason.contains("node a is not Ready"));
    let done = delete(&cluster("True"), &["ns/shop"], &[]);
    assert!(done.completes && end_of(&done, "Pod").order < end_of(&done, "ConfigMap").order);
    assert!(delete(&cluster("Unknown"), &["ns/shop", "node/a"], &[]).completes);
}

#[test]
fn an_api_service_that_does_not_answer_holds_every_namespace() {
    let status =
        json!({"status": {"conditions": [{"type": "Available", "status": "False", "reason": "MissingEndpoints"}]}});
    let played = delete(
        &[object("apiregistration.k8s.io/v1", "APIService", "v1beta1.metrics.k8s.io", status)],
        &["ns/shop"],
        &[],
    );
    assert!(
        !played.completes
            && end_of(&played, "Namespace").reason.contains("APIService v1beta1.metrics.k8s.io does not answer")
    );
}
