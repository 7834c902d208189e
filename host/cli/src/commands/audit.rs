//! `usher audit`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::Value;
use usher_runtime::requirements::Purpose;

use crate::exit::Exit;
use crate::input::diagnostics;
use crate::output::ObjectFormat;
use crate::output::reports::{MANAGED_BY, ReportApi, Results};
use crate::session::judge::{Keep, Strictness, judge};
use crate::session::live::Live;
use crate::session::registration::namespace_name;
use crate::session::{Session, SharedFlags};
use crate::terminal::{Escaped, Printer, WARNING};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Which API to write the reports in
    #[arg(long, value_name = "API", default_value = "openreports")]
    reports: ReportApi,
    /// Print the reports, and write nothing to the cluster. Implied without --live
    #[arg(long)]
    dry_run: bool,
    /// A namespace to leave out (repeatable)
    #[arg(long, value_name = "NAME", value_parser = namespace_name)]
    excluded_namespace: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    shared.require_cluster()?;
    let (session, inventory) = Session::with_inventory(shared, Purpose::Audit)?;
    let (mut results, mut is_partial) = (Results::default(), session.is_partial());
    for inputs in inventory.0.iter().filter(|inputs| !inputs.files.is_empty()) {
        let judgement = judge(&session, inputs, Strictness::default(), Keep::Findings)?;
        diagnostics::print(&judgement.problems)?;
        is_partial |= judgement.exit() == Exit::Trouble;
        results.add(&judgement, &session.runtime)?;
    }
    results.0.retain(|namespace, _| {
        !arguments.excluded_namespace.contains(namespace) && !session.excluded_namespaces.contains(namespace)
    });
    let mut is_whole = !is_partial;
    match session.live().filter(|_| !arguments.dry_run) {
        Some(live) => is_whole &= Publisher { live, api: arguments.reports, is_partial }.publish(results)?,
        None => ObjectFormat::Yaml.print(results.reports(arguments.reports)?.iter().map(Value::to_string))?,
    }
    Ok(if is_whole { Exit::Done } else { Exit::Trouble })
}

struct Publisher<'p> {
    live: &'p Live,
    api: ReportApi,
    /// Whether some of the cluster was not read or judged, so that a finding which is not there may still hold.
    is_partial: bool,
}

/// The namespace and the name.
fn key(report: &Value) -> [String; 2] {
    ["namespace", "name"].map(|field| report["metadata"][field].as_str().unwrap_or_default().to_owned())
}

impl Publisher<'_> {
    /// Says whether every write went through.
    fn publish(&self, mut results: Results) -> Result<bool> {
        let (Live { executor, cluster, .. }, selector) = (self.live, format!("{}={}", MANAGED_BY.0, MANAGED_BY.1));
        let mut stored = BTreeMap::new();
        for collection in ["", "any"].map(|namespace| self.api.collection(namespace)) {
            let listed = executor.block_on(cluster.list_whole(&collection, &selector));
            let context = || {
                format!(
                    "cannot list {} of {}; is its CustomResourceDefinition installed?",
                    collection.plural, collection.api_version
                )
            };
            stored.extend(listed.with_context(context)?.into_iter().map(|report| (key(&report), report)));
        }
        for ([namespace, _], report) in stored.iter().filter(|_| self.is_partial) {
            results
                .0
                .entry(namespace.clone())
                .or_default()
                .extend(report["results"].as_array().into_iter().flatten().map(Value::to_string));
        }
        let (mut printer, mut is_whole, [mut written, mut unchanged, mut deleted]) = (Printer::stderr(), true, [0; 3]);
        let mut note = |verb: &str, report: &Value, outcome: Result<(), usher_cluster::Error>| match outcome {
            Ok(()) => 1,
            Err(error) => {
                printer.headline(
                    WARNING,
                    "warning",
                    &format!("cannot {verb} the report {}: {error}", key(report).join("/")),
                );
                is_whole = false;
                0
            }
        };
        for mut report in results.reports(self.api)? {
            let [namespace, _] = key(&report);
            match stored.remove(&key(&report)) {
                Some(old) if old["results"] == report["results"] && old["summary"] == report["summary"] => {
                    unchanged += 1
                }
                old => {
                    old.into_iter().for_each(|mut old| report["metadata"] = old["metadata"].take());
                    written += note(
                        "write",
                        &report,
                        executor.block_on(cluster.write(&self.api.collection(&namespace), &report)),
                    );
                }
            }
        }
        for ([namespace, _], outdated) in stored.iter().filter(|_| !self.is_partial) {
            deleted +=
                note("delete", outdated, executor.block_on(cluster.delete(&self.api.collection(namespace), outdated)));
        }
        let caveat = if self.is_partial { "; the audit was partial, so earlier results stay" } else { "" };
        printer.line(Escaped(format_args!(
            "reports: {written} written, {unchanged} unchanged, {deleted} deleted{caveat}"
        )));
        printer.finish().map(|()| is_whole)
    }
}
