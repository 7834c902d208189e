//! From the paths on the command line to objects that know their file and line.

mod kustomize;
mod walk;

use std::fmt::{self, Display};
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use usher_manifest::{Manifest, Object, Severity};

use walk::Found;
pub(crate) use walk::files_under;

use crate::{Exit, output};

pub(crate) const STANDARD_INPUT: &str = "<stdin>";
pub(crate) const LIVE_CLUSTER: &str = "<cluster>";

/// What files are read for, which decides what a folder may leave out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Manifests,
    /// Whatever files a commit touches, of which only some are manifests.
    Changed,
    Bundle,
    Cluster,
}

impl Purpose {
    fn is_for_checking(self) -> bool {
        matches!(self, Self::Manifests | Self::Changed)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gravity {
    Note,
    Warning,
    /// A warning under `--deny-warnings`.
    Denial,
    Error,
}

/// Something to say about a file, apart from any rule.
#[derive(Clone)]
pub(crate) struct Problem {
    pub(crate) gravity: Gravity,
    pub(crate) file: String,
    pub(crate) line: Option<usize>,
    pub(crate) message: String,
    /// The text of the line.
    pub(crate) excerpt: Option<String>,
}

impl Problem {
    pub(crate) fn error(file: impl Display, line: Option<usize>, message: impl Display) -> Self {
        Self { gravity: Gravity::Error, file: file.to_string(), line, message: message.to_string(), excerpt: None }
    }

    fn skipped(file: &Path, why: &str) -> Self {
        Self { gravity: Gravity::Note, ..Self::error(file.display(), None, format!("skipped, as {why}")) }
    }

    pub(crate) fn deny_if_warning(&mut self) {
        if self.gravity == Gravity::Warning {
            self.gravity = Gravity::Denial;
        }
    }

    pub(crate) fn exit(&self) -> Exit {
        match self.gravity {
            Gravity::Note | Gravity::Warning => Exit::Done,
            Gravity::Denial => Exit::Refused,
            Gravity::Error => Exit::Trouble,
        }
    }
}

/// One file that was read.
pub(crate) struct Input {
    pub(crate) name: String,
    /// None for what did not come from a file.
    pub(crate) path: Option<PathBuf>,
    pub(crate) manifest: Manifest,
    /// Whether a kustomization lists it as a patch.
    pub(crate) is_fragment: bool,
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) files: Vec<Input>,
    pub(crate) problems: Vec<Problem>,
}

/// An object with the place it came from. It reads as the [`Object`].
#[derive(Clone, Copy)]
pub(crate) struct Located<'i> {
    pub(crate) input: &'i Input,
    pub(crate) index: usize,
    object: &'i Object,
}

impl std::ops::Deref for Located<'_> {
    type Target = Object;

    fn deref(&self) -> &Object {
        self.object
    }
}

impl Located<'_> {
    pub(crate) fn line_of(&self, pointer: &str) -> usize {
        self.input.manifest.line_of(self.index, pointer)
    }

    pub(crate) fn problem(&self, error: impl Into<anyhow::Error>) -> Problem {
        Problem::error(&self.input.name, Some(self.line), format_args!("{self}: {:#}", error.into()))
    }
}

impl Display for Located<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ", self.kind)?;
        self.namespace.iter().try_for_each(|namespace| write!(formatter, "{namespace}/"))?;
        match (&self.name, &self.generate_name) {
            (Some(name), _) => formatter.write_str(name),
            (None, Some(prefix)) => write!(formatter, "{prefix}*"),
            (None, None) => formatter.write_str("without a name"),
        }
    }
}

impl Inputs {
    pub(crate) fn of(name: &str, manifest: Manifest) -> Self {
        let mut inputs = Self::default();
        inputs.add(Input { name: name.into(), path: None, manifest, is_fragment: false });
        inputs
    }

    fn add(&mut self, input: Input) {
        self.problems.extend(input.manifest.diagnostics().iter().map(|diagnostic| Problem {
            gravity: if diagnostic.severity == Severity::Error { Gravity::Error } else { Gravity::Warning },
            excerpt: input.manifest.line_text(diagnostic.line).map(output::text::excerpt),
            ..Problem::error(&input.name, Some(diagnostic.line), &diagnostic.problem)
        }));
        self.files.push(input);
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = Located<'_>> {
        self.files.iter().flat_map(|input| {
            input.manifest.objects().iter().enumerate().map(move |(index, object)| Located { input, index, object })
        })
    }

    pub(crate) fn json(&self) -> Vec<Vec<u8>> {
        self.objects().map(|object| object.json.clone().into_bytes()).collect()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.problems.iter().any(|problem| problem.gravity == Gravity::Error)
    }
}

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn name_of(path: &Path) -> String {
    if is_standard_input(path) { STANDARD_INPUT.into() } else { path.display().to_string() }
}

pub(crate) fn open(path: &Path) -> std::io::Result<Box<dyn Read>> {
    Ok(if is_standard_input(path) { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) })
}

pub(crate) fn manifest_at(path: &Path) -> std::io::Result<Manifest> {
    Manifest::read_from(open(path)?)
}

/// Reads files and folders in order. What cannot be read becomes a problem, and the rest goes on.
pub(crate) fn read(paths: &[PathBuf], purpose: Purpose) -> Inputs {
    let found: Vec<_> = paths.iter().flat_map(|path| walk::expand(path, purpose)).collect();
    let progress = output::progress("reading", Some(found.len()));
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
                input.is_fragment =
                    purpose.is_for_checking() && input.path.as_deref().is_some_and(|path| patches.contains(path));
                inputs.add(input);
            }
            Err(problem) if problem.gravity == Gravity::Note && purpose == Purpose::Bundle => {}
            Err(problem) => inputs.problems.push(problem),
        }
    }
    inputs
}

fn read_file(Found { path, may_skip }: Found, purpose: Purpose) -> Result<Input, Problem> {
    let name = name_of(&path);
    let manifest =
        manifest_at(&path).map_err(|error| Problem::error(&name, None, format_args!("cannot read it: {error}")))?;
    // A bundle that lost a broken file would be a gate that is silently open.
    let is_meant_as_one = may_skip && (purpose == Purpose::Bundle || walk::mentions_api_version(manifest.text()));
    if let Some(why) = may_skip.then(|| walk::why_no_manifest(&manifest, is_meant_as_one)).flatten() {
        return Err(Problem::skipped(&path, why));
    }
    Ok(Input { name, path: (!is_standard_input(&path)).then_some(path), manifest, is_fragment: false })
}
