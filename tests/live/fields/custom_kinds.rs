//! Custom kinds through the webhook and in snapshots: one that usher knows, and one that a Policy adds.

use serde_json::{Value, json};

use super::dry_run;
use crate::support::control_plane::ControlPlane;
use crate::support::objects::*;
use crate::support::webhook::{Webhook, eventually};

fn workloads(name: &str, class: &str) -> [Value; 2] {
    let container = json!({"name": "a", "image": "a", "env": [{"name": "TOKEN", "value": "hunter2"}]});
    let group = json!({"replicas": 2, "template": {"spec": {"priorityClassName": class, "containers": [container]}}});
    let training = json!({"spec": {"pytorchReplicaSpecs": {"Worker": group}}});
    let fleet = json!({"spec": {"password": "hunter2", "groups": [group]}});
    [object("kubeflow.org/v1", "PyTorchJob", name, training), object("example.com/v1", "Fleet", name, fleet)]
        .map(|workload| within("default", workload))
}

pub(super) fn assert_judged(plane: &ControlPlane) {
    let rules = policy(json!({
        "priority": {"namespaces": [{"names": ["default"], "allowed": ["low"]}]},
        "workloads": [{"kind": "Fleet.example.com", "templates": ["spec.groups[*].template"]}],
    }));
    plane.scratch.write("policy.json", rules.to_string());
    plane.apply(&[class("low", 1), class("high", 9)]).exits(0);
    // The cluster serves no custom kind yet, and most of those that usher knows it never will.
    let mut webhook = Webhook::new();
    plane.install(&mut webhook, &["--bundle", plane.scratch.path("policy.json").to_str().unwrap()]);
    plane.apply(&[definition("kubeflow.org", "PyTorchJob"), definition("example.com", "Fleet")]).exits(0);

    for workload in workloads("greedy", "high") {
        eventually("the webhook denies the template", || {
            dry_run(plane, &workload).err().filter(|(_, message)| message.contains("[priority-not-allowed]"))
        });
    }
    for workload in workloads("modest", "low") {
        assert_eq!(plane.create(&workload)["spec"], workload["spec"]);
    }

    plane.sh("usher snapshot -b policy.json > snapshot.json").exits(0);
    assert!(!plane.scratch.read("snapshot.json").contains("hunter2"));
    plane.scratch.write("stricter.json", rules.to_string().replace(r#"["low"]"#, r#"["high"]"#));
    let audit = plane.sh("usher check -b stricter.json --cluster snapshot.json --complete").exits(1);
    audit.says("PyTorchJob").says("Fleet");
    plane.sh("kubectl create --dry-run=server --validate=strict -f policy.json").exits(0);
}
