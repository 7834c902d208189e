//! `--report-only`: usher changes nothing, and tells what it would do.

use serde_json::{Value, json};

use super::{greedy, serving};
use crate::support::objects::*;
use crate::support::webhook::Webhook;

#[test]
fn nothing_is_patched_or_denied_and_both_are_reported() {
    let webhook = serving(&["--report-only"]);
    let mutated = webhook.review("/mutate", &greedy());
    assert_eq!((&mutated["allowed"], mutated.get("patch"), mutated.get("patchType")), (&json!(true), None, None));
    let warning = mutated["warnings"][0].as_str().unwrap();
    assert!(warning.starts_with("would be patched: ") && warning.contains("add /spec/containers/0/env"), "{warning}");
    let validated = webhook.review("/validate", &greedy());
    assert_eq!(validated["allowed"], true);
    assert!(validated["warnings"][0].as_str().unwrap().starts_with("would be denied: [priority-not-allowed]"));

    assert_eq!(webhook.metric("usher_withheld_patches_total"), 1.0);
    assert_eq!(webhook.metric(r#"usher_reviews_total{route="validate",verdict="denied"}"#), 1.0);
    let log = webhook.scratch.read("log");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let patched = lines.iter().find(|line| line["message"] == "would be patched").unwrap();
    assert_eq!((&patched["user"], &patched["namespace"]), (&json!("ada"), &json!("shop")));
    assert!(lines.iter().any(|line| line["message"] == "would be denied"));
    assert!(!log.contains("hunter2") && !mutated.to_string().contains("hunter2"));
}

#[test]
fn validation_sees_what_the_patch_would_have_added() {
    let priority = json!({
        "namespaces": [{"names": ["shop"], "default": "serving"}],
        "qos": [{"classes": ["serving"], "allowed": ["Guaranteed"]}],
    });
    let mut webhook = Webhook::new();
    webhook.scratch.write_list("bundle.json", &[class("serving", 10), policy(json!({"priority": priority}))]);
    webhook.start(&["--bundle=bundle.json", "--report-only"]);
    // It names no class, so only the default that usher would set makes it break the rule.
    let warnings = webhook.review("/validate", &create(&pod(json!({}))))["warnings"].to_string();
    assert!(warnings.contains("would be denied: [priority-qos]"), "{warnings}");
}
