//! A preset never breaks a pod: the real API server accepts the patched pod if it accepts the original.

use fastrand::Rng;
use serde_json::{Value, json};
use usher_runtime::Origin;

use crate::support::cli::{objects_in, runtime};
use crate::support::control_plane::{ControlPlane, Refusal};
use crate::support::objects::*;
use crate::support::recorded::{self, ADMISSION_SETS, bytes, list};
use crate::support::webhook::{Webhook, admitted};
use crate::{maybe, pick};

fn dry_run(plane: &ControlPlane, pod: &Value) -> Result<Value, Refusal> {
    plane.call(
        "POST",
        "/api/v1/namespaces/default/pods?dryRun=All&fieldValidation=Strict",
        &within("default", pod.clone()),
    )
}

/// Less the fields that an older server does not have.
fn known_parts(plane: &ControlPlane) -> Value {
    let mut parts = objects_in(include_str!("parts.yaml")).remove(0);
    let is_known = |spec: &Value| {
        dry_run(plane, &pod(json!({"spec": spec}))).err().is_none_or(|(_, message)| !message.contains("unknown field"))
    };
    parts["pod"].as_array_mut().unwrap().retain(is_known);
    parts
}

fn some_of(random: &mut Rng, parts: &Value, most: usize) -> Value {
    (0..random.usize(..=most)).fold(json!({}), |all, _| merged(all, random.choice(list(parts)).unwrap().clone()))
}

/// The recorded pods that Kubernetes admitted, less what needs other objects.
fn recorded_pods(plane: &ControlPlane) -> Vec<Value> {
    let objects =
        ADMISSION_SETS.into_iter().flat_map(recorded::admissions).map(|mut case| case.request["object"].take());
    let specs = objects.filter(|object| object["kind"] == "Pod" && object["spec"]["affinity"].is_null());
    specs.map(|object| pod(json!({"spec": object["spec"]}))).filter(|pod| dry_run(plane, pod).is_ok()).collect()
}

/// Half are as people write them, and half as a webhook gets them, with the server's defaults.
fn accepted_pod(random: &mut Rng, plane: &ControlPlane, recorded: &[Value], parts: &Value) -> Option<Value> {
    let mut pod = merged(random.choice(recorded).unwrap().clone(), json!({"spec": some_of(random, &parts["pod"], 3)}));
    json_patch::merge(&mut pod["spec"]["containers"][0], &some_of(random, &parts["container"], 3));
    let mut stored = dry_run(plane, &pod).ok()?;
    if random.bool() {
        pod["spec"] = stored["spec"].take();
    }
    Some(pod)
}

fn random_preset(random: &mut Rng, name: &str, parts: &Value) -> Value {
    let selectors = [json!({"init": false}), json!({"exceptNames": ["logs"]}), json!({"images": ["*"]})];
    let spec = json!({
    "pod": {"spec": some_of(random, &parts["pod"], 2)},
    "container": some_of(random, &parts["container"], 2),
    "containerSelector": maybe(random, 3, |random| random.choice(selectors).unwrap()),
    "onConflict": pick(random, &["skip", "keep"]),
    });
    preset(name, spec)
}

#[test]
fn the_server_accepts_every_pod_that_random_presets_patch() {
    let (plane, mut random) = (ControlPlane::start(&[]), crate::random());
    let (parts, recorded, loader) = (known_parts(&plane), recorded_pods(&plane), runtime(&[], &[]));
    let is_valid = |preset: &Value| {
        !loader
            .load(Origin::Bundle, "default", bytes(std::slice::from_ref(preset)))
            .unwrap()
            .iter()
            .any(|report| report.refused())
    };
    let (mut pods, mut presets) = (Vec::new(), Vec::new());
    // Each pair has a namespace of its own, so that one run of each host serves them all.
    while pods.len() < crate::trials(500, 2_000) {
        let Some(pod) = accepted_pod(&mut random, &plane, &recorded, &parts) else { continue };
        let namespace = format!("pair-{}", pods.len());
        for name in &["first", "second"][..random.usize(1..=2)] {
            presets.push(within(
                &namespace,
                std::iter::repeat_with(|| random_preset(&mut random, name, &parts)).find(is_valid).unwrap(),
            ));
        }
        pods.push(within(&namespace, pod));
    }
    let mut webhook = Webhook::new();
    let reversed: Vec<_> = presets.iter().rev().cloned().collect();
    webhook.scratch.write_list("presets.json", &presets).write_list("reversed.json", &reversed);
    webhook.start(&["-b", "presets.json"]);
    let mutate = |bundle: &str, pods: &[Value]| {
        let done =
            webhook.scratch.write_list("pods.json", pods).sh(&format!("usher mutate pods.json -o json -b {bundle}"));
        list(&done.exits(0).json()["items"]).to_vec()
    };
    let patched = mutate("presets.json", &pods);
    let (again, from_reversed) = (mutate("presets.json", &patched), mutate("reversed.json", &pods));

    let mut faults = Vec::new();
    for (index, (pod, patched)) in pods.iter().zip(&patched).enumerate() {
        let request = merged(create(pod), json!({"namespace": pod["metadata"]["namespace"]}));
        let by_webhook = admitted(&request, &webhook.review("/mutate", &request));
        let others =
            [("a second pass", &again[index]), ("another order", &from_reversed[index]), ("the webhook", &by_webhook)];
        let differences = others
            .into_iter()
            .filter(|(_, other)| *other != patched)
            .map(|(what, other)| format!("{what} gives {}", json_patch::diff(patched, other)));
        for fault in differences.chain(dry_run(&plane, patched).err().map(|(_, message)| message)) {
            let own: Vec<_> = presets
                .iter()
                .filter(|preset| preset["metadata"]["namespace"] == pod["metadata"]["namespace"])
                .map(|preset| &preset["spec"])
                .collect();
            faults.push(format!("{fault}\n  pod: {}\n  presets: {}", pod["spec"], json!(own)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let applied = pods.iter().zip(&patched).filter(|(pod, patched)| pod["spec"] != patched["spec"]).count();
    println!("presets changed {applied} of {} pods", pods.len());
    assert!(applied * 2 >= pods.len());
}
