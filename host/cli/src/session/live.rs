//! The cluster behind `--live`, for commands that are not asynchronous themselves.

use std::time::Duration;

use anyhow::{Context, Result};

use usher_cluster::{Cluster, Gap, Progress};
use usher_runtime::requirements::Purpose;
use usher_runtime::{Error, Options, Outcome, Runtime, Verdict};

use super::flags::SharedFlags;
use super::version;
use crate::terminal;

/// A person at a terminal can wait longer than an API server does.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Live {
    pub(crate) executor: tokio::runtime::Runtime,
    pub(crate) cluster: Cluster,
    /// That of `-n`, or else the one that kubectl would use.
    pub(super) namespace: String,
}

/// What was read from the cluster.
pub(crate) struct Snapshot {
    /// Each as JSON. The first is the ClusterInfo.
    pub(crate) objects: Vec<String>,
    /// What was left out, as for want of a permission.
    pub(crate) gaps: Vec<Gap>,
}

pub(crate) fn executor() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread().enable_all().build().context("cannot start threads")
}

pub(crate) async fn connect(shared: &SharedFlags) -> Result<Cluster> {
    Ok(Cluster::connect(shared.kubeconfig.as_deref(), shared.context.as_deref()).await?)
}

impl Live {
    pub(crate) fn connect(shared: &SharedFlags, runtime: &Runtime) -> Result<Self> {
        let executor = executor()?;
        let cluster = executor.block_on(connect(shared))?.with_lookups(runtime.reads(Purpose::Lookup)?);
        let namespace = shared.namespace.as_deref().unwrap_or(cluster.default_namespace()).into();
        Ok(Self { executor, cluster, namespace })
    }

    /// Reads what the module needs.
    pub(crate) fn read(&self, runtime: &Runtime, purpose: Purpose) -> Result<Snapshot> {
        let reading = runtime.reads(purpose)?;
        let bar = terminal::progress("reading", None);
        let mut objects = Vec::new();
        let take = |progress: Progress<'_>| match progress {
            Progress::Kind(plural) => bar.set_message(plural.to_owned()),
            Progress::Gap(_) => {}
            Progress::Object(json) => {
                bar.inc(1);
                objects.push(json);
            }
        };
        let info = self.executor.block_on(self.cluster.read_and_describe(&reading, Some(&self.namespace), take))?;
        objects.insert(0, info.to_json(version::OF_CLUSTER));
        Ok(Snapshot { objects, gaps: info.unknown })
    }

    pub(crate) fn decide(
        &self,
        options: Options,
        call: impl Fn(&Options) -> Result<Outcome, Error>,
    ) -> Result<Verdict, Error> {
        self.executor.block_on(usher_cluster::decide(Some(&self.cluster), LOOKUP_TIMEOUT, options, call))
    }
}
