//! The bundle and the settings that usher runs with in a cluster, which no Policy object shows.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use usher_install::{Installed, Mode, Registered};
use usher_manifest::Manifest;
use usher_runtime::{Collection, Origin};

use super::Session;
use super::live::Live;
use crate::input::{Input, Inputs, Source};
use crate::terminal::{Printer, WARNING};

const NOT_INSTALLED: &str = "usher's webhook is not installed, so it does not enforce these rules";

/// What keeps the webhook from doing what its rules say, in every namespace.
fn restraint<E>(installed: &Installed, registered: &Result<Option<Registered>, E>) -> Option<&'static str> {
    match (registered, installed.mode) {
        (Ok(None), _) => {
            Some("usher's webhook configuration is missing, so nothing is enforced; run your install command again")
        }
        (Ok(Some(Registered { is_on: false, .. })), _) => {
            Some("usher's webhooks are not registered yet, so nothing is enforced; check that a usher pod is ready")
        }
        (_, Mode::ReportOnly) => Some("usher runs with --report-only, so it denies nothing and applies no preset"),
        (_, Mode::Audit) => Some("usher runs with --audit, so it denies nothing"),
        (_, Mode::Enforce) => None,
    }
}

impl Session {
    /// Fails if an usher may be running whose bundle cannot be found.
    fn find_installation(&mut self, live: &Live) -> Result<Option<Installed>> {
        let list = |collection| live.executor.block_on(live.cluster.list_whole(&collection, Installed::SELECTOR));
        // This comes first: a Deployment may be left from an earlier install, and no longer be called.
        let registered = list(Registered::collection()).map(|found| found.first().map(Registered::read));
        if let Ok(Some(Registered { outside_url: Some(url), excluded_namespaces, .. })) = registered {
            self.excluded_namespaces = excluded_namespaces;
            bail!("the webhook runs outside the cluster, at {}", self.outside_url.insert(url));
        }
        let Some(installed) = list(Installed::collection())?.first().map(Installed::read) else {
            if registered?.is_none() {
                self.restraint = Some(NOT_INSTALLED);
            }
            return Ok(None);
        };
        self.excluded_namespaces.clone_from(&installed.excluded_namespaces);
        self.restraint = restraint(&installed, &registered);
        Ok(Some(installed))
    }

    /// Whether `--live` looked for usher in the cluster, and found none.
    pub(crate) fn is_uninstalled(&self) -> bool {
        self.restraint == Some(NOT_INSTALLED)
    }

    /// Why the cluster does not enforce the rules in a namespace, if it does not.
    pub(crate) fn why_unenforced(&self, namespace: &str) -> Option<String> {
        if self.excluded_namespaces.iter().any(|excluded| excluded == namespace) {
            return Some(format!(
                "the webhook excludes namespace {namespace:?}, so the cluster applies no preset and no Policy to its pods"
            ));
        }
        self.restraint.map(String::from)
    }

    /// Takes over the namespaces that an installed usher leaves out, and without `--bundle` its bundle too.
    pub(super) fn follow_installation(&mut self, live: &Live) -> Result<()> {
        let has_bundle = !self.bundle.files.is_empty();
        let installed = match self.find_installation(live) {
            Ok(Some(installed)) => installed,
            Err(doubt) if !has_bundle => {
                self.lacks_installed_bundle = true;
                let mut printer = Printer::stderr();
                let message = format!("cannot read the webhook's bundle: {doubt}. Pass the bundle with --bundle");
                printer.headline(WARNING, "warning", &message);
                return printer.finish();
            }
            Ok(None) | Err(_) => return Ok(()),
        };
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
                let refused = self.load(Origin::Bundle, &inputs)?.refused;
                ensure!(
                    refused.is_empty() && !inputs.has_errors(),
                    "the bundle that usher runs with could not be loaded"
                );
                self.bundled_classes.add(&inputs);
            }
        }
        self.namespace = own_namespace;
        Ok(())
    }
}
