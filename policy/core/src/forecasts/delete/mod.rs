//! What a delete would do.

pub(crate) mod api;
mod consequences;
mod preview_builder;
mod target;

use std::rc::Rc;

use self::api::{DeleteOptions, DeletePreview, Fate, Preview};
use self::preview_builder::PreviewBuilder;
use crate::collections::{Map, Order};
use crate::framework::api::{Failure, FailureCode, Knowledge};
use crate::framework::facts::Facts;
use crate::json;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::Object;
use crate::kubernetes::owners::Propagation;
use crate::kubernetes::owners::collector::{Ends, Lifecycle, Trigger, default_policy, policy_of_finalizer, simulate};
use crate::kubernetes::owners::implied::is_undeletable;
use crate::kubernetes::version::Feature;
use crate::subjects::ownership::ancestors::graph_of;
use crate::subjects::ownership::settings::is_protected;
use crate::text::{counted, listed};

pub(crate) fn preview(facts: &Facts<'_>, options: &DeleteOptions) -> Result<DeletePreview, Failure> {
    let find = |target: &String| target::find(facts, target, &options.namespace);
    let (mut targets, mut notes) = (options.targets.iter().map(find).collect::<Result<Vec<_>, _>>()?, Vec::new());
    targets.extend(of_manifests(facts, options, &mut notes)?);
    let mut seen = crate::collections::Set::default();
    targets.retain(|target| seen.insert(Rc::as_ptr(target)));
    if targets.is_empty() {
        return Err(Failure::new(
            FailureCode::NotFound,
            "the cluster holds none of these objects, so there is nothing to delete",
        ));
    }
    if let Some(live) = targets.iter().find(|target| options.why && !target.terminating) {
        return Err(Failure::input(format!("{live} is not terminating; preview a delete instead")));
    }
    let mut played = play(facts, &targets, options)?;
    played.preview.notes.extend(notes);
    Ok(played)
}

/// As with `kubectl delete --ignore-not-found`, a manifest whose object is not there is no error.
fn of_manifests<'s>(
    facts: &Facts<'s>,
    options: &DeleteOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<&'s Rc<Object>>, Failure> {
    let (mut found, mut missing, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for bytes in &options.manifests {
        let manifest = json::parse(facts.arena, bytes)?;
        let (group, kind) = (split_api_version(manifest.get("apiVersion").text()).0, manifest.get("kind").text());
        let (metadata, name) = (manifest.get("metadata"), manifest.at(&["metadata", "name"]).text());
        let namespace = metadata.get("namespace").non_empty().unwrap_or(&options.namespace);
        match [namespace, ""].into_iter().find_map(|namespace| facts.objects().get(group, kind, namespace, name)) {
            Some(object) => {
                kept.extend(
                    (metadata.at(&["annotations", "helm.sh/resource-policy"]).text() == "keep").then_some(object),
                );
                found.push(object);
            }
            None => match facts.gap(group, kind, namespace) {
                Some(reason) => {
                    return Err(Failure::new(
                        FailureCode::InvalidCluster,
                        format!("cannot tell whether {kind} {name:?} exists: {reason}"),
                    ));
                }
                None => missing.push(format!("{kind} {name}")),
            },
        }
    }
    notes.extend((!missing.is_empty()).then(|| format!("not in the cluster: {}", listed(missing, 5))));
    notes.extend((!kept.is_empty()).then(|| {
        format!("helm uninstall would keep {}; this preview shows what kubectl delete would do", listed(kept, 5))
    }));
    Ok(found)
}

/// There is at least one target.
fn play(facts: &Facts<'_>, targets: &[&Rc<Object>], options: &DeleteOptions) -> Result<DeletePreview, Failure> {
    let mut graph = graph_of(facts.objects().all().cloned().collect(), facts)?;
    graph.deletes_pods_first = facts.version().has(Feature::OrderedNamespaceDeletion);
    let policy_of = |target: &Object| match options.why {
        true => policy_of_finalizer(target).unwrap_or(Propagation::Background),
        false => options.policy.unwrap_or_else(|| default_policy(target)),
    };
    let positions: Map<_, _> =
        targets.iter().enumerate().map(|(position, target)| (Rc::as_ptr(target), position)).collect();
    let mut ids: Vec<_> = graph
        .objects
        .iter()
        .enumerate()
        .filter_map(|(id, object)| Some((*positions.get(&Rc::as_ptr(object))?, id)))
        .collect();
    ids.order();
    let trigger = |(&(_, id), target): (&(usize, usize), &&Rc<Object>)| {
        (id, if options.why { Trigger::Wait } else { Trigger::Delete(policy_of(target)) })
    };
    let Ends { usual: end, others: mut other_ends } = simulate(&graph, ids.iter().zip(targets).map(trigger).collect());
    let other = other_ends.next();
    let builder = PreviewBuilder::new(&graph, &end);
    let mut notes = builder.notes(other.as_ref());
    let reached = |wanted: fn(Lifecycle) -> bool| -> Vec<&Object> {
        let ids = end
            .reached
            .iter()
            .map(|&(id, _)| id)
            .filter(|&id| end.objects.get(id).is_some_and(|state| wanted(state.lifecycle)));
        ids.filter_map(|id| graph.objects.get(id)).map(|object| &**object).collect()
    };
    let (taken, gone) =
        (reached(|lifecycle| lifecycle != Lifecycle::Live), reached(|lifecycle| lifecycle == Lifecycle::Gone));
    let protected = listed(taken.iter().filter(|object| is_protected(facts, object)), 3);
    let by_policy = (!protected.is_empty())
        .then(|| format!("where usher's webhook runs, it refuses this delete, as a Policy protects {protected}"));
    let by_server = targets
        .iter()
        .find(|target| is_undeletable(target))
        .map(|target| format!("the API server refuses to delete {target}"));
    notes.extend(by_policy.clone());
    let lost_volumes = consequences::lost_volumes(facts, &gone, &mut notes);
    notes.extend(consequences::classes_in_use(facts, &gone));
    let unseen = facts.gaps().filter(|gap| targets.iter().any(|target| !gap.is_read_in(&target.namespace))).count();
    if unseen > 0 {
        notes.push(format!("{} could not be read, so dependents among them are not shown", counted(unseen, "kind")));
    }
    if facts.knowledge != Knowledge::Complete {
        notes.push(
            "the snapshot is not known to be complete: dependents that it lacks are not shown, and owners \
            that it lacks are taken to exist"
                .into(),
        );
    }
    let (objects, refusal) = (builder.affected(), by_server.or(by_policy));
    let policy = targets.first().map_or(Propagation::Background, |first| policy_of(first));
    Ok(DeletePreview {
        completes: refusal.is_none() && objects.iter().all(|object| object.fate != Fate::Stuck),
        preview: Preview { policy, objects, racy: other.is_some(), notes },
        targets: targets.len() as u32,
        lost_volumes,
        refusal,
    })
}
