//! Keeps what the module knows in step with the bundle on disk and with the cluster.

mod bundle;
mod cluster;

use std::sync::Arc;

use tokio::sync::watch;
use tracing::{error, info};
use usher_cluster::Cluster;
use usher_runtime::Runtime;

use self::bundle::BundlePoller;
pub use self::bundle::{Bundle, BundleObject, UnreadableBundle};
use self::cluster::ClusterSync;
pub use self::cluster::Watches;
use crate::{Metrics, Readiness, logging};

/// Applies changes on threads of its own, so that no review waits for a load.
#[derive(Clone)]
pub struct Reloader {
    runtime: Arc<Runtime>,
    metrics: Arc<Metrics>,
    readiness: Readiness,
    generation: watch::Sender<u64>,
}

impl Reloader {
    /// It sets [`Metrics::readiness`], and logs as [`Server::bind`](crate::Server::bind) says.
    pub fn new(runtime: Arc<Runtime>, metrics: Arc<Metrics>) -> Self {
        logging::init();
        Self { runtime, readiness: metrics.readiness().clone(), metrics, generation: watch::Sender::new(0) }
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
        let sync = ClusterSync::new(self.clone(), &watches.collections);
        std::thread::spawn(move || sync.run(events));
    }

    /// Starts an instance for each core, and lets reviews in.
    pub fn become_ready(&self) {
        if let Err(cause) = self.runtime.warm(std::thread::available_parallelism().map_or(1, usize::from)) {
            error!(%cause, "cannot start an instance");
        }
        self.readiness.set_ready();
        self.announce_change();
        info!("ready");
    }
}
