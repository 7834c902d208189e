//! Replicas of any age answer alike, are ready only while they can, and say what is in force.
//!
//! The stages share one control plane, and each leaves no Policy or preset behind.

mod readiness;
mod status;
mod stored;

use serde_json::{Value, json};

use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::webhook::{Webhook, eventually};

/// usher's install objects without the webhooks, so that any object can be stored.
fn install_unregistered(plane: &ControlPlane) {
    plane
        .sh("usher manifests --url https://127.0.0.1:1 --ca ca.pem | kubectl apply -f - \
             && kubectl delete mutatingwebhookconfiguration,validatingwebhookconfiguration usher \
             && kubectl wait --for=condition=Established crd --all \
             && kubectl create namespace shop && cp admin usher \
             && kubectl --kubeconfig usher config set-credentials admin --token $(kubectl create token usher -n usher-system)")
        .exits(0);
}

fn live_flags(plane: &ControlPlane) -> [String; 2] {
    ["--live".into(), format!("--kubeconfig={}", plane.scratch.path("usher").display())]
}

/// Starts it as usher's ServiceAccount, and waits until `route` answers.
fn launch(plane: &ControlPlane, webhook: &mut Webhook, flags: &[&str], route: &str) {
    let [live, kubeconfig] = live_flags(plane);
    webhook.launch(&[&[&*live, &*kubeconfig], flags].concat(), route);
}

fn replica(plane: &ControlPlane, flags: &[&str]) -> Webhook {
    let mut webhook = Webhook::new();
    launch(plane, &mut webhook, flags, "/readyz");
    webhook
}

fn patch(plane: &ControlPlane, object: &Value, patch: Value) {
    plane.call("PATCH", &path_of(object), &patch).unwrap();
}

fn delete(plane: &ControlPlane, object: &Value) {
    plane.call("DELETE", &path_of(object), &Value::Null).unwrap();
}

/// Waits until the condition `InForce` of the object's latest generation has this reason, and returns it.
#[track_caller]
fn await_reason(plane: &ControlPlane, object: &Value, reason: &str) -> Value {
    eventually(&format!("{} is {reason}", path_of(object)), || {
        let stored = plane.get(&path_of(object));
        let condition = stored["status"]["conditions"].as_array()?.iter().find(|found| found["type"] == "InForce")?;
        (condition["reason"] == reason && condition["observedGeneration"] == stored["metadata"]["generation"])
            .then(|| condition.clone())
    })
}

/// Two of these contradict each other unless their limits are the same.
fn tier_limit(name: &str, max: i64) -> Value {
    named(name, policy(json!({"numericLabels": [{"key": "tier", "max": max}]})))
}

/// The highest tier that the replica lets a pod have, if it is below 10.
fn highest_tier(webhook: &Webhook) -> Option<i64> {
    let is_denied = |tier: &i64| {
        let request = create(&pod(json!({"metadata": {"labels": {"tier": (tier + 1).to_string()}}})));
        ["/mutate", "/validate"].iter().any(|route| webhook.review(route, &request)["allowed"] == false)
    };
    (0..10).find(is_denied)
}

#[track_caller]
fn await_highest_tier(webhook: &Webhook, expected: Option<i64>) {
    eventually(&format!("the highest tier is {expected:?}"), || (highest_tier(webhook) == expected).then_some(()));
}

/// USHER_STAGE names the stages to run, by a part of their name.
#[test]
fn replicas_agree_and_report() {
    let plane = ControlPlane::start(&[]);
    install_unregistered(&plane);
    macro_rules! stages {
        ($($stage:path),* $(,)?) => {$(
            if stringify!($stage).contains(&std::env::var("USHER_STAGE").unwrap_or_default()) {
                println!("{}", stringify!($stage));
                $stage(&plane);
            }
        )*};
    }
    stages![
        stored::a_new_replica_uses_the_last_good_version_too,
        stored::the_older_of_two_wins_whatever_came_first,
        stored::a_bundle_reload_ends_and_starts_conflicts,
        readiness::objects_that_do_not_fit_make_it_unready,
        readiness::a_stale_replica_says_so_and_recovers,
        status::it_tells_what_an_object_waits_for,
    ];
}
