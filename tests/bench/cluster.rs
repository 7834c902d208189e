//! Beside a real API server's own mutation, and beside the real scheduler.

use serde_json::{Value, json};

use crate::measure::{Unit, figure, median, race, row, seconds};
use crate::scale::{incoming, nodes_and_pods, schedule};
use crate::support::cli::runtime;
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::recorded::list;
use crate::support::webhook::{Webhook, eventually};
use crate::work;

/// A CEL literal of a JSON value. Values are `dyn`, since CEL wants those of a map to be of one type.
fn cel(value: &Value) -> String {
    match value {
        Value::Object(members) => format!(
            "{{{}}}",
            members.iter().map(|(key, member)| format!("{key:?}: dyn({})", cel(member))).collect::<Vec<_>>().join(", ")
        ),
        scalar => scalar.to_string(),
    }
}

/// One JSON Patch that adds what the three presets add, with nothing to select or compare.
fn injecting_policy() -> [Value; 2] {
    let add = |path: &str, value: String| format!(r#"JSONPatch{{op: "add", path: {path}, value: {value}}}"#);
    let (mut on_pod, mut on_container) = (Vec::new(), Vec::new());
    for preset in work::matching_presets() {
        let (metadata, spec) = (&preset["metadata"], &preset["spec"]);
        let key = format!(
            r#""/metadata/annotations/podpreset.admission.kubernetes.io~1podpreset-{}""#,
            metadata["name"].as_str().unwrap()
        );
        on_pod.push(add(&key, metadata["resourceVersion"].to_string()));
        on_pod.extend(list(&spec["volumes"]).iter().map(|volume| add(r#""/spec/volumes/-""#, cel(volume))));
        for container in 0..2 {
            let path = |list| format!(r#""/spec/containers/{container}/{list}""#);
            on_container.extend(
                list(&spec["envFrom"]).iter().map(|source| add(&path("envFrom"), format!("[{}]", cel(source)))),
            );
            on_container.extend(list(&spec["env"]).iter().map(|entry| add(&path("env/-"), cel(entry))));
            on_container
                .extend(list(&spec["volumeMounts"]).iter().map(|entry| add(&path("volumeMounts/-"), cel(entry))));
        }
    }
    let mutation = json!({"patchType": "JSONPatch", "jsonPatch": {"expression": format!("[{}]", [on_pod, on_container].concat().join(", "))}});
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]});
    let spec =
        json!({"matchConstraints": {"resourceRules": [rule]}, "reinvocationPolicy": "Never", "mutations": [mutation]});
    let version = "admissionregistration.k8s.io/v1beta1";
    [
        object(version, "MutatingAdmissionPolicy", "inject", json!({"spec": spec})),
        object(version, "MutatingAdmissionPolicyBinding", "inject", json!({"spec": {"policyName": "inject"}})),
    ]
}

pub(crate) fn beside_an_admission_policy() {
    let flags =
        ["--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true"];
    let ([hooked, in_process], mut webhook) = ([(); 2].map(|()| ControlPlane::start(&flags)), Webhook::new());
    for plane in [&hooked, &in_process] {
        plane.create(&object("v1", "Namespace", "shop", json!({})));
        plane.create(&class("standard", 1000));
    }
    webhook.scratch.write_list("bundle.json", &work::bundle());
    hooked.install(&mut webhook, &["--bundle=bundle.json"]);
    injecting_policy().iter().for_each(|object| drop(in_process.create(object)));
    let pods: Vec<_> = (0..work::VARIANTS).map(|variant| work::plain_pod(variant).to_string()).collect();
    let create = |plane: &ControlPlane, call: usize| {
        plane.text("POST", "/api/v1/namespaces/shop/pods", pods[call % pods.len()].clone()).unwrap()
    };
    let spec = |plane| serde_json::from_str::<Value>(&create(plane, 0)).unwrap()["spec"].take();
    eventually("both inject the same", || (spec(&hooked) == spec(&in_process)).then_some(()));
    let times = race(41, 25, [&mut |call| drop(create(&hooked, call)), &mut |call| drop(create(&in_process, call))]);
    row("pod creation through a real API server", "MutatingAdmissionPolicy", Unit::Seconds, times, 1.0, Some(0.8));

    let owned = [&hooked, &in_process].map(|plane| {
        let template = merged(
            work::plain_pod(0),
            json!({"metadata": {"generateName": null, "namespace": null, "labels": {"app": "web"}}}),
        );
        let owner = plane.create(&within("shop", merged(deployment(&template), json!({"kind": "ReplicaSet"}))));
        let reference = merged(reference_to(&owner, true), json!({"controller": true}));
        let of_owner = |variant| {
            merged(work::plain_pod(variant), json!({"metadata": {"ownerReferences": [reference]}})).to_string()
        };
        (0..work::VARIANTS).map(of_owner).collect::<Vec<_>>()
    });
    let create = |plane: &ControlPlane, pods: &[String], call: usize| {
        drop(plane.text("POST", "/api/v1/namespaces/shop/pods", pods[call % pods.len()].clone()).unwrap())
    };
    let times =
        race(41, 25, [&mut |call| create(&hooked, &owned[0], call), &mut |call| create(&in_process, &owned[1], call)]);
    row("the same for a ReplicaSet's pods", "MutatingAdmissionPolicy", Unit::Seconds, times, 1.0, Some(0.8));

    let waited = hooked.text("GET", "/metrics", String::new()).unwrap();
    let mean_of_both = |mean: &dyn Fn(usize) -> f64| Unit::Seconds.show(mean(0) + mean(1));
    let in_server = |part: &str, call: usize| -> f64 {
        let series = format!(
            "apiserver_admission_controller_admission_duration_seconds_{part}{{name=\"{}AdmissionWebhook\",operation=\"CREATE\"",
            ["Mutating", "Validating"][call]
        );
        waited.lines().filter_map(|line| line.strip_prefix(&series)?.rsplit(' ').next()?.parse::<f64>().ok()).sum()
    };
    let in_usher = |part: &str, call: usize| {
        webhook.metric(&format!("usher_review_duration_seconds_{part}{{route=\"{}\"}}", ["mutate", "validate"][call]))
    };
    figure(
        "the API server's two webhook calls for a pod, mean",
        &mean_of_both(&|call| in_server("sum", call) / in_usher("count", call)),
    );
    figure("usher's share of those, mean", &mean_of_both(&|call| in_usher("sum", call) / in_usher("count", call)));

    // The most that skipping requests could gain.
    hooked.sh("kubectl delete validatingwebhookconfiguration usher").exits(0);
    let [ours, theirs] =
        race(41, 25, [&mut |call| create(&hooked, &owned[0], call), &mut |call| create(&in_process, &owned[1], call)]);
    figure("those pods with no validating webhook, against MutatingAdmissionPolicy", &format!("{:.2}×", ours / theirs));
}

pub(crate) fn beside_the_scheduler() {
    let (plane, cluster, metrics) = (ControlPlane::start(&[]), nodes_and_pods(1000, 10_000), Webhook::new());
    std::thread::scope(|threads| {
        cluster
            .chunks(1000)
            .for_each(|chunk| drop(threads.spawn(|| chunk.iter().for_each(|object| drop(plane.create(object))))))
    });
    // usher looks at every node, so the scheduler must too.
    let configuration = json!({"percentageOfNodesToScore": 100, "clientConnection": {"kubeconfig": "admin"}});
    plane.scratch.write(
        "scheduler.json",
        merged(
            configuration,
            json!({"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}),
        )
        .to_string(),
    );
    let port = format!("--secure-port={}", metrics.port);
    let serving = [
        "--bind-address=127.0.0.1",
        "--tls-cert-file=tls.crt",
        "--tls-private-key-file=tls.key",
        "--authorization-always-allow-paths=/metrics",
    ];
    plane.run("kube-scheduler", &[&["--config=scheduler.json", &port], &serving[..]].concat());
    let total_time = || {
        let text = plane.sh(&format!("kubectl get --raw /metrics --server https://127.0.0.1:{}", metrics.port)).stdout;
        text.lines().find_map(|line| {
            line.strip_prefix("scheduler_scheduling_algorithm_duration_seconds_sum ")?.parse::<f64>().ok()
        })
    };
    let runtime = runtime(&[], &cluster);
    let mut samples = Vec::new();
    for index in 0..40 {
        let (listed, compared) = (incoming(index, false), incoming(index, true));
        let before = eventually("the scheduler serves its metrics", total_time);
        plane.create(&listed);
        eventually("it binds the pod", || plane.get(&path_of(&listed))["spec"]["nodeName"].as_str().map(drop));
        let theirs = total_time().unwrap() - before;
        plane.call("DELETE", &path_of(&listed), &json!({"gracePeriodSeconds": 0})).unwrap();
        // Whichever goes first finds the caches cold, as the scheduler did, so they take turns.
        let (mut ours, pods) = ([0.0; 2], [&listed, &compared]);
        [index % 2, 1 - index % 2].into_iter().for_each(|form| ours[form] = seconds(|| schedule(&runtime, pods[form])));
        samples.push([theirs, ours[0], ours[1]]);
    }
    let [theirs, with_in, with_gt] = [0, 1, 2].map(|column| median(samples.iter().map(|sample| sample[column])));
    row(
        "placing a pod among 1,000 nodes and 10,000 pods",
        "kube-scheduler",
        Unit::Seconds,
        [with_in, theirs],
        1.0 / 15.0,
        Some(0.02),
    );
    row("the same with `Gt`", "`In`", Unit::Seconds, [with_gt, with_in], 2.0, None);
    drop(plane);
    crate::disruption::beside_the_scheduler(theirs);
}
