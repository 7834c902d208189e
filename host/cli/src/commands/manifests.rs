//! `usher manifests`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use usher_install::{Bundle, Certificate, FailurePolicy, Installation, Registrar};
use usher_runtime::requirements::{Host, HostSetup, Purpose};

use crate::exit::Exit;
use crate::input;
use crate::output::ObjectFormat;
use crate::session::registration::{OnFailure, namespace_name};
use crate::session::{self, Session, SharedFlags};
use crate::terminal::{MARGIN, Printer, WARNING};

/// It names no registry, so it suits only a node that has the image already.
const DEFAULT_IMAGE: &str = concat!("usher:", env!("CARGO_PKG_VERSION"));

#[derive(Args)]
pub(crate) struct Arguments {
    /// Point the webhooks at a server outside the cluster, and omit the Deployment
    #[arg(long, value_name = "URL", value_parser = webhook_url)]
    url: Option<String>,
    /// The CA certificate that signed your own serving certificate, as PEM [default: usher makes and renews its own]
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Have cert-manager issue the certificate
    #[arg(long, conflicts_with_all = ["ca", "url"])]
    cert_manager: bool,
    /// The container image
    #[arg(long, default_value = DEFAULT_IMAGE, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    image: String,
    /// The namespace to run in
    #[arg(long, value_name = "NAME", default_value = "usher-system", value_parser = namespace_name)]
    install_namespace: String,
    /// A namespace to leave out, in addition to kube-system and usher's own (repeatable)
    #[arg(long, value_name = "NAME", value_parser = namespace_name)]
    excluded_namespace: Vec<String>,
    /// Refuse or admit requests while usher is down [default for pods: `fail`]
    #[arg(long, value_name = "POLICY", ignore_case = true)]
    failure_policy: Option<OnFailure>,
    /// Patch pods, but warn instead of denying
    #[arg(long)]
    audit: bool,
    /// Change nothing: only report what would be patched or denied
    #[arg(long, conflicts_with = "audit")]
    report_only: bool,
    /// How many pods to run
    #[arg(long, value_name = "COUNT", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    replicas: u16,
    /// The pods' port. A private GKE control plane can reach only 443 and 10250
    #[arg(long, default_value_t = 8443, value_parser = clap::value_parser!(u16).range(1..))]
    port: u16,
    /// Run the pods on their nodes' network, for a control plane that cannot reach pods
    #[arg(long)]
    host_network: bool,
    /// Print complete webhook configurations, and give usher no right to change them. Needs --cert-manager or --ca
    #[arg(long)]
    static_registration: bool,
    /// Print the objects to pass to kubectl delete. The namespace and the CustomResourceDefinitions are kept
    #[arg(long)]
    uninstall: bool,
    /// Print only the ClusterRole for people who use --live or take snapshots
    #[arg(long)]
    reader_role: bool,
    /// Validate the bundle, and print it as a single file for the Helm chart
    #[arg(long, conflicts_with_all = ["reader_role", "uninstall"])]
    bundle_only: bool,
    /// How to print the objects
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: ObjectFormat,
}

