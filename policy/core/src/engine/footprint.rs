//! The first release's summary of what a webhook needs, which its hosts turn into requirements themselves.

use crate::framework::api::{Collection, Failure, Level};
use crate::framework::loaded::Loaded;
use crate::framework::requirements::Needs;
use crate::framework::requirements::api::{HostKind, HostSetup};
use crate::subjects::cloudstack::settings::CloudStackSettings;
use crate::subjects::ownership::needs::GuardedKinds;
use crate::subjects::{affinity, ownership, preset};

/// Mirrors `footprint` in `wit/policy.wit`, which documents the fields.
#[allow(missing_docs)]
#[derive(Clone, Debug)]
pub struct Footprint {
    pub protected: Vec<Collection>,
    pub owners: Vec<Collection>,
    pub levels: Vec<(String, Level)>,
    pub cloudstack: bool,
    pub warnings: Vec<String>,
}

pub(super) fn of(loaded: &Loaded, excluded: &[String]) -> Result<Footprint, Failure> {
    let setup = HostSetup { host: HostKind::Webhook, excluded_namespaces: excluded.into() };
    let mut needs = Needs::new(loaded, &setup);
    preset::needs::add(&mut needs);
    affinity::add_needs(&mut needs);
    let GuardedKinds { protected, owners } = ownership::needs::guarded_kinds(loaded)?;
    let added = super::registry::rules().filter(|rule| rule.is_added());
    Ok(Footprint {
        protected,
        owners,
        levels: added.map(|rule| (rule.id.into(), loaded.policies.level(rule))).collect(),
        cloudstack: loaded.policies.sections::<CloudStackSettings>().next().is_some(),
        warnings: needs.required.warnings,
    })
}
