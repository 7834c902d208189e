//! Why a pod waits, and the smallest changes that would let it run. Each is tried before it is suggested.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::api::{ObjectChange, Suggestion};
use super::cluster::Cluster;
use super::counts::Purpose;
use super::filter::{FilterFailure, Filters};
use super::incoming::Incoming;
use super::remedies::Remedy;
use super::report::key_of;
use super::scheduler::{Reasons, Scheduler};
use super::workload::{Admitted, Template, copy};
use crate::collections::{Order, distinct};
use crate::json::Editor;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::Labels;
use crate::text::{counted, listed};

const MAX_SUGGESTIONS: usize = 3;
const MAX_TRIES: usize = 12;
/// More changes than this at once make another pod, and are no advice.
const MAX_REMEDIES: usize = 3;

/// The story that the count of nodes by cause does not tell.
pub(super) fn diagnosis<'a>(scheduler: &Scheduler<'a>, cluster: &Cluster, pod: &Incoming<'a>) -> Option<String> {
    if pod.is_gated() {
        return Some(format!("it waits until its scheduling gates are removed: {}", listed(&pod.demands.gates, 5)));
    }
    let filters = Filters::new(scheduler.facts, cluster, pod);
    let (mut whereabouts, mut causes, mut reached) = (BTreeMap::new(), BTreeMap::<_, usize>::new(), 0);
    for node in filters.nodes() {
        match filters.claims.check(&cluster.storage, &cluster.nodes[node].object, |_, _| {}) {
            Err(failure) => {
                _ = whereabouts.entry(failure.claim()).or_insert_with(|| filters.claims.whereabouts(failure))
            }
            Ok(()) => {
                reached += 1;
                *causes.entry(filters.cause(node, filters.first_failure(node)?)).or_default() += 1;
            }
        }
    }
    let volumes = whereabouts.into_values().flatten().collect::<Vec<_>>().join(", and its ");
    let causes = match causes.len() {
        1 => listed(causes.keys(), 1),
        _ => listed(causes.iter().map(|(cause, nodes)| format!("{cause} ({})", counted(*nodes, "node"))), 4),
    };
    (!volumes.is_empty() && filters.claims.obstacle.is_none()).then(|| match reached {
        0 => format!("its {volumes}, which leaves no node"),
        1 => format!("its {volumes}, where the only node is ruled out: {causes}"),
        2 => format!("its {volumes}, where both nodes are ruled out: {causes}"),
        _ => format!("its {volumes}, where all {reached} nodes are ruled out: {causes}"),
    })
}

/// Why a change is not suggested.
enum Setback {
    StillWaits,
    /// Admission stands in the way, for this reason.
    Admission(String),
}

/// If admission stands in the way of all of them, one of the `notes` says so.
pub(super) fn suggestions<'a>(
    scheduler: &Scheduler<'a>,
    cluster: &mut Cluster,
    template: &Template<'a>,
    pod: &Incoming<'a>,
    notes: &mut Vec<String>,
) -> Vec<Suggestion> {
    let mut accepted: Vec<(Vec<Remedy>, Suggestion)> = Vec::new();
    let (mut tries, mut first_obstacle) = (0, None);
    let filters = Filters::new(scheduler.facts, cluster, pod);
    notes.extend(labels_that_no_node_has(cluster, pod).chain(topology_keys_that_no_node_has(&filters)));
    for remedies in candidates(&filters) {
        // One that does all that an accepted one does, if by other amounts or on another node, adds nothing.
        let covers = |known: &Remedy| remedies.iter().any(|remedy| discriminant(remedy) == discriminant(known));
        if accepted.iter().any(|(known, _)| known.iter().all(covers)) {
            continue;
        }
        match cluster.trial(|cluster| try_out(scheduler, cluster, template, pod, &remedies)) {
            Ok(suggestion) => accepted.push((remedies, suggestion)),
            Err(Setback::Admission(reason)) => _ = first_obstacle.get_or_insert(reason),
            Err(Setback::StillWaits) => {}
        }
        tries += 1;
        if tries == MAX_TRIES || accepted.len() == MAX_SUGGESTIONS {
            break;
        }
    }
    if let (Some(reason), []) = (first_obstacle, &accepted[..]) {
        notes.push(format!("no change is suggested, because {reason}"));
    }
    accepted.into_iter().map(|(_, suggestion)| suggestion).collect()
}

/// Such a label in a nodeSelector is often a typo, which the values in use give away.
fn labels_that_no_node_has<'p>(cluster: &'p Cluster, pod: &'p Incoming<'_>) -> impl Iterator<Item = String> + 'p {
    pod.demands.node_selector.0.iter().filter_map(|label| {
        let values = || cluster.nodes.iter().map(|node| node.object.labels.value(&label.key));
        (!values().any(|value| label.test.passes(value))).then(|| {
            match listed(distinct(values().flatten()).iter().map(|value| format!("{}={value}", label.key)), 5) {
                none if none.is_empty() => format!("its nodeSelector asks for {label}, and no node has that key"),
                in_use => format!("its nodeSelector asks for {label}, which no node has; the nodes have {in_use}"),
            }
        })
    })
}

/// Spread constraints and affinity rule out a node that lacks their key. Anti-affinity does not.
fn topology_keys_that_no_node_has(filters: &Filters<'_>) -> Vec<String> {
    let required = filters.pod_counts.iter().filter(|counted| {
        matches!(counted.purpose, Purpose::Spread(..) | Purpose::Affinity(_))
            && counted.domains.of_node.iter().all(Option::is_none)
    });
    distinct(required.map(|counted| format!("its topologyKey is {}, and no node has that label", counted.key)))
}

