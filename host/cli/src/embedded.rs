//! The module that the build script made.

use std::path::Path;

use anyhow::{Context, Result};
use usher_runtime::{Component, Layout};

macro_rules! built {
    ($file:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $file))
    };
}

pub(crate) const VERSION: &str =
    concat!(env!("CARGO_PKG_VERSION"), " (module sha256:", env!("USHER_MODULE_SHA256"), ")");

pub(crate) static COMPONENT: &[u8] = built!("usher.wasm");
pub(crate) static KUBEWARDEN_MODULE: &[u8] = built!("usher.kubewarden.wasm");
pub(crate) static WIT: &[u8] = include_bytes!("../../../wit/policy.wit");

/// The component in `file`, or else the built-in one.
pub(crate) fn component(file: Option<&Path>) -> Result<Component> {
    if let Some(file) = file {
        let compile = || anyhow::Ok(Component::compile(&std::fs::read(file)?)?);
        return compile().with_context(|| format!("cannot load the module {}", file.display()));
    }
    let layout = Layout::for_this_process();
    let code: &[u8] = match layout {
        Layout::Reserved => built!("reserved.cwasm"),
        Layout::Compact => built!("compact.cwasm"),
    };
    #[allow(unsafe_code)]
    // SAFETY: the build script wrote these bytes with `Component::precompile`.
    let precompiled = unsafe { Component::from_precompiled(code, layout) };
    precompiled.or_else(|_| Component::compile(COMPONENT)).context("cannot start the built-in module")
}
