//! The first release's names for [`Reloader`] and [`Bundle`].

use std::sync::Arc;

use usher_cluster::Cluster;
use usher_runtime::requirements::{AdmissionRequirements, Host, HostSetup, Purpose, Reading};
use usher_runtime::{Footprint, Runtime};

use crate::{Bundle, BundleObject, Metrics, Reloader, UnreadableBundle, Watches};

/// A bundle's files. New code implements [`Bundle`].
pub trait BundleSource: Send + 'static {
    /// A number that changes whenever any of them does.
    fn fingerprint(&self) -> u64;

    /// Each object's place and JSON, or else the places that cannot be read.
    fn read(&self) -> Result<Vec<(String, Vec<u8>)>, Vec<String>>;
}

struct SourceAsBundle<S>(S);

impl<S: BundleSource> Bundle for SourceAsBundle<S> {
    fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }

    fn read(&self) -> Result<Vec<BundleObject>, UnreadableBundle> {
        let objects = self.0.read().map_err(|problems| UnreadableBundle { problems })?;
        Ok(objects.into_iter().map(|(location, json)| BundleObject { location, json }).collect())
    }
}

/// A [`Reloader`] that watches what the first release's module needed.
#[derive(Clone)]
pub struct Keeper {
    /// What is kept up to date.
    pub runtime: Arc<Runtime>,
    /// Where reloads are counted.
    pub metrics: Arc<Metrics>,
}

impl Keeper {
    /// See [`Reloader::follow_bundle`].
    pub fn follow_bundle(self, source: impl BundleSource, loaded: u64, namespace: String) {
        self.reloader().follow_bundle(SourceAsBundle(source), loaded, namespace);
    }

    /// See [`Reloader::follow_cluster`].
    pub fn follow_cluster(self, cluster: &Cluster) {
        let (protected, owners, levels, warnings) = Default::default();
        let footprint = Footprint { protected, owners, levels, cloudstack: false, warnings };
        let setup = HostSetup { host: Host::Webhook, excluded_namespaces: Vec::new() };
        let requirements = AdmissionRequirements::of_first_release(&footprint, &setup);
        let watches = Watches::new(requirements, Reading::of_first_release(Purpose::Watch));
        self.reloader().follow_cluster(cluster, &watches);
    }

    /// See [`Reloader::become_ready`].
    pub fn become_ready(&self) {
        self.reloader().become_ready();
    }

    fn reloader(&self) -> Reloader {
        Reloader::new(self.runtime.clone(), self.metrics.clone())
    }
}
