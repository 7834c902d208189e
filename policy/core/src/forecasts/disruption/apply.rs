//! The rollouts that applying some manifests starts, and where they stick.

use std::rc::Rc;

use super::api::{ApplyOptions, ApplyPreview, RolloutOutcome};
use super::controllers::{Pace, is_on_delete, partition};
use super::definition::Definition;
use super::fixes::{self, Fix};
use super::plays::{self, EFFORT, Script};
use super::stored::Stored;
use super::world::{Cause, State, World};
use crate::forecasts::placement::cluster::Cluster;
use crate::forecasts::placement::scheduler::Scheduler;
use crate::framework::api::Failure;
use crate::json::Json;
use crate::kubernetes::object::Body;
use crate::kubernetes::selector::{Selector, Textual};
use crate::kubernetes::workloads::Reconciler;
use crate::text::{counted, listed};

/// In pairs of pod and node. More would not be played within a call's time.
const MAX_PAIRS: i64 = 25_000_000;
const MAX_REPLICAS: i64 = 10_000;

/// Only for so many stuck workloads is a way out looked for.
const MAX_FIXED: usize = 5;

pub(crate) fn preview<'a>(
    scheduler: &'a Scheduler<'a>,
    cluster: &mut Cluster,
    manifests: &[Json<'a>],
    options: &ApplyOptions,
) -> Result<ApplyPreview, Failure> {
    scheduler.apply_all(cluster, manifests, &options.namespace);
    let stored = Stored::new(scheduler);
    let (mut script, mut passed_over) = (Apply::default(), Vec::new());
    for &manifest in manifests {
        let named = || format!("{} {}", manifest.get("kind").text(), manifest.at(&["metadata", "name"]).text());
        match scheduler.workload(manifest, &options.namespace)? {
            Some(workload) if is_played(workload.controller.reconciler) => {
                script.add(Definition::new(&stored, cluster, manifest, workload.namespace), manifest)?
            }
            None if !matches!(
                manifest.get("kind").text(),
                "ResourceQuota" | "LimitRange" | "RuntimeClass" | "Node"
            ) => {}
            _ => passed_over.push(named()),
        }
    }
    if script.definitions.is_empty() {
        return Err(Failure::input(
            "the manifests hold no Deployment, StatefulSet or DaemonSet, so there is no rollout to preview",
        ));
    }
    let (replicas, most) = (
        script.definitions.iter().map(|definition| definition.replicas).sum::<i64>(),
        (MAX_PAIRS / cluster.nodes.len() as i64).min(MAX_REPLICAS),
    );
    if replicas > most {
        return Err(Failure::input(format!(
            "{replicas} replicas are too many: on {}, usher previews at most {most}",
            counted(cluster.nodes.len(), "node")
        )));
    }
    let ((mut preview, candidates), ends) =
        plays::describe(&stored, cluster, &script, EFFORT, |world, ()| script.describe(world));
    for (workload, fixes) in candidates.into_iter().take(MAX_FIXED) {
        preview.workloads[workload].suggestions = fixes::that_work(&stored, cluster, &script, workload, fixes);
    }
    let differing = ends
        .others
        .iter()
        .flat_map(|other| other.iter().zip(&ends.usual).zip(&script.definitions))
        .find(|((other, usual), _)| other != usual);
    if let Some(((Counts { completes, updated, old, pending }, _), definition)) = differing {
        let (label, end) = (&definition.label, if *completes { "completes" } else { "gets stuck" });
        preview.course.racy = true;
        let note = format!(
            "this is the most frequent result. With other timing or other nodes, {label} {end} \
                with {updated} updated, {old} old and {pending} Pending"
        );
        preview.course.notes.insert(0, note);
    }
    if !passed_over.is_empty() {
        preview.course.notes.push(format!("not modelled: the effect of applying {}", listed(passed_over, 5)));
    }
    Ok(preview)
}

fn is_played(reconciler: Reconciler) -> bool {
    matches!(reconciler, Reconciler::Deployment | Reconciler::StatefulSet | Reconciler::DaemonSet)
}

#[derive(Clone, Default)]
pub(super) struct Apply<'a> {
    pub(super) definitions: Vec<Rc<Definition<'a>>>,
    pub(super) manifests: Vec<Json<'a>>,
    /// A workload whose old pods that are not ready are deleted by hand.
    pub(super) cleared: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Counts {
    pub(super) completes: bool,
    pub(super) updated: u32,
    old: u32,
    pending: u32,
}

impl Counts {
    pub(super) fn of(world: &World<'_, '_>, workload: usize) -> Self {
        let target = world.workloads[workload].definition.target;
        Self {
            completes: world.is_rolled_out(workload),
            updated: world.count(workload, |pod| pod.revision == target && pod.state == State::Ready) as u32,
            old: world.count(workload, |pod| pod.revision != target) as u32,
            pending: world.count(workload, |pod| pod.state == State::Waiting) as u32,
        }
    }
}

