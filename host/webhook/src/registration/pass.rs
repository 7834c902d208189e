//! One pass over the certificate, the Lease and the two configurations.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use k8s_openapi::api::admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration};
use kube::Client;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, sleep_until};
use tracing::{error, info};
use usher_install::Registration;
use usher_runtime::Runtime;
use usher_runtime::requirements::{Host, HostSetup};

use super::authorities::CaBundle;
use super::certificate::Certificate;
use super::configuration::{Configuration, Stored};
use super::lease::SharedLease;
use super::probe::Probe;
use super::{RegistrationError, SelfRegistration};
use crate::Metrics;
use crate::metrics::Reload;

const INTERVAL: Duration = Duration::from_secs(5);
const INTERVAL_WHILE_WAITING: Duration = Duration::from_millis(500);

/// Between any two passes, so that a burst of changes makes one write.
const PAUSE: Duration = Duration::from_millis(100);

/// The webhooks that the module needs, without their authorities.
#[derive(Clone, PartialEq, Serialize)]
struct Wanted {
    mutating: Vec<Value>,
    validating: Vec<Value>,
}

impl Wanted {
    fn of(runtime: &Runtime, registration: &Registration) -> Result<Self, String> {
        let excluded_namespaces = registration.excluded_namespaces.clone();
        let requirements = runtime
            .admission_requirements(&HostSetup { host: Host::Webhook, excluded_namespaces })
            .map_err(|cause| cause.to_string())?;
        Ok(Self {
            mutating: registration.mutating(&requirements).webhooks.iter().flatten().map(|one| json!(one)).collect(),
            validating: registration
                .validating(&requirements)
                .webhooks
                .iter()
                .flatten()
                .map(|one| json!(one))
                .collect(),
        })
    }

    fn digest(&self) -> String {
        format!("webhooks-{:.16x}", Sha256::digest(json!(self).to_string()))
    }
}

pub(super) struct Pass {
    pub(super) mutating: Configuration,
    pub(super) validating: Configuration,
    pub(super) certificate: Certificate,
    lease: SharedLease,
    ca_bundle: CaBundle,
    probe: Probe,
    probe_webhook: Value,
    registration: Registration,
    runtime: Arc<Runtime>,
    metrics: Arc<Metrics>,
    /// The module's last answer. There is none while the replica is not ready.
    answer: Option<Result<Wanted, String>>,
    last_wanted: Wanted,
}

impl Pass {
    pub(super) fn new(
        settings: &SelfRegistration,
        client: &Client,
        runtime: Arc<Runtime>,
        metrics: Arc<Metrics>,
    ) -> Result<Self, RegistrationError> {
        let registration = settings.registration();
        Ok(Self {
            mutating: Configuration::of_kind::<MutatingWebhookConfiguration>(client),
            validating: Configuration::of_kind::<ValidatingWebhookConfiguration>(client),
            certificate: Certificate::new(&settings.certificate, client, &settings.namespace)?,
            lease: SharedLease::new(client, &settings.namespace),
            ca_bundle: CaBundle::default(),
            probe: Probe::default(),
            probe_webhook: json!(registration.probe(&settings.namespace)),
            answer: None,
            last_wanted: Wanted::of(&runtime, &registration).map_err(RegistrationError::Requirements)?,
            registration,
            runtime,
            metrics,
        })
    }

    /// `stored` tells of changes to usher's own objects, and `loaded` of those that the module knows.
    pub(super) async fn repeat(mut self, stored: Arc<Notify>, mut loaded: watch::Receiver<u64>) {
        let mut reported = None;
        loop {
            self.ask_module().await;
            match self.run().await {
                Err(RegistrationError::Conflict) => stored.notify_one(),
                outcome => self.report(outcome.err().map(|error| error.to_string()), &mut reported),
            }
            let is_waiting = self.probe.is_under_way() || !*self.certificate.is_trusted.borrow();
            let interval = if is_waiting { INTERVAL_WHILE_WAITING } else { INTERVAL };
            let next = Instant::now() + self.certificate.within_lifetime(interval);
            // Most changes of what is loaded leave the webhooks as they are, and need no request.
            loop {
                sleep(PAUSE).await;
                tokio::select! {
                    () = sleep_until(next) => break,
                    () = stored.notified() => break,
                    Ok(()) = loaded.changed() => if self.ask_module().await { break },
                }
            }
        }
    }

