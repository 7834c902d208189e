//! Resources by API group and version, as webhook rules and RBAC rules list them.

use std::collections::{BTreeMap, BTreeSet};

use usher_runtime::Collection;

/// Some resources of one API group and version.
pub(crate) struct ResourceGroup {
    /// Empty for the core group.
    pub(crate) group: String,
    pub(crate) version: String,
    pub(crate) plurals: Vec<String>,
}

/// Sorted and without duplicates, so that the same requirements give the same bytes.
pub(crate) fn by_group_version(collections: &[Collection]) -> impl Iterator<Item = ResourceGroup> {
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for Collection { api_version, plural, .. } in collections {
        let group_version = api_version.split_once('/').unwrap_or(("", api_version));
        groups.entry(group_version).or_default().insert(plural);
    }
    groups.into_iter().map(|((group, version), plurals)| ResourceGroup {
        group: group.into(),
        version: version.into(),
        plurals: plurals.into_iter().cloned().collect(),
    })
}
