//! What a host has to do for the module. `wit/requirements.wit` documents the types and the calls.

use crate::bindings::requirements::GuestIndices as Requirements;
pub use crate::bindings::requirements::{
    AdmissionRequirements, FieldFilter, GroupKind, HostKind as Host, HostSetup, Keys, KindFields, KubewardenSetup,
    MatchCondition, Operation, Purpose, Reading, Webhook,
};
pub use crate::{Collection, Failure, Phase};
use crate::{Error, RuleInfo, Runtime, first_release};

/// For a module without the interface `requirements`, these answer from [`first_release`].
impl Runtime {
    /// What admission needs under the loaded objects.
    pub fn admission_requirements(&self, setup: &HostSetup) -> Result<AdmissionRequirements, Error> {
        match self.call_optional::<Requirements, _>(|module, store| module.call_admission(store, setup)) {
            Err(Error::MissingInterface { .. }) => {
                let footprint = self.webhook_footprint(&setup.excluded_namespaces)?;
                Ok(AdmissionRequirements::of_first_release(&footprint, setup))
            }
            answer => answer?.map_err(Error::Failed),
        }
    }

    /// What to read from a cluster, and what to keep of it.
    pub fn reads(&self, purpose: Purpose) -> Result<Reading, Error> {
        match self.call_optional::<Requirements, _>(|module, store| module.call_reads(store, purpose)) {
            Err(Error::MissingInterface { .. }) => Ok(Reading::of_first_release(purpose)),
            answer => answer,
        }
    }

    /// The kinds that [`Runtime::load`] takes from the manifests under review.
    pub fn manifest_kinds(&self) -> Result<Vec<GroupKind>, Error> {
        match self.call_optional::<Requirements, _>(|module, store| module.call_manifest_kinds(store)) {
            Err(Error::MissingInterface { .. }) => Ok(first_release::manifest_kinds()),
            answer => answer,
        }
    }

    /// The rule for what could not be checked, with its level in a namespace.
    pub fn unchecked_rule(&self, namespace: &str) -> Result<RuleInfo, Error> {
        match self.call_optional::<Requirements, _>(|module, store| module.call_unchecked_rule(store, namespace)) {
            Err(Error::MissingInterface { .. }) => Ok(first_release::unchecked_rule()),
            answer => answer,
        }
    }
}

impl AdmissionRequirements {
    /// The module's own kinds, which configure it: those that it watches, and validates in every namespace.
    pub fn own_kinds(&self) -> Vec<Collection> {
        let is_own = |watched: &&Collection| {
            self.webhooks.iter().any(|webhook| webhook.all_namespaces && webhook.resources.contains(watched))
        };
        self.watches.iter().filter(is_own).cloned().collect()
    }
}

impl GroupKind {
    /// The kind of an object with this `apiVersion` and `kind`.
    pub fn of(api_version: &str, kind: &str) -> Self {
        let group = api_version.split_once('/').map_or("", |(group, _version)| group);
        Self { group: group.into(), kind: kind.into() }
    }
}

impl Collection {
    /// The kind of its objects.
    pub fn group_kind(&self) -> GroupKind {
        GroupKind::of(&self.api_version, &self.kind)
    }
}
