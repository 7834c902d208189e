//! One kustomization file.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The fields that usher follows, and those that change nothing that it judges.
const UNDERSTOOD_FIELDS: [&str; 13] = [
    "apiVersion",
    "kind",
    "metadata",
    "resources",
    "bases",
    "namespace",
    "images",
    "configMapGenerator",
    "secretGenerator",
    "generatorOptions",
    "sortOptions",
    "buildMetadata",
    "validators",
];

pub(super) fn is_named_so(file: &Path) -> bool {
    FILE_NAMES.iter().any(|name| file.ends_with(name))
}

pub(super) fn file_in(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// An entry of `resources`, `bases` or `components`.
pub(super) struct Entry {
    pub(super) as_written: String,
    /// Canonical. None for a URL, and for what is missing.
    pub(super) path: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Kustomization {
    pub(super) namespace: Option<String>,
    pub(super) entries: Vec<Entry>,
    /// The canonical paths of the files that it uses only as patches.
    pub(super) patches: Vec<PathBuf>,
    /// Its fields that add or change objects in ways that usher does not follow.
    pub(super) unapplied_fields: Vec<String>,
}

impl Kustomization {
    pub(super) fn read(file: &Path) -> Result<Self> {
        let document: Value = serde_json::from_str(&usher_manifest::to_json(&std::fs::read(file)?)?)?;
        let fields = match &document {
            Value::Null => return Ok(Self::default()),
            Value::Object(fields) => fields,
            _ => bail!("it is not a mapping"),
        };
        let entries_of = |names: &[&str]| -> Result<Vec<Entry>> {
            let mut entries = Vec::new();
            for name in names {
                let items = match &document[name] {
                    Value::Null => continue,
                    Value::Array(items) => items,
                    _ => bail!("`{name}` is not a list"),
                };
                let paths = items.iter().filter_map(|item| item.as_str().or(item["path"].as_str()));
                entries.extend(paths.map(|path| Entry {
                    as_written: path.into(),
                    path: file.with_file_name(path).canonicalize().ok(),
                }));
            }
            Ok(entries)
        };
        let entries = entries_of(&["resources", "bases", "components"])?;
        let patches = entries_of(&["patches", "patchesStrategicMerge"])?.into_iter().filter_map(|patch| patch.path);
        let patches = patches.filter(|patch| entries.iter().all(|entry| entry.path.as_ref() != Some(patch))).collect();
        let namespace = match &document["namespace"] {
            Value::Null => None,
            Value::String(namespace) => Some(namespace.clone()).filter(|namespace| !namespace.is_empty()),
            _ => bail!("`namespace` is not a string"),
        };
        let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        let unapplied =
            fields.iter().filter(|(name, value)| !UNDERSTOOD_FIELDS.contains(&name.as_str()) && !is_empty(value));
        Ok(Self { namespace, entries, patches, unapplied_fields: unapplied.map(|(name, _)| name.clone()).collect() })
    }
}
