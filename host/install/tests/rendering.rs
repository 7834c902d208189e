//! The objects for a made-up module, which shares no kind with usher's own.
#![cfg(test)]

use serde_json::{Value, json};
use usher_install::{Bundle, Certificate, Endpoint, Error, FailurePolicy, Installation, Kubewarden, Mode};
use usher_install::{Registration, Trust, policy_rules};
use usher_runtime::requirements::{AdmissionRequirements, MatchCondition, Operation, Webhook};
use usher_runtime::{Collection, Phase};

fn collection(api_version: &str, kind: &str) -> Collection {
    let plural = format!("{}s", kind.to_lowercase());
    Collection { api_version: api_version.into(), kind: kind.into(), plural, namespace: String::new() }
}

fn requirements() -> AdmissionRequirements {
    let [boat, dock, tide] =
        [collection("sea.example/v2", "Boat"), collection("sea.example/v2", "Dock"), collection("v1", "Tide")];
    let paint = Webhook {
        name: "paint".into(),
        phase: Phase::Mutate,
        operations: vec![Operation::Create, Operation::Update],
        resources: vec![dock.clone(), tide.clone(), boat.clone(), dock.clone()],
        conditions: vec![MatchCondition { name: "afloat".into(), expression: "object.afloat".into() }],
        may_fail_open: false,
        all_namespaces: false,
        background_audit: false,
    };
    let guard = Webhook {
        name: "guard".into(),
        phase: Phase::Validate,
        operations: vec![Operation::Delete],
        resources: vec![boat.clone()],
        conditions: Vec::new(),
        may_fail_open: false,
        all_namespaces: true,
        background_audit: false,
    };
    let advise = Webhook { name: "advise".into(), may_fail_open: true, all_namespaces: false, ..guard.clone() };
    AdmissionRequirements {
        webhooks: vec![paint, guard, advise],
        watches: vec![tide],
        gets: vec![dock, boat.clone()],
        lists: vec![boat],
        access_reviews: false,
        warnings: Vec::new(),
        needs_cluster: None,
    }
}

fn installation() -> Installation {
    Installation::new("harbour".into(), "usher:test".into())
}

fn render(installation: &Installation) -> Vec<Value> {
    installation.objects(&requirements()).unwrap().iter().map(|json| serde_json::from_str(json).unwrap()).collect()
}

fn of_kind<'o>(objects: &'o [Value], kind: &str) -> &'o Value {
    objects.iter().rfind(|object| object["kind"] == kind).unwrap_or_else(|| panic!("no {kind}"))
}

/// One field of each webhook, the mutating ones first.
fn of_each_webhook(objects: &[Value], field: &str) -> Value {
    let webhooks = objects.iter().filter_map(|object| object["webhooks"].as_array()).flatten();
    webhooks.map(|webhook| webhook[field].clone()).collect()
}

#[test]
fn a_webhook_is_registered_as_it_is_required() {
    let mut registration = Registration::new(Endpoint::Url("https://usher.example/".into()), Trust::SystemRoots);
    registration.excluded_namespaces = vec!["harbour".into()];
    let operations = json!(["CREATE", "UPDATE"]);
    let expected = json!([{
        "name": "paint.mutate.usher.dev",
        "admissionReviewVersions": ["v1"],
        "clientConfig": {"url": "https://usher.example/mutate"},
        "failurePolicy": "Fail",
        "matchConditions": [{"name": "afloat", "expression": "object.afloat"}],
        "matchPolicy": "Equivalent",
        "namespaceSelector": {
            "matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["harbour"]}],
        },
        "reinvocationPolicy": "IfNeeded",
        "rules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["tides"], "operations": operations},
            {"apiGroups": ["sea.example"], "apiVersions": ["v2"], "resources": ["boats", "docks"], "operations": operations},
        ],
        "sideEffects": "None",
        "timeoutSeconds": 5,
    }]);
    assert_eq!(json!(registration.mutating(&requirements()).webhooks), expected);
}

#[test]
fn a_namespace_selector_is_left_out_or_empty_where_nothing_is_excluded() {
    let mut installation = installation();
    installation.excluded_namespaces.clear();
    assert_eq!(of_each_webhook(&render(&installation), "namespaceSelector"), json!([{}, null, {}]));
}

