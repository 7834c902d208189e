//! The Helm chart and `usher manifests` give the same objects, and both refuse what could not work.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::cli::{Run, Scratch, objects_in};
use crate::support::https::Authority;
use crate::support::objects::{policy, preset};
use crate::support::recorded::{list, repository};

const REFRESH: &str = "USHER_REFRESH=1 cargo test --release --test harness chart::";

/// By kind and name.
type Objects = BTreeMap<String, Value>;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    let bundle = [policy(json!({"numericLabels": [{"key": "tier"}]})), preset("tz", json!({"env": [{"name": "TZ"}]}))];
    scratch.write_list("bundle.json", &bundle).write("ca.pem", Authority::new().pem());
    scratch
}

fn template(scratch: &Scratch, flags: &str) -> Run {
    scratch.sh(&format!("helm template usher $REPOSITORY/host/install/chart -n usher-system {flags}"))
}

#[track_caller]
fn by_name(printed: Run) -> Objects {
    let objects = objects_in(printed.exits(0).stdout);
    let name = |object: &Value| format!("{}/{}", object["kind"], object["metadata"]["name"]).replace('"', "");
    let named: Objects = objects.iter().map(|object| (name(object), object.clone())).collect();
    assert_eq!(named.len(), objects.len());
    named
}

/// Leaves out what has to differ: Helm makes the namespace itself, and takes the bundle as text.
fn comparable(mut objects: Objects) -> Objects {
    objects.retain(|name, _| !name.starts_with("Namespace/"));
    for object in objects.values_mut() {
        let metadata = object["metadata"].as_object_mut().unwrap();
        let annotations = metadata.entry("annotations").or_insert(json!({}));
        annotations.as_object_mut().unwrap().remove("helm.sh/resource-policy");
    }
    if let Some(bundle) = objects.get_mut("ConfigMap/usher-bundle") {
        let files = bundle["data"].as_object().unwrap().values();
        bundle["data"] = files.flat_map(|text| objects_in(text.as_str().unwrap())).collect();
    }
    objects
}

/// One rule a line.
fn refresh_rules(scratch: &Scratch) {
    for (file, flag, role) in [("rules", "", "usher"), ("reader-rules", "--reader-role", "usher-reader")] {
        let role = &by_name(scratch.sh(&format!("usher manifests {flag}")))[&format!("ClusterRole/{role}")];
        let rules: String = list(&role["rules"]).iter().map(|rule| format!("- {rule}\n")).collect();
        let text = format!("# What the module requires without a Policy. Written by:\n# {REFRESH}\n{rules}");
        let path = repository().join(format!("host/install/chart/files/{file}.yaml"));
        if std::env::var_os("USHER_REFRESH").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == text, "the chart's rights are out of date; run\n{REFRESH}");
    }
}

#[test]
fn the_chart_renders_what_usher_manifests_prints() {
    let scratch = scratch();
    refresh_rules(&scratch);
    let cases = [
        ("", ""),
        ("--cert-manager --audit", "--set certificate.source=cert-manager,mode=audit"),
        (
            "--ca ca.pem --report-only",
            "--set certificate.source=provided,mode=report-only --set-file certificate.ca=ca.pem",
        ),
        ("-b bundle.json -n shop", "--set-file bundle=bundle.json --set bundleNamespace=shop"),
        ("--host-network --port 9443 --replicas 3", "--set hostNetwork=true,port=9443,replicas=3"),
        ("--host-network --replicas 1", "--set hostNetwork=true,replicas=1"),
        (
            "--image example.com/usher:7 --failure-policy ignore",
            "--set-string image.repository=example.com/usher,image.tag=7,failurePolicy=Ignore",
        ),
        (
            "--install-namespace kube-system --excluded-namespace a --excluded-namespace kube-system",
            "-n kube-system --set 'excludedNamespaces={a,kube-system}'",
        ),
    ];
    for (flags, values) in cases {
        let printed = comparable(by_name(scratch.sh(&format!("usher manifests {flags}"))));
        let rendered = comparable(by_name(template(&scratch, values)));
        assert_eq!(rendered.keys().collect::<Vec<_>>(), printed.keys().collect::<Vec<_>>(), "{flags}");
        for (name, object) in &printed {
            let difference = json_patch::diff(&rendered[name], object);
            assert!(difference.is_empty(), "with {flags:?}, the chart's {name} needs {difference}");
        }
    }
}

#[test]
fn the_values_that_only_the_chart_has_reach_the_objects() {
    let scratch = scratch();
    let rule = json!({"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["get", "list"]});
    let placement = json!({
        "nodeSelector": {"pool": "system"},
        "tolerations": [{"operator": "Exists"}],
        "affinity": {"nodeAffinity": {}},
        "topologySpreadConstraints": [{"topologyKey": "zone"}],
        "imagePullSecrets": [{"name": "pull"}],
        "priorityClassName": "platform",
    });
    let digest = format!("sha256:{}", "a".repeat(64));
    let others = json!({
        "image": {"digest": digest},
        "resources": {"limits": {"memory": "2Gi"}},
        "podLabels": {"team": "platform", "app.kubernetes.io/name": "other"},
        "extraArgs": ["--max-reviews=64"],
        "rbac": {"extraRules": [rule]},
        "serviceMonitor": {"enabled": true, "labels": {"release": "prometheus"}},
    });
    scratch.write("placement.json", placement.to_string()).write("others.json", others.to_string());
    let objects = by_name(template(&scratch, "-f placement.json -f others.json"));
    let pod = &objects["Deployment/usher"]["spec"]["template"];
    placement.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&pod["spec"][field], value));
    assert_eq!(pod["metadata"]["labels"]["team"], "platform");
    assert_eq!(pod["metadata"]["labels"]["app.kubernetes.io/name"], "usher");
    let container = &pod["spec"]["containers"][0];
    assert_eq!(container["image"], format!("usher@{digest}"));
    assert_eq!(container["resources"]["limits"]["memory"], "2Gi");
    assert_eq!(list(&container["args"]).last().unwrap(), "--max-reviews=64");
    assert_eq!(list(&objects["ClusterRole/usher"]["rules"]).last().unwrap(), &rule);
    assert!(!objects.contains_key("ResourceQuota/usher"));
    let endpoint = &objects["ServiceMonitor/usher"]["spec"]["endpoints"][0];
    assert_eq!(endpoint["port"], objects["Service/usher"]["spec"]["ports"][0]["name"]);
    assert!(
        objects.contains_key(&format!("Secret/{}", endpoint["tlsConfig"]["ca"]["secret"]["name"].as_str().unwrap()))
    );
}

