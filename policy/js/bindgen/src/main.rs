//! `usher-bindgen MODULE FOLDER` does what `wasm-bindgen --target web` does.
//!
//! Built from the workspace's lock file, it always matches the `wasm-bindgen` crate in the module,
//! and needs none of the HTTP and TLS crates that the whole command-line tool installs.

use std::env;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [module, folder] = arguments.as_slice() else {
        bail!("usage: usher-bindgen MODULE FOLDER");
    };
    Bindgen::new()
        .input_path(module)
        .out_name("usher")
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .omit_default_module_path(false)
        .generate(folder)
}
