//! The files of a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::exclude::Excluded;
use super::kustomization;
use super::paths::repository_of;
use super::problem::Problem;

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

/// The files that a path of the command line stands for.
pub(super) fn expand(path: &Path, purpose: Purpose, excluded: &Excluded) -> Vec<Result<Found, Problem>> {
    if excluded.covers_named(path) {
        return Vec::new();
    }
    if !path.is_dir() {
        return vec![Ok(Found { path: path.into(), may_skip: purpose == Purpose::MixedFiles })];
    }
    let gitignore = if purpose.is_for_checking() { Gitignore::Honour } else { Gitignore::Disregard };
    let (folder, excluded) = (path.to_owned(), excluded.clone());
    let is_left_out = move |found: &Path| {
        purpose == Purpose::Bundle && found.ends_with("tests") || excluded.covers_found(&folder, found)
    };
    let is_wanted = |file: &Path| has_extension(file) || kustomization::is_named_so(file);
    let files = walk(path, gitignore, is_left_out).filter(|file| file.as_deref().map_or(true, is_wanted));
    files.map(|file| Ok(Found { path: file?, may_skip: true })).collect()
}

/// The YAML and JSON files below a folder, in name order.
pub(crate) fn files_under(folder: &Path, gitignore: Gitignore) -> impl Iterator<Item = Result<PathBuf, Problem>> {
    walk(folder, gitignore, |_| false).filter(|file| file.as_deref().map_or(true, has_extension))
}

fn has_extension(path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn walk(
    folder: &Path,
    gitignore: Gitignore,
    is_left_out: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> impl Iterator<Item = Result<PathBuf, Problem>> {
    let honour_gitignore = gitignore == Gitignore::Honour;
    // A mounted ConfigMap shows each file again under `..data` and a dated folder.
    let is_internal = |entry: &ignore::DirEntry| {
        entry.file_name() == ".git" || entry.file_name().as_encoded_bytes().starts_with(b"..")
    };
    // Following every link to a folder would double the work at each level that has two.
    let linked_folders = Mutex::new(HashSet::new());
    let is_repeated_link = move |entry: &ignore::DirEntry| {
        let is_new = |target| linked_folders.lock().unwrap_or_else(PoisonError::into_inner).insert(target);
        entry.path_is_symlink()
            && entry.path().is_dir()
            && entry.path().canonicalize().is_ok_and(|target| !is_new(target))
    };
    ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .git_ignore(honour_gitignore)
        .parents(honour_gitignore)
        .require_git(!honour_gitignore || is_in_repository(folder))
        .follow_links(true)
        .filter_entry(move |entry| {
            entry.depth() == 0 || !(is_internal(entry) || is_left_out(entry.path()) || is_repeated_link(entry))
        })
        .sort_by_file_name(Ord::cmp)
        .build()
        .filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => Some(Ok(entry.into_path())),
            Ok(_) => None,
            Err(error) if is_loop(&error) => None,
            Err(ignore::Error::WithPath { path, .. }) if path.is_symlink() && !has_extension(&path) => None,
            Err(error) => Some(Err(Problem::error(folder.display(), None, error))),
        })
}

/// Inside a repository, the search for `.gitignore` files stops at its top.
fn is_in_repository(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|folder| repository_of(&folder).is_some())
}

fn is_loop(error: &ignore::Error) -> bool {
    match error {
        ignore::Error::Loop { .. } => true,
        ignore::Error::WithDepth { err, .. } | ignore::Error::WithPath { err, .. } => is_loop(err),
        _ => false,
    }
}
