//! The files that `--exclude` leaves out.

use std::path::Path;

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::paths::relative_to_working_folder;

/// The flag of the commands that take folders of manifests.
#[derive(clap::Args)]
pub(crate) struct ExcludeFlag {
    /// Leave out the files and folders that match, written as in .gitignore (repeatable)
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Excluded(Gitignore);

impl ExcludeFlag {
    pub(crate) fn compile(&self) -> Result<Excluded> {
        let mut builder = GitignoreBuilder::new(".");
        let working_folder = std::env::current_dir().unwrap_or_default();
        for pattern in &self.exclude {
            // A .gitignore writes `./` and `$PWD/` as `/`.
            let below = |folder: &str| pattern.strip_prefix(folder).filter(|rest| rest.starts_with('/'));
            let line = below(".").or_else(|| below(working_folder.to_str()?)).unwrap_or(pattern);
            builder.add_line(None, line).with_context(|| format!("bad --exclude {pattern:?}"))?;
        }
        Ok(Excluded(builder.build().context("bad --exclude")?))
    }
}

impl Excluded {
    pub(super) fn nothing() -> Self {
        Self(Gitignore::empty())
    }

    /// For a path of the command line, which is left out with any folder that it is in.
    pub(super) fn covers_named(&self, path: &Path) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let from_here = relative_to_working_folder(path);
        self.matches(path) || from_here.is_relative() && from_here.ancestors().any(|above| self.matches(above))
    }

    /// For what is found below `folder`. A pattern with a slash may start there, or at the working folder.
    pub(super) fn covers_found(&self, folder: &Path, path: &Path) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let spellings = [path, relative_to_working_folder(path), path.strip_prefix(folder).unwrap_or(path)];
        let is_folder = path.is_dir();
        spellings.iter().any(|spelling| self.0.matched(without_root(spelling), is_folder).is_ignore())
    }

    fn matches(&self, path: &Path) -> bool {
        path.file_name().is_some() && self.0.matched(without_root(path), path.is_dir()).is_ignore()
    }
}

/// A pattern that starts with a slash thus matches an absolute path too.
fn without_root(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}