impl<'a> Apply<'a> {
    fn add(&mut self, mut definition: Definition<'a>, manifest: Json<'a>) -> Result<(), Failure> {
        let (label, spec, before) = (&definition.label, definition.spec, definition.before.get("spec"));
        if definition.object.is_some_and(|object| !matches!(object.body, Body::Controller(_))) {
            return Err(Failure::input(format!("only the metadata of {label} is known; take the snapshot again")));
        }
        let [old, new] = [before, spec].map(|spec| Selector::<Textual>::from_json(spec.get("selector")).0);
        if before.is_set() && (old.len() != new.len() || !old.iter().all(|requirement| new.contains(requirement))) {
            return Err(Failure::input(format!("the API server refuses {label}, since spec.selector cannot change")));
        }
        if definition.reconciler == Reconciler::StatefulSet
            && spec.at(&["updateStrategy", "rollingUpdate", "maxUnavailable"]).is_set()
        {
            definition.notes.push(format!(
                "not modelled: the maxUnavailable of {label}, which needs a feature gate; one pod is updated at a time"
            ));
        }
        // Of two manifests for one object, the later is applied last.
        if let Some(earlier) = self.definitions.iter().position(|known| known.label == definition.label) {
            self.definitions.remove(earlier);
            self.manifests.remove(earlier);
        }
        self.definitions.push(definition.into());
        self.manifests.push(manifest);
        Ok(())
    }

    /// With the fixes to try for each workload that gets stuck.
    fn describe(&self, world: &World<'_, 'a>) -> (ApplyPreview, Vec<(usize, Vec<Fix>)>) {
        let outcome = |(workload, definition): (usize, &Rc<Definition<'a>>)| {
            let Counts { completes, updated, old, pending } = Counts::of(world, workload);
            let reason = (!completes).then(|| why_stuck(world, workload));
            RolloutOutcome {
                workload: definition.label.clone(),
                completes,
                updated,
                old,
                pending,
                reason,
                suggestions: Vec::new(),
            }
        };
        let workloads: Vec<_> = self.definitions.iter().enumerate().map(outcome).collect();
        let stuck = (0..workloads.len()).filter(|&workload| !workloads[workload].completes);
        let candidates: Vec<_> = stuck.map(|workload| (workload, fixes::candidates(world, workload))).collect();
        let mut course = world.course();
        let others =
            world.waiting().filter(|&pod| world.pods[pod].is_new && world.pods[pod].workload >= Some(workloads.len()));
        for (label, pods) in world.by_workload(others) {
            course.notes.push(format!("{label} is left with {} Pending", counted(pods.len(), "pod")));
        }
        (ApplyPreview { completes: candidates.is_empty(), workloads, course }, candidates)
    }
}

impl<'a> Script<'a> for Apply<'a> {
    type Progress = ();
    type End = Vec<Counts>;

    fn applied(&self) -> &[Rc<Definition<'a>>] {
        &self.definitions
    }

    fn play(&self, world: &mut World<'_, 'a>) {
        for pod in
            self.cleared.into_iter().flat_map(|workload| fixes::stuck_old_pods(world, workload)).collect::<Vec<_>>()
        {
            world.delete(pod, Cause::Deletion);
        }
        while world.round(|_| {}) {}
    }

    fn end(&self, world: &World<'_, 'a>, (): &()) -> Vec<Counts> {
        (0..self.definitions.len()).map(|workload| Counts::of(world, workload)).collect()
    }

    fn is_smooth(&self, end: &Vec<Counts>) -> bool {
        end.iter().all(|counts| counts.completes)
    }
}

fn why_stuck(world: &World<'_, '_>, workload: usize) -> String {
    let (played, definition) = (&world.workloads[workload], &world.workloads[workload].definition);
    let first_in = |state| played.pods.iter().copied().rev().find(|&pod| world.pods[pod].state == state);
    let name = |pod: usize| &world.pods[pod].object.name;
    let has_old = world.count(workload, |pod| pod.revision != definition.target) > 0;
    let cause = if definition.spec.get("paused").is_true() && has_old {
        return "it is paused, so it ignores the new template".into();
    } else if is_on_delete(definition.spec) && has_old {
        return "its updateStrategy is OnDelete, so an old pod stays until someone deletes it".into();
    } else if let Some((refusal, _)) = &played.refusal {
        format!("its next pod is refused at admission: {refusal}")
    } else if let Some(pod) = first_in(State::Waiting) {
        let which = if world.pods[pod].revision == definition.target { "a new" } else { "an old" };
        format!("{which} pod stays Pending: {}", world.why_waiting(pod))
    } else if let Some(pod) = first_in(State::Unready) {
        format!("pod {} is not ready", name(pod))
    } else if let Some(pod) = first_in(State::Terminating) {
        format!("pod {} stays Terminating: {}", name(pod), world.why_lingering(pod).unwrap_or_default())
    } else {
        "its controller has no step left to take".into()
    };
    let brake = match definition.reconciler {
        _ if !has_old => None,
        Reconciler::Deployment => Pace::of(definition.spec, definition.replicas).map(|Pace { unavailable, .. }| {
            format!("the effective maxUnavailable is {unavailable}, so the old pods stay")
        }),
        Reconciler::StatefulSet if partition(definition.spec) == 0 => {
            Some("a StatefulSet waits for that pod before it updates another".into())
        }
        _ => None,
    };
    [Some(cause), brake].into_iter().flatten().collect::<Vec<_>>().join("; ")
}