    /// Logs each new cause, and the recovery.
    fn report(&self, cause: Option<String>, reported: &mut Option<String>) {
        if cause.is_some() {
            self.metrics.count_failed_reload(Reload::Registration);
        }
        match &cause {
            _ if cause == *reported => {}
            Some(cause) => error!(cause, "registration not up to date; retrying"),
            None => info!("registration up to date again"),
        }
        *reported = cause;
    }

    /// Whether its answer has changed.
    async fn ask_module(&mut self) -> bool {
        let mut answer = None;
        if self.metrics.readiness().is_ready() {
            let (runtime, registration) = (self.runtime.clone(), self.registration.clone());
            let asked = tokio::task::spawn_blocking(move || Wanted::of(&runtime, &registration)).await;
            answer = Some(asked.unwrap_or_else(|cause| Err(cause.to_string())));
        }
        if let Some(Ok(wanted)) = &answer {
            self.last_wanted = wanted.clone();
        }
        std::mem::replace(&mut self.answer, answer) != self.answer
    }

    /// Trouble with the certificate does not hold the webhooks back, nor the other way round.
    async fn run(&mut self) -> Result<(), RegistrationError> {
        let refreshed = self.certificate.refresh().await;
        if self.certificate.authorities.is_empty() {
            return refreshed;
        }
        let (mut mutating, mut validating) = (self.mutating.read().await?, self.validating.read().await?);
        let [managed_mutating, managed_validating] =
            [&mut mutating, &mut validating].map(|stored| stored.as_mut().filter(|stored| stored.is_managed()));
        let updated = self.update(managed_mutating, managed_validating).await;
        let bundles: Vec<_> = mutating.iter().chain(&validating).flat_map(Stored::bundles).collect();
        self.certificate.note_registration(&bundles);
        refreshed.and(updated)?;
        match &self.answer {
            _ if !self.certificate.is_listed_in(&bundles) => Err(RegistrationError::NotTrusted),
            _ if self.probe.is_overdue() => Err(RegistrationError::NotReached),
            Some(Err(cause)) => Err(RegistrationError::Requirements(cause.clone())),
            _ => Ok(()),
        }
    }

    async fn update(
        &mut self,
        mutating: Option<&mut Stored>,
        validating: Option<&mut Stored>,
    ) -> Result<(), RegistrationError> {
        let chosen = self.choose(mutating.as_deref(), validating.as_deref()).await;
        let wanted = chosen.as_ref().ok().and_then(Option::as_ref);
        let listed = mutating.iter().chain(&validating).flat_map(|stored| stored.bundles()).flatten().collect();
        let authorities = self.ca_bundle.wanted(&self.certificate.authorities, &listed, SystemTime::now());
        // Validation may refuse a pod that was not mutated, so mutation comes first.
        if let Some(stored) = mutating {
            self.mutating.update(stored, wanted.map(|wanted| &*wanted.mutating), &authorities).await?;
        }
        if let Some(stored) = validating {
            self.validating.update(stored, wanted.map(|wanted| &*wanted.validating), &authorities).await?;
        }
        if chosen?.is_some() && matches!(self.probe, Probe::Sent { .. }) {
            self.lease.dry_run().await?;
        }
        Ok(())
    }

    /// The webhooks to write. Without any, only the authorities are kept up to date.
    async fn choose(
        &mut self,
        mutating: Option<&Stored>,
        validating: Option<&Stored>,
    ) -> Result<Option<Wanted>, RegistrationError> {
        let has_webhooks =
            |stored: &Stored| stored.webhooks().iter().any(|webhook| webhook["name"] != self.probe_webhook["name"]);
        let stored = || mutating.into_iter().chain(validating);
        let may_write = match self.answer {
            Some(Ok(_)) => true,
            // What is registered may cover more than the last answer did, but that is better than nothing.
            Some(Err(_)) => !stored().all(has_webhooks),
            None => false,
        };
        let needs_probe = may_write && validating.is_some() && !stored().any(has_webhooks);
        self.probe = if needs_probe { self.probe.next(self.metrics.allowed_validations()) } else { Probe::Idle };
        let Some(owner) = validating.or(mutating).filter(|_| may_write) else {
            return Ok(None);
        };
        if matches!(self.probe, Probe::Passed) {
            // The API server sticks to one replica, so the holder may never see a probe.
            self.lease.claim_anew();
        }
        if !self.lease.hold(&self.last_wanted.digest(), &owner.0).await? {
            return Ok(None);
        }
        Ok(Some(if self.probe.is_under_way() {
            Wanted { mutating: Vec::new(), validating: vec![self.probe_webhook.clone()] }
        } else {
            self.last_wanted.clone()
        }))
    }
}
