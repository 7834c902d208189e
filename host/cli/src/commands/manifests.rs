//! `usher manifests`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use usher_install::{Bundle, Certificate, FailurePolicy, Installation, Mode};
use usher_runtime::requirements::{Deployment, Host};

use crate::exit::Exit;
use crate::input;
use crate::output::ObjectFormat;
use crate::session::{Session, SharedFlags};
use crate::terminal::{Printer, WARNING};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Point the webhooks at a server outside the cluster, and deploy nothing
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// The authority that signed your own serving certificate, as PEM [default: generate both]
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Have cert-manager issue the certificate
    #[arg(long, conflicts_with_all = ["ca", "url"])]
    cert_manager: bool,
    /// The container image
    #[arg(long, default_value = concat!("usher:", env!("CARGO_PKG_VERSION")))]
    image: String,
    /// The namespace to run in
    #[arg(long, value_name = "NAME", default_value = "usher-system")]
    install_namespace: String,
    /// Another namespace to leave out, beside that one and kube-system (repeatable)
    #[arg(long, value_name = "NAME")]
    excluded_namespace: Vec<String>,
    /// What every webhook does when usher is down [default: fail if it mutates or can deny, else ignore]
    #[arg(long, value_name = "POLICY", ignore_case = true)]
    failure_policy: Option<OnFailure>,
    /// Run the server in audit mode
    #[arg(long)]
    audit: bool,
    /// How to print the objects
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: ObjectFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum OnFailure {
    Fail,
    Ignore,
}

impl From<OnFailure> for FailurePolicy {
    fn from(policy: OnFailure) -> Self {
        match policy {
            OnFailure::Fail => Self::Fail,
            OnFailure::Ignore => Self::Ignore,
        }
    }
}

pub(crate) fn run(arguments: Arguments, shared: &SharedFlags) -> Result<Exit> {
    ensure!(arguments.url.as_ref().is_none_or(|url| url.starts_with("https://")), "--url must start with https://");
    let session = Session::open_for_install(shared)?;
    let deployment = Deployment { host: Host::Webhook, excluded_namespaces: arguments.excluded_namespaces() };
    let requirements = session.runtime.admission_requirements(&deployment)?;
    let certificate = arguments.certificate()?;

    let mut installation = Installation::new(arguments.install_namespace, arguments.image);
    installation.url = arguments.url;
    installation.certificate = certificate;
    installation.failure_policy = arguments.failure_policy.map(FailurePolicy::from);
    installation.mode = if arguments.audit { Mode::Audit } else { Mode::Enforce };
    installation.excluded_namespaces = deployment.excluded_namespaces;
    let bundle = session.bundle_objects();
    if !bundle.is_empty() {
        installation.bundle = Some(Bundle { list: input::json_list(bundle), default_namespace: session.namespace });
    }
    let objects = installation.objects(&requirements)?;

    let mut printer = Printer::stderr();
    requirements.warnings.iter().for_each(|warning| printer.headline(WARNING, "warning", warning));
    printer.finish()?;
    arguments.output.print(objects)?;
    Ok(Exit::Done)
}

impl Arguments {
    fn excluded_namespaces(&self) -> Vec<String> {
        let mut namespaces = vec!["kube-system".into(), self.install_namespace.clone()];
        namespaces.extend_from_slice(&self.excluded_namespace);
        namespaces.dedup();
        namespaces
    }

    fn certificate(&self) -> Result<Certificate> {
        Ok(match &self.ca {
            Some(path) => Certificate::Provided { ca: Some(read_ca(path)?) },
            None if self.cert_manager => Certificate::CertManager,
            None if self.url.is_some() => Certificate::Provided { ca: None },
            None => Certificate::Generated,
        })
    }
}

fn read_ca(path: &Path) -> Result<Vec<u8>> {
    let pem = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        pem.contains("-----BEGIN CERTIFICATE-----") && !pem.contains("PRIVATE KEY"),
        "{} must hold PEM certificates, and no key",
        path.display()
    );
    Ok(pem.into_bytes())
}
