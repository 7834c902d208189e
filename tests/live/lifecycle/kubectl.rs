//! With `usher manifests` and kubectl.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{CONFIGURATIONS, Cluster, Pods, Provider, VALIDATING, with_traffic};
use crate::support::cli::objects_in;
use crate::support::control_plane::path_of;
use crate::support::https::Authority;
use crate::support::objects::{merged, named, object, pod_of, policy, preset, within};
use crate::support::recorded::repository;
use crate::support::webhook::eventually;

const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/usher-system/deployments/usher";

#[test]
fn a_first_install_a_restart_and_a_removal_refuse_no_pod() {
    with_traffic(Provider::Gke, Pods::FromBinary, |cluster| {
        // Several times what client-side apply takes in one ConfigMap.
        let padding = |index| {
            let env = json!({"env": [{"name": "PAD", "value": "<\"".repeat(2_000)}]});
            within("elsewhere", preset(&format!("pad-{index}"), env))
        };
        cluster.plane.scratch.write_list("padding.json", &(0..45).map(padding).collect::<Vec<_>>());
        cluster.node.is_cut_off.store(true, Ordering::Relaxed);
        cluster.sh("usher manifests -b bundle.json -b padding.json > usher.yaml; kubectl apply -f usher.yaml");
        cluster.sh("kubectl -n usher-system rollout status deployment/usher --timeout=170s");
        eventually("usher probes", || (cluster.registered("name") == ["probe.validate.usher.dev"]).then_some(()));
        cluster.traffic.await_unguarded();
        cluster.node.is_cut_off.store(false, Ordering::Relaxed);
        cluster.await_rollout();

        applying_again_changes_nothing(cluster);
        protect_takes_effect(cluster);
        cluster.sh("kubectl -n usher-system rollout restart deployment/usher");
        cluster.await_rollout();
        the_emergency_removal_stays_done(cluster);

        cluster.traffic.removing(|| {
            cluster.sh(&format!("kubectl delete {CONFIGURATIONS} usher"));
            cluster.sh(
                "usher manifests -b bundle.json -b padding.json --uninstall | kubectl delete --ignore-not-found -f -",
            );
        });
        cluster.assert_removed();
    });
}

fn applying_again_changes_nothing(cluster: &Cluster) {
    let state = || {
        let secret = cluster.plane.get("/api/v1/namespaces/usher-system/secrets/usher-certificate")["data"].take();
        json!([cluster.generations(), secret, cluster.plane.get(DEPLOYMENT)["metadata"]["generation"]])
    };
    let before = state();
    cluster.sh("kubectl diff -f usher.yaml; kubectl apply -f usher.yaml");
    assert_eq!(state(), before);
    cluster.sh("kubectl apply --server-side -f usher.yaml; kubectl diff --server-side -f usher.yaml");
    assert_eq!(json!([state()[0], state()[1]]), json!([before[0], before[1]]));
}

fn protect_takes_effect(cluster: &Cluster) {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim =
        cluster.plane.create(&within("shop", object("v1", "PersistentVolumeClaim", "data", json!({"spec": spec}))));
    let delete = || cluster.plane.call("DELETE", &format!("{}?dryRun=All", path_of(&claim)), &Value::Null);
    delete().unwrap();
    cluster.plane.apply(&[named("keep", policy(json!({"protect": [{"kinds": ["PersistentVolumeClaim"]}]})))]).exits(0);
    let applied = Instant::now();
    let (_, message) = eventually("the claim is protected", || delete().err());
    println!("protect took effect after {:?}", applied.elapsed());
    assert!(applied.elapsed() < Duration::from_secs(5) && message.contains("[delete-protected]"), "{message}");
}

