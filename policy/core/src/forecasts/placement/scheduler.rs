//! One scheduling cycle: filter, score, and else look for a preemption.

use std::cell::RefCell;
use std::rc::Rc;

use super::api::Rejection;
use super::claims::Claims;
use super::cluster::Cluster;
use super::filter::{FilterFailure, Filters};
use super::incoming::Incoming;
use super::preempt::{self, Preemptions};
use super::profile::{DEFAULT_SCHEDULER, Profile};
use super::score::{self, Ranking};
use super::storage::KnownClaim;
use super::workload::Admission;
use crate::framework::api::Failure;
use crate::framework::facts::Facts;
use crate::json::Json;
use crate::kubernetes::interner::Interner;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::Object;

pub(crate) struct Scheduler<'a> {
    pub(crate) facts: &'a Facts<'a>,
    pub(super) admission: &'a dyn Admission<'a>,
    /// Never empty.
    profiles: Vec<Rc<Profile<'a>>>,
    /// Services that are applied with the pods.
    pub(super) new_services: RefCell<Vec<Rc<Object>>>,
    pub(super) interner: RefCell<Interner>,
}

/// How much a decision says about the nodes that are ruled out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reasons {
    /// Nothing, which is fastest.
    None,
    Causes,
    /// Also the term, pod, taint or shortfall on each node.
    Details,
}

#[derive(Default)]
pub(crate) struct Decision {
    /// Ascending.
    pub(crate) feasible: Vec<usize>,
    /// The feasible nodes with the highest total, of which the scheduler picks any.
    pub(crate) best: Vec<usize>,
    pub(super) ranking: Ranking,
    /// Whether the scheduler would score only some of the feasible nodes, and so may pick one that is not among `best`.
    pub(crate) is_sampled: bool,
    /// Each `cause` is a position in `causes`.
    pub(crate) rejected: Vec<Rejection>,
    pub(crate) causes: Vec<String>,
    /// Only if no node is feasible.
    pub(crate) preemptions: Option<Preemptions>,
    /// Set if the pod has preempted others, and only waits for them to go.
    pub(super) wait_for_victims: Option<String>,
    /// What could not be checked, and the like.
    pub(crate) notes: Vec<String>,
}

impl<'a> Scheduler<'a> {
    /// With a KubeSchedulerConfiguration, or else the default profile.
    pub(crate) fn new(
        facts: &'a Facts<'a>,
        admission: &'a dyn Admission<'a>,
        configuration: Option<Json<'a>>,
    ) -> Result<Self, Failure> {
        let profiles = match configuration {
            Some(configuration) => Profile::all_of(configuration)?,
            None => vec![Profile::stock().into()],
        };
        Ok(Self { facts, admission, profiles, new_services: RefCell::default(), interner: RefCell::default() })
    }

