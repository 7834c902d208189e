//! Each type mirrors the one of its name in `wit/requirements.wit`, which documents the fields.
#![allow(missing_docs)]

use crate::framework::api::{Collection, Phase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KubewardenSetup {
    pub stored_presets: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostKind {
    Webhook,
    Kubewarden(KubewardenSetup),
}

#[derive(Clone, Debug)]
pub struct HostSetup {
    pub host: HostKind,
    pub excluded_namespaces: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatchCondition {
    pub name: String,
    pub expression: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Webhook {
    pub name: String,
    pub phase: Phase,
    pub operations: Vec<Operation>,
    pub resources: Vec<Collection>,
    pub conditions: Vec<MatchCondition>,
    pub may_fail_open: bool,
    pub all_namespaces: bool,
    pub background_audit: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AdmissionRequirements {
    pub webhooks: Vec<Webhook>,
    pub watches: Vec<Collection>,
    pub gets: Vec<Collection>,
    pub lists: Vec<Collection>,
    pub access_reviews: bool,
    pub needs_cluster: Option<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Watch,
    Lookup,
    Admission,
    Placement,
    Snapshot,
    Comparison,
    Audit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Keys {
    Only(Vec<String>),
    Except(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldFilter {
    pub path: Vec<String>,
    pub keep: Keys,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupKind {
    pub group: String,
    pub kind: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindFields {
    pub kind: GroupKind,
    pub metadata_only: bool,
    pub filters: Vec<FieldFilter>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub kinds: Vec<KindFields>,
    pub all_kinds: bool,
    pub skipped: Vec<GroupKind>,
    pub filters: Vec<FieldFilter>,
}
