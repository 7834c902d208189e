//! Changes that free a stuck rollout. Each is played before it is suggested.

use super::apply::{Apply, Counts};
use super::controllers::{Pace, is_on_delete};
use super::definition::Definition;
use super::plays::{self, EFFORT};
use super::stored::Stored;
use super::world::{State, World};
use crate::forecasts::placement::cluster::Cluster;
use crate::forecasts::placement::remedies::Remedy;
use crate::json::Editor;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::workloads::Reconciler;
use crate::text::listed;

const MAX_SUGGESTIONS: usize = 2;
const MAX_TEMPLATE_FIXES: usize = 3;

pub(super) struct Fix {
    message: String,
    change: Change,
}

enum Change {
    /// The path of a field of the spec, and its new value as JSON.
    Set(&'static [&'static str], String),
    Template(Vec<Remedy>),
    DeleteStuckOldPods,
}

pub(super) fn stuck_old_pods(world: &World<'_, '_>, workload: usize) -> Vec<usize> {
    let played = &world.workloads[workload];
    let is_stuck = |&pod: &usize| {
        world.pods[pod].revision != played.definition.target
            && matches!(world.pods[pod].state, State::Waiting | State::Unready)
    };
    played.pods.iter().copied().filter(is_stuck).collect()
}

/// The mildest first.
pub(super) fn candidates(world: &World<'_, '_>, workload: usize) -> Vec<Fix> {
    let (played, definition) = (&world.workloads[workload], &world.workloads[workload].definition);
    let set =
        |message: &str, path, value: &str| Fix { message: message.into(), change: Change::Set(path, value.into()) };
    let (mut fixes, has_old) = (Vec::new(), world.count(workload, |pod| pod.revision != definition.target) > 0);
    match definition.reconciler {
        _ if !has_old => {}
        _ if definition.spec.get("paused").is_true() => fixes.push(set("set paused to false", &["paused"], "false")),
        _ if is_on_delete(definition.spec) => {
            fixes.push(set("set updateStrategy to RollingUpdate", &["updateStrategy"], "{}"))
        }
        Reconciler::Deployment => {
            if let Some(Pace { unavailable, .. }) = Pace::of(definition.spec, definition.replicas) {
                let more = (unavailable + 1).to_string();
                fixes.push(set(
                    &format!("set maxUnavailable to {more}"),
                    &["strategy", "rollingUpdate", "maxUnavailable"],
                    &more,
                ));
                let no_surge = format!(r#"{{"maxSurge":0,"maxUnavailable":{more}}}"#);
                fixes.push(set(
                    &format!("set maxSurge to 0 and maxUnavailable to {more}"),
                    &["strategy", "rollingUpdate"],
                    &no_surge,
                ));
                fixes.push(set(
                    "use the strategy Recreate, which stops all old pods first",
                    &["strategy"],
                    r#"{"type":"Recreate"}"#,
                ));
            }
        }
        Reconciler::DaemonSet => {
            fixes.push(set("set maxSurge to 0 and maxUnavailable to 1", &["updateStrategy"], "{}"))
        }
        _ => {}
    }
    let stuck = stuck_old_pods(world, workload);
    if definition.reconciler == Reconciler::StatefulSet
        && !stuck.is_empty()
        && stuck.iter().all(|&pod| !world.pods[pod].is_new)
    {
        let names = stuck.iter().map(|&pod| &*world.pods[pod].object.name).collect::<Vec<_>>().join(" ");
        let message = format!("after applying, run `kubectl delete pod {names} -n {}`", definition.namespace);
        fixes.push(Fix { message, change: Change::DeleteStuckOldPods });
    }
    let waiting = played
        .pods
        .iter()
        .map(|&pod| &world.pods[pod])
        .find(|pod| pod.state == State::Waiting && pod.revision == definition.target);
    let remedies =
        waiting.and_then(|pod| pod.incoming.as_ref()).map(|pod| world.stored.scheduler.remedies(world.cluster, pod));
    let of_the_pod = remedies.into_iter().flatten().filter(|remedies| {
        !remedies.is_empty() && !remedies.iter().any(|remedy| matches!(remedy, Remedy::Uncordon(_)))
    });
    for remedies in of_the_pod.take(MAX_TEMPLATE_FIXES) {
        fixes.push(Fix {
            message: format!("change the template: {}", listed(&remedies, 3)),
            change: Change::Template(remedies),
        });
    }
    let fitting = Counts::of(world, workload).updated;
    if definition.reconciler != Reconciler::DaemonSet && fitting > 0 {
        fixes.push(set(&format!("set replicas to {fitting}"), &["replicas"], &fitting.to_string()));
    }
    fixes
}

/// The messages of those with which the workload completes in every play.
pub(super) fn that_work<'a>(
    stored: &Stored<'a>,
    cluster: &mut Cluster,
    script: &Apply<'a>,
    workload: usize,
    fixes: Vec<Fix>,
) -> Vec<String> {
    let (mut accepted, mut has_strategy) = (Vec::new(), false);
    for Fix { message, change } in fixes {
        let is_strategy = matches!(change, Change::Set(["strategy", ..], _));
        if accepted.len() == MAX_SUGGESTIONS || (is_strategy && has_strategy) {
            continue;
        }
        let changed = with_change(stored, cluster, script, workload, &change);
        let completes = |end: &Vec<Counts>| end[workload].completes;
        let ((), ends) = plays::describe(stored, cluster, &changed, EFFORT / 4, |_, ()| {});
        if completes(&ends.usual) && ends.others.iter().all(completes) {
            accepted.push(message);
            has_strategy |= is_strategy;
        }
    }
    accepted
}

fn with_change<'a>(
    stored: &Stored<'a>,
    cluster: &Cluster,
    script: &Apply<'a>,
    workload: usize,
    change: &Change,
) -> Apply<'a> {
    let (editor, mut changed) = (Editor::new(stored.scheduler.facts.arena), script.clone());
    let manifest = editor.value(&script.manifests[workload].compact());
    match change {
        Change::Set([above @ .., field], value) => {
            let holder = above.iter().fold(manifest.get("spec"), |holder, key| editor.object(holder, key));
            editor.set(holder, field, editor.value(value));
        }
        Change::Template(remedies) => {
            let pod = Pod::of_object(manifest.at(&["spec", "template"]));
            pod.into_iter().for_each(|pod| remedies.iter().for_each(|remedy| remedy.edit(&editor, pod)));
        }
        Change::DeleteStuckOldPods => changed.cleared = Some(workload),
        Change::Set([], _) => {}
    }
    changed.definitions[workload] =
        Definition::new(stored, cluster, manifest, script.definitions[workload].namespace).into();
    changed
}
