//! The standard work: `review.json` against `bundle.json`, with names and values that vary.

use serde_json::{Value, json};

use crate::support::objects::{REQUIRED, merged};
use crate::support::recorded::list;

pub(crate) const VARIANTS: usize = 256;

pub(crate) fn bundle() -> Vec<Value> {
    list(&serde_json::from_str::<Value>(include_str!("bundle.json")).unwrap()["items"]).to_vec()
}

/// The three that select the pod.
pub(crate) fn matching_presets() -> Vec<Value> {
    bundle()
        .into_iter()
        .filter(|object| ["database", "time-zone", "trust"].contains(&object["metadata"]["name"].as_str().unwrap()))
        .collect()
}

/// Edited as text, so that the keys stay in the order in which an API server sends them.
pub(crate) fn review(variant: usize) -> String {
    let text = include_str!("review.json")
        .trim_end()
        .replace("0df28fbd", &format!("{variant:08x}"))
        .replace("7d9f8b6c5", &format!("{:09x}", variant * 7919));
    text.replace("value-number", &format!("value-{variant:06}"))
        .replace(r#""values":["3"]"#, &format!(r#""values":["{}"]"#, variant % 7))
}

/// With as many more containers as make it ten times as long.
pub(crate) fn tenfold(review: &str) -> String {
    let (start, end) = (review.find(r#""containers":["#).unwrap() + 14, review.find(r#"],"restartPolicy""#).unwrap());
    let pair = &review[start..end];
    let copies = (1..=(9 * review.len()).div_ceil(pair.len())).map(|copy| {
        format!(
            ",{}",
            pair.replace(r#"{"name":"web""#, &format!(r#"{{"name":"web-{copy}""#))
                .replace(r#""proxy""#, &format!(r#""proxy-{copy}""#))
        )
    });
    [&review[..end], &copies.collect::<String>(), &review[end..]].concat()
}

/// The pod without its affinity and owner, and with the class `standard`.
pub(crate) fn plain_pod(variant: usize) -> Value {
    let pod = serde_json::from_str::<Value>(&review(variant)).unwrap()["request"]["object"].take();
    assert!(pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED].is_array());
    merged(
        pod,
        json!({"metadata": {"ownerReferences": null}, "spec": {"affinity": null, "priorityClassName": "standard"}, "status": null}),
    )
}

/// The standard bundle, whose three matching presets set other fields than upstream's four lists.
pub(crate) fn bundle_for_any_field() -> Vec<Value> {
    let mut parts = [
json!({"pod": {"spec": {"nodeSelector": {"pool": "shop"}, "tolerations": [{"key": "pool", "value": "shop", "effect": "NoSchedule"}]}}}),
json!({"container": {"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}}),
json!({"pod": {"spec": {"initContainers": [{"name": "logs", "image": "logs:2", "restartPolicy": "Always"}]}}}),
].into_iter();
    let (mut bundle, matching) = (bundle(), matching_presets());
    for preset in bundle.iter_mut().filter(|object| matching.contains(object)) {
        preset["spec"] = merged(parts.next().unwrap(), json!({"selector": preset["spec"]["selector"]}));
    }
    bundle
}
