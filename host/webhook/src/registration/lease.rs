//! Settles whose webhooks count while replicas want different ones, as those of two versions do.
//!
//! The Lease's holder is no replica but a digest of the webhooks, so all replicas that agree hold it together
//! and none waits for another. A replica takes it when it comes to want something new, at its start too.
//! The others leave the registration alone until nobody renews the Lease any more, as after a rollback.

use std::time::{Duration, Instant};

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, OwnerReference};
use kube::api::{DynamicObject, ObjectMeta, Patch, PostParams};
use kube::{Api, Client};
use serde_json::json;
use usher_install::NAME;

use super::RegistrationError;
use super::certificate::write_options;
use super::error::request;

const RENEW_AFTER: Duration = Duration::from_secs(4);
const DURATION_SECONDS: u16 = 20;

/// By this replica's own clock, since those of two nodes can differ.
struct LastChange {
    resource_version: Option<String>,
    seen: Instant,
}

pub(super) struct SharedLease {
    api: Api<Lease>,
    /// The digest under which this replica last held it.
    held_as: Option<String>,
    last_change: LastChange,
}

impl SharedLease {
    pub(super) fn new(client: &Client, namespace: &str) -> Self {
        let last_change = LastChange { resource_version: None, seen: Instant::now() };
        Self { api: Api::namespaced(client.clone(), namespace), held_as: None, last_change }
    }

    /// Whether the webhooks with this digest are the ones to write. A new Lease goes when `owner` does.
    pub(super) async fn hold(&mut self, digest: &str, owner: &DynamicObject) -> Result<bool, RegistrationError> {
        let spec = LeaseSpec {
            holder_identity: Some(digest.into()),
            lease_duration_seconds: Some(DURATION_SECONDS.into()),
            renew_time: Some(MicroTime(jiff::Timestamp::now())),
            ..Default::default()
        };
        let lease = match request("read the Lease", self.api.get_opt(NAME)).await? {
            Some(lease) => lease,
            None => {
                let lease = Lease { metadata: metadata(owner), spec: Some(spec.clone()) };
                request("create the Lease", self.api.create(&PostParams::default(), &lease)).await?
            }
        };
        let unchanged_for = self.note(&lease);
        let is_held = lease.spec.is_some_and(|held| held.holder_identity == spec.holder_identity);
        let wants_something_new = self.held_as.as_deref() != Some(digest);
        if !is_held && !wants_something_new && unchanged_for.as_secs() < DURATION_SECONDS.into() {
            return Ok(false);
        }
        if !is_held || unchanged_for >= RENEW_AFTER {
            let patch = json!({"metadata": {"resourceVersion": lease.metadata.resource_version}, "spec": spec});
            let lease =
                request("write the Lease", self.api.patch(NAME, &write_options(), &Patch::Merge(patch))).await?;
            self.note(&lease);
        }
        self.held_as = Some(digest.into());
        Ok(true)
    }

    /// Makes the next [`SharedLease::hold`] take it, as at the start.
    pub(super) fn claim_anew(&mut self) {
        self.held_as = None;
    }

    /// Has the API server call the probe's webhook.
    pub(super) async fn dry_run(&self) -> Result<(), RegistrationError> {
        let (options, nothing) = (write_options().dry_run(), Patch::Merge(json!({})));
        request("write the Lease", self.api.patch(NAME, &options, &nothing)).await.map(drop)
    }

    /// How long it has been as it is now.
    fn note(&mut self, lease: &Lease) -> Duration {
        if self.last_change.resource_version != lease.metadata.resource_version {
            let resource_version = lease.metadata.resource_version.clone();
            self.last_change = LastChange { resource_version, seen: Instant::now() };
        }
        self.last_change.seen.elapsed()
    }
}

fn metadata(owner: &DynamicObject) -> ObjectMeta {
    let reference = owner.types.clone().zip(owner.metadata.uid.clone()).map(|(types, uid)| OwnerReference {
        api_version: types.api_version,
        kind: types.kind,
        name: NAME.into(),
        uid,
        ..Default::default()
    });
    ObjectMeta { name: Some(NAME.into()), owner_references: Some(Vec::from_iter(reference)), ..Default::default() }
}
