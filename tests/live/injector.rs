//! Another team's webhook, which adds a sidecar and is called after usher's.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use usher_runtime::{Error, Phase, Verdict};
use usher_webhook::{Judge, Metrics, Server};

use crate::support::objects::object;
use crate::support::webhook::{Webhook, allowing};

pub(crate) struct Injector {
    _executor: tokio::runtime::Runtime,
    place: Webhook,
}

struct AddsSidecar;

impl Judge for AddsSidecar {
    async fn judge(&self, review: &[u8], _: Phase) -> Result<Verdict, Error> {
        let uid = serde_json::from_slice::<Value>(review).unwrap()["request"]["uid"].as_str().unwrap().to_owned();
        let patch =
            json!([{"op": "add", "path": "/spec/containers/-", "value": {"name": "sidecar", "image": "proxy"}}]);
        Ok(allowing(uid, patch.to_string()))
    }
}

impl Injector {
    pub(crate) fn start() -> Self {
        let (executor, place, metrics) =
            (tokio::runtime::Runtime::new().unwrap(), Webhook::new(), Arc::new(Metrics::default()));
        metrics.set_ready();
        let server = executor.block_on(Server::bind(place.settings(), AddsSidecar, metrics)).unwrap();
        executor.spawn(server.run(std::future::pending()));
        Self { _executor: executor, place }
    }

    pub(crate) fn configuration(&self) -> Value {
        let client = json!({"url": format!("https://127.0.0.1:{}/mutate", self.place.port), "caBundle": BASE64_STANDARD.encode(self.place.authority.pem())});
        let rules =
            json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}]);
        let webhook = json!({"name": "sidecar.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "clientConfig": client, "rules": rules});
        // Configurations are called in name order.
        object(
            "admissionregistration.k8s.io/v1",
            "MutatingWebhookConfiguration",
            "zz-sidecar",
            json!({"webhooks": [webhook]}),
        )
    }
}
