//! Walks the affinity terms of a pod.

use super::pod::Pod;
use crate::json::Json;

pub(crate) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(crate) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TermKind {
    Affinity,
    AntiAffinity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strength {
    Required,
    Preferred,
}

impl TermKind {
    pub(crate) fn field(self) -> &'static str {
        if self == Self::Affinity { "podAffinity" } else { "podAntiAffinity" }
    }
}

impl Strength {
    pub(crate) fn field(self) -> &'static str {
        if self == Self::Required { REQUIRED } else { PREFERRED }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub(crate) kind: TermKind,
    pub(crate) strength: Strength,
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
        let strength = if self.strength == Strength::Required { ".required[" } else { ".preferred[" };
        [self.kind.field(), strength, itoa::Buffer::new().format(self.index), "]"].concat()
    }
}

/// The pod affinity and anti-affinity terms.
pub(crate) fn pod_terms(pod: Pod<'_>) -> Vec<Term<'_>> {
    let (affinity, mut terms) = (pod.spec.get("affinity"), Vec::new());
    if affinity.is_empty() {
        return terms;
    }
    for kind in [TermKind::Affinity, TermKind::AntiAffinity] {
        let Some(side) = affinity.get(kind.field()).if_set() else { continue };
        for strength in [Strength::Required, Strength::Preferred] {
            for (index, entry) in side.get(strength.field()).items().enumerate() {
                let json = if strength == Strength::Required { entry } else { entry.get("podAffinityTerm") };
                terms.push(Term { kind, strength, index, entry, json });
            }
        }
    }
    terms
}

pub(crate) fn node_affinity(pod: Pod<'_>) -> Json<'_> {
    pod.spec.get("affinity").get("nodeAffinity")
}

/// The node selector terms, required and preferred.
pub(crate) fn node_terms(pod: Pod<'_>) -> impl Iterator<Item = (Strength, Json<'_>)> {
    let affinity = node_affinity(pod);
    let required = affinity.get(REQUIRED).get("nodeSelectorTerms").items().map(|term| (Strength::Required, term));
    required.chain(affinity.get(PREFERRED).items().map(|entry| (Strength::Preferred, entry.get("preference"))))
}

/// Whether a selector has only NotIn and DoesNotExist.
pub(crate) fn is_purely_negative(selector: Json<'_>) -> bool {
    let (expressions, is_negative) = (selector.get("matchExpressions"), |item: Json<'_>| {
        matches!(item.get("operator").text(), "NotIn" | "DoesNotExist")
    });
    !expressions.is_empty() && selector.get("matchLabels").is_empty() && expressions.items().all(is_negative)
}
