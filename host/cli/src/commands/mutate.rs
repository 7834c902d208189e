//! `usher mutate`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;

use crate::exit::Exit;
use crate::input::{self, ExcludeFlag, Purpose};
use crate::output::rewrite::{self, RewrittenFile};
use crate::output::text::{self, Brevity, Version};
use crate::output::{AtomicWrite, ObjectFormat, Weighed};
use crate::session::judge::{Keep, Strictness, judge};
use crate::session::{Session, SharedFlags};
use crate::terminal::{self, Printer};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Files or folders of manifests; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to print the objects [default: as they were written]
    #[arg(short, long, value_name = "FORMAT", conflicts_with_all = ["diff", "in_place"])]
    output: Option<ObjectFormat>,
    /// Show the change instead of the result
    #[arg(long)]
    diff: bool,
    /// Replace each file that changes, atomically
    #[arg(short, long)]
    in_place: bool,
    #[command(flatten)]
    strictness: Strictness,
    #[command(flatten)]
    exclude: ExcludeFlag,
    #[command(flatten)]
    brevity: Brevity,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    if arguments.in_place && arguments.paths.iter().any(|path| input::is_standard_input(path)) {
        bail!("--in-place cannot rewrite standard input");
    }
    let session = Session::open(shared)?;
    let inputs = input::read_except(&arguments.paths, Purpose::Manifests, &arguments.exclude.compile()?);
    let mut judgement = Weighed::new(&session, judge(&session, &inputs, arguments.strictness, Keep::Patches)?)?;
    judgement.require_objects(&arguments.paths);
    text::mutation_report(&judgement, shared, arguments.brevity).finish()?;
    // Half a result must never reach a pipe into `kubectl apply`.
    if judgement.exit() != Exit::Done {
        return Ok(judgement.exit());
    }
    if arguments.output == Some(ObjectFormat::Json) {
        ObjectFormat::Json.print(rewrite::patched_objects(&judgement)?)?;
        return Ok(Exit::Done);
    }
    let files = rewrite::files(&inputs, &judgement)?;
    if arguments.diff {
        print_diff(&files)?;
    }
    if arguments.in_place {
        replace_files(files)?;
    } else if !arguments.diff {
        let bytes = if arguments.output.is_some() { rewrite::as_yaml(files)? } else { rewrite::as_written(files)? };
        terminal::to_stdout(|out| out.write_all(&bytes))?;
    }
    Ok(Exit::Done)
}

fn print_diff(files: &[RewrittenFile<'_>]) -> Result<()> {
    let mut printer = Printer::stdout();
    for RewrittenFile { input, rewritten, .. } in files.iter().filter(|file| file.is_changed) {
        let (name, original) = (&input.name, input.manifest.rewrite(&[])?);
        text::diff(&mut printer, Version { name, text: original.text() }, Version { name, text: rewritten.text() });
    }
    printer.finish()
}

/// Writes every new file beside its original before it replaces the first.
fn replace_files(files: Vec<RewrittenFile<'_>>) -> Result<()> {
    // By real path, as one file may have been named twice or through a link.
    let mut pending = BTreeMap::new();
    for RewrittenFile { input, rewritten, .. } in files.into_iter().filter(|file| file.is_changed) {
        let Some(path) = input.path() else { bail!("--in-place cannot rewrite {}", input.name) };
        let write = AtomicWrite::prepare(path, &rewritten.into_bytes())
            .with_context(|| format!("cannot write {}", input.name))?;
        pending.insert(write.path.clone(), write);
    }
    let mut changed = 0;
    let replaced = pending.into_iter().try_for_each(|(path, write)| {
        write.commit().map(|()| changed += 1).with_context(|| format!("cannot replace {}", path.display()))
    });
    let mut printer = Printer::stderr();
    printer.line(format_args!("{} changed", terminal::counted(changed, "file")));
    replaced.and(printer.finish())
}
