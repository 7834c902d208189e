//! `kubectl drain`: which pods it takes, which it refuses, and how that ends.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::api::{DrainOptions, DrainPreview, HeldPods};
use super::chance::Delay;
use super::plays::{self, EFFORT, Script};
use super::stored::{Stored, reconciler_of};
use super::world::{Cause, State, World};
use crate::collections::distinct;
use crate::forecasts::placement::cluster::Cluster;
use crate::forecasts::placement::scheduler::Scheduler;
use crate::framework::api::{Failure, FailureCode, Knowledge};
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::Object;
use crate::kubernetes::selector::{Comparison, Selector, query};
use crate::kubernetes::workloads::Reconciler;
use crate::text::{listed, nearest};

pub(crate) fn preview<'a>(
    scheduler: &'a Scheduler<'a>,
    cluster: &mut Cluster,
    options: &DrainOptions,
) -> Result<Vec<DrainPreview>, Failure> {
    let (stored, nodes, pods) = (Stored::new(scheduler), find_nodes(cluster, options)?, parse(&options.pod_selector)?);
    let drains: Vec<_> = nodes.chunks(if options.each { 1 } else { nodes.len() }).collect();
    let effort = if options.each { EFFORT / 8 } else { EFFORT };
    Ok(drains
        .into_iter()
        .map(|nodes| Drain { options, nodes, pods: &pods }.preview(&stored, cluster, effort))
        .collect())
}

pub(crate) fn node_names(cluster: &Cluster, options: &DrainOptions) -> Result<Vec<String>, Failure> {
    Ok(find_nodes(cluster, options)?.into_iter().map(|node| cluster.nodes[node].object.name.to_string()).collect())
}

fn parse(text: &str) -> Result<Selector<Comparison>, Failure> {
    query::parse(text).map_err(|error| Failure::input(format!("bad selector {text:?}: {error}")))
}

/// Never empty.
fn find_nodes(
    cluster: &Cluster,
    DrainOptions { nodes, selector, each, .. }: &DrainOptions,
) -> Result<Vec<usize>, Failure> {
    let not_found = |message| Failure::new(FailureCode::NotFound, message);
    let find = |written: &String| {
        let name = written
            .split_once('/')
            .filter(|(kind, _)| matches!(*kind, "node" | "nodes" | "no"))
            .map_or(&**written, |(_, name)| name);
        cluster.node_named(name).ok_or_else(|| {
            let near = nearest(name, cluster.nodes.iter().map(|node| &*node.object.name));
            not_found(format!(
                "there is no node {name:?}{}",
                near.map(|near| format!("; did you mean {near:?}?")).unwrap_or_default()
            ))
        })
    };
    match (nodes.is_empty(), selector.is_empty()) {
        (false, false) => Err(Failure::input("give either nodes or a selector, and not both")),
        (true, true) if !each => Err(Failure::input("name a node, or give a selector")),
        (false, true) => {
            let (mut found, mut seen) = (nodes.iter().map(find).collect::<Result<Vec<_>, _>>()?, BTreeSet::new());
            found.retain(|&node| seen.insert(node));
            Ok(found)
        }
        (true, _) => {
            let parsed = parse(selector)?;
            let found: Vec<_> =
                (0..cluster.nodes.len()).filter(|&node| parsed.matches(&cluster.nodes[node].object.labels)).collect();
            if found.is_empty() { Err(not_found(format!("no node matches {selector:?}"))) } else { Ok(found) }
        }
    }
}

struct Drain<'d> {
    options: &'d DrainOptions,
    nodes: &'d [usize],
    pods: &'d Selector<Comparison>,
}

