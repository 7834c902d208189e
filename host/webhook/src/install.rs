//! The first release's way to make the install objects, from a [`Footprint`].
//!
//! New code uses the crate `usher-install`, which renders the requirements of any module.

use serde_json::{Value, json};
use usher_install::{Bundle, Kubewarden, Mode};
pub use usher_install::{Error, FailurePolicy};
use usher_runtime::requirements::{AdmissionRequirements, Host, HostSetup, KubewardenSetup};
use usher_runtime::{Footprint, Phase};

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

/// What to install. [`usher_install::Installation`] documents the fields further.
#[derive(Clone, Debug)]
pub struct Installation {
    /// usher's own namespace.
    pub namespace: String,
    /// The container image.
    pub image: String,
    /// The base URL of a server outside the cluster.
    pub url: Option<String>,
    /// Who provides the serving certificate.
    pub certificate: Certificate,
    /// For every webhook.
    pub failure_policy: Option<FailurePolicy>,
    /// Whether the server only logs denials.
    pub audit: bool,
    /// Namespaces whose objects no webhook is sent, presets aside.
    pub excluded_namespaces: Vec<String>,
    /// The bundle as a JSON List, and the namespace of its presets that name none.
    pub bundle: Option<(String, String)>,
}

impl From<Installation> for usher_install::Installation {
    fn from(old: Installation) -> Self {
        let mut new = Self::new(old.namespace, old.image);
        new.url = old.url;
        new.certificate = match old.certificate {
            Certificate::Generated => usher_install::Certificate::Generated,
            Certificate::CertManager => usher_install::Certificate::CertManager,
            Certificate::Provided(ca) => usher_install::Certificate::Provided { ca },
        };
        new.failure_policy = old.failure_policy;
        new.mode = if old.audit { Mode::Audit } else { Mode::Enforce };
        new.excluded_namespaces = old.excluded_namespaces;
        new.bundle = old.bundle.map(|(list, default_namespace)| Bundle { list, default_namespace });
        new
    }
}

/// The objects in the order in which to apply them, and what they leave undone.
pub fn objects(installation: &Installation, footprint: &Footprint) -> Result<(Vec<String>, Vec<String>), Error> {
    let setup = HostSetup { host: Host::Webhook, excluded_namespaces: installation.excluded_namespaces.clone() };
    let requirements = AdmissionRequirements::of_first_release(footprint, &setup);
    let objects = usher_install::Installation::from(installation.clone()).objects(&requirements)?;
    Ok((objects, requirements.warnings))
}

/// One mutating policy, and one that validates after all mutation. `module` is where Kubewarden pulls it from.
pub fn kubewarden_policies(
    module: &str,
    bundle: &[Value],
    footprint: &Footprint,
    excluded_namespaces: &[String],
) -> [Value; 2] {
    let host = Host::Kubewarden(KubewardenSetup { stored_presets: true });
    let setup = HostSetup { host, excluded_namespaces: excluded_namespaces.into() };
    let requirements = AdmissionRequirements::of_first_release(footprint, &setup);
    let mut kubewarden = Kubewarden::new(module.into(), bundle.into());
    kubewarden.excluded_namespaces = setup.excluded_namespaces;
    [Phase::Mutate, Phase::Validate].map(|phase| json!(kubewarden.policy(phase, &requirements)))
}
