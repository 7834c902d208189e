//! Kubernetes objects, as YAML documents or as a List.

use anyhow::Result;
use clap::ValueEnum;

use super::json;
use crate::{input, terminal};

/// How objects are printed.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum ObjectFormat {
    /// YAML documents
    Yaml,
    /// A v1 List
    Json,
}

impl ObjectFormat {
    /// Prints objects that are given as JSON.
    pub(crate) fn print(self, objects: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let text = match self {
            Self::Yaml => json::documents(objects)?,
            Self::Json => input::json_list(objects),
        };
        terminal::to_stdout(|out| out.write_all(text.as_bytes()))
    }
}
