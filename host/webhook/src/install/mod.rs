//! The objects that install usher: as its own webhook, or as two Kubewarden policies.

mod access;
mod certificate;
mod kubewarden;
mod registration;
mod workload;

use serde_json::{Value, json};
use usher_runtime::Footprint;

pub use kubewarden::kubewarden_policies;

const NAME: &str = "usher";

/// Why the objects could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No key or certificate could be generated.
    #[error("cannot generate a certificate")]
    Certificate(#[from] rcgen::Error),
    /// The built-in definitions are not YAML.
    #[error("cannot read the built-in definitions: {0}")]
    Definitions(String),
    /// The bundle is larger than a ConfigMap can be.
    #[error("the bundle is too large for a ConfigMap; install without it, and apply its objects to the cluster")]
    BundleTooLarge,
}

/// Who provides the serving certificate.
#[derive(Clone, Debug)]
pub enum Certificate {
    /// A new authority and certificate, made now.
    Generated,
    /// cert-manager issues and renews it.
    CertManager,
    /// The user, with this authority as PEM, or with one that the API server trusts anyway.
    Provided(Option<Vec<u8>>),
}

/// What the API server does when usher does not answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailurePolicy {
    /// Refuse the request.
    Fail,
    /// Let it through.
    Ignore,
}

/// What to install.
#[derive(Clone, Debug)]
pub struct Installation {
    /// usher's own namespace.
    pub namespace: String,
    /// The container image.
    pub image: String,
    /// The base URL of a server outside the cluster. With one, nothing is deployed.
    pub url: Option<String>,
    /// Who provides the serving certificate.
    pub certificate: Certificate,
    /// For every webhook. Without one, those that can mutate or deny fail closed and the rest open.
    pub failure_policy: Option<FailurePolicy>,
    /// Whether the server only logs denials.
    pub audit: bool,
    /// Namespaces whose objects no webhook is sent, presets aside.
    pub excluded_namespaces: Vec<String>,
    /// The bundle as a JSON List, and the namespace of its presets that name none.
    pub bundle: Option<(String, String)>,
}

/// The objects in the order in which to apply them, and what they leave undone.
pub fn objects(installation: &Installation, footprint: &Footprint) -> Result<(Vec<String>, Vec<String>), Error> {
    let definitions = usher_manifest::Manifest::read(include_bytes!("definitions.yaml").into());
    if let Some(problem) = definitions.diagnostics().first() {
        return Err(Error::Definitions(problem.to_string()));
    }
    let labels = json!({"app.kubernetes.io/name": NAME, "pod-security.kubernetes.io/enforce": "restricted"});
    let mut objects = vec![
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": installation.namespace, "labels": labels}}),
    ];
    objects.extend(access::objects(installation, footprint));
    let (certificates, trust) = certificate::objects(installation)?;
    objects.extend(certificates);
    if installation.url.is_none() {
        objects.extend(workload::objects(installation)?);
    }
    objects.extend(registration::configurations(installation, footprint, &trust));
    let definitions = definitions.into_objects().into_iter().map(|definition| definition.json);
    let warnings = footprint.warnings.iter().cloned().chain(registration::unguarded(footprint)).collect();
    Ok((definitions.chain(objects.iter().map(Value::to_string)).collect(), warnings))
}

fn labels() -> Value {
    json!({"app.kubernetes.io/name": NAME})
}

/// An object with usher's labels. An empty namespace is cluster scope.
fn object([api_version, kind]: [&str; 2], namespace: &str, name: &str, mut body: Value) -> Value {
    body["apiVersion"] = api_version.into();
    body["kind"] = kind.into();
    body["metadata"] = json!({"name": name, "labels": labels()});
    if !namespace.is_empty() {
        body["metadata"]["namespace"] = namespace.into();
    }
    body
}
