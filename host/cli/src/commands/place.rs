//! `usher place`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use usher_runtime::requirements;
use usher_runtime::scheduling::{Detail, Forecast, Replicas, ScheduleOptions, WorkloadForecast};

use crate::exit::Exit;
use crate::input::{self, Inputs, Purpose, diagnostics};
use crate::output::{Format, placement};
use crate::session::scheduler_configuration::SchedulerFlag;
use crate::session::{Session, SharedFlags, object_at};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of Pods and workloads; - is standard input. pod/NAME names a Pending pod in the cluster
    #[arg(value_name = "PATH", required_unless_present = "pending")]
    paths: Vec<PathBuf>,
    /// Explain every pod that waits for a node. With -n, only those in that namespace
    #[arg(long, conflicts_with_all = ["paths", "replicas"])]
    pending: bool,
    /// Place this many pods of each workload. With max, count how many more fit
    #[arg(long, value_name = "COUNT|max", value_parser = replicas)]
    replicas: Option<Replicas>,
    /// For every node, show its scores or why the pod does not fit
    #[arg(long)]
    nodes: bool,
    /// For this node, show its scores or why the pod does not fit (repeatable)
    #[arg(long, value_name = "NAME")]
    node: Vec<String>,
    /// Try each manifest alone, instead of placing them all together
    #[arg(long)]
    independent: bool,
    #[command(flatten)]
    scheduler: SchedulerFlag,
    /// How to print the answer
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

fn replicas(text: &str) -> Result<Replicas, &'static str> {
    match text.parse() {
        Ok(count @ 1..) => Ok(Replicas::Exactly(count)),
        _ if text.eq_ignore_ascii_case("max") => Ok(Replicas::Most),
        _ => Err("give a number of 1 or more, or max"),
    }
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let session = Session::with_snapshot(shared, requirements::Purpose::Placement)?.session;
    let every_node = arguments.nodes || shared.verbose;
    let is_detailed = every_node || !arguments.node.is_empty() || arguments.output == Format::Json;
    let options = ScheduleOptions {
        namespace: if arguments.pending {
            shared.namespace.clone().unwrap_or_default()
        } else {
            session.namespace.clone()
        },
        complete: session.is_complete(),
        independent: arguments.independent,
        detail: if is_detailed { Detail::Reasons } else { Detail::Summary },
        replicas: arguments.replicas.unwrap_or(Replicas::AsWritten),
        suggest: true,
        configuration: arguments.scheduler.read()?,
    };
    let targets: Vec<_> = arguments.paths.iter().filter_map(|path| stored_pod(path)).collect();
    if let Some(other) = arguments.paths.iter().find(|path| targets.is_empty() && looks_like_an_object(path)) {
        bail!("{} is not a file; to explain a pod in the cluster, use pod/NAME or --pending", other.display());
    }
    let inputs = if targets.is_empty() { input::read(&arguments.paths, Purpose::Manifests) } else { Inputs::default() };
    let is_of_stored_pods = arguments.pending || !targets.is_empty();
    let (answer, titles) = if is_of_stored_pods {
        ensure!(
            targets.len() == arguments.paths.len() && arguments.replicas.is_none(),
            "you cannot combine pod/NAME with files or --replicas"
        );
        shared.require_cluster()?;
        let answer = session.runtime.explain_pending(&targets, &options)?;
        let titles = answer.workloads.iter().map(|workload| workload.key.to_string()).collect();
        (answer, titles)
    } else {
        of_manifests(&session, &inputs, &options, &arguments.paths)?
    };
    if let Some(unknown) = arguments.node.iter().find(|name| !answer.nodes.contains(name)) {
        bail!("the cluster has no node {unknown:?}");
    }
    match arguments.output {
        Format::Json => placement::print_json(&answer)?,
        Format::Text => placement::print(&answer, &titles, &|name| {
            every_node || arguments.node.iter().any(|wanted| wanted == name)
        })?,
    }
    let is_short = |workload: &WorkloadForecast| match workload.capacity {
        Some(capacity) => capacity.more == 0,
        None => {
            workload.pods.iter().any(|pod| pod.feasible_count == 0 || (is_of_stored_pods && pod.diagnosis.is_some()))
        }
    };
    Ok(if inputs.has_errors() { Exit::Trouble } else { Exit::refused_if(answer.workloads.iter().any(is_short)) })
}

/// As `web` and `deploy/web` do.
fn looks_like_an_object(path: &std::path::Path) -> bool {
    path.components().count() <= 2 && path.as_os_str() != "-" && path.extension().is_none() && !path.exists()
}

/// `pod/NAME`, unless that is a file or is named like one.
fn stored_pod(path: &std::path::Path) -> Option<String> {
    let (text, folder) = (path.to_str()?, path.parent()?);
    let is_file_name = [".yaml", ".yml", ".json"].iter().any(|extension| text.ends_with(extension));
    let is_kind = folder.to_str().is_some_and(|kind| ["po", "pod", "pods"].contains(&&*kind.to_lowercase()));
    (is_kind && !is_file_name && !path.exists()).then(|| text.into())
}

/// With a title for each workload.
fn of_manifests(
    session: &Session,
    inputs: &Inputs,
    options: &ScheduleOptions,
    paths: &[PathBuf],
) -> Result<(Forecast, Vec<String>)> {
    diagnostics::print(&inputs.problems)?;
    diagnostics::print(&session.learn_from(inputs)?)?;
    let manifests: Vec<_> = inputs.objects().filter(|object| !object.input.is_fragment).collect();
    let answer = session
        .runtime
        .schedule(&manifests.iter().map(|object| object.json.clone().into_bytes()).collect::<Vec<_>>(), options)?;
    if answer.workloads.iter().all(|workload| workload.pods.is_empty()) {
        bail!("nothing in {} makes a pod for this cluster", input::names_of(paths));
    }
    let titles = answer
        .workloads
        .iter()
        .map(|workload| Ok(object_at(&manifests, workload.manifest)?.to_string()))
        .collect::<Result<_>>()?;
    Ok((answer, titles))
}
