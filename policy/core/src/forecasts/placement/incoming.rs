//! The pod to be placed, and what it asks of a node by itself.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::cluster::{Cluster, Node};
use super::preempt::DryRuns;
use super::profile::Profile;
use super::spread::Spreads;
use crate::kubernetes::affinity::{PREFERRED, REQUIRED, Strength, TermKind, node_affinity};
use crate::kubernetes::interner::Name;
use crate::kubernetes::node::{HOSTNAME_LABEL, NodeTerm, Taint, Toleration};
use crate::kubernetes::object::Object;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::requests::{self, CpuAndMemory};
use crate::kubernetes::scheduling::{PodFacts, PodTerm};
use crate::kubernetes::selector::Selector;
use crate::kubernetes::storage::Claim;

/// A pod as it reaches the scheduler. It is cheap to copy.
#[derive(Clone)]
pub(crate) struct Incoming<'a> {
    pub(crate) object: Rc<Object>,
    pub(crate) facts: Rc<PodFacts>,
    /// For a DaemonSet's pod, the node that it is meant for.
    pub(crate) only_node: Option<usize>,
    pub(super) demands: Rc<Demands<'a>>,
    pub(super) spreads: Rc<Spreads<'a>>,
    /// The claims that controllers make for it, unless they exist.
    pub(super) new_claims: Vec<NewClaim>,
}

#[derive(Clone)]
pub(super) struct NewClaim {
    pub(super) name: Name,
    pub(super) claim: Rc<Claim>,
    pub(super) is_ephemeral: bool,
}

/// What all replicas of a template have in common.
pub(super) struct Demands<'a> {
    pub(super) profile: Rc<Profile<'a>>,
    /// Why admission refuses it.
    pub(super) refusal: Option<String>,
    pub(super) is_from_template: bool,
    pub(super) gates: Vec<&'a str>,
    /// The scheduler that a stored pod waits for, if that is none of the profiles.
    pub(super) other_scheduler: Option<&'a str>,
    pub(super) may_preempt: bool,
    pub(super) node_name: Option<&'a str>,
    pub(super) node_selector: Selector,
    pub(super) required: Option<Vec<NodeTerm>>,
    pub(super) preferred: Vec<(i64, NodeTerm)>,
    pub(super) tolerations: Vec<Toleration<'a>>,
    pub(super) tolerates_cordon: bool,
    /// Of each container and init container (`normalizedImageName`).
    pub(super) images: Vec<String>,
    pub(super) scored: CpuAndMemory,
    pub(super) dry_runs: RefCell<DryRuns>,
    /// For each node, whether it meets both `nodeSelector` and required node affinity.
    selected: OnceCell<Vec<bool>>,
}

impl<'a> Demands<'a> {
    pub(super) fn new(pod: Pod<'a>, profile: Rc<Profile<'a>>, refusal: Option<String>) -> Self {
        let (spec, affinity) = (pod.spec, node_affinity(pod));
        let tolerations: Vec<_> = spec.get("tolerations").items().map(Toleration::new).collect();
        let with_tag =
            |image: &str| [image, if image.rfind(':') <= image.rfind('/') { ":latest" } else { "" }].concat();
        let cordon = Taint::of_cordon();
        let waits_in_cluster = pod.metadata().get("uid").is_set() && spec.get("nodeName").non_empty().is_none();
        let other_scheduler =
            spec.get("schedulerName").non_empty().filter(|name| waits_in_cluster && *name != profile.name);
        Self {
            profile,
            refusal,
            is_from_template: pod.is_template,
            gates: spec.get("schedulingGates").items().map(|gate| gate.get("name").text()).collect(),
            other_scheduler,
            may_preempt: spec.get("preemptionPolicy").text() != "Never",
            node_name: spec.get("nodeName").non_empty(),
            node_selector: Selector::from_map(spec.get("nodeSelector")),
            required: NodeTerm::all_of(affinity.get(REQUIRED)),
            preferred: affinity
                .get(PREFERRED)
                .items()
                .map(|entry| {
                    (entry.get("weight").as_i64().unwrap_or(0).clamp(0, 100), NodeTerm::new(entry.get("preference")))
                })
                .collect(),
            tolerates_cordon: tolerations.iter().any(|toleration| toleration.tolerates(&cordon)),
            tolerations,
            images: pod.containers().map(|container| with_tag(container.get("image").text())).collect(),
            scored: requests::with_stand_ins(pod),
            dry_runs: RefCell::default(),
            selected: OnceCell::new(),
        }
    }

    pub(super) fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    }

    /// The position of the first taint that keeps it off a node.
    pub(super) fn untolerated(&self, node: &Node) -> Option<usize> {
        node.taints.iter().position(|taint| !self.tolerates(taint))
    }

    pub(super) fn meets_required_terms(&self, node: &Object) -> bool {
        self.required.as_ref().is_none_or(|terms| terms.iter().any(|term| term.matches(node)))
    }

    /// Both `nodeSelector` and required node affinity.
    pub(super) fn selects(&self, cluster: &Cluster, node: usize) -> bool {
        let selects =
            |node: &Node| self.node_selector.matches(&node.object.labels) && self.meets_required_terms(&node.object);
        self.selected.get_or_init(|| cluster.nodes.iter().map(selects).collect())[node]
    }
}

impl Incoming<'_> {
    pub(crate) fn is_gated(&self) -> bool {
        !self.demands.gates.is_empty()
    }

    /// The node in its `nodeName`, where it runs without the scheduler.
    pub(crate) fn named_node(&self, cluster: &Cluster) -> Option<usize> {
        cluster.node_named(self.demands.node_name?)
    }

    /// For a DaemonSet's pod, the node that it is meant for. A stored one names that in its node affinity.
    pub(crate) fn daemon_node(&self, cluster: &Cluster) -> Option<usize> {
        self.only_node.or_else(|| cluster.node_named(self.demands.required.as_ref()?.first()?.only_name()?))
    }

    /// Whether a DaemonSet leaves its pod on a node, for which it might not make a new one.
    pub(crate) fn may_stay_on(&self, cluster: &Cluster, node: usize) -> bool {
        let mut evicting = cluster.nodes[node].taints.iter().filter(|taint| &*taint.effect == "NoExecute");
        self.demands.selects(cluster, node) && evicting.all(|taint| self.demands.tolerates(taint))
    }

    /// Whether as many of its replicas fit wherever the earlier ones went.
    pub(super) fn is_indifferent_to_order(&self) -> bool {
        let stays_on_its_node = |term: &Rc<PodTerm>| {
            term.strength == Strength::Preferred
                || (term.kind == TermKind::AntiAffinity && &*term.topology_key == HOSTNAME_LABEL)
        };
        self.spreads.hard.is_empty() && self.facts.volumes.is_empty() && self.facts.terms.iter().all(stays_on_its_node)
    }
}
