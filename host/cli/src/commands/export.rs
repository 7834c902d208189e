//! `usher export`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::embedded;
use crate::exit::Exit;
use crate::output::json;
use crate::session::{Session, SharedFlags};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The folder to write to
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// With --bundle: where Kubewarden pulls usher.kubewarden.wasm from
    #[arg(long, value_name = "URL", default_value = "file:///usher.kubewarden.wasm")]
    kubewarden_module: String,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    anyhow::ensure!(shared.module.is_none(), "export writes the built-in module, and takes no --module");
    let policies =
        (!shared.bundle.is_empty()).then(|| kubewarden_policies(&arguments.kubewarden_module, shared)).transpose()?;
    let mut files = vec![
        ("usher.wasm", embedded::COMPONENT),
        ("usher.kubewarden.wasm", embedded::KUBEWARDEN_MODULE),
        ("wit/policy.wit", embedded::WIT),
        ("helm-plugin/plugin.yaml", include_bytes!("../../helm-plugin.yaml")),
    ];
    files.extend(policies.as_ref().map(|yaml| ("kubewarden-policies.yaml", yaml.as_bytes())));
    let checksums: String =
        files.iter().map(|(name, bytes)| format!("{:x}  {name}\n", Sha256::digest(bytes))).collect();
    for (name, bytes) in files.into_iter().chain([("SHA256SUMS", checksums.as_bytes())]) {
        let path = arguments.folder.join(name);
        let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(Exit::Done)
}

fn kubewarden_policies(module: &str, shared: &SharedFlags) -> Result<String> {
    let excluded = ["kube-system", "kubewarden"].map(String::from);
    let session = Session::open_for_install(shared)?;
    let footprint = session.runtime.webhook_footprint(&excluded)?;
    let bundle = session.bundle_objects();
    let mut objects = bundle.iter().map(|json| serde_json::from_str(json)).collect::<Result<Vec<Value>, _>>()?;
    // Kubewarden has no -n.
    for preset in
        objects.iter_mut().filter(|object| object["kind"] == "PodPreset" && object["metadata"]["namespace"].is_null())
    {
        preset["metadata"]["namespace"] = shared.namespace().into();
    }
    json::documents(
        usher_webhook::install::kubewarden_policies(module, &objects, &footprint, &excluded)
            .map(|policy| policy.to_string()),
    )
}
