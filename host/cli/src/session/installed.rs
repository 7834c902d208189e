//! The bundle that usher runs with in a cluster, which no Policy object shows.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use usher_install::Installed;
use usher_manifest::Manifest;
use usher_runtime::{Collection, Origin};

use super::Session;
use super::live::Live;
use crate::input::{Input, Inputs, Source};
use crate::terminal::{Printer, WARNING};

/// Fails if an usher may be running whose settings cannot be read.
fn find_installation(live: &Live) -> Result<Option<Installed>> {
    let list = |collection| live.executor.block_on(live.cluster.list_whole(&collection, Installed::SELECTOR));
    // These come first: a Deployment may be left from an earlier install, and no longer be called.
    let registrations = list(Installed::registrations());
    if let Some(url) = registrations.iter().flatten().find_map(Installed::outside_url) {
        bail!("the webhook runs outside the cluster, at {url}");
    }
    match list(Installed::collection())?.first() {
        Some(deployment) => Ok(Some(Installed::read(deployment))),
        None => Ok(registrations.map(|_| None)?),
    }
}

impl Session {
    /// Takes over the namespaces that an installed usher leaves out, and without `--bundle` its bundle too.
    pub(super) fn follow_installation(&mut self, live: &Live) -> Result<()> {
        let has_bundle = !self.bundle.files.is_empty();
        let installed = match find_installation(live) {
            Ok(Some(installed)) => installed,
            Err(doubt) if !has_bundle => {
                self.lacks_installed_bundle = true;
                let mut printer = Printer::stderr();
                let message =
                    format!("cannot read the webhook's bundle: {doubt}; if it has a bundle, pass it with --bundle");
                printer.headline(WARNING, "warning", &message);
                return printer.finish();
            }
            Ok(None) | Err(_) => return Ok(()),
        };
        self.excluded_namespaces.clone_from(&installed.excluded_namespaces);
        if has_bundle {
            return Ok(());
        }
        let own_namespace = std::mem::replace(&mut self.namespace, installed.bundle_namespace);
        let config_maps = Collection {
            api_version: "v1".into(),
            kind: "ConfigMap".into(),
            plural: "configmaps".into(),
            namespace: installed.namespace,
        };
        for name in &installed.bundle {
            let config_map = live.executor.block_on(live.cluster.get_whole(&config_maps, name));
            let config_map =
                config_map.context("cannot read the bundle that usher runs with; give it with --bundle")?;
            for text in
                config_map["data"].as_object().into_iter().flat_map(|files| files.values()).filter_map(Value::as_str)
            {
                let inputs = Inputs::of(Input::new(Source::LiveCluster, Manifest::read(text.as_bytes().into())));
                let refused = self.load(Origin::Bundle, &inputs)?;
                ensure!(
                    refused.is_empty() && !inputs.has_errors(),
                    "the bundle that usher runs with could not be loaded"
                );
            }
        }
        self.namespace = own_namespace;
        Ok(())
    }
}
