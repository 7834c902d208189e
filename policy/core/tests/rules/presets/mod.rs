//! Presets for any field of a pod.

mod loading;
mod merging;
mod required;

use serde_json::{Value, json};
use usher_core::{Origin, Phase};

use crate::fixtures::*;

fn cluster_preset(name: &str, spec: Value) -> Value {
    object("usher.dev/v1alpha1", "ClusterPodPreset", name, json!({"spec": spec}))
}

fn keeping(spec: Value) -> Value {
    merged(spec, json!({"onConflict": "keep"}))
}

fn of_pod(spec: Value) -> Value {
    json!({"pod": {"spec": spec}})
}

fn with_container(more: Value) -> Value {
    pod(json!({"spec": {"containers": [merged(json!({"name": "web", "image": "web:1"}), more)]}}))
}

fn annotated(object: Value, key: &str, value: &str) -> Value {
    merged(object, json!({"metadata": {"annotations": {key: value}}}))
}

fn on_version(usher: Usher, version: &str) -> Usher {
    let info = object("usher.dev/v1alpha1", "ClusterInfo", "cluster", json!({"kubernetesVersion": version}));
    usher.with(Origin::Cluster, &[info])
}

/// The pod after its presets, which draw no finding, and change nothing in a second pass.
#[track_caller]
fn applied(presets: &[Value], pod: &Value) -> Value {
    let mut usher = Usher::new(presets);
    assert_eq!(usher.check(pod).findings, []);
    let once = usher.mutate(pod);
    for again in [usher.check(&once), usher.review(&create(&once), Phase::Mutate)] {
        assert_eq!((again.findings, again.patch), (vec![], None));
    }
    once
}

/// The message of the one conflict, which leaves the pod as it is.
#[track_caller]
fn conflict(presets: &[Value], pod: &Value) -> String {
    let verdict = Usher::new(presets).check(pod);
    assert_eq!((found(&verdict), &verdict.patch), (vec!["Warn preset-conflict".into()], &None), "{presets:?}");
    verdict.findings[0].message.clone()
}
