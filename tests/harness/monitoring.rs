//! The chart's alerts and dashboard.

use serde_json::{Value, json};

use crate::support::cli::{Scratch, objects_in};
use crate::support::objects::{create, merged, pod, policy};
use crate::support::recorded::list;
use crate::support::webhook::Webhook;

/// The alert rules and the dashboard.
fn rendered() -> [Value; 2] {
    let values = "--set prometheusRule.enabled=true,dashboard.enabled=true -s templates/monitoring.yaml";
    let objects = objects_in(
        Scratch::new().sh(&format!("helm template usher $REPOSITORY/host/install/chart {values}")).exits(0).stdout,
    );
    let of_kind = |kind: &str| objects.iter().find(|object| object["kind"] == kind).unwrap();
    [
        of_kind("PrometheusRule")["spec"].clone(),
        serde_json::from_str(of_kind("ConfigMap")["data"]["usher.json"].as_str().unwrap()).unwrap(),
    ]
}

#[test]
fn each_alert_fires_on_its_fault_and_none_on_a_healthy_server() {
    let [alerts, dashboard] = rendered();
    // The metric, and its samples a minute apart: healthy, and with the alert's fault.
    let table = [
        ("UsherNotReady", "usher_ready", "1+0x120", "0+0x120"),
        ("UsherDenialsRising", r#"usher_reviews_total{verdict="denied"}"#, "0+5x120", "0+1x90 100+50x29"),
        ("UsherPolicyRefused", "usher_refused_objects", "0+0x120", "1+0x120"),
        ("UsherWatchFailing", "usher_watch_staleness_seconds", "0+0x120", "0+60x120"),
        ("UsherCertificateExpiring", "usher_certificate_expiry_timestamp_seconds", "5000000+0x120", "500000+0x120"),
        ("UsherExemptionExpiring", "usher_exemption_expiry_timestamp_seconds", "5000000+0x120", "500000+0x120"),
    ];
    assert_eq!(list(&alerts["groups"][0]["rules"]).len(), table.len());
    let scenario = |faulty: Option<&str>| {
        let series = table.map(|(alert, series, healthy, fault)| json!({"series": series, "values": if faulty == Some(alert) { fault } else { healthy }}));
        let firing: Vec<_> =
            faulty.iter().map(|alert| json!({"labels": format!("{{alertname=\"{alert}\"}}"), "value": 1})).collect();
        let query = r#"count by (alertname) (ALERTS{alertstate="firing"})"#;
        json!({"interval": "1m", "input_series": series, "promql_expr_test": [{"expr": query, "eval_time": "115m", "exp_samples": firing}]})
    };
    let tests: Vec<_> = table.iter().map(|row| Some(row.0)).chain([None]).map(scenario).collect();
    let as_rule = |panel: &Value| json!({"record": "panel", "expr": panel["targets"][0]["expr"].as_str().unwrap().replace("$__rate_interval", "5m")});
    let panels: Vec<_> = list(&dashboard["panels"]).iter().map(as_rule).collect();

    Scratch::new()
        .write("alerts.yaml", alerts.to_string())
        .write("panels.yaml", json!({"groups": [{"name": "panels", "rules": panels}]}).to_string())
        .write("tests.yaml", json!({"rule_files": ["alerts.yaml"], "tests": tests}).to_string())
        .sh("promtool check rules --lint=none alerts.yaml panels.yaml && promtool test rules tests.yaml")
        .exits(0);
}

#[test]
fn every_metric_that_they_name_is_served() {
    let exemption =
        json!({"rules": ["numeric-label"], "namespaces": ["old"], "expires": "2999-01-01", "reason": "moving"});
    let mut webhook = Webhook::new();
    webhook.scratch.write_list(
        "bundle.json",
        &[policy(json!({"numericLabels": [{"key": "tier", "max": 1}], "exemptions": [exemption]}))],
    );
    webhook.start(&["-b", "bundle.json"]);
    webhook.review("/validate", &create(&merged(pod(json!({})), json!({"metadata": {"labels": {"tier": "2"}}}))));
    webhook.request("POST", "/validate", b"{");
    let served = String::from_utf8(webhook.request("GET", "/metrics", b"").body).unwrap();

    let text = json!(rendered()).to_string();
    let names = text
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| word.starts_with("usher_"));
    // A server without --live has no watch; tests/live/replicas reads that metric.
    let names: Vec<_> = names.filter(|&name| name != "usher_watch_staleness_seconds").collect();
    assert!(names.len() > 10);
    for name in names {
        assert!(served.lines().any(|line| line.split([' ', '{']).next() == Some(name)), "{name} is not in\n{served}");
    }
}
