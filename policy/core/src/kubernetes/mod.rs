//! Kubernetes' own nouns, and what its components do with them. Nothing here knows of usher.

pub(crate) mod affinity;
pub(crate) mod api_resource;
pub(crate) mod interner;
pub(crate) mod kinds;
pub(crate) mod names;
pub(crate) mod object;
pub(crate) mod openapi;
pub(crate) mod owners;
pub(crate) mod pod;
pub(crate) mod priority_class;
pub(crate) mod quantity;
pub(crate) mod quota;
pub(crate) mod rbac;
pub(crate) mod resources;
pub(crate) mod scheduling;
pub(crate) mod schema;
pub(crate) mod schemas;
pub(crate) mod selector;
pub(crate) mod version;
pub(crate) mod workloads;
