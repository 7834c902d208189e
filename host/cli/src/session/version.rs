//! The Kubernetes release that the module answers for.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use usher_cluster::{Cluster, ClusterInfo};
use usher_runtime::{Origin, Runtime};

use crate::terminal::{Printer, WARNING};

/// How long after an upgrade of the control plane a running server notices it.
const ASK_AGAIN: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_secs(1);

/// The name of the ClusterInfo that describes a live cluster.
pub(super) const OF_CLUSTER: &str = "cluster";

/// A version that the user has named, as an object of the bundle. That origin wins over the cluster's own.
pub(crate) fn as_bundle_object(version: &str) -> String {
    ClusterInfo::of_version(version).to_json("kubernetes-version")
}

pub(super) fn assume(runtime: &Runtime, version: &str) -> Result<()> {
    let reports = runtime.load(Origin::Bundle, "", vec![as_bundle_object(version).into_bytes()])?;
    let mut printer = Printer::stderr();
    for finding in reports.iter().flat_map(|report| &report.findings) {
        if finding.denies() {
            bail!("{}", finding.advice());
        }
        printer.headline(WARNING, "warning", &finding.advice());
    }
    printer.finish()
}

/// Loads the server's version now if it answers, and from then on whenever it has changed.
pub(crate) async fn follow(cluster: Cluster, runtime: Arc<Runtime>) {
    let mut follower = Follower { cluster, runtime, loaded: None };
    // A server that is down must not keep the probes from being answered.
    let mut pause = tokio::time::timeout(RETRY, follower.update()).await.unwrap_or(Duration::ZERO);
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(pause).await;
            pause = follower.update().await;
        }
    });
}

struct Follower {
    cluster: Cluster,
    runtime: Arc<Runtime>,
    loaded: Option<String>,
}

impl Follower {
    /// Tells when to ask again. The watches log why the server cannot be reached.
    async fn update(&mut self) -> Duration {
        let Ok(version) = self.cluster.version().await else { return RETRY };
        if let Some(changed) = version.filter(|version| self.loaded.as_ref() != Some(version)) {
            let json = ClusterInfo::of_version(&changed).to_json(OF_CLUSTER).into_bytes();
            let put = || self.runtime.put(Origin::Cluster, ClusterInfo::key(OF_CLUSTER), json);
            if tokio::task::block_in_place(put).is_err() {
                return RETRY;
            }
            self.loaded = Some(changed);
        }
        ASK_AGAIN
    }
}
