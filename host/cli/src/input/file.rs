//! Files that were read, and the objects in them.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use usher_manifest::{Manifest, Object};
use usher_runtime::Finding;

use super::problem::{Problem, Severity, excerpt};

/// Where objects came from. It displays as messages name it.
#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    File(PathBuf),
    StandardInput,
    LiveCluster,
}

impl Source {
    /// What a path on the command line stands for.
    pub(crate) fn at(path: &Path) -> Self {
        if is_standard_input(path) { Self::StandardInput } else { Self::File(path.into()) }
    }
}

impl Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::StandardInput => formatter.write_str("<stdin>"),
            Self::LiveCluster => formatter.write_str("<cluster>"),
        }
    }
}

/// One file that was read.
pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) manifest: Manifest,
    /// Whether a kustomization lists it as a patch.
    pub(crate) is_fragment: bool,
    /// All of its objects again, if a kustomization moves them to its namespace.
    pub(super) moved: Option<Vec<Object>>,
}

impl Input {
    pub(crate) fn new(source: Source, manifest: Manifest) -> Self {
        Self { name: source.to_string(), source, manifest, is_fragment: false, moved: None }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.source {
            Source::File(path) => Some(path),
            Source::StandardInput | Source::LiveCluster => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) files: Vec<Input>,
    pub(crate) problems: Vec<Problem>,
}

/// An object with the place it came from. It reads as the [`Object`] that would be applied.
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
    /// Its JSON, in the namespace that its file says.
    pub(crate) fn as_written(&self) -> &str {
        &self.input.manifest.objects().get(self.index).unwrap_or(self.object).json
    }

    pub(crate) fn line_of(&self, pointer: &str) -> usize {
        self.input.manifest.line_of(self.index, pointer)
    }

    /// The object, and the field if the finding names one.
    pub(super) fn place_of(&self, finding: &Finding) -> String {
        if finding.path.is_empty() { self.to_string() } else { format!("{self}, {}", finding.path) }
    }

    /// For an object that gets no verdict of its own, such as one of the bundle.
    pub(crate) fn warning(&self, finding: &Finding) -> Problem {
        let message = format!("{}: {} [{}]", self.place_of(finding), finding.advice(), finding.rule);
        Problem::warning(&self.input.name, Some(self.line_of(&finding.pointer)), message)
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
    pub(crate) fn of(input: Input) -> Self {
        let mut inputs = Self::default();
        inputs.add(input);
        inputs
    }

    pub(super) fn add(&mut self, input: Input) {
        self.problems.extend(input.manifest.diagnostics().iter().map(|diagnostic| Problem {
            severity: if diagnostic.severity == usher_manifest::Severity::Error {
                Severity::Error
            } else {
                Severity::Warning
            },
            excerpt: input.manifest.line_text(diagnostic.line).map(excerpt),
            ..Problem::error(&input.name, Some(diagnostic.line), &diagnostic.problem)
        }));
        self.files.push(input);
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = Located<'_>> {
        self.files.iter().flat_map(|input| {
            let objects = input.moved.as_deref().unwrap_or(input.manifest.objects());
            objects.iter().enumerate().map(move |(index, object)| Located { input, index, object })
        })
    }

    pub(crate) fn json(&self) -> Vec<Vec<u8>> {
        self.objects().map(|object| object.json.clone().into_bytes()).collect()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.problems.iter().any(|problem| problem.severity == Severity::Error)
    }
}

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The paths of a command line, for a message.
pub(crate) fn names_of(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| Source::at(path).to_string()).collect::<Vec<_>>().join(", ")
}

/// A v1 List of objects that are JSON already, one a line.
pub(crate) fn json_list(objects: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut list = String::from(r#"{"apiVersion":"v1","kind":"List","items":["#);
    for (index, object) in objects.into_iter().enumerate() {
        list.extend([if index == 0 { "\n" } else { ",\n" }, object.as_ref()]);
    }
    list + "\n]}\n"
}
