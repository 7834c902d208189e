//! The files of `--bundle`, as the server reloads them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use usher_webhook::{Bundle, BundleObject, UnreadableBundle};

use crate::input::{self, Gitignore, Purpose, Severity};
use crate::session::version;

pub(super) struct BundleFiles {
    /// Those of `--bundle`.
    pub(super) paths: Vec<PathBuf>,
    /// That of `--kubernetes-version`, which a reload has to keep.
    pub(super) kubernetes_version: Option<String>,
}

impl BundleFiles {
    pub(super) fn can_be_read_again(&self) -> bool {
        !self.paths.is_empty() && !self.paths.iter().any(|path| input::is_standard_input(path))
    }
}

impl Bundle for BundleFiles {
    /// By the contents, which a swapped symbolic link or a restored time stamp cannot hide. An error
    /// counts too: when it appears `read` has to report it, and when it goes the bundle has to load.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for path in &self.paths {
            if !path.is_dir() {
                hash_file(path, &mut hasher);
                continue;
            }
            for entry in input::files_under(path, Gitignore::Disregard) {
                match entry {
                    Ok(file) => hash_file(&file, &mut hasher),
                    Err(problem) => problem.message.hash(&mut hasher),
                }
            }
        }
        hasher.finish()
    }

    fn read(&self) -> Result<Vec<BundleObject>, UnreadableBundle> {
        let inputs = input::read(&self.paths, Purpose::Bundle);
        let errors = inputs.problems.iter().filter(|problem| problem.severity == Severity::Error);
        let problems: Vec<_> =
            errors.map(|problem| format!("{}:{}", problem.file, problem.line.unwrap_or(1))).collect();
        if !problems.is_empty() {
            return Err(UnreadableBundle { problems });
        }
        let mut objects: Vec<_> = inputs
            .objects()
            .map(|object| BundleObject {
                location: format!("{}:{}", object.input.name, object.line),
                json: object.json.clone().into_bytes(),
            })
            .collect();
        if objects.is_empty() {
            return Err(UnreadableBundle { problems: vec!["it holds no objects".into()] });
        }
        objects.extend(self.kubernetes_version.as_deref().map(|named| BundleObject {
            location: "--kubernetes-version".into(),
            json: version::as_bundle_object(named).into_bytes(),
        }));
        Ok(objects)
    }
}

fn hash_file(path: &Path, hasher: &mut DefaultHasher) {
    path.hash(hasher);
    std::fs::read(path).map_err(|error| error.kind()).hash(hasher);
}
