//! What a delete would do.

pub(crate) mod api;
mod preview_builder;
mod target;

use std::rc::Rc;

use crate::forecasts::delete::api::Preview;
use crate::forecasts::delete::preview_builder::PreviewBuilder;
use crate::framework::api::{Failure, FailureCode, Knowledge};
use crate::framework::facts::Facts;
use crate::kubernetes::object::Object;
use crate::kubernetes::owners::Propagation;
use crate::kubernetes::owners::collector::{Ends, Lifecycle, Trigger, default_policy, policy_of_finalizer, simulate};
use crate::subjects::ownership::ancestors::graph_of;
use crate::subjects::ownership::settings::is_protected;
use crate::text::{counted, listed};

/// A new delete. With no policy it takes the API's default for the object.
pub(crate) fn preview(
    facts: &Facts<'_>,
    target: &str,
    namespace: &str,
    policy: Option<Propagation>,
) -> Result<Preview, Failure> {
    let object = target::find(facts, target, namespace)?;
    let policy = policy.unwrap_or_else(|| default_policy(object));
    play(facts, object, policy, Trigger::Delete(policy))
}

/// Where the delete that is under way will end.
pub(crate) fn explain_terminating(facts: &Facts<'_>, target: &str, namespace: &str) -> Result<Preview, Failure> {
    let object = target::find(facts, target, namespace)?;
    if !object.terminating {
        return Err(Failure::input(format!("{object} is not terminating; preview a delete instead")));
    }
    play(facts, object, policy_of_finalizer(object).unwrap_or(Propagation::Background), Trigger::Wait)
}

fn play(facts: &Facts<'_>, target: &Rc<Object>, policy: Propagation, trigger: Trigger) -> Result<Preview, Failure> {
    let graph = graph_of(facts.objects().all().cloned().collect(), facts)?;
    let id = graph.objects.iter().position(|object| Rc::ptr_eq(object, target));
    let id = id.ok_or_else(|| Failure::new(FailureCode::NotFound, format!("the cluster holds no {target}")))?;
    let Ends { usual: end, others: mut other_ends } = simulate(&graph, id, trigger);
    let other = other_ends.next();
    let builder = PreviewBuilder::new(&graph, &end);
    let mut notes = builder.notes(other.as_ref());
    let taken = end
        .reached
        .iter()
        .filter(|&&(id, _)| end.objects.get(id).is_some_and(|state| state.lifecycle != Lifecycle::Live));
    let protected =
        listed(taken.filter_map(|&(id, _)| graph.objects.get(id)).filter(|object| is_protected(facts, object)), 3);
    if !protected.is_empty() {
        notes.push(format!("where usher's webhook runs, it refuses this delete, as a Policy protects {protected}"));
    }
    let unseen = facts.gaps().filter(|gap| !gap.is_read_in(&target.namespace)).count();
    if unseen > 0 {
        notes.push(format!("{} could not be read, so dependents among them are not shown", counted(unseen, "kind")));
    }
    if facts.knowledge != Knowledge::Complete {
        notes.push("the snapshot is not known to be complete: dependents that it lacks are not shown, and owners that it lacks are taken to exist".into());
    }
    Ok(Preview { policy, objects: builder.affected(), racy: other.is_some(), notes })
}
