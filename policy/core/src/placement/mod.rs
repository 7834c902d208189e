//! Where kube-scheduler can put a pod, and whom it would preempt.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by the cluster's own tables")]

mod caveats;
pub(crate) mod cluster;
mod filter;
mod incoming;
pub(crate) mod model;
mod preempt;
mod score;
mod tally;
mod workload;

use std::borrow::Cow;
use std::rc::Rc;

use cluster::Cluster;
use filter::Filters;
use incoming::Incoming;

use crate::api::{Candidate, Failure, FailureCode, PlaceOptions, Placement, Placements, Preemption, Rejection};
use crate::json::Json;
use crate::store::facts::Facts;
use crate::store::object::Object;

/// An answer has an entry for each pod and node, and has to fit into memory.
const MOST_ENTRIES: usize = 5_000_000;

/// Places the pods of some manifests one after another.
pub(crate) fn place<'a>(
    facts: &'a Facts<'a>,
    manifests: &[Json<'a>],
    options: &'a PlaceOptions,
) -> Result<Placements, Failure> {
    let loaded = facts.store.objects.cluster()?;
    let mut run =
        Run { cluster: Cow::Borrowed(loaded), options, causes: Causes::default(), pods: Vec::new(), assumed: None };
    for (index, &manifest) in (0..).zip(manifests) {
        if options.independent {
            (run.cluster, run.assumed) = (Cow::Borrowed(loaded), None);
        }
        workload::for_each_pod(facts, loaded, manifest, &options.namespace, |pod| run.place(index, &pod))?;
    }
    Ok(Placements {
        nodes: loaded.nodes.iter().map(|node| node.object.name.to_string()).collect(),
        causes: run.causes.0,
        pods: run.pods,
    })
}

/// The distinct reasons for rejection, so that many nodes can share one.
#[derive(Default)]
struct Causes(Vec<String>, crate::Map<String, u32>);

impl Causes {
    fn number(&mut self, cause: &str) -> u32 {
        if let Some(&known) = self.1.get(cause) {
            return known;
        }
        self.1.insert(cause.into(), self.0.len() as u32);
        self.0.push(cause.into());
        self.0.len() as u32 - 1
    }
}

struct Run<'c> {
    /// Copied only if a second pod has to see the first.
    cluster: Cow<'c, Cluster>,
    options: &'c PlaceOptions,
    causes: Causes,
    pods: Vec<Placement>,
    /// The last pod, its node and its victims, not yet entered into the cluster.
    assumed: Option<(Rc<Object>, usize, Vec<usize>)>,
}

impl Run<'_> {
    fn place(&mut self, manifest: u32, pod: &Incoming<'_>) -> Result<(), Failure> {
        if pod.only_node.is_none() && self.pods.len() * self.cluster.nodes.len() > MOST_ENTRIES {
            let message = format!(
                "{} pods on {} nodes is the most that one answer holds; place fewer at once",
                self.pods.len(),
                self.cluster.nodes.len()
            );
            return Err(Failure::new(FailureCode::InvalidInput, message));
        }
        if let Some((object, node, victims)) = self.assumed.take() {
            let cluster = self.cluster.to_mut();
            victims.into_iter().for_each(|victim| cluster.evict(victim));
            cluster.admit(object, node);
        }
        // A pod does not stand in its own way.
        if let Some(former) = self.cluster.find(&pod.object).filter(|_| pod.has_own_name) {
            self.cluster.to_mut().evict(former);
        }
        let cluster = &*self.cluster;
        let filters = Filters::new(cluster, pod);
        let (mut feasible, mut rejected, mut curable) = (Vec::new(), Vec::new(), Vec::new());
        let mut obstacles = Vec::new();
        for node in pod.only_node.map_or(0..cluster.nodes.len(), |node| node..node + 1) {
            filters.obstacles(node, &mut obstacles);
            match obstacles.first() {
                None => feasible.push(node),
                Some(first) if first.may_yield_to_preemption() => curable.push(node),
                Some(_) => {}
            }
            for obstacle in &obstacles {
                let detail = if self.options.details { filters.detail(node, obstacle) } else { String::new() };
                rejected.push(Rejection {
                    node: node as u32,
                    cause: self.causes.number(&filters.cause(obstacle)),
                    detail,
                });
            }
        }
        let feasible = score::rank(cluster, pod, &feasible);
        let mut notes = pod.notes.clone();
        let preemption = (feasible.is_empty() && pod.may_preempt)
            .then(|| preempt::choose(cluster, pod, &filters, &curable, &mut notes))
            .flatten();
        let node = best(cluster, &feasible).or(preemption.as_ref().map(|(node, _)| *node));
        let victims = preemption.as_ref().map_or(&[][..], |(_, victims)| victims);
        self.assumed = node.map(|node| (pod.object.clone(), node, victims.to_vec()));
        self.pods.push(Placement {
            manifest,
            namespace: pod.object.namespace.to_string(),
            name: pod.object.name.to_string(),
            priority: pod.facts.priority,
            feasible,
            rejected,
            preemption: preemption.as_ref().map(|(node, victims)| Preemption {
                node: *node as u32,
                victims: victims.iter().map(|&victim| cluster.pods[victim].object.qualified_name()).collect(),
            }),
            assumed: node.map(|node| node as u32),
            notes,
        });
        Ok(())
    }
}

/// The scheduler weighs both scores alike, and its other plugins lean toward emptier nodes.
fn best(cluster: &Cluster, feasible: &[Candidate]) -> Option<usize> {
    let rank = |candidate: &&Candidate| {
        let score = candidate.inter_pod_affinity.unwrap_or(0) + candidate.node_affinity.unwrap_or(0);
        (std::cmp::Reverse(score), cluster.nodes[candidate.node as usize].pods.len())
    };
    feasible.iter().min_by_key(rank).map(|candidate| candidate.node as usize)
}
