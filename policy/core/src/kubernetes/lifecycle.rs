//! How far a pod has come, and the conditions of other objects, as controllers and kubectl read them.

use super::pod::Pod;
use super::time::{self, Timestamp};
use crate::json::Json;

pub(crate) const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";

/// The entry of `status.conditions` with this type.
pub(crate) fn condition<'a>(object: Json<'a>, name: &str) -> Json<'a> {
    object.at(&["status", "conditions"]).items().find(|entry| entry.get("type").text() == name).unwrap_or_default()
}

pub(crate) fn holds(condition: Json<'_>) -> bool {
    condition.get("status").text() == "True"
}

/// In seconds since 1970.
pub(crate) fn seconds(json: Json<'_>) -> Option<i64> {
    json.non_empty().and_then(time::parse).map(Timestamp::as_second)
}

#[derive(Clone, Copy)]
pub(crate) struct PodLifecycle {
    pub(crate) is_running: bool,
    /// None if the pod came without conditions, as in a snapshot of the first release.
    pub(crate) is_ready: Option<bool>,
    /// When it turned ready, or else was created.
    pub(crate) since: i64,
    pub(crate) deletion_cost: i32,
    pub(crate) is_mirror: bool,
    pub(crate) has_empty_dir: bool,
}

impl PodLifecycle {
    pub(crate) fn of(pod: Pod<'_>) -> Self {
        let (status, ready) = (pod.top.get("status"), condition(pod.top, "Ready"));
        let since = seconds(ready.get("lastTransitionTime")).filter(|_| holds(ready));
        Self {
            is_running: !matches!(status.get("phase").text(), "Pending" | "Succeeded" | "Failed"),
            is_ready: status.get("conditions").is_set().then(|| holds(ready)),
            since: since.or_else(|| seconds(pod.metadata().get("creationTimestamp"))).unwrap_or(0),
            deletion_cost: pod.annotations().get(DELETION_COST).text().parse().unwrap_or(0),
            is_mirror: pod.is_mirror(),
            has_empty_dir: pod.spec.get("volumes").items().any(|volume| volume.get("emptyDir").is_set()),
        }
    }
}