#[test]
fn only_what_can_patch_or_deny_fails_closed_unless_told_otherwise() {
    let cases = [
        (Mode::Enforce, None, ["Fail", "Fail", "Ignore"]),
        (Mode::Audit, None, ["Fail", "Ignore", "Ignore"]),
        (Mode::Audit, Some(FailurePolicy::Fail), ["Fail"; 3]),
        (Mode::Enforce, Some(FailurePolicy::Ignore), ["Ignore"; 3]),
    ];
    for (mode, failure_policy, expected) in cases {
        let mut installation = installation();
        installation.mode = mode;
        installation.failure_policy = failure_policy;
        assert_eq!(of_each_webhook(&render(&installation), "failurePolicy"), json!(expected), "{installation:?}");
    }
}

#[test]
fn the_role_grants_what_is_required_and_no_more() {
    let expected = json!([
        {"apiGroups": [""], "resources": ["tides"], "verbs": ["get", "list", "watch"]},
        {"apiGroups": ["sea.example"], "resources": ["boats", "docks"], "verbs": ["get"]},
        {"apiGroups": ["sea.example"], "resources": ["boats"], "verbs": ["list"]},
        {
            "apiGroups": ["admissionregistration.k8s.io"],
            "resources": ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"],
            "resourceNames": ["usher"],
            "verbs": ["get"],
        },
    ]);
    assert_eq!(of_kind(&render(&installation()), "ClusterRole")["rules"], expected);
    assert_eq!(
        json!(policy_rules(&AdmissionRequirements { access_reviews: true, ..requirements() })[3..4]),
        json!([{"apiGroups": ["authorization.k8s.io"], "resources": ["subjectaccessreviews"], "verbs": ["create"]}])
    );
}

#[test]
fn the_webhooks_trust_the_secret_that_the_pods_mount() {
    let mut installation = installation();
    let objects = render(&installation);
    let secret = of_kind(&objects, "Secret");
    let mounted = &of_kind(&objects, "Deployment")["spec"]["template"]["spec"]["volumes"][0]["secret"]["secretName"];
    assert_eq!(&secret["metadata"]["name"], mounted);
    assert_eq!(
        of_each_webhook(&objects, "clientConfig")[0]["caBundle"].as_str().unwrap(),
        secret["data"]["ca.crt"].as_str().unwrap()
    );

    installation.certificate = Certificate::CertManager;
    let objects = render(&installation);
    let certificate = of_kind(&objects, "Certificate");
    assert_eq!(certificate["metadata"]["name"], "usher");
    assert_eq!(
        certificate["spec"],
        json!({"dnsNames": ["usher.harbour.svc"], "secretName": mounted, "issuerRef": {"name": "usher"}})
    );
    assert_eq!(
        of_kind(&objects, "ValidatingWebhookConfiguration")["metadata"]["annotations"],
        json!({"cert-manager.io/inject-ca-from": "harbour/usher"})
    );
}

#[test]
fn with_a_url_nothing_is_deployed_and_the_webhooks_come_last() {
    let mut installation = installation();
    installation.url = Some("https://usher.example".into());
    installation.certificate = Certificate::Provided { ca: None };
    let objects = render(&installation);
    let mut kinds: Vec<_> = objects.iter().map(|object| object["kind"].as_str().unwrap()).collect();
    kinds.dedup();
    let expected = [
        "CustomResourceDefinition",
        "Namespace",
        "ServiceAccount",
        "ClusterRole",
        "ClusterRoleBinding",
        "MutatingWebhookConfiguration",
        "ValidatingWebhookConfiguration",
    ];
    assert_eq!(kinds, expected);
}

#[test]
fn a_bundle_must_fit_in_a_config_map() {
    let mut installation = installation();
    installation.bundle = Some(Bundle { list: " ".repeat(1 << 20), default_namespace: "default".into() });
    assert!(matches!(installation.objects(&requirements()), Err(Error::BundleTooLarge)));
}

#[test]
fn kubewarden_is_granted_each_kind_that_is_looked_up_once() {
    let mut requirements = requirements();
    requirements.lists.push(Collection { kind: String::new(), ..collection("sea.example/v2", "Buoy") });
    let bundle = vec![json!({"kind": "Policy"})];
    let policies = json!(Kubewarden::new("file:///usher.wasm".into(), bundle.clone()).policies(&requirements));
    for (index, phase) in ["mutate", "validate"].into_iter().enumerate() {
        let spec = &policies[index]["spec"];
        assert_eq!(spec["settings"], json!({"phase": phase, "objects": bundle}));
        assert_eq!(spec["mutating"], phase == "mutate");
        assert_eq!(
            spec["contextAwareResources"],
            json!([{"apiVersion": "sea.example/v2", "kind": "Boat"}, {"apiVersion": "sea.example/v2", "kind": "Dock"}])
        );
    }
    assert_eq!(policies[1]["spec"]["rules"][0]["operations"], json!(["DELETE"]));
}
