//! What a rule is written against: the request, the loaded objects, and how to report. It knows no subject.

pub(crate) mod api;
pub(crate) mod by_origin;
mod by_type;
pub(crate) mod cluster_info;
pub(crate) mod facts;
pub(crate) mod limit_ranges;
pub(crate) mod loaded;
pub(crate) mod objects;
pub(crate) mod policy;
pub(crate) mod quotas;
pub(crate) mod report;
pub(crate) mod request;
pub(crate) mod requirements;
pub(crate) mod review;
pub(crate) mod rule;
pub(crate) mod schema;
pub(crate) mod selectors;
