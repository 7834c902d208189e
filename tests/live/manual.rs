//! Runs each `sh` block of the manual as it is printed, against one control plane and one registry.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::lifecycle::node::Node;
use crate::support::cli::{Scratch, objects_in, tool};
use crate::support::control_plane::ControlPlane;
use crate::support::objects::{definition, merged, pod, within};
use crate::support::recorded::repository;
use crate::support::registry::Registry;
use crate::support::webhook::{Process, eventually, free_port};

const BEFORE_THE_EXAMPLE_CLUSTER: [&str; 2] = ["pipelines", "integrations"];
const BEFORE_AN_INSTALL: [&str; 6] = ["live", "placement", "disruption", "policy-changes", "reports", "start"];
const AFTER_AN_INSTALL: [&str; 5] = ["serve", "webhook", "cluster", "kubewarden", "deletes"];
/// Its commands run the benchmarks, which need the machine to themselves. `.ci/run` has them after the tests.
const AFTER_THE_TESTS: &str = "performance";

/// Commands in running text: the page, the command as printed, and a script that puts it in the place of `{}`.
const IN_SENTENCES: [[&str; 3]; 6] = [
    ["webhook", "kubectl get validatingwebhookconfiguration usher -o yaml", "{} | grep 'name: usher'"],
    ["webhook", "kubectl describe validatingwebhookconfiguration usher", "{} | grep usher.dev/managed"],
    ["cluster", "usher explain -n NAMESPACE --live", "{} | grep priority-not-allowed"],
    ["policy", "usher check --live", "{} -b usher-policy --now 2031-03-02 | grep 'objects checked'"],
    [
        "webhook",
        "usher manifests -b FOLDER --bundle-only",
        "cp -r usher-policy FOLDER && echo 'a: [' > FOLDER/z.yaml && ! {} 2> why && grep z.yaml why",
    ],
    ["deletes", "usher preview-delete -f - --live", "kubectl -n shop get deployments -o yaml | {} | grep Deployment"],
];

const ROLLOUT: &str = "kubectl -n usher-system rollout status deployment/usher --timeout=170s";
const UNINSTALL: &str = "kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration usher
    usher manifests -b usher-policy --uninstall | kubectl delete --ignore-not-found -f -
    while [ -n \"$(kubectl -n usher-system get pods -o name)\" ]; do sleep 0.2; done";

/// What the text around a command takes for granted.
fn preparation_for(command: &str) -> String {
    match command {
        _ if command.contains("./shop-chart") => "helm create shop-chart".into(),
        _ if command.contains("new-policy") => "cp -r usher-policy new-policy".into(),
        _ if command.starts_with("ln -s") => "mkdir -p ~/.local/bin".into(),
        _ if command.contains("--why") => "kubectl delete namespace shop --wait=false".into(),
        _ if command.starts_with("usher serve --live") => UNINSTALL.into(),
        // The bundle's Policy of this name would override the stored one.
        "kubectl get policies" => format!(
            "{UNINSTALL}; usher manifests | kubectl apply -f -; {ROLLOUT}; kubectl apply -f usher-policy/policy.yaml
             kubectl wait --for=condition=InForce policy/platform --timeout=170s"
        ),
        _ if command.contains("helm upgrade --install") => format!("{UNINSTALL}; kubectl delete crd --all"),
        _ => String::new(),
    }
}

fn text_of(page: &str) -> String {
    std::fs::read_to_string(repository().join(format!("docs/{page}.md"))).unwrap().replace("\\\n", "")
}

fn blocks_of(page: &str) -> Vec<String> {
    text_of(page).split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect()
}

struct Reader<'p> {
    plane: &'p ControlPlane,
    registry: Registry,
    free_address: String,
    background: Vec<Process>,
}

impl Reader<'_> {
    fn follow(&mut self, pages: &[&str]) {
        for page in pages {
            let blocks = blocks_of(page);
            assert!(!blocks.is_empty(), "{page}");
            for block in blocks {
                block.lines().for_each(|command| self.run(command));
                self.background.clear();
            }
        }
    }

    fn run(&mut self, printed: &str) {
        // By this name, oras speaks plain HTTP.
        let registry = self.registry.address.replace("127.0.0.1", "localhost");
        let command = printed.replace("registry.example.com", &registry).replace("127.0.0.1:8443", &self.free_address);
        if let Some(server) = command.strip_suffix(" &") {
            self.plane.sh(&preparation_for(printed)).exits(0);
            let script = format!("KUBECONFIG=admin exec {server}");
            return self.background.push(Process::start(
                tool("bash").args(["-c", &script]),
                &self.plane.scratch,
                "log",
            ));
        }
        let at_home = |script: &str| self.plane.sh(&format!("set -e; export HOME=$PWD; unset ${{!XDG_*}}; {script}"));
        at_home(&preparation_for(printed)).exits(0);
        let done = at_home(&command);
        // From usher, 1 is an answer too, such as "it does not fit".
        let is_a_question = command.starts_with("usher ") && !command.contains(" | ") && !command.contains(" && ");
        assert!(done.status <= i32::from(is_a_question), "{printed}: {done:?}");
    }
}

