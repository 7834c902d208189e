//! What one object needs from the cluster to be enforced: requests that reach usher, and rights.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use usher_cluster::Right;
use usher_install::{Endpoint, Registration, Trust};
use usher_runtime::requirements::{AdmissionRequirements, HostSetup};
use usher_runtime::{Collection, Error, Origin, Runtime};

use crate::reloader::stored::Entry;

/// One kind of request that one webhook is sent.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Subscription {
    webhook: String,
    group: String,
    plural: String,
    operation: String,
}

impl Subscription {
    /// Such as `DELETE of statefulsets.apps`.
    pub(super) fn request(&self) -> String {
        let Self { group, plural, operation, .. } = self;
        format!("{operation} of {plural}{}{group}", if group.is_empty() { "" } else { "." })
    }
}

/// Of a mutating or a validating webhook configuration.
pub(super) fn subscriptions(configuration: &Value) -> BTreeSet<Subscription> {
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut all = BTreeSet::new();
    for webhook in items(&configuration["webhooks"]) {
        for rule in items(&webhook["rules"]) {
            for group in items(&rule["apiGroups"]) {
                for plural in items(&rule["resources"]) {
                    all.extend(items(&rule["operations"]).map(|operation| Subscription {
                        webhook: text(&webhook["name"]),
                        group: text(group),
                        plural: text(plural),
                        operation: text(operation),
                    }));
                }
            }
        }
    }
    all
}

#[derive(Default)]
pub(super) struct Needs {
    pub(super) subscriptions: BTreeSet<Subscription>,
    pub(super) rights: BTreeSet<Right>,
}

impl Needs {
    fn of(requirements: &AdmissionRequirements) -> Self {
        // Only the webhooks' names and rules are read.
        let registration = Registration::new(Endpoint::Url(String::new()), Trust::SystemRoots);
        let mut needs = Self::default();
        needs.subscriptions.extend(subscriptions(&json!(registration.mutating(requirements))));
        needs.subscriptions.extend(subscriptions(&json!(registration.validating(requirements))));
        let right = |verb, kind: &Collection| Right {
            verb,
            group: kind.group_kind().group,
            plural: kind.plural.clone(),
            name: None,
        };
        needs.rights.extend(requirements.gets.iter().map(|kind| right("get", kind)));
        needs.rights.extend(requirements.lists.iter().map(|kind| right("list", kind)));
        if requirements.access_reviews {
            let (group, plural) = ("authorization.k8s.io".into(), "subjectaccessreviews".into());
            needs.rights.insert(Right { verb: "create", group, plural, name: None });
        }
        needs
    }
}

/// What the module says of one object.
#[derive(Default)]
pub(super) struct Assessment {
    /// None if it needs only what the module always does, as most objects do.
    pub(super) needs: Option<Needs>,
    /// What it asks for and this setup cannot give.
    pub(super) warnings: Vec<String>,
    /// Why its needs cannot be told.
    pub(super) failure: Option<String>,
}

/// Asks the module about one object at a time.
pub(super) struct Assessor {
    setup: HostSetup,
    /// It holds no object between two questions.
    scratch: Runtime,
    usual: AdmissionRequirements,
    /// With the rights left out: an object that asks for nothing more needs no look-up.
    pub(super) usual_needs: Needs,
}

impl Assessor {
    pub(super) fn new(runtime: &Runtime, setup: HostSetup) -> Result<Self, Error> {
        let scratch = runtime.blank();
        let usual = scratch.admission_requirements(&setup)?;
        let usual_needs = Needs { rights: BTreeSet::new(), ..Needs::of(&usual) };
        Ok(Self { setup, scratch, usual, usual_needs })
    }

    pub(super) fn assess(&self, entry: &Entry) -> Result<Assessment, Error> {
        let Some(json) = entry.loaded_json() else { return Ok(Assessment::default()) };
        self.scratch.put(Origin::Cluster, entry.object.key.clone(), json)?;
        let requirements = self.scratch.admission_requirements(&self.setup);
        self.scratch.remove(Origin::Cluster, entry.object.key.clone())?;
        match requirements {
            Ok(mut requirements) => {
                let warnings = std::mem::replace(&mut requirements.warnings, self.usual.warnings.clone());
                let needs = (requirements != self.usual).then(|| Needs::of(&requirements));
                Ok(Assessment { needs, warnings, failure: None })
            }
            Err(Error::Failed(failure)) => Ok(Assessment { failure: Some(failure.message), ..Assessment::default() }),
            Err(error) => Err(error),
        }
    }
}
