//! The command line. Each command's own flags stand beside its code.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::commands::{check, explain, mutate, place, preview_delete, review, select, test};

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

impl Shared {
    pub(crate) fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }
}
