//! Refuses a delete that would also remove a protected object.
//!
//! No API lists an object's dependents. So this lists the protected objects, climbs to their
//! owners, and plays the delete on that part of the graph.

use std::rc::Rc;

use super::ancestors::{Links, climb, graph_of};
use super::settings::{is_protected, protections, protectors};
use crate::collections::{Map, Set};
use crate::framework::api::Level;
use crate::framework::facts::{Listing, Unknown};
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::FieldPath;
use crate::kubernetes::api_resource::Resource;
use crate::kubernetes::interner::Interner;
use crate::kubernetes::object::Object;
use crate::kubernetes::owners::Propagation;
use crate::kubernetes::owners::collector::{ClusterState, Ends, Lifecycle, Trigger, default_policy, simulate};
use crate::kubernetes::owners::graph::{Graph, is_container};
use crate::kubernetes::owners::implied::can_have_followers;
use crate::text::listed;

pub(crate) static PROTECTED: Rule = Rule {
    id: "delete-protected",
    authority: Authority::Added(Level::Warn),
    summary: "A delete would remove a protected object, directly or by cascading.",
    explanation: "This rule denies as soon as a Policy sets `protect`. usher then refuses to delete the objects that \
        it selects, even for the garbage collector. It also refuses to delete an owner, Namespace or \
        CustomResourceDefinition if that would delete a protected object. Delete the owner with --cascade=orphan, or \
        first take the object out of the selector. Evictions are not covered, and whoever can remove the label can \
        remove the protection.",
};

pub(super) static UNWATCHED: Rule = Rule {
    id: "protect-owner-kind",
    authority: Authority::Added(Level::Warn),
    summary: "A protected object has an owner whose kind is not in ownerKinds.",
    explanation: "usher sees the deletes of ownerKinds only, so an owner of another kind can be deleted. The \
        protected object then stays, but its owner reference leads to nothing. Add the kind to ownerKinds.",
};

pub(crate) static DELETE_STEP: Step = Step { rules: &[&PROTECTED], run: Run::Object(check_delete) };
pub(crate) static OWNERS_STEP: Step = Step { rules: &[&UNWATCHED], run: Run::Object(check_owner_kinds) };

/// The object of the request, if anything is protected at all.
fn subject(review: &Review<'_>, rule: &Rule) -> Option<Rc<Object>> {
    if protections(review.policies()).next().is_none() || !review.is_enabled(rule) {
        return None;
    }
    let api_version =
        if review.group.is_empty() { review.version.into() } else { format!("{}/{}", review.group, review.version) };
    Some(Rc::new(Object::of_kind(
        review.subject(),
        &api_version,
        review.kind,
        review.namespace,
        &mut Interner::default(),
    )))
}

fn requested_policy(review: &Review<'_>) -> Option<Propagation> {
    match (review.options.get("propagationPolicy").text(), review.options.get("orphanDependents").as_bool()) {
        ("Orphan", _) | (_, Some(true)) => Some(Propagation::Orphan),
        ("Foreground", _) => Some(Propagation::Foreground),
        ("Background", _) | (_, Some(false)) => Some(Propagation::Background),
        _ => None,
    }
}

fn check_delete(review: &Review<'_>) {
    let Some(target) = subject(review, &PROTECTED) else { return };
    let path = || FieldPath::default().join("metadata").join("name");
    let refuse = |message: String, help: &str, taken: &[&Object]| {
        let policies = taken.iter().flat_map(|object| protectors(review.facts, object));
        review.report.push(Violation::new(&PROTECTED, path(), message, help).raised_by(policies));
    };
    let unchecked =
        |why| review.unchecked(&PROTECTED, path(), format_args!("what else the delete of {target} would remove"), why);
    if is_protected(review.facts, &target) {
        refuse(format!("{target} is protected"), "take it out of the Policy's protect selector first", &[&target]);
    }
    let policy = requested_policy(review).unwrap_or_else(|| default_policy(&target));
    if policy == Propagation::Orphan && !is_container(&target) && !can_have_followers(&target) {
        // A Policy can name a custom kind in ways that only its definition tells.
        let is_own_kind = |resource: &Resource| resource.group == review.group && resource.kind == review.kind;
        if let Err(why @ Unknown::LookupFailed(_)) = review.facts.resource(review.kind, is_own_kind) {
            unchecked(why);
        }
        return;
    }
    let candidates = within_reach(review, &target);
    let ancestry = climb(review.facts, candidates.objects, Links::AllDeletes, usize::MAX);
    let graph = match graph_of(ancestry.objects, review.facts) {
        Ok(graph) => graph,
        Err(error) => return unchecked(Unknown::LookupFailed(review.facts.arena.alloc_str(&error.to_string()))),
    };
    if let Some(Loss { chain, taken }) = loss(review, &graph, policy) {
        let others = if taken.len() > 1 { format!(" and {} more", taken.len() - 1) } else { String::new() };
        let message = format!(
            "the delete would also remove a protected object{others}: {}",
            listed(chain, 8).replace(", ", " -> ")
        );
        let help = match loss(review, &graph, Propagation::Orphan) {
            None => "delete it with --cascade=orphan to keep them",
            Some(_) => "move them, or take them out of the Policy's protect selector first",
        };
        refuse(message, help, &taken);
    } else if let Some(why) = candidates.gap.or(ancestry.gap) {
        unchecked(why);
    }
}

