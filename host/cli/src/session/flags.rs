//! The flags that every command takes.

use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;

#[derive(Args, Clone)]
#[command(next_help_heading = "What usher knows")]
pub(crate) struct SharedFlags {
    /// A file or folder of Policies, presets and PriorityClasses (repeatable)
    #[arg(short, long, value_name = "PATH", global = true)]
    pub(crate) bundle: Vec<PathBuf>,
    /// A file or folder of objects that exist in the cluster, such as a snapshot (repeatable)
    #[arg(long, value_name = "PATH", global = true)]
    pub(crate) cluster: Vec<PathBuf>,
    /// Assume that your files list every object in the cluster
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
    /// The namespace for objects that have none [default: your context's namespace with --live, otherwise `default`]
    #[arg(short, long, value_name = "NAME", global = true)]
    pub(crate) namespace: Option<String>,
    /// The Kubernetes version to assume, such as 1.31 [default: the server's or the snapshot's, else 1.34]
    #[arg(long, value_name = "VERSION", global = true, value_parser = NonEmptyStringValueParser::new())]
    pub(crate) kubernetes_version: Option<String>,
    /// Check exemptions as of this time, such as 2031-03-01 or 2031-03-01T17:00:00Z [default: now]
    #[arg(long, value_name = "TIME", global = true)]
    pub(crate) now: Option<String>,
    /// Use this WebAssembly module instead of the built-in one
    #[arg(long, value_name = "FILE", global = true)]
    pub(crate) module: Option<PathBuf>,
    /// Show more detail, such as exempted findings and why each preset did or did not match
    #[arg(short, long, global = true)]
    pub(crate) verbose: bool,
}

impl SharedFlags {
    pub(crate) fn require_cluster(&self) -> anyhow::Result<()> {
        anyhow::ensure!(self.live || !self.cluster.is_empty(), "give the cluster with --cluster or --live");
        Ok(())
    }

    pub(crate) fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }
}
