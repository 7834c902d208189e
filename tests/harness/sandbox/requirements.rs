//! The optional interface `requirements`: a module that has it is asked, and one without is still served.

use std::time::Duration;

use serde_json::json;
use usher_runtime::requirements::{GroupKind, Host, HostSetup, KubewardenSetup, Purpose};
use usher_runtime::{Collection, Component, Error, Limits, Origin, Phase, Runtime};
use wit_parser::Resolve;

use super::misbehaving_as;
use crate::support::cli::{COMPONENT, Scratch, objects_in};
use crate::support::objects::{pod, policy, preset};
use crate::support::recorded::{bytes, list, repository};

/// The built-in component inside one that passes on only the exports of the released world.
fn with_only_the_released_world() -> Vec<u8> {
    const PREAMBLE: usize = 8;
    let wrapper = wat::parse_str(
        r#"(component
            (component)
            (instance (instantiate 0))
            (export "usher:policy/types@0.1.0" (instance 0 "usher:policy/types@0.1.0"))
            (export "usher:policy/engine@0.1.0" (instance 0 "usher:policy/engine@0.1.0")))"#,
    )
    .unwrap();
    // The first section is an id, a length of one byte and the empty component, which gives way to ours.
    let (before, after) = (&wrapper[..=PREAMBLE], &wrapper[2 * PREAMBLE + 2..]);
    let leb128 = [0, 7, 14, 21].map(|shift| (COMPONENT.len() >> shift) as u8 | 0x80);
    [before, &leb128, &[0], COMPONENT, after].concat()
}

fn runtime_of(wasm: &[u8]) -> Runtime {
    Runtime::new(Component::compile(wasm).unwrap(), Limits { time: Duration::from_secs(60), ..Limits::default() })
}

fn setup(host: Host) -> HostSetup {
    HostSetup { host, excluded_namespaces: vec!["kube-system".into()] }
}

fn plurals(collections: &[Collection]) -> Vec<&str> {
    collections.iter().map(|collection| &*collection.plural).collect()
}

#[test]
fn a_module_of_the_first_release_gets_the_requirements_of_that_release() {
    let runtime = runtime_of(&with_only_the_released_world());
    let protect = policy(json!({"protect": [{"kinds": ["PersistentVolumeClaim"], "ownerKinds": ["Node"]}]}));
    assert_eq!(runtime.load(Origin::Bundle, "default", bytes(&[protect])).unwrap(), []);

    let required = runtime.admission_requirements(&setup(Host::Webhook)).unwrap();
    let validating = || required.webhooks.iter().filter(|webhook| webhook.phase == Phase::Validate);
    assert_eq!(
        validating().map(|webhook| (&*webhook.name, webhook.may_fail_open, webhook.all_namespaces)).collect::<Vec<_>>(),
        [
            ("new-pods", false, false),
            ("pods", false, false),
            ("policies", false, true),
            ("owners", true, false),
            ("classes", true, false),
            ("protect", false, false),
        ]
    );
    assert_eq!(
        plurals(&validating().next_back().unwrap().resources),
        ["persistentvolumeclaims", "namespaces", "customresourcedefinitions"]
    );
    assert_eq!(required.warnings, ["protect names nodes, whose deletes are never sent to a webhook"]);
    assert_eq!(plurals(&required.lists), ["persistentvolumeclaims", "pods"]);
    assert_eq!(
        plurals(&required.watches),
        ["namespaces", "priorityclasses", "podpresets", "clusterpodpresets", "policies"]
    );
    let kubewarden = Host::Kubewarden(KubewardenSetup { stored_presets: false });
    assert_eq!(runtime.admission_requirements(&setup(kubewarden)).unwrap().watches, []);

    let snapshot = runtime.reads(Purpose::Snapshot).unwrap();
    assert_eq!(snapshot.kinds[0].kind, GroupKind::of("v1", "Pod"));
    assert!(snapshot.all_kinds && snapshot.skipped.contains(&GroupKind::of("events.k8s.io/v1", "Event")));
    assert_eq!(
        runtime.manifest_kinds().unwrap().iter().map(|kind| &*kind.kind).collect::<Vec<_>>(),
        ["PriorityClass", "PodPreset", "ClusterPodPreset", "Namespace"]
    );
}

#[test]
fn a_module_of_the_first_release_serves_check_and_manifests() {
    let scratch = Scratch::new();
    let conflicting = pod(json!({"spec": {"containers": [{"name": "web", "image": "web", "env": [{"name": "TZ"}]}]}}));
    scratch
        .write("released.wasm", with_only_the_released_world())
        .write_list("app.json", &[preset("tz", json!({"env": [{"name": "TZ", "value": "UTC"}]})), conflicting]);
    // The preset counts only if the host knows to load it from among the manifests.
    scratch.sh("usher check app.json --module released.wasm").exits(0).says("preset-conflict");

    let installed = scratch.sh("usher manifests --url https://127.0.0.1:8443 --module released.wasm").exits(0).stdout;
    let installed = objects_in(installed);
    let mutating = installed.iter().find(|object| object["kind"] == "MutatingWebhookConfiguration").unwrap();
    assert_eq!(
        list(&mutating["webhooks"]).iter().map(|webhook| &webhook["name"]).collect::<Vec<_>>(),
        ["new-pods.mutate.usher.dev", "pods.mutate.usher.dev"]
    );
}

#[test]
fn a_module_that_exports_the_interface_is_asked_and_its_failure_is_not_hidden() {
    let mut resolve = Resolve::new();
    let (package, _) = resolve.push_dir(repository().join("wit")).unwrap();
    let runtime = runtime_of(&misbehaving_as(&resolve, resolve.select_world(&[package], Some("full-policy")).unwrap()));
    assert!(matches!(runtime.reads(Purpose::Watch), Err(Error::Trapped(_))));
    assert!(matches!(runtime.manifest_kinds(), Err(Error::Trapped(_))));
}
