//! The first release's names, used as a program of that time uses them.

use serde_json::{Value, json};
use usher_runtime::{Collection, Footprint};

use crate::Metrics;
use crate::install::{self, Certificate, FailurePolicy, Installation};

fn protecting_nodes() -> Footprint {
    let nodes =
        Collection { api_version: "v1".into(), kind: "Node".into(), plural: "nodes".into(), namespace: String::new() };
    Footprint { protected: vec![nodes], owners: vec![], levels: vec![], cloudstack: false, warnings: vec![] }
}

#[test]
fn every_field_of_an_installation_reaches_the_objects() {
    let installation = Installation {
        namespace: "home".into(),
        image: "usher:old".into(),
        url: None,
        certificate: Certificate::Provided(Some(b"pem".into())),
        failure_policy: Some(FailurePolicy::Ignore),
        audit: true,
        excluded_namespaces: vec!["away".into()],
        bundle: Some(("the list".into(), "shop".into())),
    };
    let (objects, warnings) = install::objects(&installation, &protecting_nodes()).unwrap();
    assert_eq!(warnings, ["protect names nodes, whose deletes are never sent to a webhook"]);
    let objects: Vec<Value> = objects.iter().map(|json| serde_json::from_str(json).unwrap()).collect();
    let of_kind = |kind| objects.iter().find(|object| object["kind"] == kind).unwrap();
    assert_eq!(of_kind("ConfigMap")["data"]["bundle.json"], "the list");
    let container = &of_kind("Deployment")["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(container["image"], "usher:old");
    for argument in ["--audit", "--excluded-namespace=away", "--namespace=shop"] {
        assert!(container["args"].as_array().unwrap().contains(&json!(argument)), "{argument}");
    }
    let webhook = &of_kind("MutatingWebhookConfiguration")["webhooks"][0];
    assert_eq!(webhook["failurePolicy"], "Ignore");
    assert_eq!(webhook["clientConfig"]["caBundle"], "cGVt");
    assert_eq!(webhook["clientConfig"]["service"]["namespace"], "home");
}

#[test]
fn kubewarden_policies_come_from_a_footprint() {
    let [mutate, validate] = install::kubewarden_policies("file:///m", &[], &protecting_nodes(), &["away".into()]);
    assert_eq!([&mutate["metadata"]["name"], &validate["metadata"]["name"]], ["usher-mutate", "usher-validate"]);
    assert_eq!(validate["spec"]["namespaceSelector"]["matchExpressions"][0]["values"], json!(["away"]));
    let granted = validate["spec"]["contextAwareResources"].as_array().unwrap();
    assert!(granted.contains(&json!({"apiVersion": "v1", "kind": "Node"})));
}

#[test]
fn readiness_can_be_set_through_the_metrics() {
    let metrics = Metrics::default();
    assert!(!metrics.readiness().is_ready());
    metrics.set_ready();
    assert!(metrics.readiness().is_ready());
}
