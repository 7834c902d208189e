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

pub(crate) use data;

use crate::kubernetes::api_resource::Resource;
use crate::kubernetes::owners::graph::DuplicateUid;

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

    pub struct ExemptionInForce {
        pub policy: String,
        pub rules: Vec<String>,
        pub limits: Vec<String>,
        pub reason: String,
        pub expires: Option<String>,
        pub has_expired: bool,
    }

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

impl Collection {
    /// The objects of a kind in one namespace, or in all if it is empty.
    pub(crate) fn of(resource: &Resource, namespace: &str) -> Self {
        Self {
            api_version: resource.api_version(),
            kind: resource.kind.to_string(),
            plural: resource.plural.to_string(),
            namespace: resource.namespace_for(namespace).to_owned(),
        }
    }

    /// In all namespaces.
    pub(crate) fn named(api_version: &str, kind: &str, plural: &str) -> Self {
        Self { api_version: api_version.into(), kind: kind.into(), plural: plural.into(), namespace: String::new() }
    }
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
    ///
    /// Control characters are escaped, since the API server drops a warning that holds one.
    pub fn line(&self) -> String {
        let separator = if self.path.is_empty() { "" } else { ": " };
        crate::text::one_line(["[", &self.rule, "] ", &self.path, separator, &self.message, "; ", &self.help].concat())
    }
}

impl LoadReport {
    /// Whether the object was left out.
    pub fn refused(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Deny)
    }
}

impl From<DuplicateUid> for Failure {
    fn from(error: DuplicateUid) -> Self {
        Self::new(FailureCode::InvalidCluster, error)
    }
}
