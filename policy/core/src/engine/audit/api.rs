//! What the WIT interface `audit` returns. Each type mirrors the one of its name in `wit/audit.wit`.

#![allow(missing_docs)]

use crate::framework::api::{ExemptionInForce, Finding, Level, data};

data! {
    pub struct NextPod { pub written: String, pub admitted: String, pub class: Option<String>, pub findings: Vec<Finding> }

    pub struct RuleInForce { pub id: String, pub level: Level, pub policy: Option<String> }

    pub struct InForce {
        pub rules: Vec<RuleInForce>,
        pub classes: Option<Vec<String>>,
        pub default_class: Option<String>,
        pub presets: Vec<String>,
        pub exemptions: Vec<ExemptionInForce>,
        pub notes: Vec<String>,
    }
}
