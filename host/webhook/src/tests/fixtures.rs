//! Values that several tests start from.

use std::time::Duration;

use usher_runtime::{Finding, Severity, Verdict};

use crate::{Settings, TlsFiles};

pub(crate) fn settings() -> Settings {
    Settings {
        listen: "127.0.0.1:0".into(),
        tls: TlsFiles { certificate: "tls.crt".into(), key: "tls.key".into(), client_ca: None },
        audit: false,
        most_reviews: 8,
        shutdown_delay: Duration::ZERO,
        excluded_namespaces: Vec::new(),
    }
}

/// With the patch `[]`.
pub(crate) fn allowing() -> Verdict {
    Verdict {
        uid: "u".into(),
        namespace: "shop".into(),
        allowed: true,
        patch: Some("[]".into()),
        findings: Vec::new(),
        exempted: Vec::new(),
        notes: Vec::new(),
        message: None,
        warnings: Vec::new(),
        audit_annotations: Vec::new(),
    }
}

/// Its messages quote a secret.
pub(crate) fn denying() -> Verdict {
    let finding = Finding {
        rule: "some-rule".into(),
        severity: Severity::Deny,
        path: "spec.password".into(),
        pointer: "/spec/password".into(),
        message: "hunter2 is weak".into(),
        help: "change it".into(),
    };
    Verdict { allowed: false, findings: vec![finding], message: Some("hunter2 is weak".into()), ..allowing() }
}
