//! The module that the build script made.

use std::path::Path;

use anyhow::{Context, Result};
use usher_runtime::{Component, Layout, PageAligned};

macro_rules! built {
    ($file:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $file))
    };
}

pub(crate) const VERSION: &str =
    concat!(env!("CARGO_PKG_VERSION"), " (module sha256:", env!("USHER_MODULE_SHA256"), ")");

pub(crate) static COMPONENT: &[u8] = built!("usher.wasm");
pub(crate) static KUBEWARDEN_MODULE: &[u8] = built!("usher.kubewarden.wasm");

/// The name and the bytes of each file in `wit/`.
pub(crate) static WIT_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/wit_files.rs"));

static RESERVED_CODE: &PageAligned<[u8]> = &PageAligned(*built!("reserved.cwasm"));
static COMPACT_CODE: &PageAligned<[u8]> = &PageAligned(*built!("compact.cwasm"));

/// The component in `file`, or else the built-in one.
pub(crate) fn component(file: Option<&Path>) -> Result<Component> {
    if let Some(file) = file {
        let compile = || anyhow::Ok(Component::compile(&std::fs::read(file)?)?);
        return compile().with_context(|| format!("cannot load the module {}", file.display()));
    }
    let layout = Layout::for_this_process();
    let code = match layout {
        Layout::Reserved => RESERVED_CODE,
        Layout::Compact => COMPACT_CODE,
    };
    #[allow(unsafe_code)]
    // SAFETY: the build script wrote these bytes with `Component::precompile`.
    let precompiled = unsafe { Component::from_static(code, layout) };
    // The code is precompiled for a baseline CPU, which an older one does not reach.
    precompiled.or_else(|_| Component::compile(COMPONENT)).context("cannot start the built-in module")
}
