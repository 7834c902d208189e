//! Walks the affinity terms of a pod.

use crate::json::Json;
use crate::kube::pod::Pod;
use crate::shape::kubernetes::{PREFERRED, REQUIRED};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pull {
    Toward,
    Away,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Force {
    Required,
    Preferred,
}

impl Pull {
    pub(crate) fn field(self) -> &'static str {
        if self == Self::Toward { "podAffinity" } else { "podAntiAffinity" }
    }
}

impl Force {
    pub(crate) fn field(self) -> &'static str {
        if self == Self::Required { REQUIRED } else { PREFERRED }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub(crate) pull: Pull,
    pub(crate) force: Force,
    pub(crate) index: usize,
    /// The item of the list, which for a preferred term also holds the weight.
    pub(crate) entry: Json<'a>,
    pub(crate) json: Json<'a>,
}

impl<'a> Term<'a> {
    pub(crate) fn selector(self) -> Json<'a> {
        self.json.get("labelSelector")
    }

    pub(crate) fn expressions(self) -> Json<'a> {
        self.selector().get("matchExpressions")
    }

    /// Such as `podAntiAffinity.required[0]`.
    pub(crate) fn place(self) -> String {
        let force = if self.force == Force::Required { ".required[" } else { ".preferred[" };
        [self.pull.field(), force, itoa::Buffer::new().format(self.index), "]"].concat()
    }
}

/// The pod affinity and anti-affinity terms.
pub(crate) fn pod_terms(pod: Pod<'_>) -> Vec<Term<'_>> {
    let (affinity, mut terms) = (pod.spec.get("affinity"), Vec::new());
    if affinity.is_empty() {
        return terms;
    }
    for pull in [Pull::Toward, Pull::Away] {
        let side = affinity.get(pull.field());
        for force in [Force::Required, Force::Preferred] {
            for (index, entry) in side.get(force.field()).items().enumerate() {
                let json = if force == Force::Required { entry } else { entry.get("podAffinityTerm") };
                terms.push(Term { pull, force, index, entry, json });
            }
        }
    }
    terms
}

pub(crate) fn node_affinity(pod: Pod<'_>) -> Json<'_> {
    pod.spec.get("affinity").get("nodeAffinity")
}

/// The node selector terms, required and preferred.
pub(crate) fn node_terms(pod: Pod<'_>) -> impl Iterator<Item = (Force, Json<'_>)> {
    let affinity = node_affinity(pod);
    let required = affinity.get(REQUIRED).get("nodeSelectorTerms").items().map(|term| (Force::Required, term));
    required.chain(affinity.get(PREFERRED).items().map(|entry| (Force::Preferred, entry.get("preference"))))
}
