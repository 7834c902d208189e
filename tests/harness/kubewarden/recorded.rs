//! The recorded admission cases, under Kubewarden.

use std::sync::Arc;

use serde_json::{Value, json};
use usher_install::Kubewarden;
use usher_runtime::requirements::{Host, HostSetup};
use usher_runtime::{Knowledge, Options, Outcome, Phase};

use super::cluster::Cluster;
use super::installed::{Installed, of_kind, subject_of};
use crate::support::cli::runtime;
use crate::support::kubewarden::Policy;
use crate::support::objects::{named, policy};
use crate::support::recorded::{self, ADMISSION_SETS, Admission, patched};

fn cases() -> impl Iterator<Item = Admission> {
    ADMISSION_SETS.into_iter().flat_map(recorded::admissions)
}

/// As `kwctl run --allow-context-aware` calls it: with no phase, and with the grants of the module's metadata.
#[test]
fn without_a_phase_it_gives_the_recorded_answers() {
    let granted = recorded::list(&super::metadata()["contextAwareResources"]).to_vec();
    let everything = json!({"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]});
    for case in cases() {
        let all = [case.bundle.clone(), case.cluster.clone()].concat();
        let is_inline =
            |object: &Value| ["Policy", "PodPreset", "ResourceQuota"].contains(&object["kind"].as_str().unwrap());
        for (inline, objects) in [(all.clone(), Vec::new()), all.into_iter().partition(is_inline)] {
            let (cluster, granted) =
                (Cluster { objects, rights: vec![everything.clone()], ..Cluster::default() }, granted.clone());
            let lookup = Arc::new(move |operation: &str, payload: Value| cluster.answer(&granted, operation, &payload));
            let response =
                Policy::usher().validate(&json!({"request": case.request, "settings": {"objects": inline}}), lookup);
            let object = response.mutated_object.unwrap_or_else(|| case.request["object"].clone());
            case.assert_answer(if response.accepted { Ok(object) } else { Err(response.message.unwrap()) });
        }
    }
}

/// Through both routes, where the webhook is registered for the request's kind.
fn by_the_webhook(bundle: &[Value], cluster: &[Value], request: &Value) -> Result<Value, String> {
    let (runtime, mut request) = (runtime(bundle, cluster), request.clone());
    let required = runtime.admission_requirements(&HostSetup { host: Host::Webhook, excluded_namespaces: Vec::new() });
    let webhooks = required.unwrap().webhooks;
    let options = Options { knowledge: Knowledge::Complete, ..Options::default() };
    for phase in [Phase::Mutate, Phase::Validate] {
        let takes_operation = |webhook: &&usher_runtime::requirements::Webhook| {
            let is_asked =
                |operation| request["operation"] == format!("{operation:?}").rsplit(':').next().unwrap().to_uppercase();
            webhook.phase == phase && webhook.operations.iter().any(is_asked)
        };
        let mut resources = webhooks.iter().filter(takes_operation).flat_map(|webhook| &webhook.resources);
        if !resources.any(|resource| subject_of(&request)["kind"] == resource.kind) {
            continue;
        }
        let Outcome::Decided(verdict) = runtime.review(request.to_string().as_bytes(), phase, &options).unwrap() else {
            panic!("with complete knowledge it asks nothing");
        };
        if !verdict.allowed {
            return Err(verdict.message.unwrap());
        }
        request["object"] = patched(&request["object"], verdict.patch.as_deref());
    }
    Ok(request["object"].take())
}

#[derive(Default, Debug)]
struct Tally {
    denied: usize,
    patched: usize,
    host_calls: usize,
}

impl Tally {
    fn compare(&mut self, case: &Admission, kubewarden: &Kubewarden, cluster: &[Value]) {
        let required = runtime(&kubewarden.bundle, &[]).admission_requirements(&kubewarden.setup()).unwrap();
        let exported: Vec<Value> =
            kubewarden.objects(&required).unwrap().iter().map(|json| serde_json::from_str(json).unwrap()).collect();
        let installed = Installed::new(&exported, cluster);
        let answer = installed.admit(&case.request).map(|admitted| admitted.object);
        assert_eq!(answer, by_the_webhook(&kubewarden.bundle, cluster, &case.request), "{}", case.name);
        self.denied += usize::from(answer.is_err());
        self.patched += usize::from(answer.is_ok_and(|object| object != case.request["object"]));
        self.host_calls += installed.calls().len();
    }
}

#[test]
fn the_exported_policies_answer_as_the_webhook_does_with_everything_in_the_bundle() {
    let mut tally = Tally::default();
    // Such a cluster serves no preset kind.
    for case in cases().filter(|case| subject_of(&case.request)["kind"] != "PodPreset") {
        tally.compare(&case, &Kubewarden::new("file:///usher.wasm".into(), case.bundle.clone()), &case.cluster);
    }
    assert!(tally.denied > 10 && tally.patched > 50 && tally.host_calls > 20, "{tally:?}");
}

#[test]
fn the_exported_policies_answer_as_the_webhook_does_with_presets_and_classes_in_the_cluster() {
    let mut tally = Tally::default();
    for case in cases() {
        let (mut policies, stored): (Vec<_>, Vec<_>) =
            case.bundle.iter().cloned().partition(|object| object["kind"] == "Policy");
        // Without a priority section no class would be looked up.
        if let Some(class) = of_kind(&stored, "PriorityClass").last() {
            let name = &class["metadata"]["name"];
            let entry = json!({"selector": {}, "allowed": [name], "default": name});
            policies.push(named("classes", policy(json!({"priority": {"namespaces": [entry]}}))));
        }
        let mut kubewarden = Kubewarden::new("file:///usher.wasm".into(), policies);
        kubewarden.stored_presets = true;
        tally.compare(&case, &kubewarden, &[stored, case.cluster.clone()].concat());
    }
    assert!(tally.denied > 30 && tally.patched > 60 && tally.host_calls > 1000, "{tally:?}");
}
