//! The manual's commands that need a cluster.
//!
//! `lifecycle` installs, upgrades and removes usher, and the harness drives Helm, kustomize and the registry.

use serde_json::json;

use crate::support::cli::objects_in;
use crate::support::control_plane::ControlPlane;
use crate::support::objects::{merged, pod, within};
use crate::support::recorded::repository;
use crate::support::webhook::eventually;

const PAGES: [&str; 7] = ["live", "placement", "disruption", "deletes", "policy-changes", "reports", "start"];

#[test]
fn each_command_does_its_job() {
    let plane = ControlPlane::start(&[]);
    let example = objects_in(std::fs::read(repository().join("bundles/examples/shop-cluster.yaml")).unwrap());
    for object in example {
        plane.create(&merged(object, json!({"metadata": {"uid": null, "ownerReferences": null}})));
    }
    plane.sh("cp -r $REPOSITORY/bundles . && usher init --live").exits(0);
    for name in PAGES {
        let page = std::fs::read_to_string(repository().join(format!("docs/{name}.md"))).unwrap();
        let commands: Vec<_> =
            page.split("```sh\n").skip(1).flat_map(|rest| rest.split("```").next().unwrap().lines()).collect();
        assert!(!commands.is_empty(), "{name}");
        for command in commands {
            if command.contains("--why") {
                plane.sh("kubectl delete namespace shop --wait=false").exits(0);
            }
            let done = plane.sh(command);
            // 1 is an answer too, such as "it does not fit". From kubectl it is a failure.
            assert!(done.status <= i32::from(!command.contains("kubectl ")), "{name}: {command}: {done:?}");
        }
    }
    live_commands_follow_the_installation(&plane);
}

/// The last page has installed a bundle, which warns about a class that is not in use.
fn live_commands_follow_the_installation(plane: &ControlPlane) {
    plane.sh("usher manifests --reader-role | kubectl apply -f -").exits(0);
    plane.sh("kubectl create clusterrolebinding readers --clusterrole usher-reader --group tenants").exits(0);
    let stranger = within("default", pod(json!({"spec": {"priorityClassName": "platform"}})));
    eventually("a reader is judged by the installed bundle", || {
        plane
            .sh_with("KUBECONFIG=tenant usher check --live -", stranger.to_string())
            .stdout
            .contains("priority-not-allowed")
            .then_some(())
    });
    // usher's own pods have a class that this Policy would deny, if the webhooks did not leave them out.
    let preview = plane.sh("usher preview-policy bundles/examples/shop-deny.yaml --live").exits(1).says("shop/db");
    assert!(!preview.stdout.contains("usher-system"), "{preview:?}");

    let gated = pod(json!({"spec": {"schedulingGates": [{"name": "example.com/wait"}]}}));
    plane.create(&within("default", gated));
    plane.sh("usher place pod/web --live").exits(1).says("waits, although it fits");
    plane.sh("usher place deploy/web --live").exits(2).says("only pod/NAME");
}
