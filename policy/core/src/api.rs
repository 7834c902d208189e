//! What the engine takes and returns. Each type mirrors the one of its name in `wit/policy.wit`,
//! which documents the fields.
#![allow(missing_docs)]

use std::fmt;

/// Declares plain data that the npm package can hand to JavaScript.
macro_rules! data {
    ($($(#[$meta:meta])* pub $keyword:ident $name:ident $body:tt)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq)]
        $(#[$meta])*
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
        pub $keyword $name $body
    )*};
}

data! {
    #[derive(thiserror::Error)]
    #[error("{message}")]
    pub struct Failure { pub code: FailureCode, pub message: String }

    #[derive(Copy)]
    pub enum FailureCode { InvalidInput, InvalidCluster, NotFound, Ambiguous }

    #[derive(Copy)]
    pub enum Severity { Warn, Deny }

    pub struct Finding {
        pub rule: String,
        pub severity: Severity,
        pub path: String,
        pub pointer: String,
        pub message: String,
        pub help: String,
    }

    pub struct Exempted { pub finding: Finding, pub reason: String }

    pub struct Verdict {
        pub uid: String,
        pub namespace: String,
        pub allowed: bool,
        pub patch: Option<String>,
        pub findings: Vec<Finding>,
        pub exempted: Vec<Exempted>,
        pub notes: Vec<String>,
        pub message: Option<String>,
        pub warnings: Vec<String>,
        pub audit_annotations: Vec<(String, String)>,
    }

    pub struct LoadReport { pub index: u32, pub findings: Vec<Finding> }

    #[derive(Copy, PartialOrd, Ord)]
    pub enum Level { Ignore, Warn, Deny }

    pub struct ObjectKey { pub api_version: String, pub kind: String, pub namespace: String, pub name: String }

    #[derive(Copy)]
    pub enum Propagation { Background, Foreground, Orphan }

    #[derive(Copy)]
    pub enum Fate { Deleted, Stuck, Orphaned, Survives, Unrelated }

    pub struct Affected {
        pub uid: String,
        pub key: ObjectKey,
        pub fate: Fate,
        pub reason: String,
        pub parent: Option<u32>,
        pub order: Option<u32>,
        pub held_by: Option<u32>,
        pub finalizers: Option<Vec<String>>,
        pub owners: Option<Vec<String>>,
    }

    pub struct Preview { pub policy: Propagation, pub objects: Vec<Affected>, pub racy: bool, pub notes: Vec<String> }

    pub struct Candidate { pub node: u32, pub inter_pod_affinity: Option<u8>, pub node_affinity: Option<u8> }

    pub struct Rejection { pub node: u32, pub cause: u32, pub detail: String }

    pub struct Preemption { pub node: u32, pub victims: Vec<String> }

    pub struct Placement {
        pub manifest: u32,
        pub namespace: String,
        pub name: String,
        pub priority: i32,
        pub feasible: Vec<Candidate>,
        pub rejected: Vec<Rejection>,
        pub preemption: Option<Preemption>,
        pub assumed: Option<u32>,
        pub notes: Vec<String>,
    }

    pub struct Placements { pub nodes: Vec<String>, pub causes: Vec<String>, pub pods: Vec<Placement> }

    pub struct PlaceOptions { pub namespace: String, pub complete: bool, pub independent: bool, pub details: bool }

    pub struct RuleInfo {
        pub id: String,
        pub level: Level,
        pub configurable: bool,
        pub stock: bool,
        pub summary: String,
        pub explanation: String,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Bundle,
    Cluster,
    Manifest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Both,
    Mutate,
    Validate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Knowledge {
    #[default]
    Partial,
    Complete,
    Live,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Collection {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespace: String,
}

#[derive(Clone, Debug)]
pub struct Footprint {
    pub protected: Vec<Collection>,
    pub owners: Vec<Collection>,
    pub levels: Vec<(String, Level)>,
    pub cloudstack: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GetQuestion {
    pub collection: Collection,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ListQuestion {
    pub collection: Collection,
    pub label_selector: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AccessQuestion {
    pub user: String,
    pub groups: Vec<String>,
    pub user_info: String,
    pub verb: String,
    pub group: String,
    pub plural: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Get(GetQuestion),
    List(ListQuestion),
    Kind(String),
    Access(AccessQuestion),
}

#[derive(Clone, Debug)]
pub enum Answer {
    Found(Vec<u8>),
    Absent,
    Unknown(String),
}

#[derive(Clone, Debug)]
pub struct Fact {
    pub question: Question,
    pub answer: Answer,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub knowledge: Knowledge,
    pub explain: bool,
    pub fragment: bool,
    pub facts: Vec<Fact>,
    /// Puts the whole changed object into `Verdict::patch`, as Kubewarden wants it. Not in the WIT.
    pub whole_object: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Decided(Verdict),
    Asks(Vec<Question>),
}

impl Options {
    /// For calls that never ask questions.
    pub fn offline(complete: bool) -> Self {
        Self { knowledge: if complete { Knowledge::Complete } else { Knowledge::Partial }, ..Self::default() }
    }
}

impl Failure {
    pub(crate) fn new(code: FailureCode, message: impl fmt::Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::new(FailureCode::InvalidInput, message)
    }
}

impl From<crate::json::SyntaxError> for Failure {
    fn from(error: crate::json::SyntaxError) -> Self {
        Self::input(error)
    }
}

impl Finding {
    /// The finding as one line: rule, field, cause and remedy.
    pub fn line(&self) -> String {
        let separator = if self.path.is_empty() { "" } else { ": " };
        ["[", &self.rule, "] ", &self.path, separator, &self.message, "; ", &self.help].concat()
    }
}

impl LoadReport {
    /// Whether the object was left out.
    pub fn refused(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Deny)
    }
}

impl Propagation {
    /// For the generated bindings, which take this enum as an argument too.
    #[doc(hidden)]
    pub fn _lift(case: u8) -> Self {
        match case {
            1 => Self::Foreground,
            2 => Self::Orphan,
            _ => Self::Background,
        }
    }
}