fn the_emergency_removal_stays_done(cluster: &Cluster) {
    for forbidden in
        ["create validatingwebhookconfigurations", "patch mutatingwebhookconfigurations/other", "get secrets/other"]
    {
        let account = "system:serviceaccount:usher-system:usher";
        cluster.plane.sh(&format!("kubectl auth can-i -n usher-system --as={account} {forbidden}")).exits(1).says("no");
    }
    cluster.traffic.removing(|| drop(cluster.sh(&format!("kubectl delete {CONFIGURATIONS} usher"))));
    assert_eq!(cluster.sh(&format!("kubectl get {CONFIGURATIONS} -o name")).stdout, "");
    cluster.sh("kubectl apply --server-side -f usher.yaml");
    cluster.await_rollout();
}

#[test]
fn an_upgrade_from_the_release_and_renewals_refuse_no_pod() {
    with_traffic(Provider::Stock, Pods::FromBinary, |cluster| {
        // The release refused pods until its rollout had ended, so its webhooks come after that.
        let released = released_install();
        let (server, webhooks) = released.split_last_chunk::<2>().unwrap();
        cluster.plane.apply(server).exits(0);
        cluster.sh("kubectl wait --for=condition=Established crd --all; kubectl apply -f bundle.json");
        cluster.sh("kubectl -n usher-system rollout status deployment/usher --timeout=170s");
        eventually("the Service has an endpoint", || cluster.node.endpoints.next());
        cluster.plane.apply(webhooks).exits(0);
        cluster.await_rollout();

        cluster.sh(&upgrade_step_of_the_manual());
        cluster.sh("usher manifests | kubectl apply -f -");
        cluster.await_rollout();
        assert_eq!(cluster.node.certificates.lock().unwrap().len(), 2);

        replicas_that_disagree_do_not_fight(cluster);
        certificates_are_renewed(cluster);
    });
}

fn released_install() -> Vec<Value> {
    let authority = Authority::new();
    let [certificate, key] = authority.issue_to("usher.usher-system.svc");
    let mut text = std::fs::read_to_string(repository().join("tests/compatibility/install.yaml")).unwrap();
    for (placeholder, pem) in [("$CERTIFICATE", certificate), ("$KEY", key), ("$AUTHORITY", authority.pem())] {
        text = text.replace(placeholder, &BASE64_STANDARD.encode(pem));
    }
    objects_in(text.into_bytes())
}

fn upgrade_step_of_the_manual() -> String {
    let page = std::fs::read_to_string(repository().join("docs/webhook.md")).unwrap();
    let step = &page[page.find("kubectl patch ").unwrap()..];
    step[..step.find("\n```").unwrap()].into()
}

/// A pod of the Deployment, with one more argument.
fn pod_with(cluster: &Cluster, argument: &str) -> Value {
    let mut pod = within("usher-system", pod_of(&cluster.plane.get(DEPLOYMENT)));
    pod["spec"]["containers"][0]["args"].as_array_mut().unwrap().push(argument.into());
    merged(pod, json!({"metadata": {"name": "other"}}))
}

/// As in a rollout that is stuck, and then rolled back.
fn replicas_that_disagree_do_not_fight(cluster: &Cluster) {
    let fails_closed = || cluster.registered("failurePolicy").contains(&json!("Fail"));
    let other = cluster.plane.create(&pod_with(cluster, "--failure-policy=ignore"));
    eventually("the newest replica registers", || (!fails_closed()).then_some(()));
    let before = cluster.generations();
    cluster.await_passes();
    assert_eq!(cluster.generations(), before);
    cluster.plane.call("DELETE", &path_of(&other), &Value::Null).unwrap();
    eventually("the remaining replicas register again", || fails_closed().then_some(()));
}

fn certificates_are_renewed(cluster: &Cluster) {
    let argument =
        json!([{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--certificate-lifetime=24"}]);
    let served = || cluster.node.certificates.lock().unwrap().len();
    let bundle = || cluster.plane.get(VALIDATING)["webhooks"][0]["clientConfig"]["caBundle"].take();
    let (served_before, bundle_before) = (served(), bundle());
    cluster.sh(&format!("kubectl -n usher-system patch deployment usher --type=json -p '{argument}'"));
    cluster.await_rollout();
    eventually("four certificates have been served", || (served() >= served_before + 4).then_some(()));
    assert_ne!(bundle(), bundle_before);
    cluster.traffic.await_judged();
}
