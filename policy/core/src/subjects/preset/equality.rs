//! Whether two entries are the same once the API server has decoded and defaulted them.

use crate::json::{Json, Kind};
use crate::kubernetes::quantity::Quantity;

/// A field's holder, the field, and the JSON that the server puts there if it is left out.
const DEFAULTS: &[(&str, &str, &str)] = &[
    ("configMap", "defaultMode", "420"),
    ("secret", "defaultMode", "420"),
    ("downwardAPI", "defaultMode", "420"),
    ("projected", "defaultMode", "420"),
    ("fieldRef", "apiVersion", r#""v1""#),
    ("serviceAccountToken", "expirationSeconds", "3600"),
    ("spec", "volumeMode", r#""Filesystem""#),
    ("iscsi", "iscsiInterface", r#""default""#),
    ("rbd", "pool", r#""rbd""#),
    ("rbd", "user", r#""admin""#),
    ("rbd", "keyring", r#""/etc/ceph/keyring""#),
    ("azureDisk", "cachingMode", r#""ReadWrite""#),
    ("azureDisk", "kind", r#""Shared""#),
    ("azureDisk", "fsType", r#""ext4""#),
    ("scaleIO", "storageMode", r#""ThinProvisioned""#),
    ("scaleIO", "fsType", r#""xfs""#),
    ("awsElasticBlockStore", "partition", "0"),
    ("gcePersistentDisk", "partition", "0"),
];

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
        _ => a.same_as(b),
    }
}

/// The members that say more than leaving them out would.
fn telling_members(holder: Json<'_>) -> Vec<Json<'_>> {
    let says_nothing = |member: &Json<'_>| match (member.key(), member.kind()) {
        (_, Kind::String) if member.text().is_empty() => {
            !matches!(holder.key(), "volumeAttributes" | "options" | "labels")
        }
        (_, Kind::Array) => member.is_empty(),
        ("readOnly", Kind::Bool) => !member.is_true() && holder.key() != "csi",
        ("divisor", _) => Quantity::of(*member) == Some(Quantity::ZERO),
        // A volume without a source is an emptyDir.
        ("emptyDir" | "volumeAttributes" | "options" | "metadata", Kind::Object) => telling_members(*member).is_empty(),
        (field, _) => DEFAULTS
            .iter()
            .any(|&(within, known, value)| (within, known) == (holder.key(), field) && member.compact() == value),
    };
    let mut members = holder.sorted_members();
    members.retain(|member| !says_nothing(member));
    members
}
