//! The source files of a crate.

use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub(crate) struct Source {
    /// From the crate's `src`.
    pub(crate) path: PathBuf,
    text: String,
}

impl Source {
    pub(crate) fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    /// The path of the file's module, which is empty for the crate's root.
    pub(crate) fn module(&self) -> Vec<String> {
        let path = self.path.with_extension("");
        let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
        match path.to_str() {
            Some("lib" | "main") => Vec::new(),
            _ => names.filter(|name| name != "mod").collect(),
        }
    }

    /// Without comments. Those that document are `doc` attributes.
    pub(crate) fn tokens(&self) -> Vec<TokenTree> {
        let stream: TokenStream = self.text.parse().unwrap_or_else(|error| panic!("{:?}: {error}", self.path));
        stream.into_iter().collect()
    }
}

/// The Rust files under a folder.
pub(crate) fn sources(src: &Path) -> Vec<Source> {
    let (mut sources, mut folders) = (Vec::new(), vec![src.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                sources.push(Source::new(path.strip_prefix(src).unwrap(), std::fs::read_to_string(&path).unwrap()));
            }
        }
    }
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    sources
}
