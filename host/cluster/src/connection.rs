//! The connection to an API server.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use usher_runtime::requirements::{Purpose, Reading};

use crate::Error;
use crate::discovery::DiscoveryCache;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// A connection to an API server. Clones share it.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) client: Client,
    pub(crate) discovery: Arc<DiscoveryCache>,
    pub(crate) lookups: Arc<Reading>,
}

impl Cluster {
    /// Finds the cluster as kubectl does, or else by the pod's service account.
    pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self, Error> {
        let options = KubeConfigOptions { context: context.map(String::from), ..KubeConfigOptions::default() };
        let config = match (kubeconfig, context) {
            (Some(path), _) => {
                let file = Kubeconfig::read_from(path).map_err(Error::configuration)?;
                Config::from_custom_kubeconfig(file, &options).await.map_err(Error::configuration)?
            }
            (None, Some(_)) => Config::from_kubeconfig(&options).await.map_err(Error::configuration)?,
            (None, None) => Config::infer().await.map_err(Error::configuration)?,
        };
        Ok(Self {
            client: Client::try_from(config).map_err(Error::configuration)?,
            discovery: Arc::default(),
            lookups: Arc::new(Reading::of_first_release(Purpose::Lookup)),
        })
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
