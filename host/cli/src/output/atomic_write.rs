//! Replaces a file atomically, or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// New contents, written beside the file. Dropping it leaves the file as it was.
pub(crate) struct AtomicWrite {
    temporary: TempPath,
    pub(crate) path: PathBuf,
}

impl AtomicWrite {
    pub(crate) fn prepare(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        // A symbolic link stays one, and its target changes.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let original = path.metadata().ok();
        if original.as_ref().is_some_and(|original| !original.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = tempfile::Builder::new().prefix(".usher-").tempfile_in(path.parent().unwrap_or(&path))?;
        file.write_all(bytes)?;
        original.map_or(Ok(()), |original| file.as_file().set_permissions(original.permissions()))?;
        file.as_file().sync_all()?;
        Ok(Self { temporary: file.into_temp_path(), path })
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.path)?)
    }
}
