//! What keeps a deleted Namespace or pod from going, although no finalizer shows it.

use std::rc::Rc;

use super::graph::Id;
use crate::collections::{Map, Set};
use crate::kubernetes::object::{Body, Object};

pub(super) fn among(objects: &[Rc<Object>]) -> Map<Id, String> {
    let down: Set<&str> =
        objects.iter().filter(|node| node.node().is_some_and(|facts| facts.is_down)).map(|node| &*node.name).collect();
    let dead_api = objects.iter().find_map(|object| match &object.body {
        Body::Obstacle(reason) if &*object.kind == "APIService" => Some(format!(
            "APIService {} does not answer ({reason}), so the namespace controller cannot tell that it is empty; \
                repair or delete the APIService",
            object.name
        )),
        _ => None,
    });
    let obstacle = |object: &Object| {
        match &object.body {
        Body::Pod(pod) => pod.node.as_ref().filter(|node| down.contains(&***node)).map(|node| {
            format!("node {node} is not Ready, so no kubelet confirms that it has stopped; bring the node back, or delete the Node")
        }),
        _ if !object.is("", "Namespace") => None,
        Body::Obstacle(message) => dead_api.clone().or_else(|| Some(format!("the namespace controller reports: {message}"))),
        _ => dead_api.clone(),
    }
    };
    objects.iter().enumerate().filter_map(|(id, object)| Some((id, obstacle(object)?))).collect()
}