/// The target, then the protected objects that it could be above, with their namespaces.
fn within_reach<'a>(review: &Review<'a>, target: &Rc<Object>) -> Listing<'a> {
    let (mut found, mut gap) = (vec![target.clone()], None);
    for protection in protections(review.policies()) {
        for kind in &protection.kinds {
            match review.facts.resource(kind.head(), |resource| resource.answers_to(&kind.0)) {
                // A namespaced object owns nothing at cluster scope.
                Ok(Some(resource)) if resource.namespace_for(&target.namespace) == &*target.namespace => {
                    let listing = review.facts.list(&resource, review.home_namespace(), &protection.selector);
                    found.extend(listing.objects);
                    gap = gap.or(listing.gap);
                }
                Ok(_) => {}
                Err(why) => gap = Some(why),
            }
        }
    }
    if review.home_namespace().is_empty() {
        let namespaces: Set<_> =
            found.iter().map(|object| object.namespace.clone()).filter(|name| !name.is_empty()).collect();
        for name in &namespaces {
            match review.facts.get_builtin("", "Namespace", name) {
                Ok(namespace) => found.extend(namespace),
                Err(why) => gap = gap.or(Some(why)),
            }
        }
    }
    Listing { objects: found, gap }
}

/// The protected objects that a delete takes along.
struct Loss<'g> {
    /// The way from the target to the first of them.
    chain: Vec<&'g Object>,
    taken: Vec<&'g Object>,
}

/// The target is the graph's first object.
fn loss<'g>(review: &Review<'_>, graph: &'g Graph, policy: Propagation) -> Option<Loss<'g>> {
    let object = |id: usize| graph.objects.get(id).map(|object| &**object);
    let in_end = |end: ClusterState| {
        let is_taken = |&id: &usize| {
            end.objects.get(id).is_some_and(|state| state.lifecycle != Lifecycle::Live)
                && object(id).is_some_and(|object| is_protected(review.facts, object))
        };
        let taken: Vec<_> = end.reached.iter().skip(1).map(|&(id, _)| id).filter(is_taken).collect();
        let parents: Map<_, _> = end.reached.iter().copied().collect();
        let mut chain: Vec<_> =
            std::iter::successors(Some(*taken.first()?), |id| *parents.get(id)?).filter_map(object).collect();
        chain.reverse();
        Some(Loss { chain, taken: taken.into_iter().filter_map(object).collect() })
    };
    // If any timing takes one, the delete is refused.
    let Ends { usual, others } = simulate(graph, vec![(0, Trigger::Delete(policy))]);
    std::iter::once(usual).chain(others).find_map(in_end)
}

fn check_owner_kinds(review: &Review<'_>) {
    let references = review.object.at(&["metadata", "ownerReferences"]);
    if references.is_empty() {
        return;
    }
    let Some(object) = subject(review, &UNWATCHED).filter(|object| is_protected(review.facts, object)) else { return };
    let watched =
        protections(review.policies()).flat_map(|protection| protection.owner_kinds.iter().chain(&protection.kinds));
    let mut seen = Set::default();
    let ancestry = climb(review.facts, vec![object], Links::OwnerReferences, super::hazards::MAX_ANCESTORS);
    for ancestor in ancestry.objects {
        for owner in ancestor
            .owners
            .iter()
            .filter(|owner| !watched.clone().any(|kind| kind.names(review.facts, &owner.api_version, &owner.kind)))
        {
            if !matches!(&*owner.kind, "Namespace" | "CustomResourceDefinition") && seen.insert(owner.kind.clone()) {
                let message = format!(
                    "{} {:?} is in this protected object's chain of owners, but usher does not check deletes of \
                    that kind",
                    owner.kind, owner.name
                );
                let violation =
                    Violation::new(&UNWATCHED, references.path(), message, format!("add {} to ownerKinds", owner.kind));
                review.report.push(violation.offending([&*owner.kind, &owner.name]));
            }
        }
    }
    // Offline, the owner that was not given has drawn its own warning.
    if let Some(why @ Unknown::LookupFailed(_)) = ancestry.gap {
        review.unchecked(&UNWATCHED, references.path(), "the owners of this protected object", why);
    }
}
