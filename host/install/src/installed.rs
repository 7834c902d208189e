//! Reads back from the cluster how usher was installed.

use serde_json::Value;
use usher_runtime::Collection;

use crate::Mode;
use crate::registration::PROBE;
use crate::server_arguments::BUNDLE_VOLUME;

/// What `usher manifests` or the chart has set up.
#[derive(Debug, PartialEq)]
pub struct Installed {
    /// usher's own namespace.
    pub namespace: String,
    /// The ConfigMaps there that hold the bundle.
    pub bundle: Vec<String>,
    /// The namespace of the bundle's presets that name none.
    pub bundle_namespace: String,
    /// Namespaces whose requests are not sent.
    pub excluded_namespaces: Vec<String>,
    /// What the server does with a denial.
    pub mode: Mode,
}

/// What usher's ValidatingWebhookConfiguration holds.
#[derive(Debug, PartialEq)]
pub struct Registered {
    /// Whether it has any webhook but the probe.
    pub is_on: bool,
    /// The URL that it calls, if the server runs outside the cluster.
    pub outside_url: Option<String>,
    /// Namespaces whose requests are not sent.
    pub excluded_namespaces: Vec<String>,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Installed {
    /// The label of usher's own objects.
    pub const SELECTOR: &str = "app.kubernetes.io/name=usher";

    /// Where to look for usher's Deployment.
    pub fn collection() -> Collection {
        Collection {
            api_version: "apps/v1".into(),
            kind: "Deployment".into(),
            plural: "deployments".into(),
            namespace: String::new(),
        }
    }

    /// Takes a Deployment with usher's label.
    pub fn read(deployment: &Value) -> Self {
        let pod = &deployment["spec"]["template"]["spec"];
        let values_of = |flag: &'static str| {
            items(&pod["containers"][0]["args"]).filter_map(move |argument| argument.as_str()?.strip_prefix(flag))
        };
        let has = |flag| values_of(flag).any(str::is_empty);
        let volume = items(&pod["volumes"]).filter(|volume| volume["name"] == BUNDLE_VOLUME);
        let sources = volume.flat_map(|volume| items(&volume["projected"]["sources"]).chain([volume]));
        Self {
            namespace: deployment["metadata"]["namespace"].as_str().unwrap_or_default().into(),
            bundle: sources.filter_map(|source| source["configMap"]["name"].as_str()).map(String::from).collect(),
            bundle_namespace: values_of("--namespace=").next().unwrap_or("default").into(),
            excluded_namespaces: values_of("--excluded-namespace=").map(String::from).collect(),
            mode: if has("--report-only") {
                Mode::ReportOnly
            } else if has("--audit") {
                Mode::Audit
            } else {
                Mode::Enforce
            },
        }
    }
}

impl Registered {
    /// Where to look for it, by [`Installed::SELECTOR`].
    pub fn collection() -> Collection {
        Collection {
            api_version: "admissionregistration.k8s.io/v1".into(),
            kind: "ValidatingWebhookConfiguration".into(),
            plural: "validatingwebhookconfigurations".into(),
            namespace: String::new(),
        }
    }

    /// Takes a ValidatingWebhookConfiguration with usher's label.
    pub fn read(configuration: &Value) -> Self {
        let webhooks = || items(&configuration["webhooks"]);
        let is_probe = |webhook: &Value| webhook["name"].as_str().is_some_and(|name| name.starts_with(PROBE));
        let mut requirements = webhooks().flat_map(|webhook| items(&webhook["namespaceSelector"]["matchExpressions"]));
        let exclusion = requirements
            .find(|found| found["key"] == "kubernetes.io/metadata.name" && found["operator"] == "NotIn")
            .unwrap_or(&Value::Null);
        Self {
            is_on: !webhooks().all(is_probe),
            outside_url: webhooks().find_map(|webhook| webhook["clientConfig"]["url"].as_str()).map(String::from),
            excluded_namespaces: items(&exclusion["values"]).filter_map(Value::as_str).map(String::from).collect(),
        }
    }
}
