//! Refuses a delete that would take a protected object along.
//!
//! No API lists an object's dependents. So this lists the protected objects, climbs to their
//! owners, and plays the delete on that part of the graph.

use std::rc::Rc;

use super::ancestors::climb;
use super::collector::{Life, Trigger, World, default_policy, foretell};
use super::graph::{Graph, is_container};
use super::protection::is_protected;
use crate::api::{Level, Propagation};
use crate::json::FieldPath;
use crate::review::Review;
use crate::rule::{Authority, Rule, Step};
use crate::store::facts::Unknown;
use crate::store::object::{Names, Object};
use crate::words::listed;
use crate::{Map, Set};

pub(crate) static PROTECTED: Rule = Rule {
    id: "delete-protected",
    authority: Authority::Added(Level::Warn),
    summary: "A delete would take a protected object, directly or by its cascade.",
    explanation: "protect in a Policy names the objects. The delete of one is refused, also when the collector asks, \
        and so is the delete of an owner, Namespace or CustomResourceDefinition that would reach one. Delete an \
        owner with --cascade=orphan, or take the object out of the selector first. An eviction is not a delete, \
        and whoever can remove the label can remove the protection.",
};

static UNWATCHED: Rule = Rule {
    id: "protect-owner-kind",
    authority: Authority::Added(Level::Warn),
    summary: "A protected object has an owner whose kind is not in ownerKinds.",
    explanation: "The webhook sees the deletes of ownerKinds only. Such an owner can be deleted; the object then stays, \
        with a dangling reference, because the collector's own delete is refused. Add the kind, and install the \
        output of `usher manifests` again.",
};

pub(crate) static DELETE_STEP: Step = Step { rules: &[&PROTECTED], run: check_delete };
pub(crate) static OWNERS_STEP: Step = Step { rules: &[&UNWATCHED], run: check_owner_kinds };

/// The object of the request, if anything is protected at all.
fn subject(review: &Review<'_>, rule: &Rule) -> Option<Rc<Object>> {
    (review.policies().protections().next().is_some() && review.heeds(rule)).then(|| {
        let api_version = if review.group.is_empty() {
            review.version.into()
        } else {
            format!("{}/{}", review.group, review.version)
        };
        Rc::new(Object::of_kind(review.subject(), &api_version, review.kind, review.namespace, &mut Names::default()))
    })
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
    let refuse = |message, help: &str, taken: &[&Object]| {
        review.report.add(&PROTECTED, path(), message, help);
        review.report.attribute(
            review.policies().iter().filter(|policy| taken.iter().any(|object| policy.protects(review.facts, object))),
        );
    };
    if is_protected(review.facts, &target) {
        refuse(format!("{target} is protected"), "take it out of the Policy's protect selector first", &[&target]);
    }
    let policy = requested_policy(review).unwrap_or_else(|| default_policy(&target));
    if policy == Propagation::Orphan && !is_container(&target) {
        return;
    }
    let (candidates, listing_gap) = within_reach(review, &target);
    let ancestry = climb(review.facts, candidates, usize::MAX);
    let Ok(graph) = Graph::new(ancestry.objects, review.facts) else { return };
    if let Some((chain, taken)) = path_to_protected(review, &graph, policy) {
        let others = if taken.len() > 1 { format!(" and {} more", taken.len() - 1) } else { String::new() };
        let message = format!(
            "the delete would take a protected object{others} along: {}",
            listed(chain, 8).replace(", ", " -> ")
        );
        let help = match path_to_protected(review, &graph, Propagation::Orphan) {
            None => "delete it with --cascade=orphan to keep them",
            Some(_) => "move them, or take them out of the Policy's protect selector first",
        };
        refuse(message, help, &taken);
    } else if let Some(why) = listing_gap.or(ancestry.gap) {
        review.unchecked(&PROTECTED, path(), format_args!("what the delete of {target} would take along"), why);
    }
}

/// The target, then the protected objects that it could be above, with their namespaces.
fn within_reach<'a>(review: &Review<'a>, target: &Rc<Object>) -> (Vec<Rc<Object>>, Option<Unknown<'a>>) {
    let (mut found, mut gap) = (vec![target.clone()], None);
    for protection in review.policies().protections() {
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
        found.extend(
            namespaces.iter().filter_map(|name| review.facts.get_builtin("", "Namespace", name).ok().flatten()),
        );
    }
    (found, gap)
}

/// The way from the target, which is the graph's first object, to another that is protected, and all that are taken.
fn path_to_protected<'g>(
    review: &Review<'_>,
    graph: &'g Graph,
    policy: Propagation,
) -> Option<(Vec<&'g Object>, Vec<&'g Object>)> {
    let object = |id: usize| graph.objects.get(id).map(|object| &**object);
    let in_end = |end: World| {
        let is_taken = |&id: &usize| {
            end.objects.get(id).is_some_and(|standing| standing.life != Life::Live)
                && object(id).is_some_and(|object| is_protected(review.facts, object))
        };
        let taken: Vec<_> = end.reached.iter().skip(1).map(|&(id, _)| id).filter(is_taken).collect();
        let parents: Map<_, _> = end.reached.iter().copied().collect();
        let mut chain: Vec<_> =
            std::iter::successors(Some(*taken.first()?), |id| *parents.get(id)?).filter_map(object).collect();
        chain.reverse();
        Some((chain, taken.into_iter().filter_map(object).collect()))
    };
    // If any timing takes one, the delete is refused.
    let (usual, others) = foretell(graph, 0, Trigger::Delete(policy));
    std::iter::once(usual).chain(others).find_map(in_end)
}

fn check_owner_kinds(review: &Review<'_>) {
    let references = review.object.at(&["metadata", "ownerReferences"]);
    let Some(object) = (!references.is_empty())
        .then(|| subject(review, &UNWATCHED))
        .flatten()
        .filter(|object| is_protected(review.facts, object))
    else {
        return;
    };
    let watched =
        review.policies().protections().flat_map(|protection| protection.owner_kinds.iter().chain(&protection.kinds));
    let mut seen = Set::default();
    for ancestor in climb(review.facts, vec![object], 256).objects {
        for owner in ancestor
            .owners
            .iter()
            .filter(|owner| !watched.clone().any(|kind| kind.names(review.facts, &owner.api_version, &owner.kind)))
        {
            if !matches!(&*owner.kind, "Namespace" | "CustomResourceDefinition") && seen.insert(owner.kind.clone()) {
                let message = format!(
                    "{} {:?} is above this protected object, and its delete would not be seen",
                    owner.kind, owner.name
                );
                review.report.add(&UNWATCHED, references.path(), message, format!("add {} to ownerKinds", owner.kind));
            }
        }
    }
}
