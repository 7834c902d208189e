//! What to install, and in which order.

use k8s_openapi::Resource;
use k8s_openapi::api::admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration};
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::Serialize;
use serde_json::{Value, json};
use usher_runtime::requirements::AdmissionRequirements;

use crate::registration::managed_metadata;
use crate::{Bundle, Certificate, Endpoint, Error, FailurePolicy, KeyPairPem, Registration, Trust};
use crate::{cert_manager, certificate, deployment, metadata, namespace, rbac};

/// What the server does with a denial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It refuses the request.
    Enforce,
    /// It logs and counts the denial, and allows the request.
    Audit,
    /// It reports what it would deny or patch, and does neither.
    ReportOnly,
}

/// Who writes the webhooks into their two configurations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registrar {
    /// They are installed empty. The server fills them, and keeps them in step with the Policies.
    Server,
    /// They are installed whole, and the server may not change them.
    Static,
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
    /// How many pods.
    pub replicas: u16,
    /// The port that the pods listen on.
    pub port: u16,
    /// Whether the pods are on their node's network.
    pub host_network: bool,
    /// Who writes the webhooks.
    pub registrar: Registrar,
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
    /// An installation that enforces everywhere but in its own namespace, with a generated certificate
    /// and a static registration.
    pub fn new(namespace: String, image: String) -> Self {
        Self {
            excluded_namespaces: vec![namespace.clone()],
            namespace,
            image,
            url: None,
            replicas: 2,
            port: 8443,
            host_network: false,
            registrar: Registrar::Static,
            certificate: Certificate::Generated,
            failure_policy: None,
            mode: Mode::Enforce,
            bundle: None,
        }
    }

    /// Each object as JSON, in the order in which to apply them.
    pub fn objects(&self, requirements: &AdmissionRequirements) -> Result<Vec<String>, Error> {
        let mut objects = Objects(Vec::new());
        custom_resource_definitions()?.iter().try_for_each(|definition| objects.push(definition))?;
        if let Some(namespace) = namespace::namespace(self) {
            objects.push(&namespace)?;
        }
        self.add_rights(requirements, &mut objects)?;
        let trust = self.add_certificate(&mut objects)?;
        if self.url.is_none() {
            self.add_server(&mut objects)?;
        }
        match self.registrar {
            Registrar::Static => {
                let registration = self.registration(trust.ok_or(Error::UnknownAuthority)?);
                objects.push(&registration.mutating(requirements))?;
                objects.push(&registration.validating(requirements))?;
            }
            // First, so that `kubectl delete -f` takes them before the server, and a new server finds them.
            Registrar::Server => {
                let mut empty = Objects(Vec::new());
                empty.push(&MutatingWebhookConfiguration { metadata: managed_metadata(), webhooks: None })?;
                empty.push(&ValidatingWebhookConfiguration { metadata: managed_metadata(), webhooks: None })?;
                objects.0.splice(..0, empty.0);
            }
        }
        Ok(objects.0)
    }

    /// What to delete to remove usher, the webhooks first. It leaves out the definitions and the namespace,
    /// which would take people's own objects along.
    pub fn objects_to_remove(&self, requirements: &AdmissionRequirements) -> Result<Vec<String>, Error> {
        let mut removed = Vec::new();
        for json in self.objects(requirements)? {
            let object: Value = serde_json::from_str(&json)?;
            let (kind, metadata) = (&object["kind"], &object["metadata"]);
            if kind != CustomResourceDefinition::KIND && kind != Namespace::KIND {
                let mut name = json!({"name": metadata["name"]});
                if let Some(namespace) = metadata.get("namespace") {
                    name["namespace"] = namespace.clone();
                }
                removed.push(json!({"apiVersion": object["apiVersion"], "kind": kind, "metadata": name}));
            }
        }
        removed.sort_by_key(|object| object["apiVersion"] != ValidatingWebhookConfiguration::API_VERSION);
        Ok(removed.iter().map(Value::to_string).collect())
    }

    /// The user's own authority, if the server has to put it into the registration.
    pub(crate) fn mounted_ca(&self) -> Option<&[u8]> {
        match (&self.certificate, self.registrar) {
            (Certificate::Provided { ca }, Registrar::Server) => ca.as_deref(),
            _ => None,
        }
    }

    fn add_rights(&self, requirements: &AdmissionRequirements, objects: &mut Objects) -> Result<(), Error> {
        objects.push(&rbac::service_account(&self.namespace))?;
        objects.push(&rbac::cluster_role(requirements, self.registrar))?;
        objects.push(&rbac::cluster_role_binding(&self.namespace))?;
        if self.registrar == Registrar::Server {
            objects.push(&rbac::role(&self.namespace, &self.certificate))?;
            objects.push(&rbac::role_binding(&self.namespace))?;
        }
        Ok(())
    }

    /// Adds what provides the serving certificate, and tells how a static registration can trust that.
    fn add_certificate(&self, objects: &mut Objects) -> Result<Option<Trust>, Error> {
        if let Some(pem) = self.mounted_ca() {
            objects.push(&certificate::ca_config_map(&self.namespace, pem))?;
        }
        match &self.certificate {
            Certificate::SelfManaged => {
                objects.push(&certificate::empty_secret(&self.namespace))?;
                Ok(None)
            }
            Certificate::Provided { ca: Some(pem) } => Ok(Some(Trust::CaBundle(pem.clone()))),
            Certificate::Provided { ca: None } => Ok(Some(Trust::SystemRoots)),
            Certificate::Generated => {
                let generated = KeyPairPem::generate(certificate::dns_name(&self.namespace), None)?;
                objects.push(&generated.secret(&self.namespace))?;
                Ok(Some(Trust::CaBundle(generated.ca.into_bytes())))
            }
            Certificate::CertManager => {
                for object in cert_manager::objects(&self.namespace) {
                    objects.push(&object)?;
                }
                Ok(Some(cert_manager::trust(&self.namespace)))
            }
        }
    }

    fn add_server(&self, objects: &mut Objects) -> Result<(), Error> {
        if let Some(quota) = namespace::priority_quota(&self.namespace) {
            objects.push(&quota)?;
        }
        let mut bundle = Vec::new();
        if let Some(objects_of_bundle) = &self.bundle {
            for config_map in objects_of_bundle.config_maps(&self.namespace)? {
                objects.push(&config_map)?;
                bundle.extend(config_map.metadata.name);
            }
        }
        objects.push(&deployment::deployment(self, &bundle))?;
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

pub(crate) fn custom_resource_definitions() -> Result<Vec<Value>, Error> {
    let definitions = usher_manifest::Manifest::read(include_bytes!("definitions.yaml").into());
    if let Some(problem) = definitions.diagnostics().first() {
        return Err(Error::Definitions(problem.to_string()));
    }
    let labelled = |json: &str| {
        let mut definition: Value = serde_json::from_str(json)?;
        definition["metadata"]["labels"] = json!(metadata::labels());
        Ok(definition)
    };
    definitions.objects().iter().map(|definition| labelled(&definition.json)).collect()
}
