//! `usher init`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;
use usher_runtime::requirements;

use crate::exit::Exit;
use crate::input::{self, ExcludeFlag, Inputs, Problem, Purpose, Topic, diagnostics};
use crate::session::{Session, SharedFlags};
use crate::terminal::{Escaped, MARGIN, Printer, counted};

const POLICY: &str = include_str!("../../init/policy.yaml");
const SUITE: &str = include_str!("../../init/suite.yaml");

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of manifests. To read a cluster instead, use --live or --cluster
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to write the bundle to
    #[arg(long, value_name = "DIR", default_value = "usher-policy")]
    into: PathBuf,
    #[command(flatten)]
    exclude: ExcludeFlag,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let files = ["policy.yaml", "tests/suite.yaml"].map(|name| arguments.into.join(name));
    files.iter().try_for_each(|file| {
        ensure!(!file.exists(), "{} exists already; choose another folder with --into", file.display());
        Ok(())
    })?;
    let (session, mut inventory) = Session::with_inventory(shared, requirements::Purpose::Audit)?;
    let mut manifests = input::read_except(&arguments.paths, Purpose::Manifests, &arguments.exclude.compile()?);
    for unread in manifests.problems.iter_mut().filter(|problem| matches!(problem.topic, Topic::Unread { .. })) {
        unread.message = "usher does not run Helm or kustomize, so it cannot see the classes used here; render the \
            manifests, and pass them to `usher init`"
            .into();
    }
    diagnostics::print(&manifests.problems)?;
    ensure!(!manifests.has_errors(), "the manifests could not be read");
    diagnostics::print(&session.learn_from(&manifests)?)?;
    warn_of_hidden_classes(&session, &manifests)?;
    inventory.0.push(manifests);

    let (owners, mut used) = (inventory.owners(), BTreeMap::<String, BTreeSet<String>>::new());
    let mut has_pod_without_class = false;
    for (owner, roots) in owners.roots() {
        let namespace = if owner.namespace.is_empty() { &session.namespace } else { &owner.namespace };
        for pod in owners.next_pods(&session, &roots)? {
            has_pod_without_class |= pod.class.is_none();
            used.entry(namespace.clone()).or_default().extend(pod.class);
        }
    }
    let has_pods = !used.is_empty();
    if !has_pods {
        used.insert(session.namespace.clone(), BTreeSet::new());
    }
    // Without it, the first pod that names no class would break the rule.
    for (namespace, classes) in &mut used {
        classes.extend(session.runtime.in_force(namespace, session.is_complete())?.default_class);
    }
    let described = counted(used.len(), "namespace");
    for (file, text) in files.iter().zip([policy(&used), suite(&used)]) {
        let folder = file.parent().unwrap_or(&arguments.into);
        std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::write(file, text))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let (mut printer, folder) = (Printer::stderr(), arguments.into.display());
    printer.line(Escaped(format_args!("wrote {folder}, with a Policy for {described}; its rules only warn")));
    if !has_pods {
        printer.headline(MARGIN, "note", "usher found no pods; to list your classes, pass your manifests or --live");
    }
    if has_pod_without_class && !session.is_complete() {
        let note = "if your cluster has a global default PriorityClass, add it to each `allowed` list";
        printer.headline(MARGIN, "note", note);
    }
    printer.line(Escaped(format_args!(
        "next: copy your PriorityClass manifests into {folder}, and run `usher test {folder}`"
    )));
    printer.finish().map(|()| Exit::Done)
}

/// A broken manifest, or one of an unknown kind, can use a class that usher does not see.
fn warn_of_hidden_classes(session: &Session, manifests: &Inputs) -> Result<()> {
    let mut warnings = Vec::new();
    for object in manifests.objects().filter(|object| !object.input.is_fragment) {
        let makes_pods = session.next_pods(&object.json)?.is_some_and(|pods| !pods.is_empty());
        let findings = session.check(&object.json)?.findings;
        let cause = findings.iter().find(|finding| finding.denies() || !makes_pods);
        warnings.extend(cause.map(|cause| {
            let message = format!("the Policy may lack the classes of {object}: {}", cause.message);
            Problem::warning(&object.input.name, Some(object.line_of(&cause.pointer)), message)
        }));
    }
    diagnostics::print(&warnings)
}

/// Names are written as JSON, which is YAML whatever they hold.
fn policy(used: &BTreeMap<String, BTreeSet<String>>) -> String {
    let entry = |(namespace, classes)| {
        format!(
            "      - names: [{}]\n        allowed: {}\n",
            json!(namespace),
            json!(classes).to_string().replace(",", ", ")
        )
    };
    POLICY.replace("NAMESPACES\n", &used.iter().map(entry).collect::<String>())
}

fn suite(used: &BTreeMap<String, BTreeSet<String>>) -> String {
    SUITE.replace("NAMESPACE", &json!(used.keys().next()).to_string())
}
