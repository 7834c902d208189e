//! Installing, upgrading and removing usher while pods are created. None may be refused, and once usher has
//! registered none may escape it.
//!
//! The API server, the Deployment's controllers, kubectl and Helm are the real ones.

mod helm;
mod image;
mod kubectl;
mod network;
pub(crate) mod node;
mod traffic;
mod trust;

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use self::node::Node;
use self::traffic::Traffic;
use crate::support::cli::{Run, Scratch};
use crate::support::control_plane::ControlPlane;
use crate::support::recorded::list;
use crate::support::webhook::eventually;

const MUTATING: &str = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/usher";
const VALIDATING: &str = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/usher";
const CONFIGURATIONS: &str = "validatingwebhookconfiguration,mutatingwebhookconfiguration";

#[derive(PartialEq)]
enum Provider {
    Stock,
    /// It admits a pod of a system class only where a quota names that class.
    Gke,
}

/// How usher's pods are run.
#[derive(PartialEq)]
enum Pods {
    FromImage,
    FromBinary,
}

struct Cluster {
    plane: ControlPlane,
    node: Node,
    traffic: Traffic,
    scratch: Scratch,
    is_over: AtomicBool,
}

/// Stops the node and the traffic, also when the test fails.
struct Ending<'c>(&'c Cluster);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        let Cluster { is_over, scratch, traffic, .. } = self.0;
        is_over.store(true, Ordering::Relaxed);
        let log = scratch.read("pods.log");
        let lines: Vec<_> = log.lines().filter(|line| !line.contains("priority-not-allowed")).collect();
        println!("{}\n{}", lines.join("\n"), traffic.summary());
    }
}

/// Runs a test while pods are created. The file `bundle.json` holds what judges them.
fn with_traffic(provider: Provider, pods: Pods, test: impl FnOnce(&Cluster)) {
    let scratch = Scratch::new();
    let node = Node { image: (pods == Pods::FromImage).then(|| image::Image::pull(&scratch)), ..Node::default() };
    let mut flags = vec![node.endpoints.serve(&scratch)];
    let mut controllers = "--controllers=deployment,replicaset".to_owned();
    if provider == Provider::Gke {
        scratch.write("admission.json", quota_required_for_system_classes().to_string());
        flags.push(format!("--admission-control-config-file={}", scratch.path("admission.json").display()));
        controllers += ",resourcequota";
    }
    scratch.write("pods.log", "");
    let plane = ControlPlane::start(&flags.iter().map(String::as_str).collect::<Vec<_>>());
    plane.run("kube-controller-manager", &[&controllers]);
    plane.scratch.write_list("bundle.json", &traffic::bundle());
    traffic::prerequisites().iter().for_each(|object| drop(plane.create(object)));
    let cluster = Cluster { plane, node, traffic: Traffic::default(), scratch, is_over: AtomicBool::new(false) };
    std::thread::scope(|threads| {
        let _ending = Ending(&cluster);
        threads.spawn(|| cluster.node.run(&cluster.plane, &cluster.scratch, &cluster.is_over));
        threads.spawn(|| cluster.traffic.run(&cluster.plane, &cluster.is_over));
        cluster.traffic.await_unguarded();
        test(&cluster);
    });
    for faults in [cluster.node.faults, cluster.traffic.faults] {
        assert_eq!(faults.into_inner().unwrap(), [""; 0]);
    }
}

fn quota_required_for_system_classes() -> Value {
    let api_version = "apiserver.config.k8s.io/v1";
    let scope = json!({"scopeName": "PriorityClass", "operator": "In", "values": ["system-cluster-critical"]});
    let limited = json!([{"resource": "pods", "matchScopes": [scope]}]);
    let quota = json!({"apiVersion": api_version, "kind": "ResourceQuotaConfiguration", "limitedResources": limited});
    let plugins = json!([{"name": "ResourceQuota", "configuration": quota}]);
    json!({"apiVersion": api_version, "kind": "AdmissionConfiguration", "plugins": plugins})
}

impl Cluster {
    #[track_caller]
    fn sh(&self, script: &str) -> Run {
        self.plane.sh(&format!("set -e; export HELM_CACHE_HOME=$PWD/cache; {script}")).exits(0)
    }

    /// Also until the old pods have stopped, which is when a connection to one could break.
    #[track_caller]
    fn await_rollout(&self) {
        self.sh("kubectl -n usher-system rollout status deployment/usher --timeout=170s");
        self.await_running_pods(2);
        self.traffic.await_judged();
    }

    fn await_running_pods(&self, count: usize) {
        eventually("the old pods have stopped", || {
            (self.logged("\"listening\"") == self.logged("\"stopped\"") + count).then_some(())
        });
    }

    fn logged(&self, text: &str) -> usize {
        self.scratch.read("pods.log").matches(text).count()
    }

    /// One field of each validating webhook.
    fn registered(&self, field: &str) -> Vec<Value> {
        list(&self.plane.get(VALIDATING)["webhooks"]).iter().map(|webhook| webhook[field].clone()).collect()
    }

    fn generations(&self) -> [Value; 2] {
        [MUTATING, VALIDATING].map(|path| self.plane.get(path)["metadata"]["generation"].take())
    }

    /// Long enough for every replica to look at the registration again.
    fn await_passes(&self) {
        let renewed = || self.plane.get("/apis/coordination.k8s.io/v1/namespaces/usher-system/leases/usher");
        for _ in 0..2 {
            let before = renewed();
            eventually("the Lease is renewed", || (renewed() != before).then_some(()));
        }
    }

    /// Nothing of usher is left but its definitions, and the objects that people made of them.
    #[track_caller]
    fn assert_removed(&self) {
        let kinds = "clusterrole,clusterrolebinding,role,rolebinding,sa,secret,cm,quota,deploy,svc,pdb";
        let left = self.sh(&format!("kubectl get -A {CONFIGURATIONS},{kinds} -l app.kubernetes.io/name=usher -o name"));
        assert_eq!(left.stdout, "");
        self.sh(&format!("test -z \"$(kubectl get {CONFIGURATIONS} -o name)\"; kubectl get policy/keep"));
    }
}
