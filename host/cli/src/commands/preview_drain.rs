//! `usher preview-drain`.

use anyhow::Result;
use clap::{ArgAction, Args};
use usher_runtime::disruption::DrainOptions;
use usher_runtime::requirements::Purpose;

use crate::exit::Exit;
use crate::output::{Format, disruption};
use crate::session::scheduler_configuration::SchedulerFlag;
use crate::session::{Session, SharedFlags};

/// With `--each`, so many nodes go into one call, which has a limit on its time.
const NODES_PER_CALL: usize = 100;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The nodes, in the order in which to drain them
    #[arg(value_name = "NODE", required_unless_present_any = ["selector", "each"])]
    nodes: Vec<String>,
    /// Drain the nodes with these labels instead
    #[arg(short = 'l', long, value_name = "QUERY", conflicts_with = "nodes")]
    selector: Option<String>,
    /// Try each node alone, and list which could be drained. Without NODE, try all nodes
    #[arg(long)]
    each: bool,
    /// Evict only the pods with these labels
    #[arg(long, value_name = "QUERY")]
    pod_selector: Option<String>,
    /// Continue even if DaemonSets have pods on the node. These pods stay
    #[arg(long, num_args = 0..=1, require_equals = true, value_name = "BOOL", action = ArgAction::Set)]
    #[arg(default_missing_value = "true", default_value = "false")]
    ignore_daemonsets: bool,
    /// Continue even if pods have an emptyDir. Its data is lost
    #[arg(long, num_args = 0..=1, require_equals = true, value_name = "BOOL", action = ArgAction::Set)]
    #[arg(default_missing_value = "true", default_value = "false")]
    delete_emptydir_data: bool,
    /// Continue even if pods have no controller. These pods are lost
    #[arg(long, num_args = 0..=1, require_equals = true, value_name = "BOOL", action = ArgAction::Set)]
    #[arg(default_missing_value = "true", default_value = "false")]
    force: bool,
    /// Delete the pods instead of evicting them, and so bypass PodDisruptionBudgets
    #[arg(long, num_args = 0..=1, require_equals = true, value_name = "BOOL", action = ArgAction::Set)]
    #[arg(default_missing_value = "true", default_value = "false")]
    disable_eviction: bool,
    /// Accepted for compatibility with kubectl, and ignored
    #[arg(long, value_name = "DURATION")]
    timeout: Option<String>,
    /// Accepted for compatibility with kubectl, and ignored
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    grace_period: Option<i64>,
    #[command(flatten)]
    scheduler: SchedulerFlag,
    /// How to print the preview
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    shared.require_cluster()?;
    let session = Session::with_snapshot(shared, Purpose::Placement)?.session;
    let options = DrainOptions {
        nodes: arguments.nodes.clone(),
        selector: arguments.selector.clone().unwrap_or_default(),
        pod_selector: arguments.pod_selector.clone().unwrap_or_default(),
        ignore_daemonsets: arguments.ignore_daemonsets,
        delete_emptydir_data: arguments.delete_emptydir_data,
        force: arguments.force,
        disable_eviction: arguments.disable_eviction,
        each: arguments.each,
        complete: session.is_complete(),
        configuration: arguments.scheduler.read()?,
    };
    let mut previews = Vec::new();
    if arguments.each {
        let nodes = session.runtime.nodes_to_drain(&options)?;
        for nodes in nodes.chunks(NODES_PER_CALL) {
            previews.extend(session.runtime.preview_drain(&DrainOptions {
                nodes: nodes.into(),
                selector: String::new(),
                ..options.clone()
            })?);
        }
        disruption::print_each(&previews, arguments.output)?;
    } else {
        previews = session.runtime.preview_drain(&options)?;
        previews.iter().try_for_each(|preview| disruption::print_drain(preview, arguments.output))?;
    }
    Ok(Exit::refused_if(previews.iter().any(|preview| !preview.completes)))
}
