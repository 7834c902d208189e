//! From the paths on the command line to objects that know their file and line.

pub(crate) mod diagnostics;
mod exclude;
mod file;
mod kustomization;
mod kustomize;
mod paths;
mod problem;
mod recognise;
pub(crate) mod reviews;
mod walk;

use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use usher_manifest::Manifest;

pub(crate) use exclude::{ExcludeFlag, Excluded};
pub(crate) use file::{Input, Inputs, Located, Source, is_standard_input, json_list, names_of};
pub(crate) use paths::path_in_repository;
pub(crate) use problem::{Problem, Severity, Topic};
pub(crate) use recognise::{SUITE_API_VERSION, SUITE_KIND, is_suite};
use walk::Found;
pub(crate) use walk::{Gitignore, Purpose, files_under};

use crate::terminal;

pub(crate) fn open(path: &Path) -> std::io::Result<Box<dyn Read>> {
    Ok(if is_standard_input(path) { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) })
}

pub(crate) fn manifest_at(path: &Path) -> std::io::Result<Manifest> {
    Manifest::read_from(open(path)?)
}

/// Reads files and folders in order. What cannot be read becomes a problem, and the rest goes on.
pub(crate) fn read(paths: &[PathBuf], purpose: Purpose) -> Inputs {
    read_except(paths, purpose, &Excluded::nothing())
}

pub(crate) fn read_except(paths: &[PathBuf], purpose: Purpose, excluded: &Excluded) -> Inputs {
    let mut found = Vec::new();
    for path in paths {
        let files = walk::expand(path, purpose, excluded);
        if files.is_empty() && purpose == Purpose::Cluster {
            found.push(Err(Problem::error(path.display(), None, "the folder has no YAML or JSON files")));
        }
        found.extend(files);
    }
    let paths_found = found.iter().flatten().map(|found| &found.path);
    let kustomizations: Vec<_> = paths_found.filter(|path| kustomization::is_named_so(path)).cloned().collect();
    let progress = terminal::progress("reading", Some(found.len()));
    let read = |found: Result<Found, Problem>| {
        progress.inc(1);
        read_file(found?, purpose)
    };
    let results: Vec<_> = if found.len() > 16 {
        found.into_par_iter().map(read).collect()
    } else {
        found.into_iter().map(read).collect()
    };
    let mut inputs = Inputs::default();
    for result in results {
        match result {
            Ok(input) => inputs.add(input),
            Err(problem) if problem.severity == Severity::Note && purpose == Purpose::Bundle => {}
            Err(problem) => inputs.problems.push(problem),
        }
    }
    if purpose.is_for_checking() {
        kustomize::apply(&kustomizations, &mut inputs);
    }
    inputs
}

fn read_file(Found { path, may_skip }: Found, purpose: Purpose) -> Result<Input, Problem> {
    if may_skip && let Some(skipped) = recognise::skipped_by_name(&path, purpose) {
        return Err(skipped);
    }
    let source = Source::at(&path);
    let manifest =
        manifest_at(&path).map_err(|error| Problem::error(&source, None, format_args!("cannot read it: {error}")))?;
    // A command that fails behind `>` or `|` leaves nothing. In a folder, a file of comments is meant to be so.
    let is_empty =
        if may_skip { manifest.text().trim().is_empty() } else { recognise::has_only_comments(manifest.text()) };
    match purpose {
        Purpose::Cluster if is_empty => {
            let message =
                "it is empty, as after a command that failed; write it again, or give a List with `items: []`";
            return Err(Problem::error(&source, None, message));
        }
        Purpose::Bundle if is_empty => {
            return Err(Problem::warning(&source, None, "it is empty, so it adds nothing to the bundle"));
        }
        _ => {}
    }
    if may_skip && let Some(why) = recognise::why_no_manifest(&manifest, purpose) {
        return Err(Problem::skipped(&path, why));
    }
    Ok(Input::new(source, manifest))
}