/// What kubectl makes of a pod on a node.
enum Handling {
    Take,
    Leave,
    Refuse(&'static str),
}

/// The pods that a drain took on, and those for which it refused to start on a node.
#[derive(Default)]
struct Progress {
    taken: Vec<usize>,
    refused: BTreeMap<usize, &'static str>,
}

#[derive(PartialEq)]
struct End {
    blocked: Vec<(String, usize)>,
    pending: Vec<(String, usize)>,
    lost: Vec<String>,
}

impl Drain<'_> {
    /// Mirrors `makeFilters`.
    fn handling(&self, stored: &Stored<'_>, pod: &Object) -> Handling {
        let (Some(facts), options) = (pod.pod().filter(|_| self.pods.matches(&pod.labels)), self.options) else {
            return Handling::Leave;
        };
        let controller = pod.controller();
        if controller.is_some_and(|owner| {
            reconciler_of(split_api_version(&owner.api_version).0, &owner.kind) == Reconciler::DaemonSet
        }) {
            let is_gone =
                stored.controller_of(pod).is_none() && stored.scheduler.facts.knowledge == Knowledge::Complete;
            match is_gone {
                true if options.force => {}
                true => return Handling::Refuse("its DaemonSet is gone, so kubectl needs --force"),
                false if options.ignore_daemonsets => return Handling::Leave,
                false => return Handling::Refuse("a DaemonSet manages it, so kubectl needs --ignore-daemonsets"),
            }
        }
        if facts.lifecycle.is_mirror {
            Handling::Leave
        } else if facts.lifecycle.has_empty_dir && !options.delete_emptydir_data {
            Handling::Refuse("it has an emptyDir, so kubectl needs --delete-emptydir-data")
        } else if controller.is_none() && !options.force {
            Handling::Refuse("it has no controller, so kubectl needs --force")
        } else {
            Handling::Take
        }
    }

    /// Node by node. Where kubectl would wait for ever, this goes on to the next node, as with `--timeout`.
    fn run(&self, world: &mut World<'_, '_>) -> Progress {
        let mut progress = Progress::default();
        self.nodes.iter().for_each(|&node| world.cluster.set_cordoned(node, true));
        for &node in self.nodes {
            let pods: Vec<Rc<Object>> =
                world.cluster.nodes[node].pods.iter().map(|&pod| world.cluster.pods[pod].object.clone()).collect();
            let (mut taken, refused_before) = (Vec::new(), progress.refused.len());
            for pod in &pods {
                match self.handling(world.stored, pod) {
                    Handling::Take => taken.push(world.track(pod)),
                    Handling::Refuse(why) => _ = progress.refused.insert(world.track(pod), why),
                    Handling::Leave => {}
                }
            }
            if progress.refused.len() == refused_before {
                progress.taken.extend(&taken);
                while taken.iter().any(|&pod| world.pods[pod].state != State::Gone)
                    && world.round(|world| self.evict(world, &progress.taken))
                {}
            }
        }
        while world.round(|world| self.evict(world, &progress.taken)) {}
        progress
    }

    fn evict(&self, world: &mut World<'_, '_>, pods: &[usize]) {
        let mut pods: Vec<_> = pods.iter().copied().filter(|&pod| world.pods[pod].is_active()).collect();
        world.chance.shuffle(&mut pods);
        for pod in pods {
            if !self.options.disable_eviction && world.refusal_to_evict(pod).is_some() {
                continue;
            }
            if !world.puts_off(Delay::Eviction) {
                world.delete(pod, if self.options.disable_eviction { Cause::Deletion } else { Cause::Eviction });
            }
        }
    }

