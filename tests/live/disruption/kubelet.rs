//! Stands in for the kubelets: a bound pod turns ready, and a deleted one goes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;

use super::{is_pending, is_ready, pods};
use crate::support::control_plane::ControlPlane;

/// Ends [`run`], also when the test fails.
pub(super) struct Stop<'s>(pub(super) &'s AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(super) fn run(plane: &ControlPlane, is_over: &AtomicBool) {
    while !is_over.load(Ordering::Relaxed) {
        for pod in pods(plane).iter().filter(|pod| !is_pending(pod)) {
            let metadata = &pod["metadata"];
            let [namespace, name] = ["namespace", "name"].map(|field| metadata[field].as_str().unwrap());
            let path = format!("/api/v1/namespaces/{namespace}/pods/{name}");
            // Either fails if the pod has changed meanwhile, and is tried again.
            if metadata["deletionTimestamp"].is_string() {
                let _ = plane.call(
                    "DELETE",
                    &path,
                    &json!({"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}}),
                );
            } else if !is_ready(pod) {
                let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": metadata["creationTimestamp"]}]});
                let _ = plane.call(
                    "PATCH",
                    &format!("{path}/status"),
                    &json!({"metadata": {"resourceVersion": metadata["resourceVersion"]}, "status": status}),
                );
            }
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}
