//! What is stored decides, and not what a replica happened to see first.

use std::time::Duration;

use serde_json::{Value, json};

use super::{await_highest_tier, await_reason, delete, highest_tier, launch, patch, replica, tier_limit};
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::webhook::{Webhook, admitted, eventually};

fn variables(webhook: &Webhook) -> Value {
    let request = create(&pod(json!({})));
    admitted(&request, &webhook.review("/mutate", &request))["spec"]["containers"][0]["env"].take()
}

pub(super) fn a_new_replica_uses_the_last_good_version_too(plane: &ControlPlane) {
    let env = json!([{"name": "TZ", "value": "UTC"}]);
    let (limit, zone) = (tier_limit("limit", 5), within("shop", preset("zone", json!({"env": env}))));
    let old = replica(plane, &[]);
    plane.create(&limit);
    plane.create(&zone);
    eventually("both apply", || (highest_tier(&old) == Some(5) && variables(&old) == env).then_some(()));
    patch(plane, &limit, json!({"spec": {"rules": {"no-such-rule": "deny"}}}));
    patch(plane, &zone, json!({"spec": {"env": [{"name": "1 bad ="}]}}));

    let message = await_reason(plane, &limit, "Invalid")["message"].to_string();
    assert!(message.contains("generation 1 is used instead") && message.contains("no-such-rule"), "{message}");
    await_reason(plane, &zone, "Invalid");
    let new = replica(plane, &[]);
    for webhook in [&old, &new] {
        assert_eq!((highest_tier(webhook), variables(webhook)), (Some(5), env.clone()));
        assert_eq!(webhook.metric("usher_refused_objects"), 2.0);
    }

    // An object of the same name does not inherit it.
    delete(plane, &limit);
    delete(plane, &zone);
    plane.create(&merged(limit.clone(), json!({"spec": {"rules": {"no-such-rule": "deny"}}})));
    await_reason(plane, &limit, "Invalid");
    assert_eq!(plane.get(&path_of(&limit))["status"].get("lastAccepted"), None);
    [&old, &new].into_iter().for_each(|webhook| await_highest_tier(webhook, None));
    delete(plane, &limit);
    eventually("none is refused", || (new.metric("usher_refused_objects") == 0.0).then_some(()));
}

pub(super) fn the_older_of_two_wins_whatever_came_first(plane: &ControlPlane) {
    // A listing brings them by name, and so the newer one first.
    let (older, newer) = (tier_limit("z-older", 3), tier_limit("a-newer", 7));
    let old = replica(plane, &[]);
    plane.create(&older);
    // A creationTimestamp has whole seconds.
    std::thread::sleep(Duration::from_millis(1100));
    plane.create(&newer);
    await_highest_tier(&old, Some(3));
    let new = replica(plane, &[]);
    assert_eq!(highest_tier(&new), Some(3));
    let message = await_reason(plane, &newer, "Conflict")["message"].to_string();
    assert!(message.contains("z-older"), "{message}");

    // The older one also wins when it is the one that changes.
    let set_limit = |max: i64| patch(plane, &older, json!({"spec": tier_limit("", max)["spec"]}));
    set_limit(7);
    await_reason(plane, &newer, "NotRegistered");
    set_limit(2);
    await_reason(plane, &newer, "Conflict");
    [&old, &new].into_iter().for_each(|webhook| await_highest_tier(webhook, Some(2)));

    delete(plane, &older);
    [&old, &new].into_iter().for_each(|webhook| await_highest_tier(webhook, Some(7)));
    delete(plane, &newer);
}

pub(super) fn a_bundle_reload_ends_and_starts_conflicts(plane: &ControlPlane) {
    let stored = tier_limit("stored", 7);
    plane.create(&stored);
    let mut webhook = Webhook::new();
    let set_bundle = |webhook: &Webhook, object: Value| {
        webhook.scratch.write_list("next", &[object]).sh("mv next bundle.json").exits(0);
    };
    set_bundle(&webhook, tier_limit("bundled", 3));
    launch(plane, &mut webhook, &["--bundle=bundle.json"], "/readyz");
    assert_eq!(highest_tier(&webhook), Some(3));

    set_bundle(&webhook, class("unrelated", 1));
    await_highest_tier(&webhook, Some(7));
    await_reason(plane, &stored, "NotRegistered");

    // A replica that starts now loads the bundle first, so it has to win here too.
    set_bundle(&webhook, tier_limit("bundled", 4));
    await_highest_tier(&webhook, Some(4));
    await_reason(plane, &stored, "Conflict");

    set_bundle(&webhook, tier_limit("stored", 5));
    await_reason(plane, &stored, "Overridden");
    assert_eq!(highest_tier(&webhook), Some(5));
    delete(plane, &stored);
}
