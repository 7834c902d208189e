//! How preemption grows with the cluster and with the replicas.

use serde_json::{Value, json};
use usher_runtime::Runtime;
use usher_runtime::scheduling::Detail;

use crate::measure::{Unit, race, row};
use crate::running::{app, roomy_node};
use crate::scale::schedule_options;
use crate::support::cli::runtime;
use crate::support::objects::*;

/// Thirty pods on each node, and all of them with their budgets in one namespace.
fn crowded(nodes: usize) -> Runtime {
    let apps =
        (0..nodes * 30 / 20).flat_map(|index| app(index, 20, nodes)).filter(|object| object["apiVersion"] != "apps/v1");
    let cluster: Vec<_> = apps.map(|object| within("default", object)).chain((0..nodes).map(roomy_node)).collect();
    runtime(&[class("high", 1000)], &cluster)
}

/// Each node has 34 cpus left.
fn place(runtime: &Runtime, replicas: usize, cpus: u32) {
    let container = json!({"name": "app", "image": "app", "resources": {"requests": {"cpu": cpus}}});
    let template = pod(json!({"spec": {"priorityClassName": "high", "containers": [container]}}));
    let workload: Value = merged(deployment(&template), json!({"spec": {"replicas": replicas}}));
    let answer = runtime.schedule(&[workload.to_string().into()], &schedule_options(Detail::Summary)).unwrap();
    assert!(
        answer.workloads[0].pods.iter().all(|pod| pod.assumed.is_some() && pod.preemption.is_some() == (cpus > 34))
    );
}

pub(crate) fn as_the_work_grows() {
    let [small, large] = [500, 5000].map(crowded);
    let one = race(9, 1, [&mut |_| place(&large, 1, 36), &mut |_| place(&small, 1, 36)]);
    row("a pod that preempts among 5,000 nodes with budgets", "among 500", Unit::Seconds, one, 15.0, None);
    let many = race(3, 1, [&mut |_| place(&large, 1000, 36), &mut |_| place(&large, 1000, 30)]);
    row("1,000 replicas that preempt there", "1,000 that fit", Unit::Seconds, many, 5.0, None);
}
