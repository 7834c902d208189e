//! The WIT types, and what the generator leaves out.
#![allow(missing_docs, unreachable_pub)]

pub(crate) use self::exports::usher::policy::{audit, disruption, engine, presets, requirements, scheduling, types};
use types::{Candidate, Finding, Knowledge, LoadReport, ObjectKey, Options, Placements, Rejection, Severity};

// Each interface is looked up on its own, never the world as a whole, since most are optional.
wasmtime::component::bindgen!({
    path: "wit",
    world: "full-policy",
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

/// `Kind namespace/name`.
impl std::fmt::Display for ObjectKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{} {}{}{}",
            self.kind,
            self.namespace,
            if self.namespace.is_empty() { "" } else { "/" },
            self.name
        )
    }
}

impl Rejection {
    pub(crate) fn cause_among<'c>(&self, causes: &'c [String]) -> &'c str {
        causes.get(self.cause as usize).map_or("", String::as_str)
    }

    pub(crate) fn reason_among(&self, causes: &[String]) -> String {
        [self.cause_among(causes), if self.detail.is_empty() { "" } else { ": " }, &self.detail].concat()
    }
}

impl Placements {
    /// The name of a node.
    pub fn node(&self, position: u32) -> &str {
        self.nodes.get(position as usize).map_or("", String::as_str)
    }

    /// The words that a rejection shares with others.
    pub fn cause(&self, rejection: &Rejection) -> &str {
        rejection.cause_among(&self.causes)
    }

    /// The cause with its detail.
    pub fn reason(&self, rejection: &Rejection) -> String {
        rejection.reason_among(&self.causes)
    }
}

impl Candidate {
    /// Its scores, by the names of the scheduler's plugins.
    pub fn scores(&self) -> impl Iterator<Item = (&'static str, u8)> + use<> {
        let scores = [("InterPodAffinity", self.inter_pod_affinity), ("NodeAffinity", self.node_affinity)];
        scores.into_iter().filter_map(|(plugin, score)| Some((plugin, score?)))
    }
}