/// For each node that they can open, the remedies for all its failures. The fewest and mildest come first.
fn candidates(filters: &Filters<'_>) -> Vec<Vec<Remedy>> {
    let (pod, mut failures) = (filters.pod, Vec::new());
    let for_node = |node| {
        filters.failures(node, &mut failures);
        let mut remedies = Vec::from_iter(pod.is_gated().then_some(Remedy::RemoveGates));
        // A stored pod of a DaemonSet is tied to its node by node affinity.
        if failures.contains(&FilterFailure::NodeAffinity)
            && pod.object.controller().is_some_and(|owner| &*owner.kind == "DaemonSet")
        {
            return None;
        }
        for &failure in &failures {
            remedies.extend(Remedy::all_for(filters, node, failure)?);
        }
        let remedies = distinct(remedies);
        (remedies.len() <= MAX_REMEDIES).then_some((remedies.len(), remedies))
    };
    distinct(filters.nodes().filter_map(for_node)).into_iter().map(|(_, remedies)| remedies).collect()
}

fn try_out<'a>(
    scheduler: &Scheduler<'a>,
    cluster: &mut Cluster,
    template: &Template<'a>,
    pod: &Incoming<'a>,
    remedies: &[Remedy],
) -> Result<Suggestion, Setback> {
    let mut changes = Vec::new();
    for remedy in remedies {
        if let Remedy::Uncordon(name) = remedy {
            let node = cluster.node_named(name).ok_or(Setback::StillWaits)?;
            cluster.set_cordoned(node, false);
            let patch = r#"[{"op":"add","path":"/spec/unschedulable","value":false}]"#.into();
            changes.push(ObjectChange { key: key_of(&cluster.nodes[node].object), patch });
        }
    }
    let unchanged = || copy(&Editor::new(scheduler.facts.arena), template.pod, &pod.object.name);
    let changed = unchanged();
    let editor = Editor::new(scheduler.facts.arena);
    remedies.iter().for_each(|remedy| remedy.edit(&editor, changed));
    let mut tried = pod.clone();
    if editor.has_edits() {
        changes.push(ObjectChange { key: key_of(&pod.object), patch: editor.patch() });
        // The changed pod is a new one, so admission has its say again.
        let admitted = admit_anew(scheduler, changed, template.namespace);
        if let Some(refusal) = admitted.refusal {
            return Err(Setback::Admission(format!("the changed pod would be refused: {refusal}")));
        }
        let had_no_conflict = || admit_anew(scheduler, unchanged(), template.namespace).preset_conflict.is_none();
        if let Some(conflict) = admitted.preset_conflict.filter(|_| had_no_conflict()) {
            return Err(Setback::Admission(format!("the changed pod would conflict with a preset: {conflict}")));
        }
        editor.set_text(changed.metadata(), "uid", &pod.object.uid);
        tried = scheduler.variant(template, pod, changed);
    }
    let nodes = scheduler.schedule(cluster, &tried, Reasons::None).feasible;
    if nodes.is_empty() {
        return Err(undone_by_preset(scheduler, changed, template.namespace, remedies).unwrap_or(Setback::StillWaits));
    }
    let what = remedies.iter().map(Remedy::to_string).collect::<Vec<_>>().join(" and ");
    let message =
        format!("{what}: it then fits on {}", listed(nodes.iter().map(|&node| &cluster.nodes[node].object.name), 3));
    Ok(Suggestion { message, nodes: nodes.into_iter().map(|node| node as u32).collect(), changes })
}

fn admit_anew<'a>(scheduler: &Scheduler<'a>, pod: Pod<'a>, namespace: &'a str) -> Admitted {
    Editor::new(scheduler.facts.arena).remove(pod.metadata().get("uid"));
    scheduler.admission.admit(pod.top, namespace)
}

/// Finds a field that a remedy took out of the pod, and that admission has put back.
fn undone_by_preset<'a>(
    scheduler: &Scheduler<'a>,
    admitted: Pod<'a>,
    namespace: &'a str,
    remedies: &[Remedy],
) -> Option<Setback> {
    let presets = Some(scheduler.admission.presets_of(admitted.top, namespace)).filter(|names| !names.is_empty())?;
    let undone =
        remedies.iter().find(|remedy| remedy.removes_anything(&Editor::new(scheduler.facts.arena), admitted))?;
    Some(Setback::Admission(format!("you cannot {undone}: a preset sets it. Check {}", listed(presets, 5))))
}

impl<'a> Scheduler<'a> {
    /// In one line: how many nodes are ruled out, by their first cause.
    pub(crate) fn why_waiting(&self, cluster: &Cluster, pod: &Incoming<'a>) -> String {
        diagnosis(self, cluster, pod).unwrap_or_else(|| {
            let (filters, mut causes) = (Filters::new(self.facts, cluster, pod), BTreeMap::<_, usize>::new());
            for node in pod.daemon_node(cluster).map_or(filters.nodes(), |node| node..node + 1) {
                filters
                    .first_failure(node)
                    .into_iter()
                    .for_each(|failure| *causes.entry(filters.cause(node, failure)).or_default() += 1);
            }
            let mut causes = Vec::from_iter(causes);
            causes.order_by_key(|&(_, nodes)| std::cmp::Reverse(nodes));
            listed(causes.iter().map(|(cause, nodes)| format!("{cause} ({})", counted(*nodes, "node"))), 4)
        })
    }

    /// The sets of changes that could each open a node to a pod. None has been tried.
    pub(crate) fn remedies(&self, cluster: &Cluster, pod: &Incoming<'a>) -> Vec<Vec<Remedy>> {
        candidates(&Filters::new(self.facts, cluster, pod))
    }
}
