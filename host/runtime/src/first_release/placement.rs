//! The answer of `place` in the form of `schedule`.

use crate::scheduling::{Forecast, PluginScores, PodForecast, WorkloadForecast};
use crate::{Candidate, ObjectKey, Placement, Placements};

/// Both plugins of the first release have this weight in the scheduler.
const WEIGHT: u32 = 2;

pub(crate) fn forecast(Placements { nodes, causes, pods }: Placements) -> Forecast {
    let workload = |pods: &[Placement]| {
        let Placement { manifest, namespace, name, .. } = pods.first()?.clone();
        let key = ObjectKey { api_version: String::new(), kind: String::new(), namespace, name };
        let pods = pods.iter().cloned().map(pod).collect();
        Some(WorkloadForecast { manifest, key, pods, capacity: None, why_no_pods: None, notes: Vec::new() })
    };
    Forecast { nodes, causes, workloads: pods.chunk_by(|a, b| a.manifest == b.manifest).filter_map(workload).collect() }
}

fn pod(Placement { name, priority, feasible, rejected, preemption, assumed, notes, .. }: Placement) -> PodForecast {
    let of_plugin = |(position, (plugin, _)): (usize, (&str, u8))| PluginScores {
        plugin: plugin.into(),
        weight: WEIGHT,
        scores: feasible
            .iter()
            .filter_map(|candidate| candidate.scores().nth(position))
            .map(|(_, score)| score)
            .collect(),
    };
    PodForecast {
        name,
        priority,
        qos: String::new(),
        refusal: None,
        tried: (feasible.len() + rejected.chunk_by(|a, b| a.node == b.node).count()) as u32,
        feasible_count: feasible.len() as u32,
        scores: feasible.first().into_iter().flat_map(Candidate::scores).enumerate().map(of_plugin).collect(),
        totals: feasible
            .iter()
            .map(|candidate| candidate.scores().map(|(_, score)| WEIGHT * u32::from(score)).sum())
            .collect(),
        feasible: feasible.iter().map(|candidate| candidate.node).collect(),
        best: Vec::new(),
        rejected,
        preemption,
        assumed,
        diagnosis: None,
        suggestions: Vec::new(),
        notes,
    }
}
