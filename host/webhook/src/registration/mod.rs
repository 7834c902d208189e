//! Keeps usher's two webhook configurations in step with the module's requirements and the certificate.
//!
//! Every replica makes the same pass, whenever something changes and every few seconds. Each write is
//! conditional on the version that was read, so replicas need no leader.

mod authorities;
mod certificate;
mod configuration;
mod error;
mod lease;
mod pass;
mod probe;

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::watch_object;
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use usher_cluster::Cluster;
use usher_install::{CERTIFICATE_SECRET, Endpoint, FailurePolicy, KeyPairPem, Mode, NAME, Registration, Trust};
use usher_runtime::Runtime;

use self::certificate::Source;
pub use self::error::RegistrationError;
use self::pass::Pass;
use crate::{Metrics, logging};

/// Where the serving certificate comes from.
#[derive(Clone, Debug)]
pub enum CertificateSource {
    /// The replicas make it, share it in a Secret, and renew it halfway through this lifetime.
    SelfManaged {
        /// Of the certificate and of its authority.
        lifetime: Duration,
    },
    /// From files.
    Files {
        /// The authorities that the API server should trust, as PEM.
        ca: PathBuf,
    },
}

/// How a server keeps its own registration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelfRegistration {
    /// Of usher's Service, Lease and Secret.
    pub namespace: String,
    /// Where the serving certificate comes from.
    pub certificate: CertificateSource,
    /// For every webhook. Without one, those that can mutate or deny fail closed and the rest open.
    pub failure_policy: Option<FailurePolicy>,
    /// What the server does with a denial.
    pub mode: Mode,
    /// Namespaces whose requests are not sent.
    pub excluded_namespaces: Vec<String>,
}

/// Keeps the registration until it is dropped.
pub struct RegistrationKeeper {
    _tasks: JoinSet<()>,
    is_trusted: watch::Receiver<bool>,
    key_pair: watch::Receiver<Option<KeyPairPem>>,
}

impl SelfRegistration {
    /// A registration that enforces, in every namespace.
    pub fn new(namespace: String, certificate: CertificateSource) -> Self {
        Self { namespace, certificate, failure_policy: None, mode: Mode::Enforce, excluded_namespaces: Vec::new() }
    }

    /// Starts on the certificate at once, and on the webhooks once [`Metrics::readiness`] is ready.
    /// `changes` is [`Reloader::changes`](crate::Reloader::changes).
    ///
    /// It fails if the module cannot tell its requirements under the objects that are loaded now.
    pub fn start(
        self,
        cluster: &Cluster,
        runtime: Arc<Runtime>,
        metrics: Arc<Metrics>,
        changes: watch::Receiver<u64>,
    ) -> Result<RegistrationKeeper, RegistrationError> {
        logging::init();
        let pass = Pass::new(&self, &cluster.client(), runtime, metrics)?;
        let (mut tasks, changed) = (JoinSet::new(), Arc::new(Notify::new()));
        for configuration in [&pass.mutating, &pass.validating] {
            tasks.spawn(notify_of_changes(configuration.api.clone(), NAME, changed.clone()));
        }
        if let Source::Secret { api, .. } = &pass.certificate.source {
            tasks.spawn(notify_of_changes((**api).clone(), CERTIFICATE_SECRET, changed.clone()));
        }
        let (is_trusted, key_pair) = (pass.certificate.is_trusted.subscribe(), pass.certificate.served.subscribe());
        tasks.spawn(pass.repeat(changed, changes));
        Ok(RegistrationKeeper { _tasks: tasks, is_trusted, key_pair })
    }

    /// The authorities are filled in at each write.
    fn registration(&self) -> Registration {
        let mut registration =
            Registration::new(Endpoint::Service { namespace: self.namespace.clone() }, Trust::SystemRoots);
        registration.failure_policy = self.failure_policy;
        registration.mode = self.mode;
        registration.excluded_namespaces.clone_from(&self.excluded_namespaces);
        registration
    }
}

impl RegistrationKeeper {
    /// Ends once the API server trusts this replica's certificate. Before that, a review sent to it would fail.
    pub async fn wait_until_trusted(&mut self) {
        // The sender lives as long as the tasks do.
        let _ = self.is_trusted.wait_for(|is_trusted| *is_trusted).await;
    }

    /// What to serve, for [`Server::bind_with`](crate::Server::bind_with), if the certificate is self-managed.
    pub fn key_pair(&self) -> Option<watch::Receiver<Option<KeyPairPem>>> {
        self.key_pair.borrow().is_some().then(|| self.key_pair.clone())
    }
}

/// It only brings the next pass forward. A pass reads for itself, and reports what it cannot read.
async fn notify_of_changes<K>(api: Api<K>, name: &'static str, changed: Arc<Notify>)
where
    K: Resource + Clone + Debug + DeserializeOwned + Send + 'static,
{
    let mut events = watch_object(api, name).default_backoff().boxed();
    while events.next().await.is_some() {
        changed.notify_one();
    }
}
