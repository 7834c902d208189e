//! `--live` and `usher snapshot`, for users with few rights and on clusters that are not well.

mod connection;
mod oidc;
mod rights;
mod snapshots;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use crate::support::cli::{Scratch, objects_in};
use crate::support::control_plane::ControlPlane;
use crate::support::objects::{deployment, merged, node, object, pod, within};

type Scenario = fn(&ControlPlane);

/// They share a control plane, which takes most of the time. Each leaves it fit for the next.
#[test]
fn a_cluster_is_read_as_kubectl_reads_it_and_what_is_missing_is_said() {
    let scenarios: [Scenario; 13] = [
        connection::the_namespace_is_the_context_s,
        connection::a_version_1_client_certificate_logs_in,
        connection::proxies_are_taken_as_kubectl_takes_them,
        connection::what_cannot_be_used_is_named,
        oidc::an_expired_token_is_renewed_and_saved,
        rights::policies_that_may_not_be_listed_end_the_check,
        rights::a_tenant_sees_its_own_namespace,
        rights::the_reader_role_is_enough,
        snapshots::the_version_is_the_server_s_unless_one_is_named,
        snapshots::the_presets_of_an_operator_are_kept_whole,
        snapshots::an_invalid_policy_ends_the_check_and_its_snapshot_opens,
        snapshots::a_list_that_expires_is_read_again,
        snapshots::a_dead_aggregated_api_is_marked_unknown,
    ];
    let authority = connection::client_authority();
    let client_ca = format!("--client-ca-file={}", authority.path("ca.pem").display());
    let plane = ControlPlane::start(&[&client_ca, "--watch-cache=false", "--etcd-compaction-interval=2s"]);
    plane.sh(&format!("cp {}/client.* .", authority.path("").display())).exits(0);
    populate(&plane);
    let failed = scenarios.iter().filter(|scenario| catch_unwind(AssertUnwindSafe(|| scenario(&plane))).is_err());
    assert_eq!(failed.count(), 0, "scenarios failed, each with its message above");
}

/// usher's definitions without a webhook, a node, and a Deployment in `shop`, where the tenant may do anything.
fn populate(plane: &ControlPlane) {
    let mut objects = objects_in(Scratch::new().sh("usher manifests").exits(0).stdout);
    objects.retain(|object| object["kind"] == "CustomResourceDefinition");
    objects.extend([
        object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"team": "shop"}}})),
        node("small", json!({"status": {"allocatable": {"pods": "3"}}})),
        within("shop", deployment(&pod(json!({})))),
    ]);
    objects.iter().for_each(|object| drop(plane.create(object)));
    plane.scratch.write("pod.json", pod(json!({})).to_string());
    plane
        .sh("kubectl create rolebinding tenant -n shop --clusterrole=cluster-admin --user=tenant \
            && kubectl --kubeconfig tenant config set-context local --namespace=shop \
            && kubectl wait --for=condition=Established crd --all --timeout=180s")
        .exits(0);
}

/// A custom kind that keeps whatever it is given.
fn define(plane: &ControlPlane, group: &str, kind: &str) {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let versions = json!([{"name": "v1alpha1", "served": true, "storage": true, "schema": schema}]);
    let spec =
        json!({"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions});
    let name = format!("{plural}.{group}");
    let more = json!({"metadata": {"annotations": {"api-approved.kubernetes.io": "unapproved"}}, "spec": spec});
    plane.create(&object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &name, more));
    plane.sh(&format!("kubectl wait --for=condition=Established crd/{name} --timeout=180s")).exits(0);
}

fn admin_kubeconfig(plane: &ControlPlane) -> Value {
    serde_json::from_str(&plane.scratch.read("admin")).unwrap()
}

fn port_of(plane: &ControlPlane) -> u16 {
    let server = admin_kubeconfig(plane)["clusters"][0]["cluster"]["server"].take();
    server.as_str().unwrap().rsplit(':').next().unwrap().parse().unwrap()
}

/// The admin's kubeconfig with changes to its `cluster` and its `user`.
fn write_kubeconfig(plane: &ControlPlane, name: &str, changes: Value) {
    let mut config = admin_kubeconfig(plane);
    for (part, change) in changes.as_object().unwrap() {
        let entry = &mut config[format!("{part}s")][0][part];
        *entry = merged(entry.take(), change.clone());
    }
    plane.scratch.write(name, config.to_string());
}
