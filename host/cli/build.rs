//! Builds the Wasm module, wraps it as a component and precompiles that, for the binary to embed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use usher_runtime::{Component, Layout};

const TARGET: &str = "wasm32-unknown-unknown";

const CODEGEN: [&str; 4] = [
    "-Ctarget-feature=+simd128",
    // These three make the module smaller and no slower: its loops are short, and the linker pads every index.
    "-Cllvm-args=-unroll-max-count=1",
    "-Cno-vectorize-loops",
    "-Clink-arg=--compress-relocations",
];

/// Fills the module's waPC imports, so that the component has none. No WIT export reaches them.
const WAPC_ADAPTER: &str = r#"(module
    (func (export "__guest_request") (param i32 i32) unreachable)
    (func (export "__guest_response") (param i32 i32) unreachable)
    (func (export "__guest_error") (param i32 i32) unreachable)
    (func (export "__console_log") (param i32 i32) unreachable)
    (func (export "__host_call") (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32) unreachable)
    (func (export "__host_response") (param i32) unreachable)
    (func (export "__host_response_len") (result i32) unreachable)
    (func (export "__host_error") (param i32) unreachable)
    (func (export "__host_error_len") (result i32) unreachable))"#;

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("host/cli is not in its workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in [
        "wit",
        "policy/json",
        "policy/memory",
        "policy/core/src",
        "policy/core/Cargo.toml",
        "policy/module",
        "Cargo.toml",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    if !has_target()? {
        println!("cargo::error=usher needs the {TARGET} target: run `rustup target add {TARGET}`");
        return Ok(());
    }
    fs::write(out.join("wit_files.rs"), wit_files(&root.join("wit"))?)?;
    let module = build_module(root, &out)?;
    let adapter = wat::parse_str(WAPC_ADAPTER)?;
    let component = wit_component::ComponentEncoder::default()
        .validate(true)
        .module(&module)?
        .adapter("wapc", &adapter)?
        .encode()?;
    println!("cargo::rustc-env=USHER_MODULE_SHA256={:x}", Sha256::digest(&component));
    fs::write(out.join("usher.kubewarden.wasm"), module)?;
    if fs::read(out.join("usher.wasm")).is_ok_and(|built| built == component) {
        return Ok(());
    }
    for (layout, file) in [(Layout::Reserved, "reserved.cwasm"), (Layout::Compact, "compact.cwasm")] {
        // Where there is no compiler for the target, the binary compiles the component when it starts.
        let code = Component::precompile(&component, &env::var("TARGET")?, layout).unwrap_or_else(|error| {
            println!("cargo::warning=the component is not precompiled: {:#}", anyhow::Error::from(error));
            Vec::new()
        });
        fs::write(out.join(file), code)?;
    }
    Ok(fs::write(out.join("usher.wasm"), component)?)
}

/// A Rust expression for the name and the bytes of each file in `folder`.
fn wit_files(folder: &Path) -> Result<String> {
    let mut entries = Vec::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        if file.path().extension().is_some_and(|extension| extension == "wit") {
            entries.push(format!("({:?}, include_bytes!({:?}))", file.file_name(), file.path()));
        }
    }
    entries.sort();
    Ok(format!("&[{}]", entries.join(", ")))
}

fn rustc_print(what: &str) -> Result<String> {
    let output = Command::new(env::var("RUSTC")?).args(["--print", what, "--target", TARGET]).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

fn has_target() -> Result<bool> {
    Ok(Path::new(&rustc_print("target-libdir")?).is_dir())
}

fn build_module(root: &Path, out: &Path) -> Result<Vec<u8>> {
    // OUT_DIR is <target>/<profile>/build/<package>/out. Sharing a folder beside the profile lets
    // build, test and clippy reuse one module, without waiting for the outer cargo's lock.
    let target_dir = out.ancestors().nth(4).unwrap_or(out).join("module");
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let mut flags: Vec<_> = CODEGEN.map(String::from).into();
    // Paths reach the module in panic messages, and would make its bytes depend on the machine.
    let registries =
        cargo_home.and_then(|home| fs::read_dir(home.join("registry/src")).ok()).into_iter().flatten().flatten();
    flags.extend(registries.map(|registry| format!("--remap-path-prefix={}=/crates", registry.path().display())));
    flags.push(format!("--remap-path-prefix={}=/rust", rustc_print("sysroot")?));
    let status = Command::new(env::var("CARGO")?)
        .args([
            "build",
            "--locked",
            "--package",
            "usher-module",
            "--profile",
            "wasm",
            "--target",
            TARGET,
            "--target-dir",
        ])
        .arg(&target_dir)
        .current_dir(root)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env("CARGO_INCREMENTAL", "0")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_BUILD_BUILD_DIR")
        .status()?;
    ensure!(status.success(), "the module did not build");
    Ok(fs::read(target_dir.join(TARGET).join("wasm/usher_module.wasm"))?)
}
