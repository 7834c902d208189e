//! The flag of the commands that simulate the scheduler.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::input::{self, Purpose, diagnostics};

#[derive(clap::Args)]
pub(crate) struct SchedulerFlag {
    /// The scheduler's KubeSchedulerConfiguration, for its weights, scoring strategy and default spreading
    #[arg(long, value_name = "FILE")]
    scheduler_config: Option<PathBuf>,
}

impl SchedulerFlag {
    /// As JSON.
    pub(crate) fn read(&self) -> Result<Option<Vec<u8>>> {
        let Some(path) = &self.scheduler_config else { return Ok(None) };
        let inputs = input::read(std::slice::from_ref(path), Purpose::Cluster);
        diagnostics::print(&inputs.problems)?;
        match &inputs.json()[..] {
            [only] if !inputs.has_errors() => Ok(Some(only.clone())),
            _ => bail!("{} must hold one KubeSchedulerConfiguration", path.display()),
        }
    }
}
