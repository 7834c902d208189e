//! Reads and writes one of the two webhook configurations.

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::api::{ApiResource, DynamicObject, Patch};
use kube::{Api, Client, Resource, ResourceExt};
use serde_json::{Value, json};
use tracing::info;
use usher_install::{MANAGED_ANNOTATION, NAME};

use super::RegistrationError;
use super::authorities::{Authorities, Authority};
use super::certificate::write_options;
use super::error::request;

/// A configuration as the API server has it. It stays JSON, so that a newer version's fields survive.
pub(super) struct Stored(pub(super) DynamicObject);

impl Stored {
    pub(super) fn is_managed(&self) -> bool {
        self.0.annotations().get(MANAGED_ANNOTATION).is_some_and(|value| value == "true")
    }

    pub(super) fn webhooks(&self) -> &[Value] {
        self.0.data["webhooks"].as_array().map_or(&[], Vec::as_slice)
    }

    /// The `caBundle` of each webhook.
    pub(super) fn bundles(&self) -> impl Iterator<Item = Authorities> {
        self.webhooks().iter().map(|webhook| {
            let encoded = webhook["clientConfig"]["caBundle"].as_str().unwrap_or_default();
            Authority::all_in(&BASE64_STANDARD.decode(encoded).unwrap_or_default()).collect()
        })
    }
}

/// What this replica last wrote, and what the API server made of it by filling in defaults.
struct Written {
    sent: Vec<Value>,
    stored: Vec<Value>,
}

pub(super) struct Configuration {
    pub(super) api: Api<DynamicObject>,
    kind: String,
    written: Option<Written>,
}

impl Configuration {
    pub(super) fn of_kind<K: Resource<DynamicType = ()>>(client: &Client) -> Self {
        let resource = ApiResource::erase::<K>(&());
        Self { api: Api::all_with(client.clone(), &resource), kind: resource.kind, written: None }
    }

    pub(super) async fn read(&self) -> Result<Option<Stored>, RegistrationError> {
        Ok(request("read the webhook configuration", self.api.get_opt(NAME)).await?.map(Stored))
    }

    /// Makes it hold these webhooks, or else those that it has, trusting these authorities.
    pub(super) async fn update(
        &mut self,
        stored: &mut Stored,
        webhooks: Option<&[Value]>,
        authorities: &Authorities,
    ) -> Result<(), RegistrationError> {
        if webhooks.is_none() && stored.bundles().all(|bundle| bundle == *authorities) {
            return Ok(());
        }
        let bundle = BASE64_STANDARD.encode(authorities.iter().map(Authority::pem).collect::<String>());
        let mut sent = webhooks.unwrap_or(stored.webhooks()).to_vec();
        for client_config in sent.iter_mut().filter_map(|webhook| webhook.get_mut("clientConfig")?.as_object_mut()) {
            client_config.insert("caBundle".into(), bundle.as_str().into());
        }
        if self.written.as_ref().is_some_and(|last| last.sent == sent && last.stored == stored.webhooks()) {
            return Ok(());
        }
        // A merge patch replaces the list, and cannot create the object.
        let patch = json!({"metadata": {"resourceVersion": stored.0.resource_version()}, "webhooks": sent});
        let (options, patch) = (write_options(), Patch::Merge(patch));
        let updated = Stored(request("write the webhook configuration", self.api.patch(NAME, &options, &patch)).await?);
        if updated.webhooks() != stored.webhooks() {
            let names: Value = sent.iter().map(|webhook| webhook["name"].clone()).collect();
            info!(kind = self.kind, json.webhooks = %names, authorities = authorities.len(), "registration updated");
        }
        self.written = Some(Written { sent, stored: updated.webhooks().into() });
        *stored = updated;
        Ok(())
    }
}
