//! Where kube-scheduler can put a pod, and whom it would preempt.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by the cluster's own tables")]

pub(crate) mod api;
mod caveats;
pub(crate) mod cluster;
mod counts;
mod filter;
mod incoming;
mod preempt;
mod score;
pub(crate) mod workload;

use std::borrow::Cow;
use std::rc::Rc;

use cluster::Cluster;
use filter::Filters;
use incoming::Incoming;

use crate::forecasts::placement::api::{Candidate, PlaceOptions, Placement, Placements, Preemption, Rejection};
use crate::forecasts::placement::preempt::Eviction;
use crate::forecasts::placement::workload::Admitted;
use crate::framework::api::{Failure, FailureCode};
use crate::framework::facts::Facts;
use crate::kubernetes::object::Object;

/// An answer has an entry for each pod and node, and has to fit into memory.
const MAX_ENTRIES: usize = 5_000_000;

/// Places the pods of some manifests one after another. A manifest that makes none is `None`.
pub(crate) fn place<'a>(
    facts: &Facts<'a>,
    loaded: &Cluster,
    manifests: impl Iterator<Item = Result<Option<Admitted<'a>>, Failure>>,
    options: &PlaceOptions,
) -> Result<Placements, Failure> {
    let mut run =
        Run { cluster: Cow::Borrowed(loaded), options, causes: Causes::default(), pods: Vec::new(), assumed: None };
    for (index, admitted) in (0..).zip(manifests) {
        if options.independent {
            (run.cluster, run.assumed) = (Cow::Borrowed(loaded), None);
        }
        if let Some(admitted) = admitted? {
            workload::for_each_pod(facts, loaded, &admitted, |pod| run.place(index, &pod))?;
        }
    }
    Ok(Placements {
        nodes: loaded.nodes.iter().map(|node| node.object.name.to_string()).collect(),
        causes: run.causes.0,
        pods: run.pods,
    })
}

/// The distinct reasons for rejection, so that many nodes can share one.
#[derive(Default)]
struct Causes(Vec<String>, crate::collections::Map<String, u32>);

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
    assumed: Option<Assumed>,
}

/// The last pod that was placed, not yet entered into the cluster.
struct Assumed {
    object: Rc<Object>,
    node: usize,
    victims: Vec<usize>,
}

impl Run<'_> {
    fn place(&mut self, manifest: u32, pod: &Incoming<'_>) -> Result<(), Failure> {
        if pod.only_node.is_none() && self.pods.len() * self.cluster.nodes.len() > MAX_ENTRIES {
            let message = format!(
                "{} pods on {} nodes is the most that one answer holds; place fewer at once",
                self.pods.len(),
                self.cluster.nodes.len()
            );
            return Err(Failure::new(FailureCode::InvalidInput, message));
        }
        if let Some(Assumed { object, node, victims }) = self.assumed.take() {
            let cluster = self.cluster.to_mut();
            victims.into_iter().for_each(|victim| cluster.evict(victim));
            cluster.admit(object, node);
        }
        // A pod does not stand in its own way.
        if pod.has_own_name
            && let Some(former) = self.cluster.find(&pod.object)
        {
            self.cluster.to_mut().evict(former);
        }
        let cluster = &*self.cluster;
        let filters = Filters::new(cluster, pod);
        let (mut feasible, mut rejected, mut resolvable) = (Vec::new(), Vec::new(), Vec::new());
        let mut failures = Vec::new();
        for node in pod.only_node.map_or(0..cluster.nodes.len(), |node| node..node + 1) {
            filters.failures(node, &mut failures);
            match failures.first() {
                None => feasible.push(node),
                Some(first) if first.may_yield_to_preemption() => resolvable.push(node),
                Some(_) => {}
            }
            for failure in &failures {
                let detail = if self.options.details { filters.detail(node, failure) } else { String::new() };
                rejected.push(Rejection {
                    node: node as u32,
                    cause: self.causes.number(&filters.cause(failure)),
                    detail,
                });
            }
        }
        let feasible = score::rank(cluster, pod, &feasible);
        let mut notes = pod.notes.clone();
        let preemption = if feasible.is_empty() && pod.may_preempt {
            preempt::choose(cluster, pod, &filters, &resolvable, &mut notes)
        } else {
            None
        };
        let node = best(cluster, &feasible).or(preemption.as_ref().map(|eviction| eviction.node));
        let victims = preemption.as_ref().map_or(&[][..], |eviction| &eviction.victims);
        self.assumed = node.map(|node| Assumed { object: pod.object.clone(), node, victims: victims.to_vec() });
        self.pods.push(Placement {
            manifest,
            namespace: pod.object.namespace.to_string(),
            name: pod.object.name.to_string(),
            priority: pod.facts.priority,
            feasible,
            rejected,
            preemption: preemption.as_ref().map(|Eviction { node, victims, .. }| Preemption {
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
