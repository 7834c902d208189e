//! Keeps what the module knows in step with the bundle on disk and with the cluster.

mod bundle;
mod clock;
mod cluster;
mod freshness;
mod status;
mod stored;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tracing::{error, info};
use usher_cluster::Cluster;
use usher_runtime::{Error, Runtime};

use self::bundle::BundlePoller;
pub use self::bundle::{Bundle, BundleObject, UnreadableBundle};
use self::cluster::ClusterSync;
pub use self::cluster::Watches;
pub use self::status::StatusSettings;
use self::stored::StoredObjects;
use crate::{Metrics, Readiness, logging};

/// Applies changes on threads of its own, so that no review waits for a load.
#[derive(Clone)]
pub struct Reloader {
    runtime: Arc<Runtime>,
    metrics: Arc<Metrics>,
    readiness: Readiness,
    generation: watch::Sender<u64>,
    stored: Arc<Mutex<StoredObjects>>,
    max_staleness: Option<Duration>,
}

impl Reloader {
    /// It sets [`Metrics::readiness`], and logs as [`Server::bind`](crate::Server::bind) says.
    pub fn new(runtime: Arc<Runtime>, metrics: Arc<Metrics>) -> Self {
        logging::init();
        Self {
            stored: Arc::new(Mutex::new(StoredObjects::new(runtime.clone(), metrics.clone()))),
            readiness: metrics.readiness().clone(),
            runtime,
            metrics,
            generation: watch::Sender::new(0),
            max_staleness: None,
        }
    }

    /// Makes the replica not ready while a watch has been failing for longer than this.
    #[must_use]
    pub fn with_max_staleness(self, limit: Option<Duration>) -> Self {
        Self { max_staleness: limit, ..self }
    }

    /// A number that grows after each change of the loaded objects, and when the replica turns ready.
    ///
    /// The objects are whole only while [`Metrics::readiness`] is ready.
    pub fn changes(&self) -> watch::Receiver<u64> {
        self.generation.subscribe()
    }

    fn announce_change(&self) {
        self.generation.send_modify(|generation| *generation += 1);
    }

    /// Reloads the bundle whenever its fingerprint has changed from `loaded` and come to rest.
    pub fn follow_bundle(&self, bundle: impl Bundle, loaded: u64, default_namespace: String) {
        let reloader = self.clone();
        std::thread::spawn(move || BundlePoller::new(bundle, loaded).run(&reloader, &default_namespace));
    }

    /// Applies what the watches report, and turns ready once each has delivered everything.
    pub fn follow_cluster(&self, cluster: &Cluster, watches: &Watches) {
        let events = cluster.watch_kinds(&watches.collections, &watches.reading);
        ClusterSync::new(self.clone(), watches).spawn(events);
    }

    /// Starts an instance for each core, and lets reviews in. If that fails, the replica is not ready.
    pub fn become_ready(&self) {
        if let Err(error) = self.start_instances() {
            return self.become_unready(&format!("cannot start an instance: {error}"));
        }
        self.readiness.set_ready();
        self.announce_change();
        info!("ready");
    }

    fn start_instances(&self) -> Result<(), Error> {
        self.runtime.warm(std::thread::available_parallelism().map_or(1, usize::from))
    }

    fn become_unready(&self, reason: &str) {
        if self.readiness.set_not_ready(reason) {
            error!(reason, "not ready");
        }
    }
}
