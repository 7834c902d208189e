//! The cluster behind `--live`, for commands that are not asynchronous themselves.

use std::time::Duration;

use anyhow::{Context, Result};
use usher_cluster::{Cluster, Extent, Progress};
use usher_runtime::{Error, Options, Outcome, Verdict};

use crate::args::Shared;
use crate::output;
use crate::output::text::{Printer, WARNING};

/// A person at a terminal can wait longer than an API server does.
const LOOKUP_PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Live {
    executor: tokio::runtime::Runtime,
    cluster: Cluster,
}

pub(crate) fn executor() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread().enable_all().build().context("cannot start threads")
}

pub(crate) async fn connect(shared: &Shared) -> Result<Cluster> {
    Ok(Cluster::connect(shared.kubeconfig.as_deref(), shared.context.as_deref()).await?)
}

impl Live {
    pub(crate) fn connect(shared: &Shared) -> Result<Self> {
        let executor = executor()?;
        Ok(Self { cluster: executor.block_on(connect(shared))?, executor })
    }

    /// Hands over each object, warns of what it may not read, and says whether it read everything.
    pub(crate) fn read(&self, extent: Extent, mut take: impl FnMut(String)) -> Result<bool> {
        let (bar, mut gaps) = (output::progress("reading", None), Vec::new());
        self.executor.block_on(self.cluster.snapshot(extent, |progress| match progress {
            Progress::Kind(plural) => bar.set_message(plural.to_owned()),
            Progress::Gap(gap) => gaps.push(gap),
            Progress::Object(json) => {
                bar.inc(1);
                take(json);
            }
        }))?;
        drop(bar);
        let mut printer = Printer::stderr();
        gaps.iter().for_each(|gap| printer.headline(WARNING, "warning", gap));
        printer.finish().map(|()| gaps.is_empty())
    }

    pub(crate) fn decide(
        &self,
        options: Options,
        call: impl Fn(&Options) -> Result<Outcome, Error>,
    ) -> Result<Verdict, Error> {
        self.executor.block_on(usher_cluster::decide(Some(&self.cluster), LOOKUP_PATIENCE, options, call))
    }
}
