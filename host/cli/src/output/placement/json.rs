//! Placements for programs.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use usher_runtime::scheduling::{Forecast, PodForecast, Suggestion, WorkloadForecast};

/// Typed and borrowed, since it can list millions of pairs of pod and node.
#[derive(Serialize)]
struct Answer<'p> {
    pods: Vec<Pod<'p>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    capacity: Vec<Value>,
}

#[derive(Serialize)]
struct Pod<'p> {
    name: &'p str,
    namespace: &'p str,
    priority: i32,
    qos: &'p str,
    feasible: Vec<&'p str>,
    rejected: BTreeMap<&'p str, Vec<String>>,
    scores: BTreeMap<&'p str, BTreeMap<&'p str, u32>>,
    best: Vec<&'p str>,
    preemption: Option<Value>,
    assumed: Option<&'p str>,
    refusal: Option<&'p str>,
    diagnosis: Option<&'p str>,
    suggestions: Vec<Value>,
    notes: Vec<&'p String>,
}

pub(crate) fn print_json(answer: &Forecast) -> Result<()> {
    let capacity = |WorkloadForecast { key, capacity, .. }: &WorkloadForecast| {
        capacity.map(|count| {
            json!({
                "kind": key.kind, "namespace": key.namespace, "name": key.name,
                "running": count.running, "more": count.more, "exhausted": count.is_exhausted,
            })
        })
    };
    let pods = answer
        .workloads
        .iter()
        .flat_map(|workload| workload.pods.iter().map(move |pod| Pod::new(answer, workload, pod)));
    crate::output::json::print(&Answer {
        pods: pods.collect(),
        capacity: answer.workloads.iter().filter_map(capacity).collect(),
    })
}

impl<'p> Pod<'p> {
    fn new(answer: &'p Forecast, workload: &'p WorkloadForecast, pod: &'p PodForecast) -> Self {
        let names = |nodes: &[u32]| nodes.iter().map(|&node| answer.node(node)).collect::<Vec<_>>();
        let mut rejected: BTreeMap<_, Vec<_>> = BTreeMap::new();
        pod.rejected.iter().for_each(|rejection| {
            rejected.entry(answer.node(rejection.node)).or_default().push(answer.reason(rejection))
        });
        let scores_at = |index: usize| {
            let plugins =
                pod.scores.iter().filter_map(|plugin| Some((&*plugin.plugin, u32::from(*plugin.scores.get(index)?))));
            plugins.chain(pod.totals.get(index).map(|&total| ("total", total))).collect()
        };
        let suggestion = |Suggestion { message, nodes, changes }: &Suggestion| {
            let changes = changes.iter().map(|change| {
                let patch: Value = serde_json::from_str(&change.patch).unwrap_or_default();
                json!({"kind": change.key.kind, "namespace": change.key.namespace, "name": change.key.name, "patch": patch})
            });
            json!({"message": message, "nodes": names(nodes), "changes": changes.collect::<Value>()})
        };
        Self {
            name: &pod.name,
            namespace: &workload.key.namespace,
            priority: pod.priority,
            qos: &pod.qos,
            feasible: names(&pod.feasible),
            rejected,
            scores: pod
                .feasible
                .iter()
                .enumerate()
                .map(|(index, &node)| (answer.node(node), scores_at(index)))
                .collect(),
            best: names(&pod.best),
            preemption: pod
                .preemption
                .as_ref()
                .map(|found| json!({"node": answer.node(found.node), "victims": found.victims})),
            assumed: pod.assumed.map(|node| answer.node(node)),
            refusal: pod.refusal.as_deref(),
            diagnosis: pod.diagnosis.as_deref(),
            suggestions: pod.suggestions.iter().map(suggestion).collect(),
            notes: workload.notes.iter().chain(&pod.notes).collect(),
        }
    }
}