    /// The profile that a pod names, or else the first.
    pub(super) fn profile_for(&self, spec: Json<'_>) -> Rc<Profile<'a>> {
        let name = spec.get("schedulerName").non_empty().unwrap_or(DEFAULT_SCHEDULER);
        self.profiles.iter().find(|profile| profile.name == name).unwrap_or(&self.profiles[0]).clone()
    }

    /// Counts the claims, volumes, StorageClasses and Services that come with the workloads.
    pub(crate) fn apply_all(&self, cluster: &mut Cluster, manifests: &[Json<'_>], default_namespace: &str) {
        let (classes, others): (Vec<_>, Vec<_>) =
            manifests.iter().partition(|json| json.get("kind").text() == "StorageClass");
        classes.into_iter().chain(others).for_each(|&json: &Json<'_>| self.apply(cluster, json, default_namespace));
    }

    /// What a pod of a template depends on that is not modelled, or not known.
    pub(crate) fn caveats(&self, cluster: &Cluster, template: &super::workload::Template<'a>) -> Vec<String> {
        super::caveats::of(self, cluster, template)
    }

    fn apply(&self, cluster: &mut Cluster, json: Json<'_>, default_namespace: &str) {
        let (group, kind) = (split_api_version(json.get("apiVersion").text()).0, json.get("kind").text());
        if matches!(kind, "PersistentVolumeClaim" | "PersistentVolume" | "StorageClass" | "Service") {
            let scope = self.facts.objects().scope_of(group, kind);
            let object = Rc::new(Object::new(json, scope, default_namespace, &mut self.interner.borrow_mut()));
            if object.is("", "Service") {
                self.new_services.borrow_mut().push(object)
            } else {
                cluster.add_storage(&object)
            }
        }
    }

    /// Mirrors `schedulePod`, and then the plugin DefaultPreemption.
    pub(crate) fn schedule(&self, cluster: &Cluster, pod: &Incoming<'a>, reasons: Reasons) -> Decision {
        let filters = Filters::new(self.facts, cluster, pod);
        let mut decision = Decision { notes: filters.claims.notes.clone(), ..Decision::default() };
        let (mut resolvable, mut failures, mut numbered) = (Vec::new(), Vec::new(), Vec::new());
        for node in filters.nodes() {
            let first = if reasons == Reasons::None {
                filters.first_failure(node)
            } else {
                filters.failures(node, &mut failures);
                failures.first().copied()
            };
            match first {
                None => decision.feasible.push(node),
                Some(first) if Filters::may_yield_to_preemption(first) => resolvable.push(node),
                Some(_) => {}
            }
            for &failure in &failures {
                let cause = decision.number_cause(&filters, node, failure, &mut numbered);
                let detail = if reasons == Reasons::Details { filters.detail(node, failure) } else { String::new() };
                decision.rejected.push(Rejection { node: node as u32, cause, detail });
            }
        }
        decision.ranking = score::rank(cluster, pod, &decision.feasible, self.facts.version());
        let highest = decision.ranking.totals.iter().max();
        let ranked = decision.feasible.iter().zip(&decision.ranking.totals);
        decision.best = ranked.filter(|(_, total)| Some(*total) == highest).map(|(&node, _)| node).collect();
        decision.is_sampled = decision.feasible.len() > pod.demands.profile.sample_size(cluster.nodes.len());
        if !decision.keeps_to_nomination(cluster, pod, &resolvable)
            && decision.feasible.is_empty()
            && pod.demands.may_preempt
        {
            decision.preemptions = preempt::choose(&filters, &resolvable);
        }
        decision
    }

    /// Gives its position in `cluster.pods`. Its quota has been charged by `Cluster::create`.
    pub(crate) fn bind(&self, cluster: &mut Cluster, pod: &Incoming<'a>, node: usize) -> usize {
        cluster.bind_claims(&Claims::of(self.facts, &cluster.storage, pod), node);
        cluster.clear_nomination(&pod.object);
        cluster.put_on(pod.object.clone(), pod.facts.clone(), node)
    }
}

impl Decision {
    /// `numbered` holds the failure behind each cause, so that a cause is put into words once.
    fn number_cause(
        &mut self,
        filters: &Filters<'_>,
        node: usize,
        failure: FilterFailure,
        numbered: &mut Vec<FilterFailure>,
    ) -> u32 {
        let known = match failure {
            FilterFailure::Taint(taint) => {
                let key = &*filters.cluster.nodes[node].taints[taint].key;
                self.causes.iter().position(|cause| cause.strip_prefix(super::reasons::UNTOLERATED) == Some(key))
            }
            _ => numbered.iter().position(|&known| known == failure),
        };
        known.unwrap_or_else(|| {
            numbered.push(failure);
            self.causes.push(filters.cause(node, failure).into_owned());
            self.causes.len() - 1
        }) as u32
    }

    /// A nominated pod goes to its node if it fits there (`evaluateNominatedNode`), and preempts nobody else while
    /// its victims are going (`PodEligibleToPreemptOthers`).
    fn keeps_to_nomination(&mut self, cluster: &Cluster, pod: &Incoming<'_>, resolvable: &[usize]) -> bool {
        let Some(node) = pod.facts.nominated_node.as_ref().and_then(|name| cluster.node_named(name)) else {
            return false;
        };
        let name = &cluster.nodes[node].object.name;
        if self.feasible.contains(&node) {
            (self.best, self.is_sampled) = (vec![node], false);
            self.notes.push(format!("it is nominated for {name}, so the scheduler picks that node"));
            return true;
        }
        let others = cluster.nodes[node].pods.iter().map(|&other| &cluster.pods[other]);
        let going: Vec<_> =
            others.filter(|other| other.object.terminating && other.facts.priority < pod.facts.priority).collect();
        let waits = self.feasible.is_empty() && resolvable.contains(&node) && !going.is_empty();
        if waits {
            let victims = crate::text::listed(going.iter().map(|other| other.object.qualified_name()), 5);
            self.wait_for_victims = Some(format!("it is nominated for {name}, and waits for {victims} to terminate"));
        }
        waits
    }
}

impl Cluster {
    /// Makes the claims of a new pod and charges its quotas, or says why the pod is never created.
    pub(crate) fn create(&mut self, pod: &Incoming<'_>) -> Result<(), String> {
        if let Some(refusal) = &pod.demands.refusal {
            return Err(refusal.clone());
        }
        self.create_claims(pod)?;
        self.charge_pod(&pod.object)
    }

    /// What the StatefulSet and ephemeral volume controllers do.
    pub(super) fn create_claims(&mut self, pod: &Incoming<'_>) -> Result<(), String> {
        for new in &pod.new_claims {
            let key = (pod.object.namespace.clone(), new.name.clone());
            // A generated name is new each time, whatever usher calls the pod.
            if !self.storage.claims.contains_key(&key) || (new.is_ephemeral && pod.demands.is_from_template) {
                let claim = self.storage.with_default_class(&new.claim);
                self.charge_claim(&key.0, &claim.terms)?;
                self.put_claim(
                    key,
                    KnownClaim { facts: Some(claim.into()), object: None, is_new: pod.demands.is_from_template },
                );
            }
        }
        Ok(())
    }
}
