//! Everything that a host has loaded.

use super::by_type::ByType;
use super::objects::Objects;
use super::policy::Policies;

#[derive(Default)]
pub(crate) struct Loaded {
    pub(crate) objects: Objects,
    pub(crate) policies: Policies,
    /// The indexes that subjects keep of their own kinds. One is there once something has been put into it.
    pub(crate) indexes: ByType,
}
