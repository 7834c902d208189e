//! The ClusterRole for people and pipelines that only read the cluster, with `--live` or `usher snapshot`.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::rbac::v1::{ClusterRole, PolicyRule};
use usher_runtime::requirements::{GroupKind, Reading};

use crate::metadata::{NAME, cluster_scoped};

/// It may get and list the kinds that the readings name. It has no wildcard, which would show Secrets too.
pub fn reader_role(readings: &[Reading]) -> ClusterRole {
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for GroupKind { group, kind } in readings.iter().flat_map(|reading| &reading.kinds).map(|fields| &fields.kind) {
        groups.entry(group).or_default().insert(plural(kind));
    }
    let rules = groups.into_iter().map(|(group, plurals)| PolicyRule {
        api_groups: Some(vec![group.clone()]),
        resources: Some(plurals.into_iter().collect()),
        verbs: vec!["get".into(), "list".into()],
        ..PolicyRule::default()
    });
    let bundle = PolicyRule {
        api_groups: Some(vec![String::new()]),
        resources: Some(vec!["configmaps".into()]),
        resource_names: Some(vec![crate::bundle::CONFIG_MAP.into()]),
        verbs: vec!["get".into()],
        ..PolicyRule::default()
    };
    let registrations = PolicyRule {
        api_groups: Some(vec!["admissionregistration.k8s.io".into()]),
        resources: Some(vec![crate::Registered::collection().plural]),
        verbs: vec!["list".into()],
        ..PolicyRule::default()
    };
    ClusterRole {
        metadata: cluster_scoped(&format!("{NAME}-reader")),
        rules: Some(rules.chain([bundle, registrations]).collect()),
        ..Default::default()
    }
}

/// As `UnsafeGuessKindToResource`, since a reading names kinds only.
fn plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if singular == "endpoints" => singular,
        None if singular.ends_with('s') => singular + "es",
        None => singular + "s",
    }
}
