//! How a path is shown.

use std::path::Path;

pub(super) fn relative_to_working_folder(path: &Path) -> &Path {
    match std::env::current_dir() {
        Ok(working_folder) => path.strip_prefix(working_folder).unwrap_or(path),
        Err(_) => path,
    }
}

/// The top of the git repository that a canonical path is in.
pub(super) fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.join(".git").exists())
}

/// A file as code hosts name it: from the top of its repository, or of the working folder where there is none.
pub(crate) fn path_in_repository(file: &str) -> String {
    let from_top = || {
        let (file, working_folder) = (Path::new(file).canonicalize().ok()?, std::env::current_dir().ok()?);
        // The working folder's comes first, as a submodule's files are named from the top of the checkout.
        let tops = [repository_of(&working_folder), repository_of(&file), Some(&working_folder)];
        let inside = tops.into_iter().flatten().find_map(|top| file.strip_prefix(top).ok());
        inside.unwrap_or(&file).to_str().filter(|path| !path.is_empty()).map(String::from)
    };
    from_top().unwrap_or_else(|| file.trim_start_matches("./").into())
}

/// The folder of a file, as one argument of a shell command.
pub(super) fn folder_as_argument(file: &Path) -> String {
    let folder = file.parent().map(Path::to_string_lossy).filter(|folder| !folder.is_empty()).unwrap_or(".".into());
    let folder = if folder.starts_with('-') { format!("./{folder}") } else { folder.into_owned() };
    let is_plain = folder.chars().all(|letter| letter.is_alphanumeric() || "/._-+@".contains(letter));
    if is_plain { folder } else { format!("'{}'", folder.replace('\'', r"'\''")) }
}
