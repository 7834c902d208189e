//! What the cluster gives usher now: the requests that it sends, and the rights.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use usher_cluster::{Cluster, Error, Right};
use usher_runtime::Collection;

use super::needs::{Subscription, subscriptions};

pub(super) const NAME: &str = "usher";
const GROUP: &str = "admissionregistration.k8s.io";
const KINDS: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

#[derive(Default)]
pub(super) struct Grants {
    pub(super) subscriptions: BTreeSet<Subscription>,
    /// Among the rights that were asked about.
    pub(super) missing_rights: BTreeSet<Right>,
    /// The rights that it lacks to read its webhook configurations.
    pub(super) missing_to_read: Vec<Right>,
    /// The rights that it lacks to fill them.
    pub(super) missing_to_register: Vec<Right>,
}

impl Grants {
    pub(super) async fn read(cluster: &Cluster, wanted: BTreeSet<&Right>) -> Result<Self, Error> {
        let mut grants = Self::default();
        for kind in KINDS {
            let plural = format!("{}s", kind.to_lowercase());
            let right = |verb| Right { verb, group: GROUP.into(), plural: plural.clone(), name: Some(NAME.into()) };
            let collection = Collection {
                api_version: format!("{GROUP}/v1"),
                kind: kind.into(),
                plural: plural.clone(),
                namespace: String::new(),
            };
            match cluster.find(&collection, NAME).await {
                Ok(configuration) => grants.subscriptions.extend(configuration.iter().flat_map(subscriptions)),
                Err(Error::Refused { code: 403, .. }) => grants.missing_to_read.push(right("get")),
                Err(error) => return Err(error),
            }
            if !cluster.has_right(&right("patch")).await? {
                grants.missing_to_register.push(right("patch"));
            }
        }
        let answers = try_join_all(wanted.iter().map(|right| cluster.has_right(right))).await?;
        let missing = wanted.into_iter().zip(answers).filter(|(_, is_allowed)| !is_allowed);
        grants.missing_rights = missing.map(|(right, _)| right.clone()).collect();
        Ok(grants)
    }
}
