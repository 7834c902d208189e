//! Everything that a host has loaded.

use std::collections::BTreeMap;

use super::api::Origin;
use super::by_type::ByType;
use super::cluster_info::ClusterInfo;
use super::objects::Objects;
use super::policy::Policies;
use crate::collections::Map;
use crate::kubernetes::time::Timestamp;

#[derive(Default)]
pub(crate) struct Loaded {
    pub(crate) objects: Objects,
    pub(crate) policies: Policies,
    /// By origin, the most trusted first.
    pub(crate) cluster_info: BTreeMap<Origin, ClusterInfo>,
    /// What the host last said the time is.
    pub(crate) now: Option<Timestamp>,
    /// The digest of the spec of each Policy and preset in the bundle.
    pub(crate) bundled_specs: Map<BundleKey, String>,
    /// The indexes that subjects keep of their own kinds. One is there once something has been put into it.
    pub(crate) indexes: ByType,
}

/// What makes two objects one and the same. PodPresets of different groups are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct BundleKey {
    pub(crate) kind: String,
    /// Empty at cluster scope.
    pub(crate) namespace: String,
    pub(crate) name: String,
}
