//! Slips in fields, apiVersions and Jobs' selectors.

use serde_json::{Value, json};
use usher_core::{Origin, Phase};

use crate::fixtures::*;

/// Each finding as `rule path: help`.
fn advice(object: &Value) -> Vec<String> {
    let findings = Usher::new(&[]).check(object).findings;
    findings.iter().map(|finding| format!("{} {}: {}", finding.rule, finding.path, finding.help)).collect()
}

fn with_term(term: Value) -> Value {
    pod(json!({"spec": {"affinity": {"podAntiAffinity": {REQUIRED: [merged(json!({"topologyKey": "zone"}), term)]}}}}))
}

fn on_release(release: &str) -> Usher {
    let info = object("usher.dev/v1alpha1", "ClusterInfo", "cluster", json!({"kubernetesVersion": release}));
    Usher::new(&[]).with(Origin::Cluster, &[info])
}

#[test]
fn a_field_in_the_wrong_place_is_shown_its_place() {
    let web = deployment(&pod(json!({})));
    assert_eq!(
        advice(&merged(web, json!({"spec": {"priorityClassName": "high"}}))),
        ["field-misspelt spec.priorityClassName: move it to spec.template.spec.priorityClassName"]
    );
    assert_eq!(
        advice(&pod(json!({"spec": {"podAntiAffinity": {}}}))),
        ["field-misspelt spec.podAntiAffinity: move it to spec.affinity.podAntiAffinity"]
    );
    let probed = json!({"name": "a", "image": "a", "livenessProbe": {"resources": {}}});
    assert_eq!(
        advice(&pod(json!({"spec": {"containers": [probed], "replicas": 2}}))),
        [
            "field-misspelt spec.containers[0].livenessProbe.resources: move it to spec.containers[0].resources",
            "field-misspelt spec.replicas: remove it",
        ]
    );
}

#[test]
fn a_near_miss_is_shown_its_spelling() {
    let cut_short = pod(json!({"spec": {"affinity": {"nodeAffinity": {"requiredDuringScheduling": {}}}}}));
    assert!(advice(&cut_short)[0].ends_with(&format!("did you mean {REQUIRED:?}?")));
    for (key, meant) in
        [("olerations", "tolerations"), ("node_selector", "nodeSelector"), ("priorityClass", "priorityClassName")]
    {
        assert_eq!(
            advice(&pod(json!({"spec": {key: "x"}}))),
            [format!("field-misspelt spec.{key}: did you mean {meant:?}?")]
        );
    }
}

#[test]
fn no_stranger_passes_in_a_selector() {
    assert!(advice(&with_term(json!({"labelSelector": {"app": "a"}})))[0].contains("app: put it under matchLabels"));
    let stranger = with_term(json!({"labelSelector": {"anyOf": []}}));
    assert!(advice(&stranger)[0].ends_with("anyOf: use one of: matchExpressions, matchLabels"));
    let service = object("v1", "Service", "web", json!({"spec": {"selector": {"matchLabels": {"app": "web"}}}}));
    assert_eq!(
        advice(&service),
        ["field-type spec.selector.matchLabels: write each 'key: value' directly under selector"]
    );
}

/// These came with Kubernetes 1.35 to 1.37, and some have the names of older fields.
#[test]
fn a_newer_field_and_a_patch_directive_stay_quiet() {
    let container = json!({"name": "a", "image": "a", "livenessProbe": {"httpGet": {"port": 80, "protocol": "HTTP2"}}});
    let volumes = json!([{"name": "a", "emptyDir": {"mode": 448}}, {"name": "b", "secret": {"defaultUser": 1}}]);
    let spec = json!({"containers": [container], "volumes": volumes, "schedulingGroup": {"podGroupName": "a"},
        "workloadRef": {"name": "a"}, "evictionResponders": [{"name": "a", "priority": 1}]});
    assert_eq!(advice(&pod(json!({"spec": spec}))), [""; 0]);
    assert_eq!(advice(&with_term(json!({"labelSelector": {"$patch": "replace"}}))), [""; 0]);
}

