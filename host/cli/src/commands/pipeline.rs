//! `usher krm` and `usher post-render`: `mutate`, in the ways that kustomize and Helm call it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::exit::Exit;
use crate::input::{self, Input, Inputs, Source};
use crate::output::{rewrite, text};
use crate::session::judge::{Keep, Strictness, judge};
use crate::session::{Session, SharedFlags};
use crate::terminal::{self, Printer};

#[derive(Args)]
pub(crate) struct KrmArguments {
    /// Only check and print nothing, as a function under `validators:` must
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

fn transform(shared: &SharedFlags, strictness: Strictness) -> Result<Transformed> {
    let manifest = input::manifest_at(Path::new("-")).context("cannot read standard input")?;
    let inputs = Inputs::of(Input::new(Source::StandardInput, manifest));
    let judgement = judge(&Session::open(shared)?, &inputs, strictness, Keep::Patches)?;
    let stream = if judgement.exit() == Exit::Done {
        rewrite::as_written(rewrite::files(&inputs, &judgement)?)?
    } else {
        Vec::new()
    };
    Ok(Transformed { exit: judgement.exit(), report: text::mutation_report(&judgement, shared), stream })
}

/// A ResourceList is a list like any other, so it comes back with only its items changed.
pub(crate) fn krm(arguments: &KrmArguments, shared: &SharedFlags) -> Result<Exit> {
    let Transformed { exit, report, stream } = transform(shared, arguments.strictness)?;
    report.finish()?;
    ensure!(exit != Exit::Done || !stream.trim_ascii().is_empty(), "standard input holds no ResourceList");
    if !arguments.validate {
        terminal::to_stdout(|out| out.write_all(&stream))?;
    }
    Ok(exit)
}

pub(crate) fn post_render(strictness: Strictness, shared: &SharedFlags) -> Result<Exit> {
    // Helm sets this for its plugins.
    let is_under_helm = std::env::var_os("HELM_PLUGIN_NAME").is_some();
    let reason = match transform(shared, strictness) {
        Ok(Transformed { exit, report, stream }) if exit == Exit::Done || !is_under_helm => {
            report.finish()?;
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
