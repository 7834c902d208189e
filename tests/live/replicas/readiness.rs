//! A replica that lacks objects, or has not heard from the cluster for too long, is not ready.

use serde_json::{Value, json};

use super::{await_highest_tier, delete, launch, replica, tier_limit};
use crate::support::control_plane::ControlPlane;
use crate::support::objects::*;
use crate::support::webhook::{Webhook, envelope, eventually};

#[track_caller]
fn await_probe(webhook: &Webhook, text: &str) {
    eventually(&format!("/readyz says {text}"), || {
        String::from_utf8(webhook.request("GET", "/readyz", b"").body).unwrap().contains(text).then_some(())
    });
}

fn review_status(webhook: &Webhook) -> u16 {
    webhook.request("POST", "/mutate", envelope(&create(&pod(json!({})))).as_bytes()).status
}

pub(super) fn objects_that_do_not_fit_make_it_unready(plane: &ControlPlane) {
    let large = |number| {
        within(
            "default",
            preset(&format!("large-{number}"), json!({"env": [{"name": "A", "value": "a".repeat(400_000)}]})),
        )
    };
    let (presets, limit): (Vec<_>, _) = ((0..16).map(large).collect(), tier_limit("limit", 5));
    let running = replica(plane, &["--max-memory=6"]);
    presets.iter().for_each(|preset| drop(plane.create(preset)));
    plane.create(&limit);
    let mut starting = Webhook::new();
    launch(plane, &mut starting, &["--max-memory=6"], "/healthz");
    for webhook in [&running, &starting] {
        await_probe(webhook, "more than 6 MiB");
        assert_eq!((review_status(webhook), webhook.metric("usher_ready")), (503, 0.0));
    }

    presets.iter().for_each(|preset| delete(plane, preset));
    for webhook in [&running, &starting] {
        await_probe(webhook, "ok\n");
        await_highest_tier(webhook, Some(5));
    }
    delete(plane, &limit);
}

pub(super) fn a_stale_replica_says_so_and_recovers(plane: &ControlPlane) {
    const STALENESS: &str = r#"usher_watch_staleness_seconds{resource="policies.usher.dev"}"#;
    let (strict, lenient) = (replica(plane, &["--max-staleness=2"]), replica(plane, &["--max-staleness=0"]));
    let await_line = |message: &str, cause: &str| {
        eventually(&format!("it logs {message} {cause}"), || {
            let log = strict.scratch.read("log");
            let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines
                .find(|line| line["message"] == message && line["kind"] == "Policy" && line.to_string().contains(cause))
        })
    };

    // A watch that is open goes on without its rights, until something ends it.
    let binding = plane.get("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/usher");
    delete(plane, &binding);
    plane.kill_server();
    await_line("watch interrupted; retrying", "cannot reach the API server");
    plane.start_server();
    await_line("watch interrupted; retrying", "is forbidden");
    await_probe(&strict, "has been failing for more than 2 s");
    assert!(strict.metric(STALENESS) >= 2.0 && lenient.metric(STALENESS) > 0.0);
    assert_eq!([&strict, &lenient].map(review_status), [503, 200]);

    let limit = tier_limit("limit", 5);
    plane.create(&limit);
    plane.create(&merged(binding, json!({"metadata": {"resourceVersion": null}})));
    await_line("watch recovered", "staleSeconds");
    await_probe(&strict, "ok\n");
    await_highest_tier(&strict, Some(5));
    eventually("it is fresh", || (strict.metric(STALENESS) == 0.0).then_some(()));
    delete(plane, &limit);
}
