//! `usher serve` on its own, with a bundle and no cluster.

mod readiness;
mod report_only;

use serde_json::{Value, json};

use crate::support::https::{Authority, Connection, head};
use crate::support::objects::*;
use crate::support::webhook::{Webhook, admitted, envelope, eventually, response_in};

fn serving(flags: &[&str]) -> Webhook {
    let guard = policy(
        json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["low"]}]}, "rules": {"preset-conflict": "deny"}}),
    );
    let mut webhook = Webhook::new();
    webhook.scratch.write_list(
        "bundle.json",
        &[guard, within("shop", preset("key", json!({"env": [{"name": "KEY", "value": "hunter2"}]})))],
    );
    webhook.start(&[&["--bundle=bundle.json"], flags].concat());
    webhook
}

fn greedy() -> Value {
    create(&pod(json!({"spec": {"priorityClassName": "high"}})))
}

#[test]
fn each_route_does_its_half_and_the_log_holds_no_value() {
    let webhook = serving(&[]);
    let mutated = webhook.review("/mutate?timeout=5s", &greedy());
    assert_eq!(
        (&mutated["uid"], &admitted(&greedy(), &mutated)["spec"]["containers"][0]["env"][0]["name"]),
        (&json!("u"), &json!("KEY"))
    );
    let denied = webhook.review("/validate", &greedy());
    assert_eq!(
        (&denied["allowed"], &denied["auditAnnotations"], denied.get("patch")),
        (&json!(false), &json!({"denied": "priority-not-allowed"}), None)
    );
    let conflicting =
        create(&pod(json!({"spec": {"containers": [{"name": "c", "env": [{"name": "KEY", "value": "swordfish"}]}]}})));
    assert_eq!(webhook.review("/mutate", &conflicting)["allowed"], false);

    assert_eq!(webhook.metric(r#"usher_findings_total{rule="priority-not-allowed",severity="deny"}"#), 1.0);
    assert_eq!(webhook.metric(r#"usher_review_duration_seconds_count{route="mutate"}"#), 2.0);
    let log = webhook.scratch.read("log");
    assert_eq!(
        log.lines().filter(|line| serde_json::from_str::<Value>(line).unwrap()["message"] == "denied").count(),
        2
    );
    assert!(!log.contains("hunter2") && !log.contains("swordfish"));
}

#[test]
fn audit_mode_counts_a_denial_and_allows() {
    let webhook = serving(&["--audit"]);
    let response = webhook.review("/validate", &greedy());
    assert!(
        response["allowed"] == true
            && response["warnings"][0].as_str().unwrap().starts_with("would be denied: [priority-not-allowed]")
    );
    assert_eq!(webhook.metric(r#"usher_reviews_total{route="validate",verdict="denied"}"#), 1.0);
}

#[test]
fn bad_requests_get_their_status_and_the_largest_real_review_gets_an_answer() {
    let webhook = serving(&[]);
    let statuses = [("POST", "/mutate", "{"), ("POST", "/mutate", "{}"), ("GET", "/mutate", ""), ("GET", "/", "")];
    assert_eq!(
        statuses.map(|(method, path, body)| webhook.request(method, path, body.as_bytes()).status),
        [400, 400, 405, 404]
    );
    let mut connection = webhook.try_connect().unwrap();
    connection.send(head("POST", "/mutate", 17 << 20).as_bytes()).unwrap();
    assert_eq!(connection.reply().unwrap().status, 413);
    let large = pod(json!({"spec": {"containers": [{"name": "c", "args": vec!["ab"; 600_000]}]}}));
    assert_eq!(webhook.review("/validate", &update(&large, &large))["allowed"], true);
}

#[test]
fn slow_clients_are_dropped_and_hold_nobody_up() {
    let webhook = serving(&["--max-reviews=1"]);
    let [mut in_head, mut in_body, mut idle] = [(); 3].map(|()| webhook.try_connect().unwrap());
    in_head.send(b"POST /mutate HTTP/1.1\r\nhost:").unwrap();
    in_body.send((head("POST", "/mutate", 100) + "{").as_bytes()).unwrap();
    assert_eq!(idle.request("POST", "/validate", envelope(&greedy()).as_bytes()).unwrap().status, 200);
    for mut slow in [in_head, in_body] {
        // The client's own time-out would be WouldBlock.
        assert!(
            slow.reply()
                .map_or_else(|error| error.kind() != std::io::ErrorKind::WouldBlock, |reply| reply.status != 200)
        );
    }
    assert_eq!(idle.request("GET", "/healthz", b"").unwrap().status, 200);
}

#[test]
fn a_client_certificate_is_needed_for_reviews_and_not_for_probes() {
    let webhook = serving(&["--client-ca=ca.pem"]);
    let review = |issuer: &Authority| {
        let mut connection = Connection::open(webhook.port, webhook.authority.trusted_by(Some(&issuer.issue())))?;
        connection.request("POST", "/validate", envelope(&greedy()).as_bytes())
    };
    assert_eq!(response_in(&review(&webhook.authority).unwrap())["allowed"], false);
    assert!(review(&Authority::new()).is_err());
    assert_eq!(webhook.request("POST", "/validate", envelope(&greedy()).as_bytes()).status, 403);
}

#[test]
fn a_trap_is_a_server_error_and_is_counted() {
    let mut webhook = Webhook::new();
    webhook.scratch.write("trapping.wasm", crate::sandbox::misbehaving("0.1.0"));
    webhook.start(&["--module=trapping.wasm"]);
    assert_eq!(webhook.request("POST", "/mutate", b"{}").status, 500);
    assert_eq!(webhook.metric(r#"usher_traps_total{cause="trap"}"#), 1.0);
}

#[test]
fn a_bundle_file_that_cannot_be_read_is_reported_and_the_bundle_loads_once_it_is_gone() {
    let mut webhook = Webhook::new();
    let set_variable = |webhook: &Webhook, name: &str| {
        let preset = within("shop", preset("key", json!({"env": [{"name": name}]})));
        webhook.scratch.write("next", preset.to_string());
        std::fs::rename(webhook.scratch.path("next"), webhook.scratch.path("bundle/preset.json")).unwrap();
    };
    std::fs::create_dir(webhook.scratch.path("bundle")).unwrap();
    set_variable(&webhook, "OLD");
    webhook.start(&["--bundle=bundle"]);
    let variable =
        || admitted(&greedy(), &webhook.review("/mutate", &greedy()))["spec"]["containers"][0]["env"][0]["name"].take();
    let await_failures = |count: f64| {
        eventually("the reload fails", || {
            (webhook.metric(r#"usher_reloads_total{what="bundle",result="failed"}"#) == count).then_some(())
        })
    };

    std::os::unix::fs::symlink("nowhere", webhook.scratch.path("bundle/dangling.yaml")).unwrap();
    await_failures(1.0);
    set_variable(&webhook, "NEW");
    await_failures(2.0);
    assert_eq!(variable(), "OLD");
    std::fs::remove_file(webhook.scratch.path("bundle/dangling.yaml")).unwrap();
    eventually("the bundle is reloaded", || (variable() == "NEW").then_some(()));
}