struct SetOnDrop<'f>(&'f AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn no_page_with_commands_is_left_out() {
    let listed = [&BEFORE_THE_EXAMPLE_CLUSTER[..], &BEFORE_AN_INSTALL, &AFTER_AN_INSTALL, &[AFTER_THE_TESTS]].concat();
    for file in std::fs::read_dir(repository().join("docs")).unwrap() {
        let path = file.unwrap().path();
        let page = path.file_stem().unwrap().to_str().unwrap();
        assert!(listed.contains(&page) || blocks_of(page).is_empty(), "{page}");
    }
    let ci = std::fs::read_to_string(repository().join(".ci/run")).unwrap();
    for command in blocks_of(AFTER_THE_TESTS).concat().lines() {
        assert!(ci.lines().any(|line| line == command), "{command}");
    }
}

#[test]
fn each_command_does_its_job() {
    let (node, pods, is_over) = (Node::default(), Scratch::new(), AtomicBool::new(false));
    let plane = ControlPlane::start(&[&node.endpoints.serve(&pods)]);
    lay_out_the_release_archive(&plane);
    let free_address = format!("127.0.0.1:{}", free_port());
    let mut reader = Reader { plane: &plane, registry: Registry::start(), free_address, background: Vec::new() };

    plane.sh("kubectl create namespace shop").exits(0);
    reader.follow(&BEFORE_THE_EXAMPLE_CLUSTER);
    plane.sh("kubectl -n shop delete deployments --all").exits(0);
    let example = objects_in(std::fs::read(repository().join("bundles/examples/shop-cluster.yaml")).unwrap());
    for object in example.into_iter().filter(|object| object["kind"] != "Namespace") {
        plane.create(&merged(object, json!({"metadata": {"uid": null, "ownerReferences": null}})));
    }
    plane.sh("usher init --live").exits(0);
    reader.follow(&BEFORE_AN_INSTALL);
    live_commands_follow_the_installation(&plane);
    for [page, printed, script] in IN_SENTENCES {
        assert!(text_of(page).contains(&format!("`{printed}`")), "{page} no longer has {printed}");
        plane.sh(&script.replace("{}", &printed.replace("NAMESPACE", "shop"))).exits(0);
    }

    plane.run("kube-controller-manager", &["--controllers=deployment,replicaset,garbagecollector"]);
    std::thread::scope(|threads| {
        let _ending = SetOnDrop(&is_over);
        threads.spawn(|| node.run(&plane, &pods, &is_over));
        let (on_usher, on_others) = AFTER_AN_INSTALL.split_at(3);
        reader.follow(on_usher);
        // The harness checks the fields of these policies.
        let scope = json!({"spec": {"scope": "Cluster"}});
        plane.create(&merged(definition("policies.kubewarden.io", "ClusterAdmissionPolicy"), scope));
        plane.sh("kubectl wait --for=condition=Established crd --all").exits(0);
        reader.follow(on_others);
    });
    assert_eq!(node.faults.into_inner().unwrap(), [""; 0]);
}

/// The files that the manual's commands name.
fn lay_out_the_release_archive(plane: &ControlPlane) {
    assert!(repository().join("target/image/usher.oci.tar").is_file(), "this test needs the image: run .ci/image");
    let script = format!(
        "set -e; cp -r $REPOSITORY/bundles $REPOSITORY/target/image/usher.oci.tar .; cp -rL $REPOSITORY/host/install/chart .
         usher export .; $REPOSITORY/.ci/wasm-artifacts . {}",
        env!("CARGO_PKG_VERSION")
    );
    plane.sh(&script).exits(0);
}

/// The installed bundle warns about a class that is not in use.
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
    let explain = |namespace: &str| plane.sh(&format!("usher explain -n {namespace} --live")).exits(0);
    explain("usher-system").says(r#"the webhook excludes namespace "usher-system""#);
    // No usher pod has run yet.
    explain("shop").says("usher's webhooks are not registered");
    plane
        .sh("kubectl get validatingwebhookconfiguration usher -o json > off.json && kubectl delete -f off.json")
        .exits(0);
    explain("shop").says("run your install command again");
    plane.sh("kubectl create -f off.json").exits(0);
    let webhooks = json!({"webhooks": [{
        "name": "pods.validate.usher.dev", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"service": {"namespace": "usher-system", "name": "usher"}},
    }]});
    let patch = |patch| format!("kubectl patch validatingwebhookconfiguration usher --type=merge -p '{patch}'");
    plane.sh(&patch(webhooks)).exits(0);
    explain("shop").says("usher runs with --report-only");
    plane.sh(&patch(json!({"webhooks": null}))).exits(0);
    // usher's own pods have a class that this Policy would deny, if the webhooks did not leave them out.
    let preview = plane.sh("usher preview-policy bundles/examples/shop-deny.yaml --live").exits(1).says("shop/db");
    assert!(!preview.stdout.contains("usher-system"), "{preview:?}");

    let gated = pod(json!({"spec": {"schedulingGates": [{"name": "example.com/wait"}]}}));
    plane.create(&within("default", gated));
    plane
        .sh("usher place pod/web --live")
        .exits(1)
        .says("but it waits until its scheduling gates are removed: example.com/wait");
    for other in ["deploy/web", "web"] {
        plane.sh(&format!("usher place {other} --live")).exits(2).says("use pod/NAME");
    }
}
