//! A bundle as Kubewarden's ClusterAdmissionPolicy objects, with the rights and definitions that they need.

mod policy;
mod rights;

pub use policy::ClusterAdmissionPolicy;
use serde_json::{Value, json};
use usher_runtime::requirements::{AdmissionRequirements, Host, HostSetup, KubewardenSetup};

use crate::Error;
use crate::installation::custom_resource_definitions;

/// Kubewarden's controller writes all the policies of one server into one ConfigMap.
const CONFIG_MAP_LIMIT: usize = 1 << 20;

/// How to install usher as Kubewarden policies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kubewarden {
    /// Where Kubewarden pulls the module from.
    pub module: String,
    /// The bundle's objects, which become the policies' settings.
    pub bundle: Vec<Value>,
    /// The namespace of those objects that name none. Without one it is `default`.
    pub default_namespace: Option<String>,
    /// Namespaces whose requests are not sent.
    pub excluded_namespaces: Vec<String>,
    /// Whether the presets that are stored in the cluster count too.
    pub stored_presets: bool,
    /// Whether the policies only warn, and neither deny nor patch.
    pub monitor: bool,
    /// What runs the policies.
    pub server: PolicyServer,
}

/// One of Kubewarden's PolicyServer objects. The default is the one that its chart installs.
#[derive(Clone, Debug)]
pub struct PolicyServer {
    /// The object's name.
    pub name: String,
    /// Kubewarden's namespace.
    pub namespace: String,
    /// The ServiceAccount that its pods run as.
    pub service_account: String,
}

impl Default for PolicyServer {
    fn default() -> Self {
        Self { name: "default".into(), namespace: "kubewarden".into(), service_account: "policy-server".into() }
    }
}

impl Kubewarden {
    /// Policies that enforce in every namespace, on the default policy server.
    pub fn new(module: String, bundle: Vec<Value>) -> Self {
        Self {
            module,
            bundle,
            default_namespace: None,
            excluded_namespaces: Vec::new(),
            stored_presets: false,
            monitor: false,
            server: PolicyServer::default(),
        }
    }

    /// What to ask the module's requirements for.
    pub fn setup(&self) -> HostSetup {
        HostSetup {
            host: Host::Kubewarden(KubewardenSetup { stored_presets: self.stored_presets }),
            excluded_namespaces: self.excluded_namespaces.clone(),
        }
    }

    /// Each object as JSON, in the order in which to apply them. The rights come before the policies, since
    /// a list that is forbidden never returns.
    pub fn objects(&self, requirements: &AdmissionRequirements) -> Result<Vec<String>, Error> {
        let policies = self.policies(requirements).iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        let bytes: usize = policies.iter().map(|json| size_as_go_writes_it(json)).sum();
        if bytes > CONFIG_MAP_LIMIT {
            return Err(Error::TooLargeForKubewarden { policies: policies.len(), kibibytes: bytes.div_ceil(1024) });
        }
        let is_listed = |definition: &&Value| {
            let (group, plural) = (&definition["spec"]["group"], &definition["spec"]["names"]["plural"]);
            requirements.lists.iter().any(|list| *group == list.group_kind().group && *plural == list.plural)
        };
        let definitions = custom_resource_definitions()?;
        let mut objects: Vec<_> = definitions.iter().filter(is_listed).cloned().collect();
        objects.extend([json!(rights::cluster_role(requirements)), json!(rights::cluster_role_binding(&self.server))]);
        Ok(objects.iter().map(Value::to_string).chain(policies).collect())
    }
}

/// `encoding/json` writes each of these characters as six.
fn size_as_go_writes_it(json: &str) -> usize {
    json.len() + 5 * json.matches(['<', '>', '&']).count()
}
