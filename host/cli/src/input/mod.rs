//! From the paths on the command line to objects that know their file and line.

pub(crate) mod diagnostics;
mod file;
mod kustomize;
mod problem;
pub(crate) mod reviews;
mod walk;

use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use usher_manifest::Manifest;

pub(crate) use file::{Input, Inputs, Located, Source, is_standard_input, json_list, names_of};
pub(crate) use problem::{Problem, Severity};
use walk::Found;
pub(crate) use walk::{Gitignore, Purpose, SUITE_API_VERSION, SUITE_KIND, files_under, is_suite};

use crate::terminal;

pub(crate) fn open(path: &Path) -> std::io::Result<Box<dyn Read>> {
    Ok(if is_standard_input(path) { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) })
}

pub(crate) fn manifest_at(path: &Path) -> std::io::Result<Manifest> {
    Manifest::read_from(open(path)?)
}

/// Reads files and folders in order. What cannot be read becomes a problem, and the rest goes on.
pub(crate) fn read(paths: &[PathBuf], purpose: Purpose) -> Inputs {
    let found: Vec<_> = paths.iter().flat_map(|path| walk::expand(path, purpose)).collect();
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
    let (mut inputs, mut patches) = (Inputs::default(), kustomize::Patches::default());
    for result in results {
        match result {
            Ok(mut input) => {
                if purpose.is_for_checking()
                    && let Some(path) = input.path()
                {
                    input.is_fragment = patches.contains(path, &mut inputs.problems);
                }
                inputs.add(input);
            }
            Err(problem) if problem.severity == Severity::Note && purpose == Purpose::Bundle => {}
            Err(problem) => inputs.problems.push(problem),
        }
    }
    inputs
}

fn read_file(Found { path, may_skip }: Found, purpose: Purpose) -> Result<Input, Problem> {
    let source = Source::at(&path);
    let manifest =
        manifest_at(&path).map_err(|error| Problem::error(&source, None, format_args!("cannot read it: {error}")))?;
    if may_skip && let Some(why) = walk::why_no_manifest(&manifest, purpose) {
        return Err(Problem::skipped(&path, why));
    }
    Ok(Input::new(source, manifest))
}
