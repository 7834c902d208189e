//! Random graphs under the real garbage collector, against what usher foretold.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::recorded::{end_of, list};
use crate::support::webhook::eventually;

const GRAPHS: usize = 60;
const KINDS: [&str; 3] = ["ConfigMap", "Secret", "ServiceAccount"];

/// Each graph has a namespace of its own. Owners are older than their dependents, so none dangles.
fn build(plane: &ControlPlane, random: &mut Rng, namespace: &str) -> Vec<Value> {
    plane.create(&object("v1", "Namespace", namespace, json!({})));
    let mut graph: Vec<Value> = Vec::new();
    for index in 0..random.usize(2..9) {
        let count = random.choice([1, 1, 1, 2]).unwrap();
        let owners: Value = random
            .choose_multiple(graph.iter(), count)
            .into_iter()
            .map(|owner| reference_to(owner, random.u8(..4) > 0))
            .collect();
        let finalizers = random
            .choice([&[][..], &[], &[], &[], &[], &["example.com/hold"], &["orphan"], &["foregroundDeletion"]])
            .unwrap();
        let metadata = json!({"namespace": namespace, "ownerReferences": owners, "finalizers": finalizers});
        graph.push(plane.create(&object(
            "v1",
            random.choice(KINDS).unwrap(),
            &format!("object-{index}"),
            json!({"metadata": metadata}),
        )));
    }
    if random.u8(..6) == 0 {
        let closing = json!({"metadata": {"ownerReferences": [reference_to(random.choice(&graph).unwrap(), true)]}});
        graph[0] = plane.call("PATCH", &path_of(&graph[0]), &closing).unwrap();
    }
    graph
}

/// The metadata of every object of those kinds, by uid.
fn state(plane: &ControlPlane) -> BTreeMap<String, Value> {
    let objects =
        KINDS.iter().flat_map(|kind| list(&plane.get(&format!("/api/v1/{}s", kind.to_lowercase()))["items"]).to_vec());
    objects.map(|object| (object["metadata"]["uid"].as_str().unwrap().into(), object["metadata"].clone())).collect()
}

/// The state once nothing has changed for a while.
fn at_rest(plane: &ControlPlane) -> BTreeMap<String, Value> {
    eventually("the collector rests", || {
        let before = state(plane);
        std::thread::sleep(Duration::from_secs(3));
        (state(plane) == before).then_some(before)
    })
}

fn observed_end(graph: &[Value], state: &BTreeMap<String, Value>) -> Value {
    let mut end = json!({"deleted": [], "terminating": {}, "owners": {}});
    for before in graph.iter().map(|object| &object["metadata"]) {
        let uid = before["uid"].as_str().unwrap();
        let Some(after) = state.get(uid) else {
            end["deleted"].as_array_mut().unwrap().push(uid.into());
            continue;
        };
        if after["deletionTimestamp"].is_string() {
            end["terminating"][uid] = after["finalizers"].clone();
        }
        if list(&after["ownerReferences"]) != list(&before["ownerReferences"]) {
            end["owners"][uid] = list(&after["ownerReferences"]).iter().map(|owner| owner["uid"].clone()).collect();
        }
    }
    end_of(&end)
}

#[test]
fn the_real_collector_ends_where_usher_foretold() {
    let (plane, mut random) = (ControlPlane::start(&[]), crate::random());
    let graphs: Vec<_> = (0..GRAPHS).map(|index| build(&plane, &mut random, &format!("graph-{index}"))).collect();
    plane.run(
        "kube-controller-manager",
        &["--controllers=garbagecollector,serviceaccount-token", "--service-account-private-key-file=tls.key"],
    );
    let canary = json!({"metadata": {"namespace": "default", "ownerReferences": [{"apiVersion": "v1", "kind": "Secret", "name": "gone", "uid": "gone"}]}});
    let canary = plane.create(&object("v1", "ConfigMap", "canary", canary));
    eventually("the collector runs", || plane.call("GET", &path_of(&canary), &Value::Null).err());
    at_rest(&plane);

    plane.sh("usher snapshot cluster.json").exits(0);
    let foretell_and_delete = |graph: &Vec<Value>| {
        let target = if random.bool() { &graph[0] } else { random.choice(graph).unwrap() };
        let policy =
            random.choice([None, Some("Foreground"), Some("Foreground"), Some("Background"), Some("Orphan")]).unwrap();
        let (metadata, cascade) =
            (&target["metadata"], policy.map(|policy| format!("--cascade {policy}")).unwrap_or_default());
        let command = format!(
            "usher preview-delete {}/{} -n {} {cascade} --cluster cluster.json --complete -o json",
            target["kind"], metadata["name"], metadata["namespace"]
        );
        let preview = plane.sh(&command).exits(0).json();
        plane.call("DELETE", &path_of(target), &json!({"propagationPolicy": policy})).unwrap();
        (command, preview)
    };
    let previews: Vec<_> = graphs.iter().map(foretell_and_delete).collect();
    let end = at_rest(&plane);
    let settled: Vec<_> = graphs.iter().zip(&previews).filter(|(_, (_, preview))| preview["racy"] == false).collect();
    for (graph, (command, preview)) in &settled {
        assert_eq!(observed_end(graph, &end), end_of(preview), "{command}\n{}", json!(graph));
    }
    assert!(settled.len() > GRAPHS * 2 / 3, "only {} are not racy", settled.len());
    deletes_without_an_owner_reference(&plane);
}

fn deletes_without_an_owner_reference(plane: &ControlPlane) {
    let token = json!({"type": "kubernetes.io/service-account-token", "metadata": {"annotations": {"kubernetes.io/service-account.name": "robot"}}});
    let pairs = [
        [
            object("v1", "Service", "db", json!({"spec": {"ports": [{"port": 80}]}})),
            object("v1", "Endpoints", "db", json!({})),
        ],
        [object("v1", "ServiceAccount", "robot", json!({})), object("v1", "Secret", "robot-token", token)],
    ];
    for pair in pairs {
        let [target, follower] = pair.map(|object| plane.create(&within("default", object)));
        let command = format!(
            "usher preview-delete {}/{} --cascade orphan --live -o json",
            target["kind"], target["metadata"]["name"]
        );
        assert!(
            list(&plane.sh(&command).exits(0).json()["deleted"]).contains(&follower["metadata"]["uid"]),
            "{command}"
        );
        plane.call("DELETE", &path_of(&target), &json!({"propagationPolicy": "Orphan"})).unwrap();
        let is_gone = format!(
            "test -z \"$(kubectl get {}/{} --ignore-not-found)\"",
            follower["kind"], follower["metadata"]["name"]
        );
        eventually("it goes along", || (plane.sh(&is_gone).status == 0).then_some(()));
    }
    for target in ["ns/default", "priorityclass/system-node-critical"] {
        assert!(plane.sh(&format!("usher preview-delete {target} --live -o json")).json()["refusal"].is_string());
        plane.sh(&format!("kubectl delete {target}")).exits(1).says("forbidden");
    }
}
