//! What `usher preview-policy` foretells is what the real API server does through the webhook.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::recorded::list;
use crate::support::webhook::Webhook;
use crate::{maybe, pick};

const NAMESPACES: [&str; 2] = ["shop", "bank"];

fn random_bundle(random: &mut Rng) -> Vec<Value> {
    let entry = |namespace| json!({"names": [namespace], "allowed": ["low", pick(random, &["middle", "high"])], "default": random.bool().then_some("low")});
    let spec = json!({
    "priority": {"namespaces": NAMESPACES.map(entry)},
    "numericLabels": maybe(random, 2, |random| json!([{"key": "tier", "max": random.u8(1..9)}])),
    "rules": {"priority-not-allowed": pick(random, &["warn", "deny"])},
    "overrides": maybe(random, 2, |random| json!([{"selector": {"matchLabels": {"team": "bank"}}, "rules": {"*": pick(random, &["ignore", "warn"])}}])),
    });
    let mut bundle = vec![policy(spec)];
    if random.u8(..4) > 0 {
        let spec = json!({"selector": {"matchLabels": {"tier": pick(random, &["1", "5"])}}, "env": [{"name": "TZ", "value": pick(random, &["UTC", "CET"])}]});
        bundle.push(within(pick(random, &NAMESPACES), preset("tz", spec)));
    }
    bundle
}

fn random_pod(random: &mut Rng) -> Value {
    let container =
        json!({"name": "app", "image": "app", "env": maybe(random, 4, |_| json!([{"name": "TZ", "value": "UTC"}]))});
    let class = random.choice([None, Some("middle"), Some("high")]);
    pod(
        json!({"metadata": {"labels": {"tier": pick(random, &["1", "5"])}}, "spec": {"priorityClassName": class, "containers": [container]}}),
    )
}

/// The verdict on a new pod of the workload, and the spec that it gets.
fn restart(plane: &ControlPlane, workload: &Value) -> (&'static str, Value) {
    let pod = if workload["kind"] == "Pod" { workload.clone() } else { pod_of(workload) };
    let pod = named("restarted", within(workload["metadata"]["namespace"].as_str().unwrap(), pod));
    let done = plane.sh_with("kubectl create --dry-run=server --validate=false -o json -f -", pod.to_string());
    match done.status {
        0 => (if done.stderr.contains("Warning") { "warn" } else { "allow" }, done.json()["spec"].take()),
        _ => {
            done.says("denied the request");
            ("deny", Value::Null)
        }
    }
}

#[test]
fn the_preview_is_what_the_server_does_under_the_new_bundle() {
    let (plane, mut webhook, mut random) = (ControlPlane::start(&[]), Webhook::new(), crate::random());
    for name in NAMESPACES {
        plane.create(&object("v1", "Namespace", name, json!({"metadata": {"labels": {"team": name}}})));
    }
    for (name, value) in [("low", 1), ("middle", 2), ("high", 3)] {
        plane.create(&class(name, value));
    }
    // Before the webhook, so that some break the old bundle too.
    let deployments = (0..6).map(|index| {
        within(NAMESPACES[index % 2], named(&format!("app-{index}"), deployment(&random_pod(&mut random))))
    });
    let deployments: Vec<_> = deployments.inspect(|deployment| drop(plane.create(deployment))).collect();
    let mut changed = 0;
    let mut old = random_bundle(&mut random);
    webhook.scratch.write_list("bundle.json", &old);
    plane.install(&mut webhook, &["--bundle=bundle.json"]);
    for _ in 0..crate::trials(4, 30) {
        let pods =
            (0..4).map(|index| within(NAMESPACES[index % 2], named(&format!("bare-{index}"), random_pod(&mut random))));
        let pods: Vec<_> = pods.filter(|pod| plane.try_create(pod).is_ok()).collect();
        let (workloads, new) = ([&deployments[..], &pods].concat(), random_bundle(&mut random));
        let before: Vec<_> = workloads.iter().map(|workload| restart(&plane, workload)).collect();
        plane.scratch.write_list("old.json", &old).write_list("new.json", &new);
        let preview = plane.sh("usher preview-policy new.json -b old.json --live -o json");

        webhook.scratch.write_list("bundle.json", &new);
        plane.install(&mut webhook, &["--bundle=bundle.json"]);
        let (foretold, mut turns_to_deny) = (preview.json(), false);
        for (workload, (old_verdict, old_spec)) in workloads.iter().zip(before) {
            let (new_verdict, new_spec) = restart(&plane, workload);
            let context = format!("{workload}\nold: {}\nnew: {}\n{foretold}", json!(old), json!(new));
            let change =
                list(&foretold["changes"]).iter().find(|change| change["name"] == workload["metadata"]["name"]);
            match change {
                Some(change) => assert_eq!(
                    json!([change["before"], change["after"]]),
                    json!([old_verdict, new_verdict]),
                    "{context}"
                ),
                None => assert_eq!(old_verdict, new_verdict, "{context}"),
            }
            if old_spec.is_object() && new_spec.is_object() {
                // A preset that adds nothing still leaves its annotation, so a patch can change and the spec stay.
                assert!(
                    old_spec == new_spec || change.is_some_and(|change| change["patchChanges"] == true),
                    "{context}"
                );
            }
            turns_to_deny |= new_verdict == "deny" && old_verdict != "deny";
            changed += usize::from(change.is_some());
        }
        preview.exits(turns_to_deny.into());
        pods.iter().for_each(|pod| drop(plane.call("DELETE", &path_of(pod), &Value::Null).unwrap()));
        old = new;
    }
    println!("{changed} changes came about as foretold");
    assert!(changed > 5);
}
