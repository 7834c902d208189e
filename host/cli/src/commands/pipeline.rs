//! `usher krm` and `usher post-render`: `mutate`, in the ways that kustomize and Helm call it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::exit::Exit;
use crate::input::{self, Input, Inputs, Located, Source};
use crate::output::text::{self, Brevity};
use crate::output::{Weighed, rewrite};
use crate::session::judge::{Keep, Strictness, judge};
use crate::session::{Session, SharedFlags};
use crate::terminal::{self, Printer};

/// As in `helm-plugin.yaml`.
const HELM_PLUGIN_NAME: &str = "usher";

#[derive(Args)]
pub(crate) struct KrmArguments {
    /// Check without patching. Required under `validators:`
    #[arg(long)]
    validate: bool,
    #[command(flatten)]
    strictness: Strictness,
}

struct Transformed {
    exit: Exit,
    report: Printer,
    /// Empty unless all went well.
    stream: Vec<u8>,
}

fn standard_input() -> Result<Inputs> {
    let manifest = input::manifest_at(Path::new("-")).context("cannot read standard input")?;
    Ok(Inputs::of(Input::new(Source::StandardInput, manifest)))
}

fn transform(inputs: &Inputs, shared: &SharedFlags, strictness: Strictness, keep: Keep) -> Result<Transformed> {
    let session = Session::open(shared)?;
    let judgement = Weighed::new(&session, judge(&session, inputs, strictness, keep)?)?;
    let stream = if judgement.exit() == Exit::Done {
        rewrite::as_written(rewrite::files(inputs, &judgement)?)?
    } else {
        Vec::new()
    };
    let report = text::mutation_report(&judgement, shared, Brevity::default());
    Ok(Transformed { exit: judgement.exit(), report, stream })
}

/// A ResourceList is a list like any other, so it comes back with only its items changed.
pub(crate) fn krm(arguments: &KrmArguments, shared: &SharedFlags) -> Result<Exit> {
    let inputs = standard_input()?;
    let keep = if arguments.validate { Keep::Findings } else { Keep::Patches };
    let Transformed { exit, report, stream } = transform(&inputs, shared, arguments.strictness, keep)?;
    report.finish()?;
    ensure!(exit != Exit::Done || !stream.trim_ascii().is_empty(), "standard input holds no ResourceList");
    // By the KRM functions specification a validator gives its input back, and kpt deletes the files of items that
    // are missing. But kustomize annotates what it gets back, and then refuses the validator for that change.
    if !(arguments.validate && comes_from_kustomize(&inputs)) {
        terminal::to_stdout(|out| out.write_all(&stream))?;
    }
    Ok(exit)
}

/// kustomize marks every item that it passes to a function.
fn comes_from_kustomize(inputs: &Inputs) -> bool {
    let is_marked = |item: Located<'_>| {
        serde_json::from_str::<serde_json::Value>(&item.json)
            .is_ok_and(|item| item["metadata"]["annotations"]["kustomize.config.k8s.io/id"].is_string())
    };
    inputs.objects().next().is_some() && inputs.objects().all(is_marked)
}

pub(crate) fn post_render(strictness: Strictness, shared: &SharedFlags) -> Result<Exit> {
    // Helm sets this for a plugin, and what another plugin starts inherits that one's name.
    let is_under_helm = std::env::var_os("HELM_PLUGIN_NAME").is_some_and(|name| name == HELM_PLUGIN_NAME);
    let reason = match standard_input().and_then(|inputs| transform(&inputs, shared, strictness, Keep::Patches)) {
        Ok(Transformed { exit, report, stream }) if exit == Exit::Done || !is_under_helm => {
            report.finish()?;
            // Helm takes empty output for a failure.
            let is_empty = exit == Exit::Done && stream.trim_ascii().is_empty();
            let stream = if is_empty { b"# The chart renders no objects.\n".into() } else { stream };
            return terminal::to_stdout(|out| out.write_all(&stream)).map(|()| exit);
        }
        Ok(Transformed { report, .. }) => report.into_plain_text(),
        Err(error) if is_under_helm => format!("{error:#}; run `usher check` with the same flags to see more"),
        Err(error) => return Err(error),
    };
    // Helm hides all that a failing plugin prints, but quotes a scalar that it cannot decode in
    // full. So the reason goes out as an integer, and Helm fails with it.
    let scalar = serde_json::to_string(&format!("\n\nusher refuses this release:\n\n{reason}\n"))?;
    terminal::to_stdout(|out| writeln!(out, "refused: !!int {scalar}")).map(|()| Exit::Done)
}
