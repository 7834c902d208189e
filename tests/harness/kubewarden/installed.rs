//! The exported objects at work: routed as the API server does, and answered as the policy server does.

use std::sync::Arc;

use kubewarden_policy_sdk::response::ValidationResponse;
use serde_json::{Value, json};

use super::cluster::{Cluster, group_of};
use super::settings_error;
use crate::support::cli::{Scratch, objects_in};
use crate::support::kubewarden::Policy;
use crate::support::objects::merged;
use crate::support::recorded::{list, plural};

pub(super) struct Installed {
    pub(super) policies: Vec<Value>,
    cluster: Arc<Cluster>,
}

#[derive(Debug)]
pub(super) struct Admitted {
    pub(super) object: Value,
    pub(super) warnings: Vec<String>,
}

/// What `usher export` writes for a bundle.
pub(super) fn export(bundle: &[Value], flags: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write_list("bundle.json", bundle).sh(&format!("usher export out -b bundle.json {flags}")).exits(0);
    objects_in(scratch.read("out/kubewarden-policies.yaml"))
}

pub(super) fn of_kind(objects: &[Value], kind: &str) -> Vec<Value> {
    objects.iter().filter(|object| object["kind"] == kind).cloned().collect()
}

impl Installed {
    /// On a cluster with some objects, whose policy server has no rights but the exported ones.
    pub(super) fn new(exported: &[Value], objects: &[Value]) -> Self {
        let rights = of_kind(exported, "ClusterRole").iter().flat_map(|role| list(&role["rules"])).cloned().collect();
        let policies = of_kind(exported, "ClusterAdmissionPolicy");
        assert_eq!(settings_error(&policies[0]["spec"]["settings"]), None);
        Self {
            policies,
            cluster: Arc::new(Cluster { objects: [exported, objects].concat(), rights, ..Cluster::default() }),
        }
    }

    pub(super) fn cluster(&mut self) -> &mut Cluster {
        Arc::get_mut(&mut self.cluster).unwrap()
    }

    /// The host calls since this was last asked.
    pub(super) fn calls(&self) -> Vec<String> {
        std::mem::take(&mut self.cluster.calls.lock().unwrap())
    }

    fn evaluate(&self, spec: &Value, request: &Value) -> ValidationResponse {
        let (cluster, granted) = (self.cluster.clone(), list(&spec["contextAwareResources"]).to_vec());
        let lookup = Arc::new(move |operation: &str, payload: Value| cluster.answer(&granted, operation, &payload));
        Policy::usher().validate(&json!({"request": request, "settings": spec["settings"]}), lookup)
    }

    /// Match conditions are not evaluated, so a policy may be sent more than the API server would send it.
    fn specs_for(&self, request: &Value) -> Vec<&Value> {
        let subject = subject_of(request);
        let (group, resource) =
            (group_of(subject["apiVersion"].as_str().unwrap()), plural(subject["kind"].as_str().unwrap()));
        let takes = |rule: &Value| {
            list(&rule["operations"]).contains(&request["operation"])
                && list(&rule["apiGroups"]).contains(&json!(group))
                && list(&rule["resources"]).contains(&json!(resource))
        };
        let is_sent = |spec: &&Value| {
            let left_out = list(&spec["namespaceSelector"]["matchExpressions"][0]["values"]);
            list(&spec["rules"]).iter().any(takes) && !left_out.contains(&request["namespace"])
        };
        let mut specs: Vec<_> = self.policies.iter().map(|policy| &policy["spec"]).filter(is_sent).collect();
        specs.sort_by_key(|spec| spec["mutating"] != true);
        specs
    }

    /// Mirrors `process_response`, for each policy in turn. The error is the denial.
    pub(super) fn admit(&self, request: &Value) -> Result<Admitted, String> {
        let (mut request, mut warnings) = (request.clone(), Vec::new());
        for spec in self.specs_for(&request) {
            let response = self.evaluate(spec, &request);
            warnings.extend(response.warnings.unwrap_or_default());
            if spec["mode"] == "monitor" {
                continue;
            }
            if !response.accepted {
                return Err(response.message.unwrap());
            }
            if let Some(object) = response.mutated_object {
                assert_eq!(spec["mutating"], true, "Kubewarden refuses a patch from a validating policy");
                request["object"] = object;
            }
        }
        // The API server drops repeats too.
        warnings.dedup();
        Ok(Admitted { object: request["object"].take(), warnings })
    }

    /// Mirrors the audit scanner's `newAdmissionRequest`, for the one policy that it would ask.
    pub(super) fn audit(&self, object: &Value) -> ValidationResponse {
        let stored =
            json!({"metadata": {"uid": "0b1e", "resourceVersion": "7", "creationTimestamp": "2030-01-01T00:00:00Z"}});
        let (group, kind) = (group_of(object["apiVersion"].as_str().unwrap()), &object["kind"]);
        let request = json!({
            "uid": "0b1e",
            "kind": {"group": group, "version": "v1", "kind": kind},
            "resource": {"group": group, "version": "v1", "resource": kind},
            "operation": "CREATE",
            "namespace": "shop",
            "userInfo": {},
            "object": merged(object.clone(), stored),
        });
        let audited: Vec<_> =
            self.specs_for(&request).into_iter().filter(|spec| spec["backgroundAudit"] == true).collect();
        assert_eq!(audited.len(), 1);
        self.evaluate(audited[0], &request)
    }
}

pub(super) fn subject_of(request: &Value) -> &Value {
    if request["object"].is_null() { &request["oldObject"] } else { &request["object"] }
}
