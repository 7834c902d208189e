//! The reply to `validate`: the SDK's `ValidationResponse`.

use crate::framework::api::{Failure, Verdict};
use crate::json::{quoted, write_quoted, write_separated};

#[derive(Default)]
pub(super) struct Reply {
    refusal: Option<Refusal>,
    /// The whole object, as JSON.
    mutated_object: Option<String>,
    pub(super) warnings: Vec<String>,
    audit_annotations: Vec<(String, String)>,
}

struct Refusal {
    /// An HTTP status.
    code: &'static str,
    message: String,
}

impl From<Verdict> for Reply {
    fn from(Verdict { allowed, message, patch, warnings, audit_annotations, .. }: Verdict) -> Self {
        Self {
            refusal: (!allowed).then(|| Refusal { code: "403", message: message.unwrap_or_default() }),
            mutated_object: patch.filter(|_| allowed),
            warnings,
            audit_annotations,
        }
    }
}

impl Reply {
    pub(super) fn bad_request(failure: Failure) -> Self {
        Self { refusal: Some(Refusal { code: "400", message: failure.message }), ..Self::default() }
    }

    /// The audit scanner reports this as an error of the policy, and any other refusal as a fault of the object.
    pub(super) fn server_error(message: String) -> Self {
        Self { refusal: Some(Refusal { code: "500", message }), ..Self::default() }
    }

    /// In monitor mode Kubewarden only logs a denial, but it passes warnings on.
    pub(super) fn with_denial_as_warnings(mut self) -> Self {
        let lines = self.refusal.iter().flat_map(|refusal| refusal.message.lines());
        self.warnings.splice(..0, lines.map(|line| format!("would be denied: {line}")));
        self
    }

    pub(super) fn into_json(self) -> String {
        let mut out = String::with_capacity(64);
        match &self.refusal {
            None => out.push_str(r#"{"accepted":true"#),
            Some(Refusal { code, message }) => {
                out.extend([r#"{"accepted":false,"code":"#, code, r#","message":"#, &quoted(message)]);
            }
        }
        // In place, since a fresh instance pays a page fault for every 4 KiB that it touches.
        if let Some(mut object) = self.mutated_object {
            out.push_str(r#","mutated_object":"#);
            object.insert_str(0, &out);
            out = object;
        }
        if !self.warnings.is_empty() {
            out.push_str(r#","warnings":["#);
            write_separated(&mut out, &self.warnings, |out, warning| write_quoted(out, warning));
            out.push(']');
        }
        if !self.audit_annotations.is_empty() {
            out.push_str(r#","audit_annotations":{"#);
            write_separated(&mut out, &self.audit_annotations, |out, (key, value)| {
                out.extend([&quoted(key), ":", &quoted(value)])
            });
            out.push('}');
        }
        out.push('}');
        out
    }
}
