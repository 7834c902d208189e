//! The bundle that usher runs with in a cluster, which no Policy object shows.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use usher_manifest::Manifest;
use usher_runtime::{Collection, Origin};

use super::Session;
use super::live::Live;
use crate::input::{Input, Inputs, Source};
use crate::terminal::{Printer, WARNING};

const OWN_OBJECTS: &str = "app.kubernetes.io/name=usher";

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Session {
    /// Loads what the Deployment of `usher manifests` or of the chart mounts as its bundle, if anything.
    pub(super) fn load_installed_bundle(&mut self, live: &Live) -> Result<()> {
        let list = |api_version: &str, kind: &str, namespace: &str| {
            let plural = format!("{}s", kind.to_lowercase());
            let collection =
                Collection { api_version: api_version.into(), kind: kind.into(), plural, namespace: namespace.into() };
            live.executor.block_on(live.cluster.list_whole(&collection, OWN_OBJECTS))
        };
        let deployments = match list("apps/v1", "Deployment", "") {
            Ok(deployments) => deployments,
            Err(error) => {
                let mut printer = Printer::stderr();
                printer.headline(
                    WARNING,
                    "warning",
                    &format!(
                        "cannot tell whether usher runs with a bundle: {error}; if it does, give that with --bundle"
                    ),
                );
                return printer.finish();
            }
        };
        let Some(deployment) = deployments.first() else { return Ok(()) };
        let pod = &deployment["spec"]["template"]["spec"];
        let Some(volume) = items(&pod["volumes"]).find(|volume| volume["name"] == "bundle") else { return Ok(()) };
        let mounted: Vec<_> =
            items(&volume["projected"]["sources"]).chain([volume]).map(|source| &source["configMap"]["name"]).collect();
        let config_maps = list("v1", "ConfigMap", deployment["metadata"]["namespace"].as_str().unwrap_or_default());
        let config_maps = config_maps.context("cannot read the bundle that usher runs with; give it with --bundle")?;
        let files = config_maps
            .iter()
            .filter(|map| mounted.contains(&&map["metadata"]["name"]))
            .filter_map(|map| map["data"].as_object());
        let files: Vec<_> = files.flat_map(|files| files.values()).filter_map(Value::as_str).collect();
        let flag =
            items(&pod["containers"][0]["args"]).find_map(|argument| argument.as_str()?.strip_prefix("--namespace="));
        let own_namespace = std::mem::replace(&mut self.namespace, flag.unwrap_or("default").into());
        for text in &files {
            let inputs = Inputs::of(Input::new(Source::LiveCluster, Manifest::read(text.as_bytes().into())));
            if !self.load(Origin::Bundle, &inputs)?.is_empty() || inputs.has_errors() {
                bail!("the bundle that usher is installed with could not be loaded");
            }
        }
        self.namespace = own_namespace;
        if files.is_empty() {
            bail!("cannot find the ConfigMap of the bundle that usher runs with; give the bundle with --bundle");
        }
        Ok(())
    }
}
