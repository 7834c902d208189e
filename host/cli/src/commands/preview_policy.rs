//! `usher preview-policy`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rayon::prelude::*;
use usher_runtime::Finding;
use usher_runtime::audit::NextPod;
use usher_runtime::requirements::Purpose;

use crate::exit::Exit;
use crate::input::diagnostics;
use crate::output::policy_changes::{self, Change, Format, Outcome};
use crate::session::inventory::Owner;
use crate::session::registration::namespace_name;
use crate::session::{Session, SharedFlags};
use crate::terminal::{MARGIN, Printer};

/// Below this a second instance, which has to load everything again, costs more than it saves.
const WORKLOADS_PER_THREAD: usize = 1024;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The new bundle, as files or folders. Pass the current one with --bundle
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A namespace that the webhooks leave out, such as kube-system (repeatable)
    #[arg(long, value_name = "NAME", value_parser = namespace_name)]
    excluded_namespace: Vec<String>,
    /// How to print the changes
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

fn print_note(note: &str) -> Result<()> {
    let mut printer = Printer::stderr();
    printer.headline(MARGIN, "note", note);
    printer.finish()
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    shared.require_cluster()?;
    let (old, inventory) = Session::with_inventory(shared, Purpose::Comparison)?;
    ensure!(!old.lacks_installed_bundle, "the old bundle is unknown, so there is nothing to compare with");
    if !shared.live && shared.bundle.is_empty() {
        print_note("this compares with no bundle; if you have one today, pass it with --bundle")?;
    }
    let new = old.with_bundle(shared, &arguments.paths, &inventory)?;
    diagnostics::print(&new.review_bundle()?)?;
    let owners = inventory.owners();
    let with_namespace = |(owner, roots): (Owner, _)| match &*owner.namespace {
        "" => (Owner { namespace: old.namespace.clone(), ..owner }, roots),
        _ => (owner, roots),
    };
    let mut roots: Vec<_> = owners.roots().into_iter().map(with_namespace).collect();
    roots.retain(|(owner, _)| {
        !arguments.excluded_namespace.iter().chain(&old.excluded_namespaces).any(|name| *name == owner.namespace)
    });
    let compare_one = |(owner, roots): (Owner, Vec<usize>)| {
        let before = owners.next_pods(&old, &roots)?;
        let after = before.iter().map(|pod| new.next_pods(&pod.written)).collect::<Result<Vec<_>>>()?;
        anyhow::Ok(
            (!before.is_empty())
                .then(|| compare(owner, &before, &after.into_iter().flatten().flatten().collect::<Vec<_>>())),
        )
    };
    let compared: Vec<_> =
        roots.into_par_iter().with_min_len(WORKLOADS_PER_THREAD).map(compare_one).collect::<Result<_>>()?;
    let workloads = compared.iter().flatten().count();
    ensure!(workloads > 0, "nothing to preview: the namespaces that usher covers hold no pods and no workloads");
    let changes: Vec<_> = compared.into_iter().flatten().flatten().collect();
    if !shared.live && inventory.has_cluster_info() && changes.iter().any(|change| change.pods.is_some()) {
        print_note("a snapshot lacks the pods' own env variables, so conflicts with them are missed; use --live")?;
    }
    policy_changes::print(&changes, workloads, arguments.output)?;
    Ok(match changes.iter().any(|change| change.after == Outcome::Deny && change.before != Outcome::Deny) {
        true => Exit::Refused,
        // The gaps have been named.
        false if old.is_partial() => Exit::Trouble,
        false => Exit::Done,
    })
}

/// None if nothing changes for these pods.
fn compare(owner: Owner, before: &[NextPod], after: &[NextPod]) -> Option<Change> {
    let [old, new] = [before, after].map(|pods| pods.iter().flat_map(|pod| &pod.findings).collect::<Vec<_>>());
    let [old_rules, new_rules] = [&old, &new]
        .map(|findings| findings.iter().map(|found| (&found.rule, found.denies())).collect::<BTreeSet<_>>());
    let rules: BTreeSet<_> = old_rules.symmetric_difference(&new_rules).map(|&(rule, _)| rule.clone()).collect();
    let patched = before.iter().zip(after).find(|(old, new)| !is_same_object(&old.admitted, &new.admitted));
    let mut seen = BTreeSet::new();
    let is_news = |found: &&&Finding| rules.contains(&found.rule) && seen.insert(found.message.clone());
    (!rules.is_empty() || patched.is_some()).then(|| Change {
        owner,
        before: Outcome::of(&old),
        after: Outcome::of(&new),
        findings: new.iter().filter(is_news).map(|&found| found.clone()).collect(),
        rules: rules.iter().cloned().collect(),
        pods: patched.map(|(old, new)| [old.admitted.clone(), new.admitted.clone()]),
    })
}

/// The order of keys does not count.
fn is_same_object(a: &str, b: &str) -> bool {
    a == b
        || serde_json::from_str::<serde_json::Value>(a)
            .is_ok_and(|a| serde_json::from_str::<serde_json::Value>(b).is_ok_and(|b| a == b))
}
