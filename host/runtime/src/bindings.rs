//! The WIT types, and what the generator leaves out.
#![allow(missing_docs, unreachable_pub)]

pub(crate) use self::usher::policy::types;
use types::{Finding, Knowledge, LoadReport, Options, Severity};

wasmtime::component::bindgen!({
    path: "wit",
    world: "policy",
    additional_derives: [Clone, PartialEq, Eq, Hash, serde::Serialize],
});

impl Default for Options {
    fn default() -> Self {
        Self { knowledge: Knowledge::Partial, explain: false, fragment: false, facts: Vec::new() }
    }
}

impl Finding {
    /// Whether it refuses the request.
    pub fn denies(&self) -> bool {
        self.severity == Severity::Deny
    }

    /// The cause and the remedy as one sentence.
    pub fn advice(&self) -> String {
        format!("{}; {}", self.message, self.help)
    }
}

impl LoadReport {
    /// Whether the object was left out.
    pub fn refused(&self) -> bool {
        self.findings.iter().any(Finding::denies)
    }
}
