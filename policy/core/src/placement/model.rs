//! Pods as the scheduler sees them.

use crate::kube::pod::Pod;
use crate::store::object::{Name, Names};

pub(crate) struct PodFacts {
    pub(crate) class: Option<Name>,
    /// None unless it is bound and has not finished.
    pub(crate) node: Option<Name>,
    pub(crate) claims: Box<[Name]>,
}

impl PodFacts {
    pub(crate) fn new(pod: Pod<'_>, names: &mut Names) -> Self {
        let is_finished = matches!(pod.top.at(&["status", "phase"]).text(), "Succeeded" | "Failed");
        let claims = pod.spec.get("volumes").items().filter_map(|volume| volume.at(&["persistentVolumeClaim", "claimName"]).non_empty());
        Self {
            class: pod.class_name().filter(|_| !is_finished).map(|class| names.shared(class)),
            node: pod.spec.get("nodeName").non_empty().filter(|_| !is_finished).map(|node| names.shared(node)),
            claims: claims.map(Name::from).collect(),
        }
    }
}
