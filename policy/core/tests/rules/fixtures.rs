//! An engine that takes and gives `serde_json` values.

use serde_json::Value;
use usher_core::{Engine, Knowledge, Options, Origin, Outcome, Phase, Verdict};

pub use crate::objects::*;
use crate::recorded::{bytes, patched};

pub struct Usher {
    pub engine: Engine,
    pub options: Options,
}

impl Usher {
    pub fn new(bundle: &[Value]) -> Self {
        Self { engine: Engine::default(), options: Options { knowledge: Knowledge::Complete, ..Options::default() } }
            .with(Origin::Bundle, bundle)
    }

    pub fn with(mut self, origin: Origin, objects: &[Value]) -> Self {
        let reports = self.engine.load(origin, "shop", &bytes(objects));
        assert!(reports.iter().all(|report| !report.refused()), "{reports:?}");
        self
    }

    pub fn knowing(mut self, knowledge: Knowledge) -> Self {
        self.options.knowledge = knowledge;
        self
    }

    pub fn outcome(&mut self, request: &Value, phase: Phase) -> Outcome {
        self.engine.review(request.to_string().as_bytes(), phase, &self.options).unwrap()
    }

    pub fn review(&mut self, request: &Value, phase: Phase) -> Verdict {
        decided(self.outcome(request, phase))
    }

    pub fn check(&mut self, object: &Value) -> Verdict {
        decided(self.engine.check(object.to_string().as_bytes(), "shop", &self.options).unwrap())
    }

    /// The object as it is admitted.
    pub fn admit(&mut self, request: &Value, phase: Phase) -> Value {
        let verdict = self.review(request, phase);
        assert!(verdict.allowed, "{:?}", verdict.message);
        patched(&request["object"], verdict.patch.as_deref())
    }

    pub fn mutate(&mut self, object: &Value) -> Value {
        let verdict = self.check(object);
        assert!(verdict.allowed, "{:?}", verdict.message);
        patched(object, verdict.patch.as_deref())
    }

    /// Whether a query selects an object.
    pub fn selects(&mut self, query: &str, object: &Value) -> bool {
        !self.engine.select(query, &bytes(std::slice::from_ref(object))).unwrap().is_empty()
    }
}

fn decided(outcome: Outcome) -> Verdict {
    match outcome {
        Outcome::Decided(verdict) => verdict,
        Outcome::Asks(questions) => panic!("it asks {questions:?}"),
    }
}

/// Each finding as `Deny rule-id` or `Warn rule-id`.
pub fn found(verdict: &Verdict) -> Vec<String> {
    verdict.findings.iter().map(|finding| format!("{:?} {}", finding.severity, finding.rule)).collect()
}
