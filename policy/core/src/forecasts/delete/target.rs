//! Finds the object that `deploy/web` names, as kubectl would.

use std::rc::Rc;

use crate::collections::Order;
use crate::framework::api::{Failure, FailureCode};
use crate::framework::facts::Facts;
use crate::kubernetes::api_resource::{Resource, Scope};
use crate::kubernetes::kinds;
use crate::kubernetes::object::Object;
use crate::text::{listed, nearest};

pub(super) fn find<'s>(facts: &Facts<'s>, target: &str, namespace: &str) -> Result<&'s Rc<Object>, Failure> {
    let objects = facts.objects();
    let Some((kind, name)) = target.split_once('/').filter(|(kind, name)| !kind.is_empty() && !name.is_empty()) else {
        return Err(Failure::input(format!("{target:?} is not KIND/NAME, such as deploy/web")));
    };
    let get =
        |resource: &Resource| objects.get(&resource.group, &resource.kind, resource.namespace_for(namespace), name);
    let mut kinds: Vec<_> = objects.resources().filter(|resource| resource.answers_to(kind)).collect();
    kinds.order_by(|a, b| (&a.group, &a.kind).cmp(&(&b.group, &b.kind)));
    kinds.dedup_by_key(|resource| (resource.group.clone(), resource.kind.clone()));
    // kubectl prefers a built-in kind. That is safe to follow unless the name exists as another kind too.
    let is_builtin = |resource: &Resource| kinds::builtin(&resource.group, &resource.kind).is_some();
    if let Some(preferred) = kinds.iter().copied().find(|resource| is_builtin(resource)) {
        kinds.retain(|resource| {
            std::ptr::eq(*resource, preferred) || (!is_builtin(resource) && get(resource).is_some())
        });
    }
    match kinds[..] {
        [] => {
            let near = nearest(kind, objects.resources().flat_map(|resource| [&*resource.kind, &resource.plural]));
            let help = near
                .map_or("a custom kind needs its definition or an object of it in the cluster files".into(), |near| {
                    format!("did you mean {near:?}?")
                });
            Err(Failure::new(FailureCode::NotFound, format!("there is no kind {kind:?}; {help}")))
        }
        [resource] => get(resource).ok_or_else(|| missing(facts, resource, namespace, name)),
        _ => {
            let spelt_out =
                listed(kinds.iter().map(|resource| format!("{}.{}/{name}", resource.plural, resource.group)), 10);
            Err(Failure::new(
                FailureCode::Ambiguous,
                format!("the kind {kind:?} is ambiguous; use one of: {spelt_out}"),
            ))
        }
    }
}

fn missing(facts: &Facts<'_>, resource: &Resource, namespace: &str, name: &str) -> Failure {
    if let Some(reason) = facts.gap(&resource.group, &resource.kind, resource.namespace_for(namespace)) {
        return Failure::new(
            FailureCode::InvalidCluster,
            format!("cannot tell whether {} {name:?} exists: {reason}", resource.kind),
        );
    }
    let objects = facts.objects();
    let of_kind = || objects.of_kind(&resource.group, &resource.kind);
    let place =
        if resource.scope == Scope::Namespaced { format!(" in namespace {namespace:?}") } else { String::new() };
    let neighbours =
        of_kind().filter(|object| &*object.namespace == resource.namespace_for(namespace)).map(|object| &*object.name);
    let hint = match (of_kind().find(|object| &*object.name == name), nearest(name, neighbours)) {
        (Some(elsewhere), _) => format!("; there is one in namespace {:?}", elsewhere.namespace),
        (None, Some(near)) => format!("; did you mean {near:?}?"),
        (None, None) => String::new(),
    };
    Failure::new(FailureCode::NotFound, format!("the cluster holds no {} {name:?}{place}{hint}", resource.kind))
}
