//! How placement and previews grow, up to 5,000 nodes and 150,000 objects.

use std::io::Write;

use serde_json::{Value, json};
use usher_runtime::Runtime;
use usher_runtime::scheduling::{Detail, Forecast, Replicas, ScheduleOptions};

use crate::measure::{Unit, median, race, row, seconds, usage_of};
use crate::support::cli::{Scratch, runtime, tool};
use crate::support::objects::*;

/// Twenty pods to an app, a tenth of the apps with anti-affinity of their own, in tiers 0 to 99.
pub(crate) fn nodes_and_pods(nodes: usize, pods: usize) -> Vec<Value> {
    let roomy = |index| json!({"metadata": {"labels": {"zone": format!("zone-{}", index % 10)}}, "status": {"allocatable": {"cpu": "64", "memory": "256Gi", "pods": "110"}}});
    let bound = |index: usize| {
        let (app, resources) = (format!("app-{}", index / 20), json!({"requests": {"cpu": "100m", "memory": "128Mi"}}));
        let spec = json!({"nodeName": format!("node-{}", index * 7 % nodes), "containers": [{"name": "c", "image": "x", "resources": resources}]});
        let pod = pod(
            json!({"metadata": {"name": format!("pod-{index}"), "namespace": "default", "labels": {"app": app, "tier": (index / 20 % 100).to_string()}}, "spec": spec}),
        );
        if (index / 20).is_multiple_of(10) { merged(pod, affinity("podAntiAffinity", "app", "In", &app)) } else { pod }
    };
    (0..nodes).map(|index| node(&format!("node-{index}"), roomy(index))).chain((0..pods).map(bound)).collect()
}

/// A pod with required and preferred anti-affinity. Both forms of the required term select the same pods.
pub(crate) fn incoming(index: usize, compares: bool) -> Value {
    let mut spec = affinity("podAntiAffinity", "tier", "Gt", "96");
    let terms = &mut spec["spec"]["affinity"]["podAntiAffinity"];
    if !compares {
        terms[REQUIRED][0]["labelSelector"]["matchExpressions"][0] =
            json!({"key": "tier", "operator": "In", "values": ["97", "98", "99"]});
    }
    let preferred = json!({"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": format!("app-{index}")}}});
    terms["preferredDuringSchedulingIgnoredDuringExecution"] = json!([{"weight": 50, "podAffinityTerm": preferred}]);
    within("default", named(&format!("incoming-{index}"), pod(spec)))
}

pub(crate) fn schedule_options(detail: Detail) -> ScheduleOptions {
    ScheduleOptions {
        namespace: "default".into(),
        complete: true,
        independent: false,
        detail,
        replicas: Replicas::AsWritten,
        suggest: false,
        configuration: None,
    }
}

/// With every score and the reason for every node, as `-o json` asks for them.
pub(crate) fn schedule(runtime: &Runtime, pod: &Value) -> Forecast {
    let answer = runtime.schedule(&[pod.to_string().into()], &schedule_options(Detail::Reasons)).unwrap();
    let pod = &answer.workloads[0].pods[0];
    assert!(!pod.best.is_empty() && !pod.rejected.is_empty());
    answer
}

/// Writes a tree in which each object owns `fan_out` others, and gives the bytes of their metadata.
fn write_tree(scratch: &Scratch, file: &str, count: usize, fan_out: usize) -> f64 {
    let member = |index: usize| {
        let metadata = json!({"namespace": "default", "uid": format!("{index:08x}-6a55-4c56-9a41-0d2f6c7e8a90"), "labels": {"app": format!("app-{}", index / 20)}});
        object("v1", "ConfigMap", &format!("object-{index}"), json!({"metadata": metadata}))
    };
    let mut file = std::io::BufWriter::new(std::fs::File::create(scratch.path(file)).unwrap());
    let write = |index: usize| {
        let owners: Value =
            index.checked_sub(1).map(|earlier| reference_to(&member(earlier / fan_out), true)).into_iter().collect();
        let object = merged(member(index), json!({"metadata": {"ownerReferences": owners}}));
        writeln!(file, "{object}").unwrap();
        object["metadata"].to_string().len() as f64
    };
    (0..count).map(write).sum()
}

fn previews() {
    let scratch = Scratch::new();
    let [small, large, chain] = [(15_000, 10), (150_000, 10), (100_000, 1)].map(|(count, fan_out)| {
        let metadata = write_tree(&scratch, "cluster.json", count, fan_out);
        let arguments =
            "preview-delete cm/object-0 --cascade=foreground --complete --cluster=cluster.json -o json".split(' ');
        let runs = [(); 3].map(|()| usage_of(tool("usher").args(arguments.clone()).current_dir(scratch.path(""))));
        (
            median(runs.iter().map(|usage| usage.cpu)) / count as f64,
            [median(runs.iter().map(|usage| usage.peak_memory)), metadata],
        )
    });
    // Linear means the same cost for each object; the slack is for caches.
    row("`preview-delete` of 150,000 objects, CPU for each", "of 15,000", Unit::Seconds, [large.0, small.0], 1.5, None);
    row("of a chain 100,000 deep", "of 15,000", Unit::Seconds, [chain.0, small.0], 1.5, None);
    row("peak memory for 150,000 objects", "their metadata", Unit::Bytes, large.1, 5.0, Some(3.0));
}

pub(crate) fn at_the_limits_of_kubernetes() {
    previews();
    let [(small, loading_small), (large, loading_large)] = [500, 5000].map(|nodes| {
        let (cluster, mut loaded) =
            (crate::support::recorded::bytes(&nodes_and_pods(nodes, nodes * 30)), runtime(&[], &[]));
        let load = || {
            loaded = runtime(&[], &[]);
            let objects = cluster.clone();
            seconds(|| {
                (
                    loaded.load(usher_runtime::Origin::Cluster, "default", objects).unwrap(),
                    schedule(&loaded, &incoming(0, true)),
                )
            })
        };
        let loading = median(std::iter::repeat_with(load).take(3));
        (loaded, loading / nodes as f64)
    });
    let [answer_small, answer_large] = race(
        31,
        1,
        [&mut |call| drop(schedule(&small, &incoming(call, true))), &mut |call| {
            drop(schedule(&large, &incoming(call, true)))
        }],
    );
    row(
        "loading 5,000 nodes and 150,000 pods, for each node",
        "a tenth of that",
        Unit::Seconds,
        [loading_large, loading_small],
        1.5,
        None,
    );
    row(
        "placing a pod there, for each node",
        "a tenth of that",
        Unit::Seconds,
        [answer_large / 5000.0, answer_small / 500.0],
        1.5,
        None,
    );
}
