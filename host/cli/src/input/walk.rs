//! Which files of a folder are manifests.

use std::path::{Path, PathBuf};

use usher_manifest::{Manifest, Object, Severity};

use super::{Problem, Purpose, kustomize};

pub(super) struct Found {
    pub(super) path: PathBuf,
    /// Whether it may be left out for not being a manifest. A file that was named never is.
    pub(super) may_skip: bool,
}

pub(super) fn expand(path: &Path, purpose: Purpose) -> Vec<Result<Found, Problem>> {
    let judge = |file: PathBuf| match why_skipped(path, &file, purpose) {
        Some(why) => Err(Problem::skipped(&file, why)),
        None => Ok(Found { path: file, may_skip: true }),
    };
    match (path.is_dir(), purpose) {
        (true, _) => files_under(path, purpose.is_for_checking()).map(|file| file.and_then(judge)).collect(),
        (false, Purpose::Changed) => vec![judge(path.into())],
        (false, _) => vec![Ok(Found { path: path.into(), may_skip: false })],
    }
}

/// The YAML and JSON files below a folder, in name order.
pub(crate) fn files_under(folder: &Path, honour_gitignore: bool) -> impl Iterator<Item = Result<PathBuf, Problem>> {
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
            Ok(entry) => (entry.file_type()?.is_file() && has_extension(entry.path())).then(|| Ok(entry.into_path())),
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
        folders().take_while(|folder| *folder != root).any(|folder| is_named(folder, "tests")).then_some("it is a test")
    } else if name == "Chart.yaml" {
        Some("it describes a Helm chart")
    } else if name.contains("values") && file.with_file_name("Chart.yaml").exists() {
        Some("it holds a chart's values")
    } else {
        let is_template_folder =
            |folder: &Path| is_named(folder, "templates") && folder.with_file_name("Chart.yaml").exists();
        folders().any(is_template_folder).then_some("it is a chart's template; check the output of `helm template`")
    }
}

/// Whether the text has the key `apiVersion` with a value such as `v1` or `apps/v1`, as only Kubernetes files do.
pub(super) fn mentions_api_version(text: &str) -> bool {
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

/// What a file's contents say. A file that is meant as a manifest and fails is an error instead.
pub(super) fn why_no_manifest(manifest: &Manifest, is_meant_as_one: bool) -> Option<&'static str> {
    let has_errors = manifest.diagnostics().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    // Other tools have a `kind` too, in lower case.
    let is_foreign = |object: &Object| object.api_version.is_empty() && !object.kind.starts_with(char::is_uppercase);
    match manifest.objects() {
        [] if !has_errors => Some("it holds no objects"),
        [only] if crate::suite::is_suite(only) => Some("it is a suite for `usher test`"),
        objects => (!is_meant_as_one && objects.iter().all(is_foreign)).then_some("it is no Kubernetes manifest"),
    }
}
