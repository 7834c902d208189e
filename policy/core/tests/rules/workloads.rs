//! Pod templates in custom kinds.

use serde_json::{Value, json};
use usher_core::requirements::{HostKind, HostSetup};
use usher_core::{Origin, Phase, PlaceOptions};

use crate::fixtures::*;
use crate::recorded::bytes;

fn template(spec: Value) -> Value {
    deployment(&pod(json!({"spec": spec})))["spec"]["template"].clone()
}

fn custom(api_version: &str, kind: &str, spec: Value) -> Value {
    object(api_version, kind, "x", json!({"spec": spec}))
}

fn guarded(more: Value) -> Usher {
    let spec = json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["low"], "default": "low"}]}});
    Usher::new(&[class("low", 1), class("high", 9), policy(merged(spec, more))])
}

/// An object of each family, with the names of the pods that it makes.
fn known_kinds(template: &Value) -> Vec<(Value, &'static str)> {
    let two = json!({"replicas": 2, "template": template});
    let job = json!({"parallelism": 2, "template": template});
    let workers = json!({"groupName": "gpu", "minReplicas": 1, "numOfHosts": 2, "template": template});
    let ray = json!({"headGroupSpec": {"template": template}, "workerGroupSpecs": [workers]});
    let group = json!({"size": 2, "leaderTemplate": template, "workerTemplate": template});
    vec![
        (custom("argoproj.io/v1alpha1", "Rollout", two.clone()), "x-0 x-1"),
        (custom("apps.kruise.io/v1alpha1", "CloneSet", two.clone()), "x-0 x-1"),
        (custom("apps.kruise.io/v1beta1", "DaemonSet", json!({"template": template})), "x-a"),
        (custom("apps.openshift.io/v1", "DeploymentConfig", two.clone()), "x-0 x-1"),
        (custom("serving.knative.dev/v1", "Service", json!({"template": template})), "x-0"),
        (custom("keda.sh/v1alpha1", "ScaledJob", json!({"jobTargetRef": job})), "x-0 x-1"),
        (
            custom(
                "jobset.x-k8s.io/v1alpha2",
                "JobSet",
                json!({"replicatedJobs": [{"name": "a", "replicas": 2, "template": {"spec": job}}]}),
            ),
            "x-0 x-1 x-2 x-3",
        ),
        (
            custom(
                "leaderworkerset.x-k8s.io/v1",
                "LeaderWorkerSet",
                json!({"replicas": 2, "leaderWorkerTemplate": group}),
            ),
            "x-leader-0 x-leader-1 x-worker-0 x-worker-1",
        ),
        (
            custom(
                "kubeflow.org/v1",
                "PyTorchJob",
                json!({"pytorchReplicaSpecs": {"Master": {"template": template}, "Worker": two}}),
            ),
            "x-master-0 x-worker-0 x-worker-1",
        ),
        (custom("ray.io/v1", "RayJob", json!({"rayClusterSpec": ray})), "x-head-0 x-gpu-0 x-gpu-1"),
        (custom("batch.volcano.sh/v1alpha1", "Job", json!({"tasks": [two]})), "x-0 x-1"),
    ]
}

#[test]
fn a_known_custom_kind_is_checked_and_mutated_like_a_deployment() {
    let mut usher = guarded(json!({}));
    for (object, _) in known_kinds(&template(json!({"priorityClassName": "high"}))) {
        for verdict in [usher.check(&object), usher.review(&create(&object), Phase::Validate)] {
            let mut rules = found(&verdict);
            rules.dedup();
            assert_eq!(rules, ["Deny priority-not-allowed"], "{object}");
        }
    }
    let defaulted = known_kinds(&template(json!({"priorityClassName": "low"})));
    for ((object, _), (expected, _)) in known_kinds(&template(json!({}))).into_iter().zip(defaulted) {
        assert_eq!(usher.mutate(&object), expected);
        assert_eq!(usher.admit(&create(&object), Phase::Mutate), object);
    }
}

#[test]
fn place_makes_as_many_pods_as_the_kind_s_controller() {
    let options = PlaceOptions { namespace: "shop".into(), complete: true, independent: false, details: false };
    let mut usher = Usher::new(&[]).with(Origin::Cluster, &[node("a", json!({}))]);
    for (object, expected) in known_kinds(&template(json!({}))) {
        let placed = usher.engine.place(&bytes(std::slice::from_ref(&object)), &options).unwrap();
        assert_eq!(placed.pods.iter().map(|pod| &*pod.name).collect::<Vec<_>>().join(" "), expected, "{object}");
    }
}

#[test]
fn a_volcano_job_hands_its_class_to_its_tasks() {
    let spec = json!({"priorityClassName": "high", "tasks": [{"template": template(json!({}))}]});
    let verdict = guarded(json!({})).check(&custom("batch.volcano.sh/v1alpha1", "Job", spec));
    assert_eq!((found(&verdict), verdict.patch), (vec!["Deny priority-not-allowed".to_owned()], None));
}

