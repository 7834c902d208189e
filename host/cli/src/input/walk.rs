//! Which files of a folder are manifests.

use std::path::{Path, PathBuf};

use usher_manifest::{Manifest, Object, Severity};

use super::kustomize;
use super::problem::Problem;

pub(crate) const SUITE_API_VERSION: &str = "usher.dev/v1alpha1";
pub(crate) const SUITE_KIND: &str = "Suite";

/// What files are read for, which decides what a folder may leave out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Manifests,
    /// Whatever files a commit touches, of which only some are manifests.
    MixedFiles,
    Bundle,
    Cluster,
}

impl Purpose {
    pub(super) fn is_for_checking(self) -> bool {
        matches!(self, Self::Manifests | Self::MixedFiles)
    }
}

/// Whether the files that a `.gitignore` names are left out of a folder.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gitignore {
    Honour,
    Disregard,
}

pub(super) struct Found {
    pub(super) path: PathBuf,
    /// Whether it may be left out for not being a manifest. A file that was named never is.
    pub(super) may_skip: bool,
}

pub(super) fn expand(path: &Path, purpose: Purpose) -> Vec<Result<Found, Problem>> {
    let unless_skipped = |file: PathBuf| match why_skipped(path, &file, purpose) {
        Some(why) => Err(Problem::skipped(&file, why)),
        None => Ok(Found { path: file, may_skip: true }),
    };
    if path.is_dir() {
        let gitignore = if purpose.is_for_checking() { Gitignore::Honour } else { Gitignore::Disregard };
        files_under(path, gitignore).map(|file| file.and_then(unless_skipped)).collect()
    } else if purpose == Purpose::MixedFiles {
        vec![unless_skipped(path.into())]
    } else {
        vec![Ok(Found { path: path.into(), may_skip: false })]
    }
}

/// The YAML and JSON files below a folder, in name order.
pub(crate) fn files_under(folder: &Path, gitignore: Gitignore) -> impl Iterator<Item = Result<PathBuf, Problem>> {
    let honour_gitignore = gitignore == Gitignore::Honour;
    let has_extension = |path: &Path| {
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    // A mounted ConfigMap shows each file again under `..data` and a dated folder.
    let is_internal = |entry: &ignore::DirEntry| {
        entry.file_name() == ".git" || entry.file_name().as_encoded_bytes().starts_with(b"..")
    };
    ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .git_ignore(honour_gitignore)
        .parents(honour_gitignore)
        .require_git(!honour_gitignore || is_in_repository(folder))
        .follow_links(true)
        .filter_entry(move |entry| entry.depth() == 0 || !is_internal(entry))
        .sort_by_file_name(Ord::cmp)
        .build()
        .filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) && has_extension(entry.path()) => {
                Some(Ok(entry.into_path()))
            }
            Ok(_) => None,
            Err(error) if is_loop(&error) => None,
            Err(ignore::Error::WithPath { path, .. }) if path.is_symlink() && !has_extension(&path) => None,
            Err(error) => Some(Err(Problem::error(folder.display(), None, error))),
        })
}

/// Inside a repository, the search for `.gitignore` files stops at its top.
fn is_in_repository(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|folder| folder.ancestors().any(|above| above.join(".git").exists()))
}

fn is_loop(error: &ignore::Error) -> bool {
    match error {
        ignore::Error::Loop { .. } => true,
        ignore::Error::WithDepth { err, .. } | ignore::Error::WithPath { err, .. } => is_loop(err),
        _ => false,
    }
}

/// What a file's name and place alone say.
fn why_skipped(root: &Path, file: &Path, purpose: Purpose) -> Option<&'static str> {
    let name = file.file_name()?.to_str()?;
    let folders = || file.ancestors().skip(1);
    let is_named = |folder: &Path, name: &str| folder.file_name().is_some_and(|own| own == name);
    if kustomize::FILE_NAMES.contains(&name) {
        Some("it is a kustomization")
    } else if purpose == Purpose::Bundle {
        let is_test = folders().take_while(|folder| *folder != root).any(|folder| is_named(folder, "tests"));
        if is_test { Some("it is a test") } else { None }
    } else if name == "Chart.yaml" {
        Some("it describes a Helm chart")
    } else if name.contains("values") && file.with_file_name("Chart.yaml").exists() {
        Some("it holds a chart's values")
    } else if folders().any(|folder| is_named(folder, "templates") && folder.with_file_name("Chart.yaml").exists()) {
        Some("it is a chart's template; check the output of `helm template`")
    } else {
        None
    }
}

/// Whether the text has the key `apiVersion` with a value such as `v1` or `apps/v1`, as only Kubernetes files do.
fn mentions_api_version(text: &str) -> bool {
    // Without its zero bytes, UTF-16 that lacks a byte order mark reads as ASCII.
    let text = text[..text.floor_char_boundary(1 << 16)].replace('\0', "");
    let is_top_key = |before: &str| {
        let is_in_braces = before.trim_ascii_end().ends_with(['{', ',']);
        is_in_braces || before.is_empty() || before.ends_with(['\n', '"', '\u{FEFF}', '\u{FFFD}'])
    };
    text.match_indices("apiVersion").any(|(at, key)| {
        let value = text[at + key.len()..].trim_start_matches(['"', '\'', ':', ' ']);
        is_top_key(&text[..at]) && !value.starts_with(|first: char| first.is_ascii_digit())
    })
}

pub(crate) fn is_suite(object: &Object) -> bool {
    object.kind == SUITE_KIND && object.api_version == SUITE_API_VERSION
}

/// What a file's contents say. A file that is meant as a manifest and fails is an error instead.
pub(super) fn why_no_manifest(manifest: &Manifest, purpose: Purpose) -> Option<&'static str> {
    // A bundle that lost a broken file would be a gate that is silently open.
    let is_meant_as_one = purpose == Purpose::Bundle || mentions_api_version(manifest.text());
    let has_errors = manifest.diagnostics().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    // Other tools have a `kind` too, in lower case.
    let is_foreign = |object: &Object| object.api_version.is_empty() && !object.kind.starts_with(char::is_uppercase);
    match manifest.objects() {
        [] if !has_errors => Some("it holds no objects"),
        [only] if is_suite(only) => Some("it is a suite for `usher test`"),
        objects if !is_meant_as_one && objects.iter().all(is_foreign) => Some("it is no Kubernetes manifest"),
        _ => None,
    }
}
