//! Which pods a call is about: how many each manifest makes, and which of the cluster's they replace.

use std::ops::Range;
use std::rc::Rc;

use super::api::{Detail, Replicas as Wanted, ScheduleOptions};
use super::cluster::Cluster;
use super::scheduler::Scheduler;
use super::workload::{Template, Workload};
use crate::framework::api::{Failure, ObjectKey};
use crate::framework::objects::Objects;
use crate::json::Json;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::Object;
use crate::kubernetes::selector::Labels;
use crate::kubernetes::workloads::{PodLabels, PodNames, Replicas};

/// The most pods that Kubernetes supports in a cluster.
const MAX_PODS: u64 = 150_000;
/// Pairs of pod and node: those that an answer can list, and those that a call can try in its time.
const MAX_LISTED: u64 = 5_000_000;
const MAX_TRIED: u64 = 50_000_000;

/// The pods of one manifest.
pub(super) struct Plan<'a> {
    pub(super) manifest: u32,
    pub(super) key: ObjectKey,
    pub(super) batches: Vec<Batch<'a>>,
    /// Its pods in the cluster, bound or not.
    pub(super) running: Vec<&'a Rc<Object>>,
    /// Whether its pods have the names that usher gives them, and so replace any of those names.
    pub(super) has_own_names: bool,
    pub(super) is_stored_pod: bool,
}

/// The pods of one template.
pub(super) struct Batch<'a> {
    pub(super) template: Template<'a>,
    pub(super) count: Count,
}

#[derive(Clone)]
pub(super) enum Count {
    Itself,
    Numbered(Range<i64>),
    /// As many of these as fit.
    UntilFull(Range<i64>),
    OnePerNode,
}

impl Count {
    /// How many pairs of pod and node it takes at most.
    pub(super) fn pairs(&self, nodes: usize) -> u64 {
        (nodes as u64).saturating_mul(match self {
            Self::Itself | Self::OnePerNode => 1,
            Self::Numbered(range) | Self::UntilFull(range) => range.end.abs_diff(range.start),
        })
    }
}

impl<'a> Plan<'a> {
    pub(super) fn all_of(
        scheduler: &Scheduler<'a>,
        cluster: &Cluster,
        manifests: &[Json<'a>],
        options: &ScheduleOptions,
    ) -> Result<Vec<Self>, Failure> {
        let mut workloads = Vec::new();
        for (position, &manifest) in (0..).zip(manifests) {
            workloads.extend(scheduler.workload(manifest, &options.namespace)?.map(|workload| (position, workload)));
        }
        let (nodes, templates) =
            (cluster.nodes.len() as u64, workloads.iter().map(|(_, workload)| workload.pods.len() as u64));
        let most_each = (MAX_TRIED / nodes).min(MAX_PODS) / templates.sum::<u64>().max(1);
        let new = |(position, workload)| Self::new(scheduler, position, &workload, options.replicas, most_each as i64);
        let plans: Vec<_> = workloads.into_iter().map(new).collect();
        let counted =
            plans.iter().flat_map(|plan| &plan.batches).filter(|batch| !matches!(batch.count, Count::UntilFull(_)));
        let pods = counted.map(|batch| batch.count.pairs(1)).fold(0, u64::saturating_add);
        let (most_pairs, form) = if options.detail == Detail::Summary {
            (MAX_TRIED, "one call")
        } else {
            (MAX_LISTED, "one answer that lists every node")
        };
        let most = (most_pairs / nodes).min(MAX_PODS);
        if pods > most {
            return Err(Failure::input(format!(
                "{pods} pods are too many: on {} {form} holds {most}; place fewer at once",
                crate::text::counted(cluster.nodes.len(), "node")
            )));
        }
        Ok(plans)
    }

    fn new(scheduler: &Scheduler<'a>, manifest: u32, workload: &Workload<'a>, wanted: Wanted, most: i64) -> Self {
        let (controller, running) = (workload.controller, pods_of(scheduler.facts.objects(), workload));
        // More replicas join the newest pods, and are of their revision.
        let revision = match (wanted, controller.pod_labels) {
            (Wanted::Most, PodLabels::RevisionHash(key)) => running
                .iter()
                .max_by_key(|pod| pod.pod().map(|facts| facts.started))
                .and_then(|pod| pod.labels.value(key)),
            _ => None,
        };
        let batch = |&pod| {
            let template = scheduler.template(workload, pod, revision);

            let first =
                template.controller_spec.at(&["ordinals", "start"]).as_i64().unwrap_or(0).clamp(0, i32::MAX.into());
            let numbered = |count: i64| first..first.saturating_add(count.max(0));
            let count = match (controller.replicas, wanted) {
                (Replicas::OnePerNode, _) => Count::OnePerNode,
                (_, Wanted::Most) => {
                    Count::UntilFull(first + running.len() as i64..first + running.len() as i64 + most)
                }
                (_, Wanted::Exactly(count)) => Count::Numbered(numbered(count.into())),
                (Replicas::One, _) => Count::Itself,
                (counted, _) => Count::Numbered(numbered(counted.count(pod.top))),
            };
            Batch { template, count }
        };
        let batches: Vec<_> = workload.pods.iter().map(batch).collect();
        let is_itself = batches.iter().any(|batch| matches!(batch.count, Count::Itself));
        let [api_version, kind] = ["apiVersion", "kind"].map(|field| workload.json.get(field).text().into());
        Self {
            manifest,
            key: ObjectKey { api_version, kind, namespace: workload.namespace.into(), name: workload.name.into() },
            has_own_names: controller.pod_names == PodNames::Ordinal
                || (is_itself && workload.pods.iter().all(|pod| !pod.is_template)),
            is_stored_pod: workload.is_stored_pod && is_itself,
            batches,
            running,
        }
    }
}

/// The unfinished pods that a workload of this kind and name controls, directly or through one of its revisions.
fn pods_of<'a>(objects: &'a Objects, workload: &Workload<'_>) -> Vec<&'a Rc<Object>> {
    if workload.controller.replicas == Replicas::One {
        return Vec::new();
    }
    let (kind, name) = (workload.json.get("kind").text(), workload.name);
    let is_its_own =
        |object: &Object| object.controller().is_some_and(|owner| (&*owner.kind, &*owner.name) == (kind, name));
    let is_of_a_revision = |pod: &Object| {
        let PodLabels::RevisionHash(key) = workload.controller.pod_labels else { return None };
        let owner = pod.controller()?;
        let suffix = owner.name.strip_prefix(name)?.strip_prefix('-')?;
        let loaded = objects.get(split_api_version(&owner.api_version).0, &owner.kind, &pod.namespace, &owner.name);
        Some(loaded.map_or_else(|| pod.labels.value(key) == Some(suffix), |revision| is_its_own(revision)))
    };
    let is_wanted = |pod: &&Rc<Object>| {
        (is_its_own(pod) || is_of_a_revision(pod) == Some(true)) && pod.pod().is_some_and(|facts| !facts.is_finished)
    };
    objects.in_namespace("", "Pod", workload.namespace).filter(is_wanted).collect()
}
