//! `usher export`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use sha2::{Digest, Sha256};
use usher_install::{Kubewarden, PolicyServer};

use crate::embedded;
use crate::exit::Exit;
use crate::output::json;
use crate::session::registration::namespace_name as namespace;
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
    /// Kubewarden's own namespace, which is left out
    #[arg(long, value_name = "NAME", default_value_t = PolicyServer::default().namespace, value_parser = namespace)]
    kubewarden_namespace: String,
    /// The PolicyServer that will run the policies
    #[arg(long, value_name = "NAME", default_value_t = PolicyServer::default().name, value_parser = object_name)]
    policy_server: String,
    /// That server's ServiceAccount, which gets the rights for usher's look-ups
    #[arg(long, value_name = "NAME", default_value_t = PolicyServer::default().service_account, value_parser = object_name)]
    service_account: String,
    /// A namespace to leave out, beside kube-system and Kubewarden's own (repeatable)
    #[arg(long, value_name = "NAME", value_parser = namespace)]
    excluded_namespace: Vec<String>,
    /// Put the policies in monitor mode: they warn, and neither deny nor patch
    #[arg(long)]
    monitor: bool,
    /// Use the presets stored in the cluster too, and write their CustomResourceDefinitions
    #[arg(long)]
    stored_presets: bool,
}

/// Client-side apply keeps a copy of the object in an annotation, and those may come to this many bytes.
const CLIENT_SIDE_APPLY_LIMIT: usize = 256 << 10;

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
    if !shared.bundle.is_empty() || arguments.stored_presets {
        files.push(File::new("kubewarden-policies.yaml", kubewarden_objects(arguments, shared)?));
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

fn kubewarden_objects(arguments: &Arguments, shared: &SharedFlags) -> Result<String> {
    let session = Session::open_for_install(shared)?;
    let bundle = session.bundle_objects().iter().map(|json| serde_json::from_str(json)).collect::<Result<_, _>>()?;
    let mut kubewarden = Kubewarden::new(arguments.kubewarden_module.clone(), bundle);
    kubewarden.default_namespace = Some(session.namespace.clone()).filter(|namespace| namespace != "default");
    kubewarden.excluded_namespaces = arguments.excluded_namespaces();
    kubewarden.stored_presets = arguments.stored_presets;
    kubewarden.monitor = arguments.monitor;
    kubewarden.server = PolicyServer {
        name: arguments.policy_server.clone(),
        namespace: arguments.kubewarden_namespace.clone(),
        service_account: arguments.service_account.clone(),
    };
    let requirements = session.runtime.admission_requirements(&kubewarden.setup())?;
    let objects = kubewarden.objects(&requirements)?;

    let mut printer = Printer::stderr();
    requirements.warnings.iter().for_each(|warning| printer.headline(WARNING, "warning", warning));
    if objects.iter().any(|json| json.len() > CLIENT_SIDE_APPLY_LIMIT) {
        printer.headline(WARNING, "warning", "a policy is over 256 KiB, so it takes `kubectl apply --server-side`");
    }
    printer.finish()?;
    json::documents(objects)
}

impl Arguments {
    fn excluded_namespaces(&self) -> Vec<String> {
        let always = ["kube-system".into(), self.kubewarden_namespace.clone()];
        BTreeSet::from_iter(always.into_iter().chain(self.excluded_namespace.clone())).into_iter().collect()
    }
}

fn object_name(name: &str) -> Result<String, &'static str> {
    name.split('.').try_for_each(|label| namespace(label).map(drop)).map(|()| name.into())
}
