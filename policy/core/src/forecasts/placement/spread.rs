//! Topology spread: a pod's own constraints or the default ones, and the PodTopologySpread score.

use std::rc::Rc;

use super::cluster::{Cluster, Domains};
use super::incoming::Demands;
use super::profile::Profile;
use crate::json::{Editor, Json};
use crate::kubernetes::interner::Interner;
use crate::kubernetes::node::HOSTNAME_LABEL;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::scheduling::{PodTerm, merged_selector};
use crate::kubernetes::selector::{Comparison, Selector};

pub(super) struct Spread<'a> {
    pub(super) key: &'a str,
    /// The pods that it counts.
    pub(super) term: Rc<PodTerm>,
    pub(super) max_skew: i64,
    pub(super) min_domains: i64,
    honours_affinity: bool,
    honours_taints: bool,
}

impl Spread<'_> {
    /// Mirrors `matchNodeInclusionPolicies`.
    pub(super) fn includes(&self, cluster: &Cluster, pod: &Demands<'_>, node: usize) -> bool {
        (!self.honours_affinity || pod.selects(cluster, node))
            && (!self.honours_taints || pod.untolerated(&cluster.nodes[node]).is_none())
    }

    /// The scheduler counts no pod under the selector `{}`.
    pub(super) fn counts_anything(&self) -> bool {
        self.term.selector.as_ref().is_some_and(|selector| !selector.0.is_empty())
    }
}

#[derive(Default)]
pub(super) struct Spreads<'a> {
    /// DoNotSchedule.
    pub(super) hard: Vec<Spread<'a>>,
    /// ScheduleAnyway.
    soft: Vec<Spread<'a>>,
    /// False for the system's defaults, which also score a node that lacks one of their keys.
    needs_all_keys: bool,
}

impl<'a> Spreads<'a> {
    /// `peers` selects the pods of its Services and its controller, among which it spreads by default.
    pub(super) fn new(
        pod: Pod<'a>,
        namespace: &str,
        profile: &Profile<'a>,
        editor: &Editor<'a>,
        peers: impl FnOnce() -> Selector<Comparison>,
        interner: &mut Interner,
    ) -> Self {
        let own = pod.spec.get("topologySpreadConstraints");
        let (constraints, peers) =
            if own.is_empty() { (editor.value(&profile.default_spread), Some(peers())) } else { (own, None) };
        let mut spreads = Self { needs_all_keys: peers.is_none() || !profile.has_system_spread, ..Self::default() };
        if peers.as_ref().is_some_and(|peers| peers.0.is_empty()) {
            return spreads;
        }
        for json in constraints.items() {
            let count = |json: Json<'_>| json.as_i64().unwrap_or(1).clamp(1, i32::MAX.into());
            let list = if json.get("whenUnsatisfiable").text() == "DoNotSchedule" {
                &mut spreads.hard
            } else {
                &mut spreads.soft
            };
            list.push(Spread {
                key: json.get("topologyKey").text(),
                term: PodTerm::for_spread(peers.clone().or_else(|| merged_selector(json, pod)), namespace, interner),
                max_skew: count(json.get("maxSkew")),
                min_domains: count(json.get("minDomains")),
                honours_affinity: json.get("nodeAffinityPolicy").text() != "Ignore",
                honours_taints: json.get("nodeTaintsPolicy").text() == "Honor",
            });
        }
        spreads
    }

    /// Mirrors `PodTopologySpread.PreScore`, `Score` and `NormalizeScore`. None where the plugin is skipped.
    pub(super) fn scores(&self, cluster: &Cluster, pod: &Demands<'_>, feasible: &[usize]) -> Option<Vec<u8>> {
        self.soft.first()?;
        let domains: Vec<Rc<Domains>> = self.soft.iter().map(|spread| cluster.domains(spread.key)).collect();
        let takes_part =
            |node: usize| !self.needs_all_keys || domains.iter().all(|domains| domains.of_node[node].is_some());
        let mut sums: Vec<_> = feasible.iter().map(|&node| takes_part(node).then_some(0.0)).collect();
        for (spread, domains) in self.soft.iter().zip(&domains) {
            let is_by_node = spread.key == HOSTNAME_LABEL;
            let group_of = |node: usize| {
                if is_by_node { node } else { domains.of_node[node].unwrap_or(domains.unlabelled) as usize }
            };
            let mut counts = vec![None; cluster.nodes.len() + 1];
            feasible.iter().filter(|&&node| takes_part(node)).for_each(|&node| counts[group_of(node)] = Some(0));
            let factor = ((counts.iter().flatten().count() + 2) as f64).ln();
            if spread.counts_anything() {
                for (node, pods) in cluster.tally(std::slice::from_ref(&spread.term)).staying.iter() {
                    if let Some(count) = &mut counts[group_of(node)]
                        && takes_part(node)
                        && spread.includes(cluster, pod, node)
                    {
                        *count += pods;
                    }
                }
            }
            for (&node, sum) in feasible.iter().zip(&mut sums) {
                if let (Some(sum), Some(count), Some(_)) = (sum, counts[group_of(node)], domains.of_node[node]) {
                    *sum += count as f64 * factor + (spread.max_skew - 1) as f64;
                }
            }
        }
        let raw: Vec<_> = sums.into_iter().map(|sum| sum.map(|sum: f64| sum.round() as i64)).collect();
        let (least, most) = (raw.iter().flatten().min().unwrap_or(&0), raw.iter().flatten().max().unwrap_or(&0));
        let normalised = |raw: i64| (100 * (most + least - raw)).checked_div(*most).unwrap_or(100) as u8;
        Some(raw.iter().map(|raw| raw.map_or(0, normalised)).collect())
    }
}
