//! `usher check`.

mod left_out;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::exit::Exit;
use crate::input::{self, ExcludeFlag, Problem, Purpose, Source};
use crate::output::reports::{ReportApi, Results};
use crate::output::text::{self, Brevity};
use crate::output::{ObjectFormat, Weighed, ci, json};
use crate::session::judge::{Keep, Strictness, judge};
use crate::session::{Session, SharedFlags, WithSnapshot};
use crate::terminal::Printer;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of manifests; - is standard input. Omit PATH to check the objects of --live or --cluster
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    strictness: Strictness,
    #[command(flatten)]
    exclude: ExcludeFlag,
    #[command(flatten)]
    brevity: Brevity,
    /// For pre-commit hooks: ignore any PATH that is not a manifest
    #[arg(long)]
    skip_non_manifests: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, with a test case for each object
    Junit,
    /// Workflow commands that annotate a pull request
    Github,
    /// Reports of openreports.io/v1alpha1, as YAML
    Openreports,
    /// Reports of the older wgpolicyk8s.io/v1alpha2, as YAML
    Wgpolicy,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let purpose = if arguments.skip_non_manifests { Purpose::MixedFiles } else { Purpose::Manifests };
    let is_audit = arguments.paths.is_empty();
    let (session, inputs) = if is_audit {
        ensure!(
            shared.live || !shared.cluster.is_empty(),
            "pass a PATH, or use --live or --cluster to check a cluster"
        );
        let WithSnapshot { session, live_objects } =
            Session::with_snapshot(shared, usher_runtime::requirements::Purpose::Snapshot)?;
        (session, live_objects.unwrap_or_else(|| input::read(&shared.cluster, Purpose::Cluster)))
    } else {
        (Session::open(shared)?, input::read_except(&arguments.paths, purpose, &arguments.exclude.compile()?))
    };
    let mut judgement = Weighed::new(&session, judge(&session, &inputs, arguments.strictness, Keep::Findings)?)?;
    if is_audit && let Some(namespace) = &shared.namespace {
        judgement.objects.retain(|judged| judged.verdict.namespace == *namespace);
    }
    if is_audit && shared.namespace.is_none() {
        judgement.objects.retain(|judged| !session.excluded_namespaces.contains(&judged.verdict.namespace));
    }
    let denied = judgement.objects.iter().filter(|judged| !judged.verdict.allowed);
    let notes: BTreeSet<_> = denied.filter_map(|judged| session.why_unenforced(&judged.verdict.namespace)).collect();
    judgement.problems.extend(notes.iter().map(|note| Problem::note(Source::LiveCluster, note)));
    let left_out = match is_audit {
        true => left_out::of_cluster(&session, &inputs, &judgement, shared)?,
        false => Vec::from_iter(left_out::unenforced_policy(&session, &inputs, shared)?),
    };
    judgement.problems.extend(left_out);
    if !arguments.skip_non_manifests {
        judgement.require_objects(&arguments.paths);
    }
    text::side_notes(&judgement, shared, arguments.brevity).finish()?;
    match arguments.output {
        Format::Text => {
            let mut printer = Printer::stdout();
            text::findings(&mut printer, &judgement, arguments.brevity);
            text::summary(&mut printer, &judgement);
            printer.finish()?;
        }
        Format::Json => json::print(&json::judgement(&judgement))?,
        Format::Sarif => json::print(&ci::sarif(&judgement, &session.runtime.rules()?))?,
        Format::Junit => ci::print_junit(&ci::junit(&judgement))?,
        Format::Github => {
            ci::print_workflow_commands(&judgement)?;
            // A pass has no commands, and the job's log should still show what was covered.
            let mut printer = Printer::stderr();
            text::summary(&mut printer, &judgement);
            printer.finish()?;
        }
        Format::Openreports | Format::Wgpolicy => {
            let mut results = Results::default();
            results.add(&judgement, &session.runtime)?;
            let api =
                if matches!(arguments.output, Format::Wgpolicy) { ReportApi::Wgpolicy } else { ReportApi::Openreports };
            ObjectFormat::Yaml.print(results.reports(api)?.iter().map(ToString::to_string))?;
        }
    }
    Ok(judgement.exit())
}
