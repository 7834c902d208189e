//! `usher manifests`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use usher_webhook::install::{self, Certificate, FailurePolicy, Installation};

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

pub(crate) fn run(arguments: Arguments, shared: &SharedFlags) -> Result<Exit> {
    ensure!(arguments.url.as_ref().is_none_or(|url| url.starts_with("https://")), "--url must start with https://");
    let mut excluded_namespaces =
        [vec!["kube-system".into(), arguments.install_namespace.clone()], arguments.excluded_namespace].concat();
    excluded_namespaces.dedup();
    let session = Session::open_for_install(shared)?;
    let footprint = session.runtime.webhook_footprint(&excluded_namespaces)?;
    let bundle = session.bundle_objects();
    let authority = arguments.ca.as_ref().map(|path| {
        let pem = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            pem.contains("-----BEGIN CERTIFICATE-----") && !pem.contains("PRIVATE KEY"),
            "{} must hold PEM certificates, and no key",
            path.display()
        );
        Ok(pem.into_bytes())
    });
    let installation = Installation {
        certificate: match authority.transpose()? {
            None if arguments.cert_manager => Certificate::CertManager,
            None if arguments.url.is_none() => Certificate::Generated,
            authority => Certificate::Provided(authority),
        },
        namespace: arguments.install_namespace,
        image: arguments.image,
        url: arguments.url,
        failure_policy: arguments.failure_policy.map(|policy| match policy {
            OnFailure::Fail => FailurePolicy::Fail,
            OnFailure::Ignore => FailurePolicy::Ignore,
        }),
        audit: arguments.audit,
        excluded_namespaces,
        bundle: (!bundle.is_empty()).then(|| (input::json_list(bundle), shared.namespace().into())),
    };
    let (objects, warnings) = install::objects(&installation, &footprint)?;
    let mut printer = Printer::stderr();
    warnings.iter().for_each(|warning| printer.headline(WARNING, "warning", warning));
    printer.finish()?;
    arguments.output.print(objects)?;
    Ok(Exit::Done)
}
