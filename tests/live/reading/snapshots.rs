//! Whatever state the cluster is in, what usher reads of it is whole or says what it lacks, and opens again.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::{define, port_of, write_kubeconfig};
use crate::support::cli::tool;
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::{merged, named, object, pod, policy, preset, within};
use crate::support::recorded::list;
use crate::support::webhook::{Process, eventually, free_port};

/// The shorthand on a Job without labels needs matchLabelKeys, which 1.30 drops.
pub(super) fn the_version_is_the_server_s_unless_one_is_named(plane: &ControlPlane) {
    let metadata = json!({"annotations": {"usher.dev/affinity": "anti"}});
    let spec = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]});
    let job = object("batch/v1", "Job", "load", json!({"spec": {"template": {"metadata": metadata, "spec": spec}}}));
    plane.scratch.write("job.json", job.to_string());
    let server = plane.get("/version");
    let is_1_30 = server["minor"] == "30";
    let snapshot = plane.sh("usher snapshot | tee cluster.json").exits(0).json();
    assert_eq!(snapshot["items"][0]["kubernetesVersion"], server["gitVersion"]);
    plane.scratch.write("old.json", snapshot.to_string().replace(server["gitVersion"].as_str().unwrap(), "v1.30.3"));
    let is_as_1_30 =
        |flags: &str| !plane.sh(&format!("usher mutate job.json {flags}")).exits(0).stdout.contains("matchLabelKeys");
    assert_eq!(is_as_1_30("--live"), is_1_30);
    assert!(is_as_1_30("--live --kubernetes-version 1.30") && is_as_1_30("--cluster old.json"));
    assert!(!is_as_1_30("--cluster old.json --kubernetes-version v1.31.4"));
    let objects = list(&snapshot["items"]).len() - 1;
    assert_eq!(list(&plane.sh("usher select '!absent' cluster.json -o json").json()["items"]).len(), objects);
    plane.sh("usher check --cluster cluster.json --complete").says(&format!("{objects} objects"));
}

