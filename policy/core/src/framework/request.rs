//! An admission request, or a manifest seen as one.

use super::api::Phase;
use crate::json::{Json, same_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Create,
    Update,
    Delete,
    /// Of `pods/status`, which can change a pod's labels too.
    UpdateStatus,
    /// CONNECT, or anything on another subresource. No rule covers it.
    Other,
}

/// Where the object comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    Admission(Phase),
    /// A file that no server has seen.
    Manifest,
    /// Part of such a file: a patch.
    Fragment,
    /// A copy of what a server has stored.
    Stored,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) uid: &'a str,
    pub(crate) context: Context,
    pub(crate) operation: Operation,
    pub(crate) group: &'a str,
    pub(crate) version: &'a str,
    pub(crate) kind: &'a str,
    /// Empty for a manifest.
    pub(crate) plural: &'a str,
    /// Empty at cluster scope.
    pub(crate) namespace: &'a str,
    /// Absent on DELETE.
    pub(crate) object: Json<'a>,
    pub(crate) old: Json<'a>,
    /// Absent for a manifest.
    pub(crate) user: Json<'a>,
    pub(crate) options: Json<'a>,
}

impl Request<'_> {
    #[inline(always)]
    pub(crate) fn is(&self, group: &str, kind: &str) -> bool {
        same_text(self.kind, kind) && same_text(self.group, group)
    }

    /// Whether this is an update that changes nothing under `spec`.
    pub(crate) fn leaves_spec_alone(&self) -> bool {
        self.old.is_set() && self.old.get("spec").same_as(self.object.get("spec"))
    }
}
