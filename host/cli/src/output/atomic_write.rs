//! Replaces a file atomically, or not at all.

use std::fs::{File, Metadata};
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
            // First, since a change of owner clears some permissions.
            #[cfg(unix)]
            keep_owner(file.as_file(), &original)?;
            file.as_file().set_permissions(original.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(Self { temporary: file.into_temp_path(), path })
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.path)?)
    }
}

#[cfg(unix)]
fn keep_owner(file: &File, original: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let (new, user, group) = (file.metadata()?, original.uid(), original.gid());
    if (new.uid(), new.gid()) == (user, group) {
        return Ok(());
    }
    fchown(file, Some(user), Some(group)).map_err(|error| {
        io::Error::new(error.kind(), format!("a new file cannot be given its owner, {user}:{group}: {error}"))
    })
}