pub(super) fn the_presets_of_an_operator_are_kept_whole(plane: &ControlPlane) {
    for (group, variable) in [("redhatcop.redhat.io", "RED"), ("settings.svcat.k8s.io", "CAT")] {
        define(plane, group, "PodPreset");
        let preset = within("shop", preset(&variable.to_lowercase(), json!({"env": [{"name": variable}]})));
        plane.create(&merged(preset, json!({"apiVersion": format!("{group}/v1alpha1")})));
    }
    eventually("discovery shows both", || {
        let snapshot = plane.sh("usher snapshot | tee cluster.json").exits(0).stdout;
        (snapshot.contains(r#""name":"red""#) && snapshot.contains(r#""name":"cat""#)).then_some(())
    });
    for source in ["--cluster cluster.json --complete", "--live"] {
        plane.sh(&format!("usher mutate pod.json -n shop {source}")).exits(0).says("RED").says("CAT");
    }
}

pub(super) fn an_invalid_policy_ends_the_check_and_its_snapshot_opens(plane: &ControlPlane) {
    let declare = |name, max: u32| named(name, policy(json!({"numericLabels": [{"key": "tier", "max": max}]})));
    plane.create(&declare("a", 1));
    plane.create(&declare("b", 2));
    let checked = ["pod.json", ""].map(|path| plane.sh(&format!("usher check --live {path}")));
    plane.sh("usher snapshot invalid.json").exits(0);
    for name in ["a", "b"] {
        plane.call("DELETE", &format!("/apis/usher.dev/v1alpha1/policies/{name}"), &Value::Null).unwrap();
    }
    for done in checked.into_iter().chain([plane.sh("usher check --cluster invalid.json pod.json")]) {
        done.exits(2).says("Policy b in the cluster is invalid");
    }
    plane.sh("usher preview-delete deploy/web -n shop --cluster invalid.json").exits(0).says("Policy b");
}

/// A relay in front of `kubectl proxy` makes pages short, and holds back the second until etcd has been compacted.
pub(super) fn a_list_that_expires_is_read_again(plane: &ControlPlane) {
    let bound = within("default", pod(json!({"spec": {"nodeName": "small"}})));
    let pods = ["a", "b", "c"].map(|name| plane.create(&named(name, bound.clone())));
    let (plain, relay) = (free_port(), TcpListener::bind("127.0.0.1:0").unwrap());
    let flags = ["proxy", "--kubeconfig=admin", &format!("--port={plain}")];
    let _proxy = Process::start(tool("kubectl").args(flags), &plane.scratch, "proxy.log");
    eventually("kubectl proxy listens", || TcpStream::connect(("127.0.0.1", plain)).ok());
    let address = relay.local_addr().unwrap();
    write_kubeconfig(plane, "relayed", json!({"cluster": {"server": format!("http://{address}")}}));

    let (has_expired, is_done) = (AtomicBool::new(false), AtomicBool::new(false));
    let forward = |client: TcpStream| {
        let mut server = TcpStream::connect(("127.0.0.1", plain)).unwrap();
        let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
        std::thread::spawn(move || std::io::copy(&mut from, &mut to));
        for mut line in BufReader::new(client).lines().map_while(Result::ok) {
            if line.starts_with("GET /api/v1/pods?") {
                line = line.replace("limit=500", "limit=2");
                if let Some(path) = line.split(' ').find(|word| word.contains("continue=")) {
                    wait_until_expired(plane, path);
                    has_expired.store(true, Ordering::SeqCst);
                }
            }
            write!(server, "{line}\r\n").unwrap();
        }
        drop(server.shutdown(Shutdown::Both));
    };
    let placed = std::thread::scope(|scope| {
        scope.spawn(|| {
            for client in relay.incoming().flatten().take_while(|_| !is_done.load(Ordering::SeqCst)) {
                scope.spawn(|| forward(client));
            }
        });
        let placed = plane.sh("KUBECONFIG=relayed usher place --live pod.json --nodes");
        is_done.store(true, Ordering::SeqCst);
        TcpStream::connect(address).unwrap();
        placed
    });
    for pod in pods {
        plane.call("DELETE", &format!("{}?gracePeriodSeconds=0", path_of(&pod)), &Value::Null).unwrap();
    }
    assert!(has_expired.into_inner(), "{placed:?}");
    let placed = placed.exits(1);
    assert_eq!(placed.stderr, "");
}

fn wait_until_expired(plane: &ControlPlane, page: &str) {
    eventually("the continue token expires", || {
        let change = json!({"metadata": {"annotations": {"change": fastrand::u64(..).to_string()}}});
        plane.call("PATCH", "/api/v1/namespaces/default", &change).unwrap();
        matches!(plane.text("GET", page, String::new()), Err((410, _))).then_some(())
    });
}

/// One API never comes up. The other is a second API server, which dies once discovery shows its kind.
pub(super) fn a_dead_aggregated_api_is_marked_unknown(plane: &ControlPlane) {
    let backend = ControlPlane::start(&[]);
    define(&backend, "example.com", "Widget");
    backend.create(&within("default", object("example.com/v1alpha1", "Widget", "gear", json!({}))));
    // The first server has no client certificate to show.
    backend
        .sh("kubectl create clusterrole widgets --verb=list --resource=widgets.example.com \
            && kubectl create clusterrolebinding widgets --clusterrole=widgets --user=system:anonymous \
            && kubectl create clusterrolebinding discovery --clusterrole=system:discovery --user=system:anonymous")
        .exits(0);
    let external = json!({"spec": {"type": "ExternalName", "externalName": "localhost"}});
    plane.create(&within("default", object("v1", "Service", "widgets", external)));
    let register = |group: &str, service: &str| {
        let service = json!({"namespace": "default", "name": service, "port": port_of(&backend)});
        let spec = json!({"group": group, "version": "v1alpha1", "service": service, "insecureSkipTLSVerify": true,
            "groupPriorityMinimum": 100, "versionPriority": 100});
        plane.create(&object(
            "apiregistration.k8s.io/v1",
            "APIService",
            &format!("v1alpha1.{group}"),
            json!({"spec": spec}),
        ));
    };
    register("example.com", "widgets");
    eventually("the widgets are served", || plane.sh("usher snapshot").stdout.contains("gear").then_some(()));
    backend.kill_server();
    plane.sh("usher snapshot dead.json").exits(0).says("example.com").says("the snapshot has gaps");
    plane
        .sh("usher preview-delete deploy/web -n shop --cluster dead.json --complete")
        .exits(0)
        .says("could not be read");

    register("metrics.k8s.io", "missing");
    let groups = eventually("discovery shows the second", || {
        let unknown = plane.sh("usher snapshot").exits(0).json()["items"][0]["unknown"].take();
        let groups: Vec<_> = list(&unknown).iter().map(|gap| gap["group"].clone()).collect();
        groups.contains(&json!("metrics.k8s.io")).then_some(groups)
    });
    assert!(groups.len() == 2 && groups.contains(&json!("example.com")), "{groups:?}");
    assert_eq!(plane.sh("usher check --live pod.json").exits(0).stderr, "");
}
