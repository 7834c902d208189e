//! What Policies and presets mean for a pod or a namespace. `wit/audit.wit` and `wit/presets.wit` document the calls.

use crate::bindings::audit::GuestIndices as Audit;
pub use crate::bindings::audit::{ExemptionInForce, InForce, NextPod, RuleInForce};
use crate::bindings::presets::GuestIndices as Presets;
pub use crate::bindings::presets::{PodPresets, PresetEffect, PresetField};
use crate::{Error, Failure, FailureCode, ObjectKey, Origin, Runtime};

impl Runtime {
    /// Tells the module the time, in RFC 3339. Until then, an exemption that expires does not apply.
    pub fn set_time(&self, now: &str) -> Result<(), Error> {
        // A module without this interface has nothing that expires.
        if let Err(Error::MissingInterface { .. }) = self.component.optional::<Audit>() {
            return Ok(());
        }
        let key = ObjectKey {
            api_version: "usher.dev/v1alpha1".into(),
            kind: "Clock".into(),
            namespace: String::new(),
            name: "host".into(),
        };
        let clock = format!(
            r#"{{"apiVersion":"{}","kind":"{}","metadata":{{"name":"{}"}},"now":{now:?}}}"#,
            key.api_version, key.kind, key.name
        );
        match self.put(Origin::Cluster, key, clock.into_bytes())?.and_then(|report| report.findings.into_iter().next())
        {
            Some(finding) => Err(Error::Failed(Failure { code: FailureCode::InvalidInput, message: finding.advice() })),
            None => Ok(()),
        }
    }

    /// Judges the pods that an object would make at its next restart. None for a kind that makes no pods.
    pub fn next_pods(&self, object: &[u8], namespace: &str, complete: bool) -> Result<Option<Vec<NextPod>>, Error> {
        self.call_optional::<Audit, _>(|module, store| module.call_next_pods(store, object, namespace, complete))?
            .map_err(Error::Failed)
    }

    /// The ids of the rules whose messages can quote the value of a variable.
    pub fn rules_quoting_values(&self) -> Result<Vec<String>, Error> {
        self.call_optional::<Audit, _>(|module, store| module.call_rules_quoting_values(store))
    }

    /// What a namespace gets.
    pub fn in_force(&self, namespace: &str, complete: bool) -> Result<InForce, Error> {
        self.call_optional::<Audit, _>(|module, store| module.call_in_force_in(store, namespace, complete))?
            .map_err(Error::Failed)
    }

    /// Says what each preset does to a manifest's pod, or to each of its templates.
    pub fn explain_presets(&self, object: &[u8], namespace: &str, complete: bool) -> Result<Vec<PodPresets>, Error> {
        self.call_optional::<Presets, _>(|module, store| {
            module.call_explain_presets(store, object, namespace, complete)
        })?
        .map_err(Error::Failed)
    }
}
