//! The manual's commands that need a cluster.
//!
//! `lifecycle` installs, upgrades and removes usher, and the harness drives Helm, kustomize and the registry.

use serde_json::json;

use crate::support::cli::objects_in;
use crate::support::control_plane::ControlPlane;
use crate::support::objects::merged;
use crate::support::recorded::repository;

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
}