    fn preview(&self, stored: &Stored<'_>, cluster: &mut Cluster, effort: u64) -> DrainPreview {
        let (mut preview, ends) =
            plays::describe(stored, cluster, self, effort, |world, progress| self.describe(world, progress));
        if let Some(other) = ends.others.first() {
            let counts = |pods: &[(String, usize)]| match pods.is_empty() {
                true => "nothing".into(),
                false => listed(pods.iter().map(|(workload, count)| format!("{count} of {workload}")), 4),
            };
            let differences = [
                (other.blocked != ends.usual.blocked).then(|| format!("leaves {} blocked", counts(&other.blocked))),
                (other.pending != ends.usual.pending).then(|| format!("leaves {} Pending", counts(&other.pending))),
                (other.lost != ends.usual.lost).then(|| format!("loses [{}]", listed(&other.lost, 4))),
            ];
            let differences = differences.into_iter().flatten().collect::<Vec<_>>().join(" and ");
            preview.course.racy = true;
            preview.course.notes.insert(
                0,
                format!("this is the most frequent result. With other timing or other nodes, the drain {differences}"),
            );
        }
        preview
    }

    fn describe(&self, world: &World<'_, '_>, progress: &Progress) -> DrainPreview {
        let held = |groups: BTreeMap<String, Vec<usize>>, why: &dyn Fn(usize) -> String| {
            groups
                .into_iter()
                .map(|(workload, pods)| HeldPods { workload, pods: pods.len() as u32, reason: why(pods[0]) })
                .collect::<Vec<_>>()
        };
        let why_blocked = |pod: usize| match progress.refused.get(&pod) {
            Some(why) => (*why).to_owned(),
            None if world.pods[pod].is_active() => {
                world.refusal_to_evict(pod).map(|refusal| world.explain_refusal(&refusal)).unwrap_or_default()
            }
            None => format!("it is deleted, but stays Terminating: {}", world.why_lingering(pod).unwrap_or_default()),
        };
        let (blocked, mut course) = (held(progress.blocked(world), &why_blocked), world.course());
        let taken = progress.taken.iter().map(|&pod| &world.pods[pod]).filter(|pod| !pod.is_active());
        let emptied = taken.filter(|pod| pod.object.pod().is_some_and(|facts| facts.lifecycle.has_empty_dir));
        let emptied = listed(emptied.map(|pod| pod.object.qualified_name()), 5);
        course.notes.extend((!emptied.is_empty()).then(|| format!("the data in an emptyDir is lost with {emptied}")));
        let nodes: Vec<_> = self.nodes.iter().map(|&node| world.cluster.nodes[node].object.name.to_string()).collect();
        course.timeline.insert(0, format!("cordon {}", listed(&nodes, 5)));
        DrainPreview {
            nodes,
            completes: blocked.is_empty(),
            refused: !progress.refused.is_empty(),
            blocked,
            pending: held(world.by_workload(world.waiting()), &|pod| world.why_waiting(pod)),
            not_created: world.not_created(),
            lost: progress.lost(world),
            course,
        }
    }
}

impl Progress {
    fn blocked(&self, world: &World<'_, '_>) -> BTreeMap<String, Vec<usize>> {
        let staying = self.taken.iter().copied().filter(|&pod| world.pods[pod].state != State::Gone);
        world.by_workload(self.refused.keys().copied().chain(staying))
    }

    fn lost(&self, world: &World<'_, '_>) -> Vec<String> {
        let taken =
            self.taken.iter().map(|&pod| &world.pods[pod]).filter(|pod| pod.deleted_by.is_some() && world.is_lost(pod));
        distinct(taken.map(|pod| pod.object.qualified_name()))
    }
}

impl<'a> Script<'a> for Drain<'_> {
    type Progress = Progress;
    type End = End;

    fn play(&self, world: &mut World<'_, 'a>) -> Progress {
        self.run(world)
    }

    fn end(&self, world: &World<'_, 'a>, progress: &Progress) -> End {
        let counts = |groups: BTreeMap<String, Vec<usize>>| {
            groups.into_iter().map(|(workload, pods)| (workload, pods.len())).collect()
        };
        End {
            blocked: counts(progress.blocked(world)),
            pending: counts(world.by_workload(world.waiting())),
            lost: progress.lost(world),
        }
    }

    fn is_smooth(&self, end: &End) -> bool {
        end.blocked.is_empty() && end.lost.is_empty()
    }
}
