//! Finds the server and the user as kubectl does.
//!
//! kube's own loader refuses what kubectl takes: a file in `KUBECONFIG` that does not exist, or a comma at the end of
//! `NO_PROXY`. It also applies `NO_PROXY` to a `proxy-url`, and sends requests for loopback to `HTTPS_PROXY`.

use std::path::{Path, PathBuf};

use kube::Config;
use kube::config::Kubeconfig;

use super::{proxy, tls};
use crate::Error;

/// As `ClientConfigLoadingRules`: only a file that was named with the flag has to exist.
pub(super) fn files(named: Option<&Path>) -> Vec<PathBuf> {
    if let Some(path) = named {
        return vec![path.into()];
    }
    let candidates = match std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => std::env::split_paths(&list).collect(),
        None => Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube/config"))),
    };
    candidates.into_iter().filter(|path| path.exists()).collect()
}

pub(super) fn load(files: &[PathBuf], context: Option<&str>) -> Result<Config, Error> {
    let merge = |merged: Kubeconfig, path| merged.merge(Kubeconfig::read_from(path)?);
    let file = files.iter().try_fold(Kubeconfig::default(), merge).map_err(Error::configuration)?;
    match context.or(file.current_context.as_deref()).filter(|name| !name.is_empty()) {
        Some(name) => of_context(&file, name),
        None => Config::incluster().map_err(|cause| {
            let missing = match files {
                [] => "there is no kubeconfig in KUBECONFIG or at ~/.kube/config",
                _ => "the kubeconfig has no current context, so name one with --context",
            };
            Error::Configuration(format!("{missing}; nor does usher run in a pod ({cause})"))
        }),
    }
}

fn of_context(file: &Kubeconfig, name: &str) -> Result<Config, Error> {
    let missing = |what: &str, name: &str| Error::Configuration(format!("the kubeconfig has no {what} {name:?}"));
    let context = file.contexts.iter().find(|entry| entry.name == name).and_then(|entry| entry.context.as_ref());
    let context = context.ok_or_else(|| missing("context", name))?;
    let cluster = file.clusters.iter().find(|entry| entry.name == context.cluster);
    let cluster =
        cluster.and_then(|entry| entry.cluster.as_ref()).ok_or_else(|| missing("cluster", &context.cluster))?;
    let server = non_empty(&cluster.server).ok_or_else(|| missing("server for the cluster", &context.cluster))?;
    // As `DefaultServerURL`, for a user with TLS settings.
    let url = if server.contains("://") { server.parse() } else { format!("https://{server}").parse() };
    let mut config =
        Config::new(url.map_err(|cause| Error::Configuration(format!("the server {server:?} is not a URL: {cause}")))?);

    if let Some(namespace) = non_empty(&context.namespace) {
        config.default_namespace = namespace.into();
    }
    config.proxy_url = match non_empty(&cluster.proxy_url) {
        Some(url) => Some(proxy::parse(url, "proxy-url")?),
        None => proxy::from_environment(&config.cluster_url)?,
    };
    config.root_cert =
        tls::authorities(cluster.certificate_authority_data.as_deref(), cluster.certificate_authority.as_deref())?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or_default();
    config.tls_server_name = non_empty(&cluster.tls_server_name).map(String::from);

    let user = file.auth_infos.iter().find(|entry| Some(&entry.name) == context.user.as_ref());
    config.auth_info = user.and_then(|entry| entry.auth_info.clone()).unwrap_or_default();
    if let Some(exec) = config.auth_info.exec.as_mut().filter(|exec| exec.provide_cluster_info) {
        exec.cluster = Some(cluster.try_into().map_err(Error::configuration)?);
    }
    Ok(config)
}

fn non_empty(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}
