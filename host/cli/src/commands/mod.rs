//! The command line. Each command has a file, which holds its own flags too.

mod audit;
mod check;
mod explain;
mod export;
mod init;
mod manifests;
mod mutate;
mod pipeline;
mod place;
mod preview_apply;
mod preview_delete;
mod preview_drain;
mod preview_policy;
mod reference;
mod review;
mod select;
mod serve;
mod snapshot;
mod test;

use std::path::PathBuf;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::exit::Exit;
use crate::session::SharedFlags;
use crate::session::judge::Strictness;

const AFTER_HELP: &str = "Exit status: 0 if allowed or done. 1 if an object is denied, a pod fits on no node, a drain \
    or rollout would get stuck, or a test failed. 2 if usher could not do the job.";

/// Kubernetes admission and selector policy, in one WebAssembly module
#[derive(Parser)]
#[command(name = "usher", version = crate::embedded::VERSION, after_help = AFTER_HELP, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: SharedFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Write a first bundle from the PriorityClasses that you use today
    Init(init::Arguments),
    /// Check manifests against a bundle
    Check(check::Arguments),
    /// Print manifests with presets, default classes and affinity applied
    Mutate(mutate::Arguments),
    /// Answer AdmissionReviews: mutation, then validation of the result
    Review(review::Arguments),
    /// Print the objects whose labels match a query
    Select(select::Arguments),
    /// Explain a Pending pod, or show where a new pod would land and what it would preempt
    Place(place::Arguments),
    /// Show what a delete would take with it. Nothing is deleted
    PreviewDelete(preview_delete::Arguments),
    /// Show how a drain would end. Nothing is evicted
    PreviewDrain(preview_drain::Arguments),
    /// Show how the rollouts of some manifests would end. Nothing is applied
    PreviewApply(preview_apply::Arguments),
    /// Show the workloads that a new bundle would treat differently
    PreviewPolicy(preview_policy::Arguments),
    /// Check the running workloads, and write the findings into the cluster as reports
    Audit(audit::Arguments),
    /// Run a bundle's test suites
    Test(test::Arguments),
    /// Describe a rule, list a namespace's rules, or show which presets a pod gets
    Explain(explain::Arguments),
    /// Run as an admission webhook
    Serve(serve::Arguments),
    /// Print the objects that install the webhook
    Manifests(manifests::Arguments),
    /// Save a live cluster to a file for --cluster, without the contents of Secrets
    Snapshot(snapshot::Arguments),
    /// Write usher's WebAssembly modules, their WIT interface, the Helm plugin, and Kubewarden policies
    Export(export::Arguments),
    /// Run as a kustomize function: a ResourceList in, a ResourceList out
    Krm(pipeline::KrmArguments),
    /// Run as a Helm post-renderer
    PostRender(Strictness),
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man {
        /// Write a page for every command into this folder instead
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        /// Print every command and flag as Markdown instead
        #[arg(long, conflicts_with = "folder")]
        markdown: bool,
    },
}

impl Cli {
    /// Exits with 2 on a usage error.
    pub(crate) fn from_command_line() -> Self {
        let program = std::env::args_os().next().map(PathBuf::from);
        let is_plugin = program.is_some_and(|program| program.file_stem().is_some_and(|name| name == "kubectl-usher"));
        let matches = Self::command().bin_name(if is_plugin { "kubectl usher" } else { "usher" }).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

pub(crate) fn run(Cli { command, shared }: Cli) -> Result<Exit> {
    match command {
        Command::Check(arguments) => check::run(&arguments, &shared),
        Command::Mutate(arguments) => mutate::run(&arguments, &shared),
        Command::Review(arguments) => review::run(&arguments, &shared),
        Command::Select(arguments) => select::run(&arguments, &shared),
        Command::Place(arguments) => place::run(&arguments, &shared),
        Command::PreviewDelete(arguments) => preview_delete::run(&arguments, &shared),
        Command::PreviewDrain(arguments) => preview_drain::run(&arguments, &shared),
        Command::PreviewApply(arguments) => preview_apply::run(&arguments, &shared),
        Command::PreviewPolicy(arguments) => preview_policy::run(&arguments, &shared),
        Command::Audit(arguments) => audit::run(&arguments, &shared),
        Command::Init(arguments) => init::run(&arguments, &shared),
        Command::Test(arguments) => test::run(&arguments, &shared),
        Command::Explain(arguments) => explain::run(&arguments, &shared),
        Command::Serve(arguments) => serve::run(arguments, &shared),
        Command::Manifests(arguments) => manifests::run(arguments, &shared),
        Command::Snapshot(arguments) => snapshot::run(&arguments, &shared),
        Command::Export(arguments) => export::run(&arguments, &shared),
        Command::Krm(arguments) => pipeline::krm(&arguments, &shared),
        Command::PostRender(strictness) => pipeline::post_render(strictness, &shared),
        Command::Completions { shell } => reference::completions(Cli::command(), shell),
        Command::Man { markdown: true, .. } => reference::markdown(&Cli::command()),
        Command::Man { folder, .. } => reference::man(Cli::command(), folder.as_deref()),
    }
}
