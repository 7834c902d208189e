//! The connection to an API server.

mod kubeconfig;
mod oidc;
mod proxy;
mod tls;
mod transport;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kube::Client;
use usher_runtime::requirements::{Purpose, Reading};

use crate::Error;
use crate::discovery::DiscoveryCache;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

use crate::recent_owners::RecentOwners;

/// A connection to an API server. Clones share it.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) client: Client,
    pub(crate) discovery: Arc<DiscoveryCache>,
    pub(crate) lookups: Arc<Reading>,
    pub(crate) recent_owners: RecentOwners,
}

impl Cluster {
    /// Finds the cluster as kubectl does, or else by the pod's service account.
    pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self, Error> {
        let files = kubeconfig::files(kubeconfig);
        let mut config = kubeconfig::load(&files, context)?;
        oidc::refresh_if_expired(&mut config.auth_info, &files).await?;
        Ok(Self {
            client: transport::client(&config)?,
            discovery: Arc::default(),
            lookups: Arc::new(Reading::of_first_release(Purpose::Lookup)),
            recent_owners: RecentOwners::default(),
        })
    }

    /// The namespace that kubectl would use: the context's, or the pod's own, or `default`.
    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// Makes [`decide`](crate::decide) answer with what the module `reads` for [`Purpose::Lookup`].
    /// Until then it answers with what the first release's module read.
    #[must_use]
    pub fn with_lookups(self, reading: Reading) -> Self {
        Self { lookups: Arc::new(reading), ..self }
    }

    /// For a host's own objects, such as its registration.
    pub fn client(&self) -> Client {
        self.client.clone()
    }
}

/// kube itself would wait for minutes on a server that has stopped answering.
pub(crate) async fn with_timeout<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
    match tokio::time::timeout(REQUEST_TIMEOUT, request).await {
        Ok(answer) => Ok(answer?),
        Err(_) => Err(Error::Unreachable(format!("it did not answer within {REQUEST_TIMEOUT:?}"))),
    }
}
