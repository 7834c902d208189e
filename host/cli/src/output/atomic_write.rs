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
        let (path, original) = match path.metadata() {
            Ok(original) if !original.is_file() => return Err(io::Error::other("it is not a regular file")),
            Ok(original) => (path.canonicalize()?, Some(original)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => (std::path::absolute(path)?, None),
            Err(error) => return Err(error),
        };
        let mut file = tempfile::Builder::new().prefix(".usher-").tempfile_in(path.parent().unwrap_or(&path))?;
        file.write_all(bytes)?;
        if let Some(original) = original {
            file.as_file().set_permissions(original.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(Self { temporary: file.into_temp_path(), path })
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.path)?)
    }
}
