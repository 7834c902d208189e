//! The call `place`, whose options and answer are a part of those of `schedule`.

use super::api::{Candidate, Detail, Forecast, PlaceOptions, Placement, Placements, PodForecast, ScheduleOptions};
use super::profile::Plugin;

pub(crate) fn options(PlaceOptions { namespace, complete, independent, details }: PlaceOptions) -> ScheduleOptions {
    let detail = if details { Detail::Reasons } else { Detail::Nodes };
    ScheduleOptions { namespace, complete, independent, detail, ..ScheduleOptions::default() }
}

pub(crate) fn placements(Forecast { nodes, causes, workloads }: Forecast) -> Placements {
    let mut pods = Vec::new();
    for workload in workloads {
        pods.extend(workload.pods.into_iter().map(|pod| Placement {
            manifest: workload.manifest,
            namespace: workload.key.namespace.clone(),
            feasible: candidates(&pod),
            name: pod.name,
            priority: pod.priority,
            rejected: pod.rejected,
            preemption: pod.preemption,
            assumed: pod.assumed,
            notes: [workload.notes.clone(), pod.notes].concat(),
        }));
    }
    Placements { nodes, causes, pods }
}

fn candidates(pod: &PodForecast) -> Vec<Candidate> {
    let [by_pods, by_labels] = [Plugin::InterPodAffinity, Plugin::NodeAffinity]
        .map(|plugin| pod.scores.iter().find(|scores| scores.plugin == plugin.name()));
    let candidate = |(index, &node): (usize, &u32)| Candidate {
        node,
        inter_pod_affinity: by_pods.map(|found| found.scores[index]),
        node_affinity: by_labels.map(|found| found.scores[index]),
    };
    pod.feasible.iter().enumerate().map(candidate).collect()
}
