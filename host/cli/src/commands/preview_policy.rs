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
use crate::output::policy_changes::{self, Change, Counts, Format, Outcome};
use crate::session::inventory::Owner;
use crate::session::registration::namespace_name;
use crate::session::{Session, SharedFlags};
use crate::terminal::{Printer, WARNING, print_note};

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

/// One workload under the two bundles.
struct Compared {
    change: Option<Change>,
    /// What could not be checked. If both bundles leave the same thing open, it can hide a change.
    doubts: Vec<Finding>,
}

fn warn_of_doubts(compared: &[Compared]) -> Result<()> {
    let mut printer = Printer::stderr();
    let doubts: BTreeSet<_> = compared.iter().flat_map(|workload| &workload.doubts).map(Finding::advice).collect();
    doubts.into_iter().for_each(|doubt| printer.headline(WARNING, "warning", &doubt));
    printer.finish()
}

/// Such an exemption hides a denial that comes later.
fn note_expiring_exemptions(session: &Session) -> Result<()> {
    let exemptions = session.runtime.in_force("", session.is_complete())?.exemptions;
    let ends =
        exemptions.into_iter().filter(|exemption| !exemption.has_expired).filter_map(|exemption| exemption.expires);
    BTreeSet::from_iter(ends)
        .into_iter()
        .try_for_each(|end| print_note(&format!("an exemption will expire; to see what happens then, add --now {end}")))
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    shared.require_cluster()?;
    let (old, inventory) = Session::with_inventory(shared, Purpose::Comparison)?;
    ensure!(!old.lacks_installed_bundle, "the old bundle is unknown, so there is nothing to compare with");
    if !shared.live && shared.bundle.is_empty() {
        print_note("no current bundle was given; if you have one, pass it with --bundle")?;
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
    let namespaces: BTreeSet<_> = roots.iter().map(|(owner, _)| owner.namespace.clone()).collect();
    let unchecked_rule = new.runtime.unchecked_rule(&new.namespace)?.id;
    let compare_one = |(owner, roots): (Owner, Vec<usize>)| {
        let mut before = owners.next_pods(&old, &roots)?;
        let after = before.iter().map(|pod| new.next_pods(&pod.written)).collect::<Result<Vec<_>>>()?;
        let mut after: Vec<_> = after.into_iter().flatten().flatten().collect();
        // The webhook never has these findings, so they are no change.
        let is_doubt = |found: &mut Finding| found.rule == unchecked_rule;
        let pods = before.iter_mut().chain(&mut after);
        let doubts = pods.flat_map(|pod| pod.findings.extract_if(.., is_doubt)).collect();
        anyhow::Ok((!before.is_empty()).then(|| Compared { change: compare(owner, &before, &after), doubts }))
    };
    let compared: Vec<_> =
        roots.into_par_iter().with_min_len(WORKLOADS_PER_THREAD).map(compare_one).collect::<Result<_>>()?;
    let compared: Vec<_> = compared.into_iter().flatten().collect();
    let counts = Counts {
        workloads: compared.len(),
        unchecked: compared.iter().filter(|workload| !workload.doubts.is_empty()).count(),
    };
    ensure!(counts.workloads > 0, "nothing to preview: the namespaces that usher covers hold no pods and no workloads");
    warn_of_doubts(&compared)?;
    let forbids_doubts = compared.iter().flat_map(|workload| &workload.doubts).any(Finding::denies);
    let changes: Vec<_> = compared.into_iter().filter_map(|workload| workload.change).collect();
    note_expiring_exemptions(&new)?;
    let is_snapshot = !shared.live && inventory.has_cluster_info();
    if is_snapshot && (changes.iter().any(|change| change.pods.is_some()) || new.has_presets_in(&namespaces)?) {
        print_note("a snapshot lacks the pods' own env variables, so conflicts with them are missed; use --live")?;
    }
    policy_changes::print(&changes, counts, arguments.output)?;
    Ok(match changes.iter().any(|change| change.after == Outcome::Deny && change.before != Outcome::Deny) {
        true => Exit::Refused,
        // The gaps have been named.
        false if old.is_partial() || forbids_doubts => Exit::Trouble,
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
