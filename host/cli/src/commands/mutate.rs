//! `usher mutate`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use usher_manifest::Rewritten;

use super::ObjectFormat;
use crate::Exit;
use crate::args::Shared;
use crate::input::{self, Input, Inputs, Purpose};
use crate::judge::{Judged, Judgement, Keep, Strictness, judge};
use crate::output::text::Printer;
use crate::output::{self, Staged, json};
use crate::session::Session;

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
}

pub(crate) fn run(arguments: &Arguments, shared: &Shared) -> Result<Exit> {
    if arguments.in_place && arguments.paths.iter().any(|path| input::is_standard_input(path)) {
        bail!("--in-place cannot rewrite standard input");
    }
    let session = Session::open(shared)?;
    let inputs = input::read(&arguments.paths, Purpose::Manifests);
    let mut judgement = judge(&session, &inputs, arguments.strictness, Keep::Patches)?;
    judgement.require_objects(&arguments.paths);
    report(&judgement, shared).finish()?;
    // Half a result must never reach a pipe into `kubectl apply`.
    if judgement.exit() != Exit::Done {
        return Ok(judgement.exit());
    }
    if arguments.output == Some(ObjectFormat::Json) {
        return ObjectFormat::Json.print(patched_objects(&judgement)?);
    }
    let files = rewrite(&inputs, &judgement)?;
    if arguments.diff {
        print_diff(&files)?;
    }
    if arguments.in_place {
        replace_files(files)?;
    } else if !arguments.diff {
        let bytes = joined(files, arguments.output.is_some())?;
        output::to_stdout(|out| out.write_all(&bytes))?;
    }
    Ok(Exit::Done)
}

/// Everything there is to say beside the objects.
pub(super) fn report(judgement: &Judgement<'_>, shared: &Shared) -> Printer {
    let mut printer = Printer::stderr();
    printer.problems(&judgement.problems);
    if shared.verbose {
        printer.explanations(judgement);
    }
    printer.findings(judgement);
    if judgement.exit() != Exit::Done {
        printer.summary(judgement);
    }
    printer
}

pub(super) fn patched_objects(judgement: &Judgement<'_>) -> Result<Vec<String>> {
    let patched = |Judged { object, verdict }: &Judged<'_>| match &verdict.patch {
        Some(patch) => usher_manifest::apply_patch(&object.json, patch)
            .with_context(|| format!("cannot patch {object} in {}", object.input.name)),
        None => Ok(object.json.clone()),
    };
    judgement.objects.iter().map(patched).collect()
}

pub(super) struct File<'i> {
    input: &'i Input,
    is_changed: bool,
    rewritten: Rewritten,
}

pub(super) fn rewrite<'i>(inputs: &'i Inputs, judgement: &Judgement<'i>) -> Result<Vec<File<'i>>> {
    let mut judged = judgement.objects.iter().peekable();
    let rewrite_one = |input: &'i Input| {
        let own = std::iter::from_fn(|| judged.next_if(|judged| std::ptr::eq(judged.object.input, input)));
        let patches: Vec<_> =
            own.filter_map(|judged| Some((judged.object.index, judged.verdict.patch.as_deref()?))).collect();
        let rewritten = input.manifest.rewrite(&patches).with_context(|| format!("cannot rewrite {}", input.name))?;
        Ok(File { input, is_changed: !patches.is_empty(), rewritten })
    };
    inputs.files.iter().map(rewrite_one).collect()
}

/// One file as it was written; several as one YAML stream.
pub(super) fn joined(mut files: Vec<File<'_>>, must_be_yaml: bool) -> Result<Vec<u8>> {
    if let [only] = &files[..]
        && !(must_be_yaml && only.rewritten.is_json())
    {
        return Ok(files.pop().map(|only| only.rewritten.into_bytes()).unwrap_or_default());
    }
    let mut stream = String::new();
    for File { rewritten, .. } in files {
        let text = match rewritten.is_json() {
            // kubectl would read only the first of several JSON objects in a YAML document.
            true => json::documents(
                usher_manifest::Manifest::read(rewritten.into_bytes()).objects().iter().map(|object| &object.json),
            )?,
            false => rewritten.text().into(),
        };
        // Also before a leading brace, which would make kubectl take the whole stream for JSON.
        if !text.starts_with("---") && (!stream.is_empty() || text.trim_start().starts_with('{')) {
            stream.push_str("---\n");
        }
        stream.extend([&*text, if text.ends_with('\n') { "" } else { "\n" }]);
    }
    Ok(stream.into_bytes())
}

fn print_diff(files: &[File<'_>]) -> Result<()> {
    let mut printer = Printer::stdout();
    for File { input, rewritten, .. } in files.iter().filter(|file| file.is_changed) {
        printer.diff([&input.name, &input.name], input.manifest.rewrite(&[])?.text(), rewritten.text());
    }
    printer.finish()
}

/// Writes every new file beside its original before it replaces the first.
fn replace_files(files: Vec<File<'_>>) -> Result<()> {
    let mut staged = Vec::new();
    for File { input, rewritten, .. } in files.into_iter().filter(|file| file.is_changed) {
        let Some(path) = &input.path else { continue };
        staged
            .push(Staged::new(path, &rewritten.into_bytes()).with_context(|| format!("cannot write {}", input.name))?);
    }
    let mut printer = Printer::stderr();
    printer.line(format_args!("{} changed", output::counted(staged.len(), "file")));
    for file in staged {
        let name = file.path.display().to_string();
        file.commit().with_context(|| format!("cannot replace {name}"))?;
    }
    printer.finish()
}
