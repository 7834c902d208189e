//! Fields, apiVersions and custom kinds, against the real server. The parts share one control plane.

mod custom_kinds;
mod slips;

use serde_json::{Value, json};
use usher_runtime::{Options, Outcome, Runtime};

use crate::support::cli::runtime;
use crate::support::control_plane::{ControlPlane, Refusal, collection_of};
use crate::support::objects::*;
use crate::support::recorded::list;

#[test]
fn usher_reads_fields_and_kinds_as_the_server_does() {
    let plane = ControlPlane::start(&[]);
    let version = json!({"kubernetesVersion": plane.get("/version")["gitVersion"]});
    let usher = runtime(&[], &[object("usher.dev/v1alpha1", "ClusterInfo", "cluster", version)]);
    assert_job_selectors_agree(&plane, &usher);
    assert_served_kinds_pass(&plane, &usher);
    slips::assert_found(&plane, &usher);
    custom_kinds::assert_judged(&plane);
}

fn dry_run(plane: &ControlPlane, object: &Value) -> Result<(), Refusal> {
    plane.call("POST", &format!("{}?dryRun=All&fieldValidation=Strict", collection_of(object)), object).map(drop)
}

fn rules_of(usher: &Runtime, object: &Value) -> Vec<String> {
    let Outcome::Decided(verdict) = usher.check(object.to_string().as_bytes(), "default", &Options::default()).unwrap()
    else {
        panic!("it asks about {object}")
    };
    verdict.findings.into_iter().map(|finding| finding.rule).collect()
}

fn assert_job_selectors_agree(plane: &ControlPlane, usher: &Runtime) {
    let template = deployment(&pod(json!({"spec": {"restartPolicy": "Never"}})))["spec"]["template"].clone();
    let expression = |key: &str, operator: &str| json!({"matchExpressions": [{"key": key, "operator": operator}]});
    let selectors = [
        Value::Null,
        json!({}),
        json!({"matchLabels": {"app": "web"}}),
        json!({"matchLabels": {"job-name": "run"}}),
        json!({"matchLabels": {"controller-uid": "1"}}),
        expression("app", "Exists"),
        expression("tier", "DoesNotExist"),
        expression("app", "DoesNotExist"),
    ];
    for selector in selectors {
        for manual in [false, true] {
            for labels in [json!({}), json!({"job-name": "run"}), json!({"job-name": "other"})] {
                let template = merged(template.clone(), json!({"metadata": {"labels": labels}}));
                let spec = json!({"selector": selector, "manualSelector": manual, "template": template});
                let job = object("batch/v1", "Job", "run", json!({"spec": spec}));
                let scheduled = json!({"spec": {"schedule": "@daily", "jobTemplate": {"spec": spec}}});
                for object in [job, object("batch/v1", "CronJob", "run", scheduled)] {
                    let answer = dry_run(plane, &within("default", object.clone()));
                    assert_eq!(rules_of(usher, &object).is_empty(), answer.is_ok(), "{object}: {answer:?}");
                }
            }
        }
    }
}

/// Each stored kind passes under its own apiVersion, and under a wrong one it does not.
fn assert_served_kinds_pass(plane: &ControlPlane, usher: &Runtime) {
    let groups = plane.get("/apis");
    let versions = list(&groups["groups"]).iter().flat_map(|group| list(&group["versions"]));
    let paths = versions.map(|version| format!("/apis/{}", version["groupVersion"].as_str().unwrap()));
    for path in paths.chain(["/api/v1".to_owned()]) {
        let served = plane.get(&path);
        let api_version = served["groupVersion"].as_str().unwrap();
        for resource in
            list(&served["resources"]).iter().filter(|resource| list(&resource["verbs"]).contains(&json!("list")))
        {
            let is_unserved = |api_version: &str| {
                let bare = object(api_version, resource["kind"].as_str().unwrap(), "a", json!({}));
                rules_of(usher, &bare).contains(&"api-version-unserved".to_owned())
            };
            assert!(!is_unserved(api_version) && is_unserved(&format!("{api_version}0")), "{resource}");
        }
    }
}