#[test]
fn wrong_values_and_flags_are_refused() {
    let scratch = scratch();
    scratch.sh("helm lint --strict $REPOSITORY/host/install/chart").exits(0);
    for (values, cause) in [
        ("--set replica=3", "replica"),
        ("--set failurePolicy=fail", "failurePolicy"),
        ("--set 'excludedNamespaces={Bad NS}'", "excludedNamespaces"),
        ("--set certificate.source=provided", "certificate.ca must hold PEM"),
    ] {
        template(&scratch, values).exits(1).says(cause);
    }
    for (flags, cause) in [
        ("--install-namespace 'Bad NS'", "lowercase letters"),
        ("--excluded-namespace a.b", "lowercase letters"),
        ("--url https://", "a host"),
        ("--url http://usher.example", "https://"),
        ("--url https://usher.example:x", "port"),
        ("--url 'https://usher.example/?a'", "query"),
        ("--url https://me@usher.example", "user"),
        ("--image ''", "image"),
        ("--static-registration", "--cert-manager"),
        ("--audit --report-only", "cannot be used with"),
    ] {
        scratch.sh(&format!("usher manifests {flags}")).exits(2).says(cause);
    }
}

#[test]
fn a_mode_for_an_outside_server_says_where_it_belongs() {
    for mode in ["--audit", "--report-only"] {
        let manifests = format!("usher manifests --url https://usher.example {mode}");
        Scratch::new().sh(&manifests).exits(0).says(&format!("start `usher serve` with {mode}"));
    }
}

#[test]
fn two_runs_print_the_same_bytes_and_no_key() {
    let [first, second] = [(); 2].map(|()| Scratch::new().sh("usher manifests"));
    assert_eq!(first.stdout, second.stdout);
    let objects = by_name(first);
    assert!(objects.values().all(|object| object["data"].is_null() && object["webhooks"].is_null()));
    for (name, object) in objects {
        assert_eq!(object["metadata"]["labels"]["app.kubernetes.io/version"], env!("CARGO_PKG_VERSION"), "{name}");
    }
}

#[test]
fn a_static_registration_is_whole_and_usher_may_not_change_it() {
    let objects = by_name(Scratch::new().sh("usher manifests --static-registration --cert-manager"));
    let webhook = &objects["MutatingWebhookConfiguration/usher"]["webhooks"][0];
    let excluded = &webhook["namespaceSelector"]["matchExpressions"][0]["values"];
    assert_eq!(*excluded, json!(["kube-system", "usher-system", "cert-manager"]));
    for rule in list(&objects["ClusterRole/usher"]["rules"]) {
        assert!(rule["apiGroups"] != json!(["admissionregistration.k8s.io"]) || rule["verbs"] == json!(["get"]));
    }
    assert!(!objects["Deployment/usher"].to_string().contains("--register"));
}

#[test]
fn the_chart_gets_a_whole_folder_as_one_checked_file() {
    let scratch = scratch();
    scratch.sh("mkdir -p policy/presets policy/tests && echo 'kind: Suite' > policy/tests/suite.yaml").exits(0);
    let (rules, zone) = (policy(json!({})), preset("tz", json!({"env": [{"name": "NO", "value": "0644"}]})));
    scratch.write("policy/policy.yml", rules.to_string()).write("policy/presets/tz.json", zone.to_string());
    scratch.sh("usher manifests -b policy --bundle-only > bundle.yaml").exits(0);
    let rendered = comparable(by_name(template(&scratch, "--set-file bundle=bundle.yaml")));
    assert_eq!(rendered["ConfigMap/usher-bundle"]["data"], json!([rules, zone]));

    scratch.sh("usher manifests -b policy -n shop --bundle-only").exits(0).says("--set bundleNamespace=shop");

    scratch.write("policy/policy.yml", policy(json!({"prority": {}})).to_string());
    assert_eq!(scratch.sh("usher manifests -b policy --bundle-only").exits(2).says("prority").stdout, "");
    scratch.sh("usher manifests").exits(0).says("you gave no --bundle").says("pass it with --image");
    assert!(!scratch.sh("usher manifests --image example.com/usher:7").exits(0).stderr.contains("--image"));
    assert!(!scratch.sh("usher manifests -b bundle.json").exits(0).stderr.contains("no --bundle"));
    scratch.sh("usher manifests --bundle-only").exits(2).says("needs a bundle");
}

#[test]
fn the_charts_notes_tell_of_a_missing_bundle() {
    let scratch = scratch();
    let notes = |flags: &str| {
        scratch.sh(&format!("helm install usher $REPOSITORY/host/install/chart --dry-run=client {flags}")).exits(0)
    };
    notes("").says("has no bundle");
    assert!(!notes("--set-file bundle=bundle.json").stdout.contains("has no bundle"));
}
