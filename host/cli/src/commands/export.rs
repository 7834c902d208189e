//! `usher export`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::Value;
use sha2::{Digest, Sha256};
use usher_install::Kubewarden;
use usher_runtime::requirements::{Deployment, Host};

use crate::embedded;
use crate::exit::Exit;
use crate::output::json;
use crate::session::{Session, SharedFlags};
use crate::terminal::{Printer, WARNING};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The folder to write to
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// With --bundle: where Kubewarden pulls usher.kubewarden.wasm from
    #[arg(long, value_name = "URL", default_value = "file:///usher.kubewarden.wasm")]
    kubewarden_module: String,
}

struct File {
    /// Relative to the folder.
    name: String,
    contents: Vec<u8>,
}

impl File {
    fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), contents: contents.into() }
    }
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    anyhow::ensure!(shared.module.is_none(), "export writes the built-in module, and takes no --module");
    let mut files = vec![
        File::new("usher.wasm", embedded::COMPONENT),
        File::new("usher.kubewarden.wasm", embedded::KUBEWARDEN_MODULE),
    ];
    files.extend(embedded::WIT_FILES.iter().map(|&(name, contents)| File::new(format!("wit/{name}"), contents)));
    files.push(File::new("helm-plugin/plugin.yaml", include_bytes!("../../helm-plugin.yaml")));
    if !shared.bundle.is_empty() {
        files.push(File::new("kubewarden-policies.yaml", kubewarden_policies(&arguments.kubewarden_module, shared)?));
    }
    let checksums: String =
        files.iter().map(|file| format!("{:x}  {}\n", Sha256::digest(&file.contents), file.name)).collect();
    files.push(File::new("SHA256SUMS", checksums));
    for file in files {
        let path = arguments.folder.join(file.name);
        let folder = path.parent().unwrap_or(&arguments.folder);
        std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::write(&path, file.contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(Exit::Done)
}

fn kubewarden_policies(module: &str, shared: &SharedFlags) -> Result<String> {
    let session = Session::open_for_install(shared)?;
    let excluded_namespaces = vec!["kube-system".into(), "kubewarden".into()];
    let deployment = Deployment { host: Host::Kubewarden, excluded_namespaces };
    let requirements = session.runtime.admission_requirements(&deployment)?;
    let mut printer = Printer::stderr();
    requirements.warnings.iter().for_each(|warning| printer.headline(WARNING, "warning", warning));
    printer.finish()?;

    let mut bundle = Vec::new();
    for json in session.bundle_objects() {
        let mut object: Value = serde_json::from_str(&json)?;
        // Kubewarden has no -n.
        if object["kind"] == "PodPreset" && object["metadata"]["namespace"].is_null() {
            object["metadata"]["namespace"] = shared.namespace().into();
        }
        bundle.push(object);
    }
    let mut kubewarden = Kubewarden::new(module.into(), bundle);
    kubewarden.excluded_namespaces = deployment.excluded_namespaces;
    let policies = kubewarden.policies(&requirements);
    json::documents(policies.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?)
}
