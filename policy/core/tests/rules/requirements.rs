//! What the module asks of a host.

use serde_json::{Value, json};
use usher_core::requirements::{AdmissionRequirements, HostKind, HostSetup, Keys, Purpose, Webhook};
use usher_core::{Collection, Engine};

use crate::fixtures::*;

fn required(spec: Value) -> AdmissionRequirements {
    let setup = HostSetup { host: HostKind::Webhook, excluded_namespaces: Vec::new() };
    Usher::new(&[policy(spec)]).engine.admission_requirements(&setup).unwrap()
}

fn webhook<'r>(required: &'r AdmissionRequirements, name: &str) -> &'r Webhook {
    required.webhooks.iter().find(|webhook| webhook.name == name).unwrap()
}

fn plurals(collections: &[Collection]) -> Vec<&str> {
    collections.iter().map(|collection| &*collection.plural).collect()
}

#[test]
fn a_webhook_fails_open_until_one_of_its_rules_denies() {
    for (name, rule) in [("owners", "owner-missing"), ("classes", "priority-class-in-use")] {
        assert!(webhook(&required(json!({})), name).may_fail_open, "{name}");
        assert!(!webhook(&required(json!({"rules": {rule: "deny"}})), name).may_fail_open, "{name}");
    }
}

#[test]
fn protect_needs_its_deletes_and_reads_but_never_those_of_nodes() {
    let required = required(json!({"protect": [{"kinds": ["pvc"], "ownerKinds": ["StatefulSet", "Node"]}]}));
    assert_eq!(
        plurals(&webhook(&required, "protect").resources),
        ["persistentvolumeclaims", "statefulsets", "namespaces", "customresourcedefinitions"]
    );
    assert!(plurals(&required.lists).contains(&"persistentvolumeclaims"));
    assert!(plurals(&required.gets).contains(&"nodes"));
    assert_eq!(required.warnings, ["protect names nodes, whose deletes are never sent to a webhook"]);
}

#[test]
fn every_template_of_a_snapshot_loses_its_env() {
    let reading = Engine::default().reads(Purpose::Snapshot);
    let cron_job = reading.kinds.iter().find(|fields| fields.kind.kind == "CronJob").unwrap();
    let containers = ["spec", "jobTemplate", "spec", "template", "spec", "containers", "*"];
    let filter = cron_job.filters.iter().find(|filter| filter.path == containers).unwrap();
    assert!(matches!(&filter.keep, Keys::Only(keys) if !keys.iter().any(|key| key == "env" || key == "args")));
}
