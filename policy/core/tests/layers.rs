//! The shape of the code: each layer imports only from those below it, and hosts leave the rules to the module.
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "layers/host_names.rs"]
mod host_names;
#[path = "layers/imports.rs"]
mod imports;
#[path = "layers/source.rs"]
mod source;

use imports::paths_in;
use source::{Source, repository, sources};

/// The top-level modules of a crate.
struct Stack {
    /// From the bottom.
    layers: &'static [&'static str],
    /// The layer whose modules may not import each other either.
    independent: &'static str,
}

const CORE: Stack = Stack {
    layers: &["collections", "text", "json", "kubernetes", "framework", "subjects", "forecasts", "engine"],
    independent: "subjects",
};

const CLI: Stack = Stack {
    layers: &["embedded", "exit", "terminal", "input", "session", "output", "suite", "commands"],
    independent: "commands",
};

impl Stack {
    fn height(&self, module: &[String]) -> Option<usize> {
        let top = module.first()?;
        self.layers.iter().position(|layer| layer == top)
    }

    /// Why one module may not name a path. A circle between layers needs an upward import, so none is left.
    fn objection(&self, module: &[String], target: &[String]) -> Option<&'static str> {
        // The crate's root puts the layers together.
        let own = self.height(module)?;
        let Some(other) = self.height(target) else { return Some("is in no layer") };
        if other > own {
            return Some("is in a higher layer");
        }
        if other == own && module[0] == self.independent && module.len() > 1 && module.get(1) != target.get(1) {
            return Some("is outside its own part of the layer");
        }
        None
    }

    fn violations(&self, source: &Source) -> Vec<String> {
        let (file, module) = (source.path.display(), source.module());
        if !module.is_empty() && self.height(&module).is_none() {
            return vec![format!("{file}: {} is no layer", module[0])];
        }
        let mut violations = Vec::new();
        for path in paths_in(source) {
            if let Some(objection) = self.objection(&path.named_in, &path.target) {
                violations.push(format!("{file}: {path} {objection}"));
            }
        }
        violations
    }

    fn assert_holds_in(&self, folder: &str) {
        let sources = sources(&repository().join(folder));
        let mut violations: Vec<_> = sources.iter().flat_map(|source| self.violations(source)).collect();
        for (height, layer) in self.layers.iter().enumerate() {
            let has_files = sources.iter().any(|source| self.height(&source.module()) == Some(height));
            if !has_files && !repository().join(folder).join("../..").join(layer).join("Cargo.toml").exists() {
                violations.push(format!("the layer {layer} is neither a module nor a crate beside this one"));
            }
        }
        assert!(violations.is_empty(), "in {folder}, with the layers {:?}:\n{}", self.layers, violations.join("\n"));
    }
}

#[test]
fn the_core_imports_only_downwards() {
    CORE.assert_holds_in("policy/core/src");
}

#[test]
fn the_command_line_imports_only_downwards() {
    CLI.assert_holds_in("host/cli/src");
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for code in [
        "use crate::engine::Engine;",
        "pub(crate) use crate::engine::Engine as Other;",
        "use crate::{json::Json, engine::{Engine}};",
        "use {std::fmt, crate::engine::Engine};",
        "use super::super::engine::Engine;",
        "use self::super::{super::engine::Engine, Review};",
        "fn f() -> Vec<crate::engine::Engine> {}",
        "fn f() { g(|| vec![S { field: crate::engine::Engine }]) }",
        "macro_rules! m { () => { $crate::engine::Engine } }",
        "mod tests { use super::super::super::engine::Engine; }",
        "const QUOTE: char = '\"'; const URL: &str = \"//\"; use crate::engine::Engine;",
    ] {
        let violations = CORE.violations(&Source::new("framework/rule.rs", code));
        assert_eq!(violations, ["framework/rule.rs: crate::engine::Engine is in a higher layer"], "{code}");
    }
}

#[test]
fn the_ways_round_the_layers_are_refused() {
    let beside = "is outside its own part of the layer";
    for (file, code, objection) in [
        ("json/mod.rs", "use crate::Engine;", "crate::Engine is in no layer"),
        ("json/mod.rs", "use super::*;", "crate is in no layer"),
        ("json/mod.rs", "use crate as root;", "crate is in no layer"),
        ("json/mod.rs", "use crate::{self as root};", "crate is in no layer"),
        ("collections.rs", "use super::json;", "crate::json is in a higher layer"),
        ("helpers.rs", "", "helpers is no layer"),
        ("helpers/text.rs", "", "helpers is no layer"),
        ("subjects/preset/mod.rs", "use super::priority;", &format!("crate::subjects::priority {beside}")),
        ("subjects/preset/merge.rs", "use crate::subjects::Class;", &format!("crate::subjects::Class {beside}")),
        ("subjects/preset/merge.rs", "use crate::subjects;", &format!("crate::subjects {beside}")),
    ] {
        assert_eq!(CORE.violations(&Source::new(file, code)), [format!("{file}: {objection}")], "{code}");
    }
    let command = Source::new("commands/check.rs", "use super::mutate;");
    assert_eq!(CLI.violations(&command), [format!("commands/check.rs: crate::commands::mutate {beside}")]);
}

#[test]
fn imports_from_below_and_from_within_are_allowed() {
    for (file, code) in [
        ("lib.rs", "pub use crate::engine::Engine;"),
        ("subjects/mod.rs", "use self::preset::Preset;"),
        ("subjects/preset/merge.rs", "use super::{Preset, index::*}; use crate::{collections::Map, json};"),
        ("forecasts/place.rs", "use crate::subjects::{affinity, priority};"),
        ("json/mod.rs", "pub(crate) fn f(self) {} pub(super) struct S; mod tests { use super::*; }"),
        ("json/mod.rs", "/// See [`crate::Engine`].\nconst S: &str = r#\"crate::engine\"#; // crate::engine"),
    ] {
        assert_eq!(CORE.violations(&Source::new(file, code)), [""; 0], "{file}: {code}");
    }
}
