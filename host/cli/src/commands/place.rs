//! `usher place`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use serde::Serialize;
use usher_runtime::{PlaceOptions, Placement, Placements};

use crate::exit::Exit;
use crate::input::{self, Purpose, diagnostics};
use crate::output::{json, placement};
use crate::session::live::Extent;
use crate::session::{Session, SharedFlags};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of Pods and workloads; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Show for every node what rules it out
    #[arg(long)]
    nodes: bool,
    /// Show what rules this node out (repeatable)
    #[arg(long, value_name = "NAME")]
    node: Vec<String>,
    /// Place each manifest on the cluster as it is, without the pods of the earlier ones
    #[arg(long)]
    independent: bool,
    /// How to print the answer
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let session = Session::with_snapshot(shared, Extent::Scheduling)?.session;
    let inputs = input::read(&arguments.paths, Purpose::Manifests);
    diagnostics::print(&inputs.problems)?;
    diagnostics::print(&session.learn_from(&inputs)?)?;
    let every_node = arguments.nodes || shared.verbose;
    let options = PlaceOptions {
        namespace: session.namespace.clone(),
        complete: session.is_complete(),
        independent: arguments.independent,
        details: every_node || !arguments.node.is_empty() || arguments.output == Format::Json,
    };
    let manifests: Vec<_> = inputs.objects().filter(|object| !object.input.is_fragment).collect();
    let answer = session
        .runtime
        .place(&manifests.iter().map(|object| object.json.clone().into_bytes()).collect::<Vec<_>>(), &options)?;
    if let Some(unknown) = arguments.node.iter().find(|name| !answer.nodes.contains(name)) {
        bail!("the cluster has no node {unknown:?}");
    }
    if answer.pods.is_empty() {
        bail!("nothing in {} makes a pod for this cluster", input::names_of(&arguments.paths));
    }
    match arguments.output {
        Format::Json => json::print(&BTreeMap::from([(
            "pods",
            answer.pods.iter().map(|pod| PodJson::new(&answer, pod)).collect::<Vec<_>>(),
        )]))?,
        Format::Text => placement::print(&answer, &manifests, |name| {
            every_node || arguments.node.iter().any(|wanted| wanted == name)
        })?,
    }
    Ok(if inputs.has_errors() {
        Exit::Trouble
    } else {
        Exit::refused_if(answer.pods.iter().any(|pod| pod.feasible.is_empty()))
    })
}

#[derive(Serialize)]
struct PodJson<'p> {
    name: &'p str,
    namespace: &'p str,
    priority: i32,
    feasible: Vec<&'p str>,
    rejected: BTreeMap<&'p str, Vec<String>>,
    scores: BTreeMap<&'p str, BTreeMap<&'static str, u8>>,
    preemption: Option<serde_json::Value>,
    assumed: Option<&'p str>,
    notes: &'p [String],
}

impl<'p> PodJson<'p> {
    fn new(answer: &'p Placements, pod: &'p Placement) -> Self {
        let mut rejected: BTreeMap<_, Vec<_>> = BTreeMap::new();
        pod.rejected.iter().for_each(|rejection| {
            rejected.entry(answer.node(rejection.node)).or_default().push(answer.reason(rejection))
        });
        let scores = pod.feasible.iter().map(|candidate| (answer.node(candidate.node), candidate.scores().collect()));
        Self {
            name: &pod.name,
            namespace: &pod.namespace,
            priority: pod.priority,
            feasible: pod.feasible.iter().map(|candidate| answer.node(candidate.node)).collect(),
            rejected,
            scores: scores.collect(),
            preemption: pod.preemption.as_ref().map(
                |preemption| serde_json::json!({"node": answer.node(preemption.node), "victims": preemption.victims}),
            ),
            assumed: pod.assumed.map(|node| answer.node(node)),
            notes: &pod.notes,
        }
    }
}
