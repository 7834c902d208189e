//! The cluster behind `--live`, for commands that are not asynchronous themselves.

use std::time::Duration;

use anyhow::{Context, Result};
pub(crate) use usher_cluster::Extent;
use usher_cluster::{Cluster, Progress};
use usher_runtime::requirements::Purpose;
use usher_runtime::{Error, Options, Outcome, Runtime, Verdict};

use super::flags::SharedFlags;
use crate::terminal::{self, Printer, WARNING};

/// A person at a terminal can wait longer than an API server does.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Live {
    executor: tokio::runtime::Runtime,
    cluster: Cluster,
}

/// What was read from the cluster.
pub(crate) struct Snapshot {
    /// Each as JSON.
    pub(crate) objects: Vec<String>,
    /// Whether nothing was left out, as for want of a permission.
    pub(crate) is_complete: bool,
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
        Ok(Self { executor, cluster })
    }

    /// Reads what the module needs, and warns of what it may not read.
    pub(crate) fn read(&self, runtime: &Runtime, extent: Extent) -> Result<Snapshot> {
        let reading = runtime.reads(extent.into())?;
        let bar = terminal::progress("reading", None);
        let (mut objects, mut gaps) = (Vec::new(), Vec::new());
        self.executor.block_on(self.cluster.read(&reading, |progress| match progress {
            Progress::Kind(plural) => bar.set_message(plural.to_owned()),
            Progress::Gap(gap) => gaps.push(gap),
            Progress::Object(json) => {
                bar.inc(1);
                objects.push(json);
            }
        }))?;
        drop(bar);
        let mut printer = Printer::stderr();
        gaps.iter().for_each(|gap| printer.headline(WARNING, "warning", gap));
        printer.finish()?;
        Ok(Snapshot { objects, is_complete: gaps.is_empty() })
    }

    pub(crate) fn decide(
        &self,
        options: Options,
        call: impl Fn(&Options) -> Result<Outcome, Error>,
    ) -> Result<Verdict, Error> {
        self.executor.block_on(usher_cluster::decide(Some(&self.cluster), LOOKUP_TIMEOUT, options, call))
    }
}
