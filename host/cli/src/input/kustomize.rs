//! Tells kustomize patches from whole manifests.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use super::problem::Problem;

pub(super) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The patch files that each folder's kustomization lists, read when first needed.
#[derive(Default)]
pub(super) struct Patches(HashMap<PathBuf, Vec<PathBuf>>);

impl Patches {
    /// Whether a kustomization beside or above the file uses it only as a patch.
    ///
    /// A kustomization that cannot be read adds a warning to `problems`, once.
    pub(super) fn contains(&mut self, file: &Path, problems: &mut Vec<Problem>) -> bool {
        // What was read and yet has no place in a folder is a pipe, as from `<(helm template)`.
        let Ok(file) = file.canonicalize() else { return false };
        file.ancestors().skip(1).any(|folder| {
            let patches = self.0.entry(folder.into()).or_insert_with(|| {
                listed_in(folder).unwrap_or_else(|problem| {
                    problems.push(problem);
                    Vec::new()
                })
            });
            patches.contains(&file)
        })
    }
}

fn listed_in(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    for path in FILE_NAMES.map(|name| folder.join(name)) {
        let patches = match std::fs::read(&path) {
            Ok(bytes) => patches_of(&bytes, folder),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory) => continue,
            Err(error) => Err(error.into()),
        };
        return patches.map_err(|error| {
            let message = format!("cannot read it, so its patches are taken for whole manifests: {error}");
            Problem::warning(relative_to_working_folder(&path).display(), None, message)
        });
    }
    Ok(Vec::new())
}

fn patches_of(kustomization: &[u8], folder: &Path) -> Result<Vec<PathBuf>> {
    let kustomization: Value = serde_json::from_str(&usher_manifest::to_json(kustomization)?)?;
    if !kustomization.is_object() && !kustomization.is_null() {
        bail!("it is not a mapping");
    }
    let files = |field: &str| -> Result<Vec<PathBuf>> {
        let entries = match &kustomization[field] {
            Value::Null => return Ok(Vec::new()),
            Value::Array(entries) => entries,
            _ => bail!("`{field}` is not a list"),
        };
        let paths = entries.iter().filter_map(|entry| entry.as_str().or(entry["path"].as_str()));
        // An entry can also be a URL or the text of a patch. What names no file is not among the files that were read.
        Ok(paths.filter_map(|path| folder.join(path).canonicalize().ok()).collect())
    };
    let resources = files("resources")?;
    let mut patches = [files("patches")?, files("patchesStrategicMerge")?].concat();
    patches.retain(|patch| !resources.contains(patch));
    Ok(patches)
}

/// Code hosts can annotate only a path inside the repository.
fn relative_to_working_folder(path: &Path) -> &Path {
    match std::env::current_dir() {
        Ok(working_folder) => path.strip_prefix(working_folder).unwrap_or(path),
        Err(_) => path,
    }
}