#[test]
fn a_retired_or_wrong_api_version_is_told_the_right_one() {
    let web = deployment(&pod(json!({})));
    for wrong in ["extensions/v1beta1", "apps/v1beta2", "app/v1", "v1", "apps/v2", "apps", "batch/v1", "apps.k8s.io/v1"]
    {
        let found = advice(&merged(web.clone(), json!({"apiVersion": wrong})));
        assert_eq!(found, ["api-version-unserved apiVersion: use apps/v1"], "{wrong}");
    }
    for (wrong, kind, help) in [
        ("networking.k8s.io/v1beta1", "Ingress", "use networking.k8s.io/v1"),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "use autoscaling/v2"),
        ("rbac.k8s.io/v1", "Role", "use rbac.authorization.k8s.io/v1"),
        ("core/v1", "ConfigMap", "use v1"),
        ("apps/v1", "Rollout", "use argoproj.io/v1alpha1"),
        ("policy/v1beta1", "PodSecurityPolicy", "remove the object: Kubernetes 1.34 has no such kind"),
    ] {
        assert_eq!(advice(&object(wrong, kind, "a", json!({}))), [format!("api-version-unserved apiVersion: {help}")]);
    }
    for (other, kind) in [("crd.projectcalico.org/v1", "NetworkPolicy"), ("scheduling.x-k8s.io/v1alpha1", "PodGroup")] {
        assert_eq!(advice(&object(other, kind, "a", json!({}))), [""; 0]);
    }
}

#[test]
fn an_api_version_is_judged_by_the_cluster_s_release() {
    let [beta, stable] =
        ["v1beta1", "v1"].map(|version| object(&format!("networking.k8s.io/{version}"), "ServiceCIDR", "a", json!({})));
    let help = |release, object| on_release(release).check(object).findings.pop().map(|finding| finding.help);
    assert_eq!([help("1.32", &beta), help("1.33", &stable)], [None, None]);
    assert_eq!(help("1.32", &stable).unwrap(), "use networking.k8s.io/v1beta1");
    assert_eq!(help("1.37", &beta).unwrap(), "use networking.k8s.io/v1");
}

#[test]
fn an_owner_of_a_newer_or_optional_built_in_kind_is_served() {
    let owned_by = |api_version: &str, kind: &str| {
        let reference = json!({"apiVersion": api_version, "kind": kind, "name": "a", "uid": "1"});
        object("v1", "ConfigMap", "c", json!({"metadata": {"ownerReferences": [reference]}}))
    };
    for (release, api_version, kind) in [
        ("1.37", "scheduling.k8s.io/v1beta1", "PodGroup"),
        ("1.36", "admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy"),
        ("1.37", "certificates.k8s.io/v1", "ClusterTrustBundle"),
        ("1.32", "resource.k8s.io/v1beta1", "ResourceClaim"),
    ] {
        let owned = owned_by(api_version, kind);
        assert_eq!(found(&on_release(release).check(&owned)), ["Warn owner-missing"], "{kind}");
        assert_eq!(found(&Usher::new(&[]).check(&owned)), ["Warn owner-missing"], "{kind}");
        assert_eq!(found(&on_release("1.30").check(&owned)), ["Warn owner-unserved"], "{kind}");
    }
}

#[test]
fn only_a_manual_selector_is_a_job_s_own() {
    let job = |spec: Value| {
        let template = deployment(&pod(json!({})))["spec"]["template"].clone();
        object("batch/v1", "Job", "run", json!({"spec": merged(json!({"template": template}), spec)}))
    };
    let own = json!({"selector": {"matchLabels": {"app": "web"}}});
    let verdict = |object: &Value| found(&Usher::new(&[]).check(object));
    assert_eq!(verdict(&job(own.clone())), ["Deny selector-invalid"]);
    assert_eq!(verdict(&job(merged(own.clone(), json!({"manualSelector": true})))), [""; 0]);
    assert_eq!(verdict(&job(json!({"selector": {"matchLabels": {"job-name": "run"}}}))), [""; 0]);
    let cron_job = object("batch/v1", "CronJob", "run", json!({"spec": {"jobTemplate": {"spec": job(own)["spec"]}}}));
    assert_eq!(verdict(&cron_job), ["Deny selector-invalid"]);
    // As a validating webhook sees it, with what the server has written.
    let uid = json!({"batch.kubernetes.io/controller-uid": "1"});
    let generated = job(json!({"selector": {"matchLabels": uid}, "template": {"metadata": {"labels": uid}}}));
    let request = create(&merged(generated, json!({"metadata": {"uid": "1"}})));
    assert_eq!(found(&Usher::new(&[]).review(&request, Phase::Both)), [""; 0]);
}
