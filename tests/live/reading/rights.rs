//! Forbidden is not absent.

use serde_json::json;

use crate::support::control_plane::ControlPlane;
use crate::support::objects::{object, reference_to, within};
use crate::support::webhook::eventually;

pub(super) fn policies_that_may_not_be_listed_end_the_check(plane: &ControlPlane) {
    for command in ["check pod.json", "check", "mutate pod.json", "place pod.json"] {
        plane
            .sh(&format!("KUBECONFIG=tenant usher {command} --live"))
            .exits(2)
            .says("cannot list policies.usher.dev: ");
    }
    plane.sh("KUBECONFIG=tenant usher snapshot tenant.json").exits(0).says("the snapshot has gaps");
    plane.sh("usher check --cluster tenant.json pod.json").exits(2).says("lacks some of the cluster's rules");

    // With the cluster's rules and its own presets, the tenant's namespace can be judged, and no other.
    plane
        .sh("kubectl create clusterrole rules --verb=list --resource=policies.usher.dev,clusterpodpresets.usher.dev \
            && kubectl create clusterrolebinding rules --clusterrole=rules --user=tenant")
        .exits(0);
    let check = |flags: &str| plane.sh(&format!("KUBECONFIG=tenant usher check --live pod.json {flags}"));
    eventually("the tenant may list Policies", || (check("").status == 0).then_some(()));
    check("--deny-warnings").exits(1);
    let elsewhere = within("default", crate::support::objects::pod(json!({})));
    plane
        .sh_with("KUBECONFIG=tenant usher check --live -", elsewhere.to_string())
        .exits(2)
        .says("cannot list podpresets.settings.k8s.io outside the namespace shop");
    plane.sh("KUBECONFIG=tenant usher place --live pod.json").exits(2).says("not every Node could be read");
}

pub(super) fn a_tenant_sees_its_own_namespace(plane: &ControlPlane) {
    let owner = reference_to(&plane.get("/apis/apps/v1/namespaces/shop/deployments/web"), false);
    plane
        .create(&within("shop", object("v1", "ConfigMap", "owned", json!({"metadata": {"ownerReferences": [owner]}}))));
    plane.sh("KUBECONFIG=tenant usher snapshot tenant.json").exits(0);
    // With --live, one more warning says that an installed bundle cannot be seen.
    for (source, warnings) in [("--live", 3), ("--cluster tenant.json --complete -n shop", 2)] {
        let preview = |more: &str| plane.sh(&format!("KUBECONFIG=tenant usher preview-delete {more} {source}"));
        let seen = preview("deploy/web").exits(0).says("owned").says("outside the namespace shop: forbidden");
        assert_eq!(seen.stderr.lines().filter(|line| line.starts_with("warning")).count(), warnings, "{}", seen.stderr);
        preview("node/small").exits(2).says("cannot tell whether Node \"small\" exists");
        assert!(!preview("deploy/gone").exits(2).stderr.contains("cannot tell whether Deployment"));
    }
    plane.sh("usher select team=shop tenant.json -o text").exits(0).says("Namespace shop");
}

pub(super) fn the_reader_role_is_enough(plane: &ControlPlane) {
    plane
        .sh("usher manifests --reader-role | kubectl apply -f - \
            && kubectl create clusterrolebinding reader --clusterrole=usher-reader --user=reader")
        .exits(0);
    super::write_kubeconfig(plane, "reader", json!({"user": {"as": "reader"}}));
    let usher = |command: &str| plane.sh(&format!("KUBECONFIG=reader usher {command}"));
    eventually("the role is in force", || (usher("check --live pod.json").status == 0).then_some(()));
    for command in ["check --live pod.json --deny-warnings", "place --live pod.json"] {
        assert_eq!(usher(command).exits(0).stderr, "");
    }
    // Each kind of which the module reads more than its metadata, under the server's own plural.
    let runtime = crate::support::cli::runtime(&[], &[]);
    let reading = runtime.reads(usher_runtime::requirements::Purpose::Snapshot).unwrap();
    let gaps = usher("snapshot").exits(0).json()["items"][0]["unknown"].take();
    let is_gap = |kind: &str| gaps.as_array().unwrap().iter().any(|gap| gap["kind"] == kind);
    assert!(is_gap("Secret") && !reading.kinds.iter().any(|fields| is_gap(&fields.kind.kind)), "{gaps}");
    plane.sh("KUBECONFIG=reader kubectl auth can-i create pods").exits(1);
}