pub(crate) fn run(arguments: Arguments, shared: &SharedFlags) -> Result<Exit> {
    ensure!(
        !arguments.static_registration || arguments.cert_manager || arguments.ca.is_some() || arguments.url.is_some(),
        "--static-registration needs --cert-manager or --ca"
    );
    if arguments.reader_role {
        return print_reader_role(arguments.output, shared);
    }
    let session = Session::open_for_install(shared)?;
    let bundle = session.bundle_objects();
    let mut printer = Printer::stderr();
    if session.bundles_a_namespace() && !arguments.uninstall {
        let warning = "the bundle holds a Namespace, so the webhook would ignore its real labels; take it out";
        printer.headline(WARNING, "warning", warning);
    }
    if arguments.bundle_only {
        ensure!(!bundle.is_empty(), "--bundle-only needs a bundle; name it with --bundle");
        if let Some(namespace) = &shared.namespace {
            let warning = format!("the file does not record -n; give Helm --set bundleNamespace={namespace}");
            printer.headline(WARNING, "warning", &warning);
        }
        printer.finish()?;
        return arguments.output.print(bundle).map(|()| Exit::Done);
    }
    let setup = HostSetup { host: Host::Webhook, excluded_namespaces: arguments.excluded_namespaces() };
    let requirements = session.runtime.admission_requirements(&setup)?;
    let certificate = arguments.certificate()?;

    let mut installation = Installation::new(arguments.install_namespace, arguments.image);
    let is_static = arguments.static_registration || arguments.url.is_some();
    installation.registrar = if is_static { Registrar::Static } else { Registrar::Server };
    (installation.replicas, installation.port, installation.host_network) =
        (arguments.replicas, arguments.port, arguments.host_network);
    installation.url = arguments.url;
    installation.certificate = certificate;
    installation.failure_policy = arguments.failure_policy.map(FailurePolicy::from);
    installation.mode = session::registration::mode(arguments.audit, arguments.report_only);
    installation.excluded_namespaces = setup.excluded_namespaces;
    if !bundle.is_empty() {
        installation.bundle = Some(Bundle { list: input::json_list(bundle), default_namespace: session.namespace });
    }
    if arguments.uninstall {
        return arguments.output.print(installation.objects_to_remove(&requirements)?).map(|()| Exit::Done);
    }
    let objects = installation.objects(&requirements)?;

    requirements.warnings.iter().for_each(|warning| printer.headline(WARNING, "warning", warning));
    if installation.url.is_none() && installation.bundle.is_none() {
        printer.headline(
            MARGIN,
            "note",
            "you gave no --bundle. If a bundle is installed, these manifests remove it from usher",
        );
    }
    if installation.url.is_none() && installation.image == DEFAULT_IMAGE {
        printer.headline(
            MARGIN,
            "note",
            &format!("{DEFAULT_IMAGE} is not a public image; push it to your registry, and pass it with --image"),
        );
    }
    if installation.url.is_some() && (arguments.audit || arguments.report_only) {
        let flag = if arguments.audit { "--audit" } else { "--report-only" };
        printer.headline(WARNING, "warning", &format!("with --url, you must also start `usher serve` with {flag}"));
    }
    printer.finish()?;
    arguments.output.print(objects)?;
    Ok(Exit::Done)
}

fn print_reader_role(format: ObjectFormat, shared: &SharedFlags) -> Result<Exit> {
    let runtime = session::runtime(shared, session::LIMITS)?;
    let readings = [Purpose::Admission, Purpose::Placement, Purpose::Snapshot, Purpose::Comparison, Purpose::Audit]
        .map(|purpose| runtime.reads(purpose));
    let role = usher_install::reader_role(&readings.into_iter().collect::<Result<Vec<_>, _>>()?);
    format.print([serde_json::to_string(&role)?]).map(|()| Exit::Done)
}

impl Arguments {
    fn excluded_namespaces(&self) -> Vec<String> {
        let mut namespaces = vec!["kube-system".into(), self.install_namespace.clone()];
        // cert-manager has to be able to start while usher waits for its certificate.
        namespaces.extend(self.cert_manager.then(|| "cert-manager".into()));
        namespaces.extend_from_slice(&self.excluded_namespace);
        let mut seen = std::collections::HashSet::new();
        namespaces.retain(|name: &String| seen.insert(name.clone()));
        namespaces
    }

    fn certificate(&self) -> Result<Certificate> {
        Ok(match &self.ca {
            Some(path) => Certificate::Provided { ca: Some(read_ca(path)?) },
            None if self.cert_manager => Certificate::CertManager,
            None if self.url.is_some() => Certificate::Provided { ca: None },
            None => Certificate::SelfManaged,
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

/// As `ValidateWebhookURL`.
fn webhook_url(text: &str) -> Result<String, &'static str> {
    if !text.starts_with("https://") {
        return Err("it must start with https://");
    }
    let url: http::Uri = text.parse().map_err(|_| "it needs a host, optionally with a numeric port")?;
    let authority = url.authority().filter(|authority| !authority.host().is_empty()).ok_or("it needs a host")?;
    match authority.as_str().strip_prefix(authority.host()) {
        None => Err("it may not name a user"),
        Some(port) if !port.is_empty() && authority.port_u16().is_none() => Err("its port must be a number"),
        Some(_) if text.contains(['?', '#']) => Err("it may not have a query or a fragment"),
        Some(_) => Ok(text.into()),
    }
}
