//! The command line. Each command's own flags stand beside its code.

use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{
    check, explain, export, manifests, mutate, pipeline, place, preview_delete, review, select, serve, snapshot, test,
};
use crate::judge::Strictness;

const AFTER_HELP: &str =
    "Exit status: 0 allowed or done; 1 denied, no node fits or a test failed; 2 could not do the job.";

/// Kubernetes admission and selector policy, in one WebAssembly module
#[derive(Parser)]
#[command(name = "usher", version = crate::embedded::VERSION, after_help = AFTER_HELP, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) shared: Shared,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Judge manifests as the API server and the bundle would
    Check(check::Arguments),
    /// Print manifests with presets, default classes and affinity applied
    Mutate(mutate::Arguments),
    /// Answer AdmissionReviews: mutation, then validation of the result
    Review(review::Arguments),
    /// Print the objects whose labels match a query
    Select(select::Arguments),
    /// Tell where pods can land, why not elsewhere, and whom they would preempt
    Place(place::Arguments),
    /// Show what a delete would take with it. Nothing is deleted
    PreviewDelete(preview_delete::Arguments),
    /// Run the suites that are kept beside bundles
    Test(test::Arguments),
    /// Explain a rule, or list them all
    Explain(explain::Arguments),
    /// Run as an admission webhook
    Serve(serve::Arguments),
    /// Print the objects that install the webhook
    Manifests(manifests::Arguments),
    /// Write what the other commands need of a live cluster to a file, without anything secret
    Snapshot(snapshot::Arguments),
    /// Write both Wasm files, the WIT, the Helm plugin and, for a bundle, Kubewarden's policies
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
    },
}

#[derive(Args, Clone)]
#[command(next_help_heading = "What usher knows")]
pub(crate) struct Shared {
    /// A file or folder of Policy, PodPreset, ClusterPodPreset and PriorityClass objects (repeatable)
    #[arg(short, long, value_name = "PATH", global = true)]
    pub(crate) bundle: Vec<PathBuf>,
    /// A file or folder of objects that exist in the cluster, such as a snapshot (repeatable)
    #[arg(long, value_name = "PATH", global = true)]
    pub(crate) cluster: Vec<PathBuf>,
    /// What is not in the files does not exist
    #[arg(long, global = true)]
    pub(crate) complete: bool,
    /// Read the cluster that kubectl would talk to
    #[arg(long, global = true)]
    pub(crate) live: bool,
    /// The kubeconfig for --live
    #[arg(long, value_name = "FILE", global = true)]
    pub(crate) kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context for --live
    #[arg(long, value_name = "NAME", global = true)]
    pub(crate) context: Option<String>,
    /// The namespace of objects that name none [default: default]
    #[arg(short, long, value_name = "NAME", global = true)]
    pub(crate) namespace: Option<String>,
    /// Run this component instead of the built-in one
    #[arg(long, value_name = "FILE", global = true)]
    pub(crate) module: Option<PathBuf>,
    /// Say why each preset did or did not match, and show what was exempted
    #[arg(short, long, global = true)]
    pub(crate) verbose: bool,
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

impl Shared {
    pub(crate) fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }
}
