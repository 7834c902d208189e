//! `usher preview-apply`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use usher_runtime::disruption::ApplyOptions;
use usher_runtime::requirements;

use crate::exit::Exit;
use crate::input::{self, Purpose, diagnostics};
use crate::output::{Format, disruption};
use crate::session::scheduler_configuration::SchedulerFlag;
use crate::session::{Session, SharedFlags};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of manifests, such as a rendered chart; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    scheduler: SchedulerFlag,
    /// How to print the preview
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    shared.require_cluster()?;
    let inputs = input::read(&arguments.paths, Purpose::Manifests);
    diagnostics::print(&inputs.problems)?;
    ensure!(!inputs.has_errors(), "the manifests could not be read");
    let session = Session::with_snapshot(shared, requirements::Purpose::Comparison)?.session;
    diagnostics::print(&session.learn_from(&inputs)?)?;
    let manifests =
        inputs.objects().filter(|object| !object.input.is_fragment).map(|object| object.json.clone().into_bytes());
    let options = ApplyOptions {
        namespace: session.namespace.clone(),
        complete: session.is_complete(),
        configuration: arguments.scheduler.read()?,
    };
    let preview = session.runtime.preview_apply(&manifests.collect::<Vec<_>>(), &options)?;
    disruption::print_apply(&preview, arguments.output)?;
    Ok(Exit::refused_if(!preview.completes))
}
