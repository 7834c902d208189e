//! What to install, and in which order.

use k8s_openapi::api::core::v1::Namespace;
use serde::Serialize;
use usher_runtime::requirements::AdmissionRequirements;

use crate::certificate::{GeneratedCertificate, dns_name};
use crate::metadata::cluster_scoped;
use crate::{Certificate, Endpoint, Error, FailurePolicy, Registration, Trust, cert_manager, deployment, rbac};

/// What the server does with a denial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// It refuses the request.
    Enforce,
    /// It logs and counts the denial, and allows the request.
    Audit,
}

/// The objects that the server loads from a ConfigMap.
#[derive(Clone, Debug)]
pub struct Bundle {
    /// A v1 List, as JSON.
    pub list: String,
    /// The namespace of the presets that name none.
    pub default_namespace: String,
}

/// How to install usher as its own webhook.
#[derive(Clone, Debug)]
#[non_exhaustive]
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
    /// What the server does with a denial.
    pub mode: Mode,
    /// Namespaces whose requests are not sent, except to the webhooks that ask for all namespaces.
    pub excluded_namespaces: Vec<String>,
    /// What the server loads beside the objects of the cluster.
    pub bundle: Option<Bundle>,
}

/// Objects of any kinds, each as JSON.
struct Objects(Vec<String>);

impl Objects {
    fn push(&mut self, object: &impl Serialize) -> Result<(), Error> {
        self.0.push(serde_json::to_string(object)?);
        Ok(())
    }
}

impl Installation {
    /// An installation that enforces everywhere but in its own namespace, with a generated certificate.
    pub fn new(namespace: String, image: String) -> Self {
        Self {
            excluded_namespaces: vec![namespace.clone()],
            namespace,
            image,
            url: None,
            certificate: Certificate::Generated,
            failure_policy: None,
            mode: Mode::Enforce,
            bundle: None,
        }
    }

    /// Each object as JSON, in the order in which to apply them.
    pub fn objects(&self, requirements: &AdmissionRequirements) -> Result<Vec<String>, Error> {
        let mut objects = Objects(custom_resource_definitions()?);
        objects.push(&self.restricted_namespace())?;
        objects.push(&rbac::service_account(&self.namespace))?;
        objects.push(&rbac::cluster_role(requirements))?;
        objects.push(&rbac::cluster_role_binding(&self.namespace))?;
        let trust = self.add_certificate(&mut objects)?;
        if self.url.is_none() {
            self.add_server(&mut objects)?;
        }
        let registration = self.registration(trust);
        objects.push(&registration.mutating(requirements))?;
        objects.push(&registration.validating(requirements))?;
        Ok(objects.0)
    }

    fn restricted_namespace(&self) -> Namespace {
        let mut metadata = cluster_scoped(&self.namespace);
        let labels = metadata.labels.get_or_insert_default();
        labels.insert("pod-security.kubernetes.io/enforce".into(), "restricted".into());
        Namespace { metadata, ..Default::default() }
    }

    /// Adds what provides the serving certificate, and tells how the API server comes to trust that.
    fn add_certificate(&self, objects: &mut Objects) -> Result<Trust, Error> {
        match &self.certificate {
            Certificate::Provided { ca: Some(pem) } => Ok(Trust::CaBundle(pem.clone())),
            Certificate::Provided { ca: None } => Ok(Trust::SystemRoots),
            Certificate::Generated => {
                let generated = GeneratedCertificate::new(dns_name(&self.namespace))?;
                objects.push(&generated.secret(&self.namespace))?;
                Ok(Trust::CaBundle(generated.ca.into_bytes()))
            }
            Certificate::CertManager => {
                for object in cert_manager::objects(&self.namespace) {
                    objects.push(&object)?;
                }
                Ok(cert_manager::trust(&self.namespace))
            }
        }
    }

    fn add_server(&self, objects: &mut Objects) -> Result<(), Error> {
        if let Some(bundle) = &self.bundle {
            objects.push(&deployment::config_map(&self.namespace, bundle)?)?;
        }
        objects.push(&deployment::deployment(self))?;
        objects.push(&deployment::service(&self.namespace))?;
        objects.push(&deployment::disruption_budget(&self.namespace))
    }

    fn registration(&self, trust: Trust) -> Registration {
        Registration {
            endpoint: match &self.url {
                Some(url) => Endpoint::Url(url.clone()),
                None => Endpoint::Service { namespace: self.namespace.clone() },
            },
            trust,
            failure_policy: self.failure_policy,
            mode: self.mode,
            excluded_namespaces: self.excluded_namespaces.clone(),
        }
    }
}

fn custom_resource_definitions() -> Result<Vec<String>, Error> {
    let definitions = usher_manifest::Manifest::read(include_bytes!("definitions.yaml").into());
    if let Some(problem) = definitions.diagnostics().first() {
        return Err(Error::Definitions(problem.to_string()));
    }
    Ok(definitions.into_objects().into_iter().map(|definition| definition.json).collect())
}
