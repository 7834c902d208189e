//! Tells kustomize patches from whole manifests.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub(super) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The patch files that each folder's kustomization lists, read when first needed.
#[derive(Default)]
pub(super) struct Patches(HashMap<PathBuf, Vec<PathBuf>>);

impl Patches {
    /// Whether a kustomization beside or above the file uses it only as a patch.
    pub(super) fn contains(&mut self, file: &Path) -> bool {
        let Ok(file) = file.canonicalize() else { return false };
        file.ancestors()
            .skip(1)
            .any(|folder| self.0.entry(folder.into()).or_insert_with(|| listed_in(folder)).contains(&file))
    }
}

fn listed_in(folder: &Path) -> Vec<PathBuf> {
    let json = FILE_NAMES.iter().find_map(|name| usher_manifest::to_json(&std::fs::read(folder.join(name)).ok()?).ok());
    let kustomization: Value = json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    let files = |field: &str| -> Vec<PathBuf> {
        let entries = kustomization[field].as_array().into_iter().flatten();
        entries
            .filter_map(|entry| folder.join(entry.as_str().or(entry["path"].as_str())?).canonicalize().ok())
            .collect()
    };
    let (mut patches, resources) = ([files("patches"), files("patchesStrategicMerge")].concat(), files("resources"));
    patches.retain(|patch| !resources.contains(patch));
    patches
}
