//! What a delete would do.

use std::rc::Rc;

use super::collector::{Life, Trigger, default_policy, foretell, preset_policy};
use super::graph::Graph;
use super::protection::is_protected;
use super::story::Story;
use super::target;
use crate::api::{Failure, Knowledge, Preview, Propagation};
use crate::store::facts::Facts;
use crate::store::object::Object;
use crate::words::listed;

/// A new delete. With no policy it takes the API's default for the object.
pub(crate) fn preview_delete(
    facts: &Facts<'_>,
    target: &str,
    namespace: &str,
    policy: Option<Propagation>,
) -> Result<Preview, Failure> {
    let object = target::find(&facts.store.objects, target, namespace)?;
    let policy = policy.unwrap_or_else(|| default_policy(object));
    preview(facts, object, policy, Trigger::Delete(policy))
}

/// Where the delete that is under way will end.
pub(crate) fn explain_terminating(facts: &Facts<'_>, target: &str, namespace: &str) -> Result<Preview, Failure> {
    let object = target::find(&facts.store.objects, target, namespace)?;
    if !object.terminating {
        return Err(Failure::input(format!("{object} is not terminating; preview a delete instead")));
    }
    preview(facts, object, preset_policy(object).unwrap_or(Propagation::Background), Trigger::Wait)
}

fn preview(facts: &Facts<'_>, target: &Rc<Object>, policy: Propagation, trigger: Trigger) -> Result<Preview, Failure> {
    let graph = Graph::new(facts.store.objects.all().cloned().collect(), facts)?;
    let id = graph.objects.iter().position(|object| Rc::ptr_eq(object, target)).unwrap_or_default();
    let (end, mut other_ends) = foretell(&graph, id, trigger);
    let other = other_ends.next();
    let story = Story::new(&graph, &end);
    let mut notes = story.notes(other.as_ref());
    let taken =
        end.reached.iter().filter(|&&(id, _)| end.objects.get(id).is_some_and(|standing| standing.life != Life::Live));
    let protected =
        listed(taken.filter_map(|&(id, _)| graph.objects.get(id)).filter(|object| is_protected(facts, object)), 3);
    if !protected.is_empty() {
        notes.push(format!("where usher's webhook runs, it refuses this delete, as a Policy protects {protected}"));
    }
    if facts.knowledge != Knowledge::Complete {
        notes.push("the snapshot is not known to be complete: dependents that it lacks are not shown, and owners that it lacks are taken to exist".into());
    }
    Ok(Preview { policy, objects: story.affected(), racy: other.is_some(), notes })
}
