//! A drain and a rollout among 1,000 nodes and 30,000 pods.

use serde_json::json;
use usher_runtime::disruption::{ApplyOptions, DrainOptions};

use crate::measure::{Unit, race, row, usage_of};
use crate::running::{app, roomy_node};
use crate::support::cli::{Scratch, runtime, tool};
use crate::support::objects::merged;

const NODES: usize = 1000;

/// `scheduling_a_pod` is kube-scheduler's time on the smaller cluster of the row before.
pub(crate) fn beside_the_scheduler(scheduling_a_pod: f64) {
    let apps = (1..=1495).flat_map(|index| app(index, 20, NODES));
    let cluster: Vec<_> = app(0, 100, NODES).into_iter().chain(apps).chain((0..NODES).map(roomy_node)).collect();
    let runtime = runtime(&[], &cluster);
    let mut manifest = merged(cluster[0].clone(), json!({"metadata": {"uid": null, "resourceVersion": null}}));
    manifest["spec"]["template"]["spec"]["containers"][0]["image"] = "app:2".into();

    let mut drain = |call: usize| {
        let options = DrainOptions {
            nodes: vec![format!("node-{call}")],
            selector: String::new(),
            pod_selector: String::new(),
            ignore_daemonsets: true,
            delete_emptydir_data: false,
            force: false,
            disable_eviction: false,
            each: false,
            complete: true,
            configuration: None,
        };
        assert!(runtime.preview_drain(&options).unwrap()[0].completes);
    };
    let mut roll_out = |_| {
        let options = ApplyOptions { namespace: "default".into(), complete: true, configuration: None };
        assert_eq!(runtime.preview_apply(&[manifest.to_string().into()], &options).unwrap().workloads[0].updated, 100);
    };
    let [drain, rollout] = race(11, 1, [&mut drain, &mut roll_out]);
    let (against, twenty) = ("kube-scheduler for 20 pods", 20.0 * scheduling_a_pod);
    row("draining one of 1,000 nodes with 30,000 pods", against, Unit::Seconds, [drain, twenty], 1.0, None);
    row("rolling out 100 replicas there", against, Unit::Seconds, [rollout, twenty], 1.0, None);

    let scratch = Scratch::new();
    scratch.write_list("cluster.json", &cluster);
    let each = usage_of(
        tool("usher")
            .args(["preview-drain", "--each", "--complete", "--cluster=cluster.json"])
            .current_dir(scratch.path("")),
    );
    row("`preview-drain --each` there, CPU", "the limit", Unit::Seconds, [each.cpu, 60.0], 1.0, None);
}
