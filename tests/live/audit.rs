//! `usher audit` keeps reports in a real cluster, with the arguments and the rights that the chart gives it.

use serde_json::{Value, json};

use crate::support::cli::objects_in;
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::recorded::{list, plural};
use crate::support::webhook::eventually;

/// No package has the upstream definitions. USHER_REPORT_DEFINITIONS names a folder with them, for a run by hand.
fn define(plane: &ControlPlane, api_version: &str, kind: &str) {
    if let Ok(folder) = std::env::var("USHER_REPORT_DEFINITIONS") {
        plane.sh(&format!("kubectl apply --server-side -f {folder}")).exits(0);
    } else {
        let (group, version) = api_version.split_once('/').unwrap();
        for (kind, scope) in [(kind.to_owned(), "Namespaced"), (format!("Cluster{kind}"), "Cluster")] {
            let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
            let spec = json!({"group": group, "scope": scope, "names": {"kind": kind, "plural": plural(&kind)}, "versions": [{"name": version, "served": true, "storage": true, "schema": schema}]});
            plane.create(&object(
                "apiextensions.k8s.io/v1",
                "CustomResourceDefinition",
                &format!("{}.{group}", plural(&kind)),
                json!({"spec": spec}),
            ));
        }
    }
    plane.sh("kubectl wait --for=condition=Established crd --all").exits(0);
}

/// Applies what the chart renders for the audit, and gives the CronJob's command line.
fn install(plane: &ControlPlane, reports: &str) -> String {
    let values = format!("--set audit.enabled=true,audit.reports={reports} -s templates/audit.yaml");
    let objects = objects_in(
        plane
            .sh(&format!("helm template usher $REPOSITORY/host/install/chart -n usher-system {values}"))
            .exits(0)
            .stdout,
    );
    plane.apply(&objects).exits(0);
    plane.sh(r#"cp admin auditor; kubectl --kubeconfig auditor config set-credentials admin --token "$(kubectl create token usher-audit -n usher-system)""#).exits(0);
    let job = objects.iter().find(|object| object["kind"] == "CronJob").unwrap();
    let arguments = list(&job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["args"]);
    format!(
        "KUBECONFIG=auditor usher {} -b bundle.json",
        arguments.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
    )
}

fn withdraw_right(plane: &ControlPlane, resource: &str) {
    let edit = format!(r#"sed 's/"{resource}"/"none"/'"#);
    plane.sh(&format!("kubectl get clusterrole usher-audit -o json | {edit} | kubectl replace -f -")).exits(0);
}

#[test]
fn reports_follow_the_cluster_and_nothing_else_is_written() {
    let plane = ControlPlane::start(&[]);
    for name in ["usher-system", "shop"] {
        plane.create(&object("v1", "Namespace", name, json!({})));
    }
    let password = |value| json!([{"name": "PASSWORD", "value": value}]);
    let bundle = [
        policy(json!({"numericLabels": [{"key": "tier", "max": 1}]})),
        within("shop", preset("login", json!({"env": password("of-the-preset")}))),
    ];
    plane.scratch.write_list("bundle.json", &bundle);
    let container = json!({"name": "app", "image": "app", "env": password("of-the-pod")});
    let offender = within(
        "shop",
        deployment(&pod(json!({"metadata": {"labels": {"tier": "2"}}, "spec": {"containers": [container]}}))),
    );

    for (api, api_version, kind) in
        [("openreports", "openreports.io/v1alpha1", "Report"), ("wgpolicy", "wgpolicyk8s.io/v1alpha2", "PolicyReport")]
    {
        define(&plane, api_version, kind);
        let (audit, stored) =
            (install(&plane, api), || plane.get(&format!("/apis/{api_version}/{}", plural(kind)))["items"].take());
        let foreign = plane.create(&within("shop", object(api_version, kind, "another-tool", json!({}))));
        plane.create(&offender);
        eventually("the rights are in force", || (plane.sh(&audit).status == 0).then_some(()));
        let first = stored();
        let text = first.to_string();
        assert!(
            text.contains("numeric-label") && text.contains("preset-conflict") && !text.contains("of-the-p"),
            "{text}"
        );
        plane.sh(&audit).exits(0).says("0 written, 1 unchanged, 0 deleted");
        assert_eq!(stored(), first);

        // Without the right to find the webhook, its bundle looks empty.
        let without_bundle = audit.replace(" -b bundle.json", "");
        withdraw_right(&plane, "validatingwebhookconfigurations");
        eventually("the bundle is in doubt", || {
            plane.sh(&format!("{without_bundle} --dry-run")).stderr.contains("the webhook's bundle").then_some(())
        });
        plane.sh(&without_bundle).exits(2).says("earlier results stay");
        assert_eq!(stored(), first);
        plane.scratch.write_list("harmless.json", &[policy(json!({}))]);
        let preview = "KUBECONFIG=auditor usher preview-policy harmless.json --live";
        assert_eq!(plane.sh(preview).exits(2).says("the old bundle is unknown").stdout, "");
        plane.sh(&format!("{preview} -b harmless.json")).exits(0);

        // Without the right to see Deployments, the offender looks gone.
        withdraw_right(&plane, "deployments");
        eventually("the audit is partial", || (plane.sh(&audit).status == 2).then_some(()));
        assert_eq!(stored(), first);

        install(&plane, api);
        plane.call("DELETE", &path_of(&offender), &Value::Null).unwrap();
        eventually("the audit is whole again", || (plane.sh(&audit).status == 0).then_some(()));
        assert_eq!(stored(), json!([foreign]));
    }
}
