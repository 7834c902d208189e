//! Whether two entries are the same once the API server has decoded and defaulted them.

use crate::json::{Json, Kind};
use crate::kubernetes::defaults::is_default;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::selector::is_comparison;

pub(super) fn same_entry(a: Json<'_>, b: Json<'_>) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::Object, Kind::Object) => {
            let (ours, theirs) = (telling_members(a), telling_members(b));
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.key() == b.key() && same_entry(*a, b))
        }
        (Kind::Array, Kind::Array) => {
            a.items().count() == b.items().count() && a.items().zip(b.items()).all(|(a, b)| same_entry(a, b))
        }
        _ if matches!(a.key(), "sizeLimit" | "divisor" | "storage") => {
            // 1Mi and 1048576 are equal amounts, but the server stores and compares them as written.
            Quantity::of(a) == Quantity::of(b) && a.text().ends_with('i') == b.text().ends_with('i')
        }
        _ if matches!(a.parent().key(), "requests" | "limits") => {
            Quantity::of(a).map(Quantity::as_stored) == Quantity::of(b).map(Quantity::as_stored)
        }
        _ => a.same_as(b),
    }
}

/// The members that say more than leaving them out would.
fn telling_members(holder: Json<'_>) -> Vec<Json<'_>> {
    let says_nothing = |member: &Json<'_>| match (member.key(), member.kind()) {
        (_, Kind::String) if member.text().is_empty() => {
            !matches!(holder.key(), "volumeAttributes" | "options" | "labels" | "matchLabels")
        }
        (_, Kind::Array) => member.is_empty(),
        ("readOnly", Kind::Bool) => !member.is_true() && holder.key() != "csi",
        ("divisor", _) => Quantity::of(*member) == Some(Quantity::ZERO),
        // A volume without a source is an emptyDir.
        ("emptyDir" | "volumeAttributes" | "options" | "metadata" | "matchLabels", Kind::Object) => {
            telling_members(*member).is_empty()
        }
        _ => is_default(*member),
    };
    let mut members = holder.sorted_members();
    members.retain(|member| !says_nothing(member));
    members
}

/// Whether `own` is what admission makes of the pod affinity terms, or the selector, that a preset gave the pod.
///
/// usher lowers Gt and Lt and appends the term of its shorthand. The server merges label keys into selectors.
pub(super) fn is_admitted_form<'a>(own: Json<'a>, offered: Json<'a>) -> bool {
    let has_label_keys = |term: Json<'_>| term.get("matchLabelKeys").is_set() || term.get("mismatchLabelKeys").is_set();
    match offered.key() {
        "labelSelector" => {
            let [own_expressions, expressions] = [own, offered].map(|selector| selector.get("matchExpressions"));
            let is_there = |wanted| is_comparison(wanted) || own_expressions.items().any(|own| same_entry(own, wanted));
            let grows = has_label_keys(offered.parent()) || expressions.items().any(is_comparison);
            let same_labels = || own.get("matchLabels").same_as(offered.get("matchLabels"));
            same_entry(own, offered) || (grows && same_labels() && expressions.items().all(is_there))
        }
        _ if matches!(offered.parent().key(), "podAffinity" | "podAntiAffinity") => {
            offered.items().all(|term| own.items().any(|own| is_admitted_form(own, term)))
        }
        "" | "podAffinityTerm" if offered.kind() == Kind::Object => {
            let (ours, theirs) = (telling_members(own), telling_members(offered));
            ours.len() == theirs.len()
                && ours
                    .iter()
                    .zip(theirs)
                    .all(|(own, offered)| own.key() == offered.key() && is_admitted_form(*own, offered))
        }
        _ => same_entry(own, offered),
    }
}
