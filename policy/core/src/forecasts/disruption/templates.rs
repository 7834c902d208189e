//! Whether a pod template is the one that the cluster has stored, as a controller would find.

use crate::json::{Json, Kind};
use crate::kubernetes::defaults::is_default;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::workloads::SNAPSHOT_CONTAINER_FIELDS;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Whole,
    /// Without what a snapshot leaves out.
    AsInSnapshot,
}

/// Mirrors `EqualIgnoreHash`, for a template that may lack the server's defaults.
pub(super) fn same(a: Json<'_>, b: Json<'_>, extent: Extent) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::Object, Kind::Object) => {
            let (ours, theirs) = (telling_members(a, extent), telling_members(b, extent));
            ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(a, b)| a.key() == b.key() && same(*a, b, extent))
        }
        (Kind::Array, Kind::Array) => {
            a.items().count() == b.items().count() && a.items().zip(b.items()).all(|(a, b)| same(a, b, extent))
        }
        _ if matches!(a.parent().key(), "requests" | "limits" | "overhead")
            || matches!(a.key(), "sizeLimit" | "divisor") =>
        {
            Quantity::of(a).map(Quantity::as_stored) == Quantity::of(b).map(Quantity::as_stored)
        }
        _ => a.same_as(b),
    }
}

fn telling_members(holder: Json<'_>, extent: Extent) -> Vec<Json<'_>> {
    let is_container = matches!(holder.parent().key(), "containers" | "initContainers");
    let is_free_form = matches!(holder.key(), "labels" | "matchLabels" | "nodeSelector");
    let says_nothing = |member: &Json<'_>| match (member.key(), member.kind()) {
        ("$patch" | "creationTimestamp" | "pod-template-hash", _) => true,
        // kubectl apply leaves this annotation where it is.
        ("kubectl.kubernetes.io/restartedAt", _) => true,
        ("serviceAccount", _) if holder.get("serviceAccountName").is_set() => true,
        (key, _) if extent == Extent::AsInSnapshot && is_container && !SNAPSHOT_CONTAINER_FIELDS.contains(&key) => true,
        ("annotations", _) if extent == Extent::AsInSnapshot => true,
        (_, Kind::String) if member.text().is_empty() => !is_free_form,
        (_, Kind::Array) => member.is_empty(),
        ("divisor", _) => Quantity::of(*member) == Some(Quantity::ZERO),
        ("labelSelector" | "namespaceSelector", _) => false,
        (_, Kind::Object) => telling_members(*member, extent).is_empty(),
        _ => is_default(*member),
    };
    let mut members = holder.sorted_members();
    members.retain(|member| !says_nothing(member));
    members
}
