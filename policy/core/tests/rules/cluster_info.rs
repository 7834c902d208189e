//! What a host tells of the cluster's version, and of what it could not read.

use serde_json::{Value, json};
use usher_core::{FailureCode, Origin, Phase, PlaceOptions};

use crate::fixtures::*;
use crate::recorded::bytes;

fn info(more: Value) -> Value {
    object("usher.dev/v1alpha1", "ClusterInfo", "cluster", more)
}

fn unreadable_deployments() -> Usher {
    let gap = json!({"group": "apps", "kind": "Deployment", "exceptNamespaces": ["lab"], "reason": "forbidden"});
    Usher::new(&[]).with(Origin::Cluster, &[info(json!({"unknown": [gap]}))])
}

#[test]
fn what_could_not_be_read_is_not_absent_even_in_a_complete_snapshot() {
    let reference = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": "1"});
    let owned = |namespace| {
        object("v1", "ConfigMap", "a", json!({"metadata": {"namespace": namespace, "ownerReferences": [reference]}}))
    };
    let mut usher = unreadable_deployments();
    assert_eq!(found(&usher.check(&owned("shop"))), ["Warn unchecked"]);
    assert_eq!(found(&usher.check(&owned("lab"))), ["Warn owner-missing"]);
}

#[test]
fn the_target_of_a_delete_that_could_not_be_read_is_not_called_missing() {
    let usher = unreadable_deployments();
    let failure = |namespace| usher.engine.preview_delete("deploy/web", namespace, None, true).unwrap_err();
    assert_eq!(failure("shop").message, "cannot tell whether Deployment \"web\" exists: forbidden");
    assert_eq!(failure("lab").code, FailureCode::NotFound);
}

#[test]
fn a_version_that_is_none_is_refused_and_one_out_of_range_warns() {
    let load = |version| {
        Usher::new(&[]).engine.load(Origin::Cluster, "", &bytes(&[info(json!({"kubernetesVersion": version}))]))
    };
    assert!(load("latest")[0].refused());
    assert!(!load("1.99")[0].refused());
    assert!(load("v1.31.4-eks-2d5f260").is_empty());
}

/// There the server drops matchLabelKeys, and `labelSelector: {}` would then repel every pod.
#[test]
fn the_shorthand_on_a_job_without_labels_needs_no_match_label_keys_on_1_30() {
    let mut usher = Usher::new(&[info(json!({"kubernetesVersion": "1.30"}))]);
    let metadata = json!({"labels": null, "annotations": {"usher.dev/affinity": "anti"}});
    let template = merged(pod(json!({"metadata": metadata})), json!({"apiVersion": null, "kind": null}));
    let job = object("batch/v1", "Job", "load", json!({"spec": {"template": template}}));
    let offline = usher.check(&job);
    assert_eq!((found(&offline), offline.patch), (vec!["Warn affinity-shorthand".into()], None));

    assert_eq!(found(&usher.review(&create(&job), Phase::Validate)), [""; 0]);
    let labels = json!({"batch.kubernetes.io/job-name": "load"});
    let pod = usher.admit(&create(&merged(pod_of(&job), json!({"metadata": {"labels": labels}}))), Phase::Mutate);
    assert_eq!(
        pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED],
        json!([{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}}])
    );
}

#[test]
fn it_is_no_object_to_select() {
    let objects = bytes(&[info(json!({})), pod(json!({}))]);
    assert_eq!(Usher::new(&[]).engine.select("!absent", &objects).unwrap(), [1]);
}

#[test]
fn pods_are_not_placed_among_pods_or_nodes_that_could_not_be_read() {
    for kind in ["Pod", "Node"] {
        let gap = json!({"kind": kind, "exceptNamespaces": ["default"], "reason": "forbidden"});
        let node = object("v1", "Node", "a", json!({"status": {"allocatable": {"pods": "9"}}}));
        let mut usher = Usher::new(&[]).with(Origin::Cluster, &[node, info(json!({"unknown": [gap]}))]);
        let options = PlaceOptions { namespace: "default".into(), complete: true, independent: false, details: false };
        let failure = usher.engine.place(&bytes(&[pod(json!({}))]), &options).unwrap_err();
        assert!(failure.message.ends_with(&format!("not every {kind} could be read: forbidden")), "{failure:?}");
    }
}