#[test]
fn a_volcano_cron_job_is_judged_as_its_job() {
    let spec = json!({"priorityClassName": "high", "tasks": [{"template": template(json!({}))}]});
    let verdict = guarded(json!({})).check(&custom(
        "batch.volcano.sh/v1alpha1",
        "CronJob",
        json!({"jobTemplate": {"spec": spec}}),
    ));
    assert_eq!(found(&verdict), ["Deny priority-not-allowed"]);
}

fn fleet() -> Value {
    let group = json!({"template": template(json!({"priorityClassName": "high"}))});
    custom("example.com/v1", "Fleet", json!({"groups": [group, group]}))
}

#[test]
fn an_unknown_template_draws_one_warning_with_the_lines_to_add() {
    let verdict = guarded(json!({})).check(&fleet());
    assert_eq!(found(&verdict), ["Warn unchecked-template"]);
    assert!(
        verdict.findings[0].help.ends_with(r#"[{kind: Fleet.example.com, templates: ["spec.groups[*].template"]}]"#)
    );
}

#[test]
fn what_only_resembles_a_template_stays_quiet() {
    let schema = json!({"properties": {"spec": {"containers": [{"name": "a"}]}}});
    for object in [
        custom("apiextensions.k8s.io/v1", "CustomResourceDefinition", json!({"versions": [{"schema": schema}]})),
        custom("monitoring.coreos.com/v1", "Prometheus", json!({"containers": [{"name": "a"}]})),
        custom("kyverno.io/v1", "ClusterPolicy", json!({"pattern": template(json!({}))})),
        object("example.com/v1", "Fleet", "x", json!({"status": {"last": template(json!({}))}})),
    ] {
        assert_eq!(found(&Usher::new(&[]).check(&object)), [""; 0], "{object}");
    }
}

#[test]
fn a_kind_one_slip_from_a_known_one_is_told_its_name() {
    let web = deployment(&pod(json!({})));
    for (api_version, kind, meant) in [
        ("apps/v1", "Deploymnet", "Deployment"),
        ("apps/v1", "deployment", "Deployment"),
        ("argoproj.io/v1alpha1", "Rollouts", "Rollout"),
    ] {
        let verdict = Usher::new(&[]).check(&merged(web.clone(), json!({"apiVersion": api_version, "kind": kind})));
        let warning = verdict.findings.iter().find(|finding| finding.rule == "unchecked-template").unwrap();
        assert_eq!(warning.help, format!("did you mean {meant:?}?"));
    }
}

#[test]
fn a_policy_adds_a_kind_and_a_wrong_path_does_not_silence_the_warning() {
    let naming = |path: &str| guarded(json!({"workloads": [{"kind": "Fleet.example.com", "templates": [path]}]}));
    assert_eq!(found(&naming("spec.groups[*].template").check(&fleet())), ["Deny priority-not-allowed"; 2]);
    assert_eq!(found(&naming("spec.group[*].template").check(&fleet())), ["Warn unchecked-template"]);
}

#[test]
fn a_policy_extends_a_known_kind_and_cannot_hide_its_templates() {
    let entry = json!({"kind": "Rollout.argoproj.io", "templates": ["spec.other", "spec.template"]});
    let high = template(json!({"priorityClassName": "high"}));
    let rollout = custom("argoproj.io/v1alpha1", "Rollout", json!({"template": high, "other": high}));
    assert_eq!(found(&guarded(json!({"workloads": [entry]})).check(&rollout)), ["Deny priority-not-allowed"; 2]);
}

#[test]
fn a_bad_entry_of_workloads_is_refused() {
    let good = json!({"kind": "Fleet.example.com", "templates": ["spec.template"]});
    let kinds =
        ["Fleet", "Deployment.apps", "fleets.example.com", "Fleet.example.com/v1"].map(|kind| json!({"kind": kind}));
    let paths = ["", ".spec.template", "spec.groups[0].template", "spec a"].map(|path| json!({"templates": [path]}));
    for change in kinds.into_iter().chain(paths).chain([json!({"templates": []}), json!({"plural": "Fleets"})]) {
        let verdict = Usher::new(&[]).check(&policy(json!({"workloads": [merged(good.clone(), change.clone())]})));
        assert_eq!(found(&verdict), ["Deny policy-invalid"], "{change}");
    }
}

#[test]
fn the_webhook_is_registered_for_custom_kinds_in_any_version() {
    let entries = json!([
        {"kind": "Fleet.example.com", "templates": ["spec.template"]},
        {"kind": "Mouse.example.com", "plural": "mice", "templates": ["spec.template"]},
    ]);
    let deployment = HostSetup { host: HostKind::Webhook, excluded_namespaces: Vec::new() };
    let required = guarded(json!({"workloads": entries})).engine.admission_requirements(&deployment).unwrap();
    let resources = &required.webhooks.iter().find(|webhook| webhook.name == "new-pods").unwrap().resources;
    for wanted in [("argoproj.io/*", "rollouts"), ("example.com/*", "fleets"), ("example.com/*", "mice")] {
        assert!(resources.iter().any(|resource| (&*resource.api_version, &*resource.plural) == wanted), "{wanted:?}");
    }
    assert_eq!(required.warnings.iter().filter(|warning| warning.contains("plural")).count(), 1);
}
