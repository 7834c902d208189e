//! `usher check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use usher_cluster::Extent;

use crate::Exit;
use crate::args::Shared;
use crate::input::{self, Inputs, Purpose};
use crate::judge::{Keep, Strictness, judge};
use crate::output::text::Printer;
use crate::output::{ci, json};
use crate::session::Session;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of manifests; - is standard input. With none, the objects of --live or --cluster are audited
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    strictness: Strictness,
    /// Skip named files that are no manifests, as in a folder, and pass if none is left. For hooks that name every changed file
    #[arg(long)]
    skip_non_manifests: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, with a test case for each object
    Junit,
    /// Workflow commands that annotate a pull request
    Github,
}

pub(crate) fn run(arguments: &Arguments, shared: &Shared) -> Result<Exit> {
    let purpose = if arguments.skip_non_manifests { Purpose::Changed } else { Purpose::Manifests };
    let (session, inputs) = match arguments.paths.is_empty() {
        true => what_is_running(shared)?,
        false => (Session::open(shared)?, input::read(&arguments.paths, purpose)),
    };
    let mut judgement = judge(&session, &inputs, arguments.strictness, Keep::Findings)?;
    if let Some(namespace) = shared.namespace.as_ref().filter(|_| arguments.paths.is_empty()) {
        judgement.objects.retain(|judged| judged.verdict.namespace == *namespace);
    }
    if !arguments.skip_non_manifests {
        judgement.require_objects(&arguments.paths);
    }
    let mut aside = Printer::stderr();
    aside.problems(&judgement.problems);
    if shared.verbose {
        aside.explanations(&judgement);
    }
    aside.finish()?;
    match arguments.output {
        Format::Text => {
            let mut printer = Printer::stdout();
            printer.findings(&judgement);
            printer.summary(&judgement);
            printer.finish()?;
        }
        Format::Json => json::print(&json::judgement(&judgement))?,
        Format::Sarif => json::print(&ci::sarif(&judgement, &session.runtime.rules()?))?,
        Format::Junit => ci::print_junit(&ci::junit(&judgement))?,
        Format::Github => ci::print_workflow_commands(&judgement)?,
    }
    Ok(judgement.exit())
}

fn what_is_running(shared: &Shared) -> Result<(Session, Inputs)> {
    ensure!(
        shared.live || !shared.cluster.is_empty(),
        "name a PATH to check, or audit a cluster with --live or --cluster"
    );
    let (session, live) = Session::with_snapshot(shared, Extent::Everything)?;
    Ok((session, if shared.live { live } else { input::read(&shared.cluster, Purpose::Cluster) }))
}
