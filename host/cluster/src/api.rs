//! The connection to an API server, and its plain requests.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use usher_runtime::Collection;

use crate::discovery::Discovery;

const PAGE_SIZE: usize = 500;
const PAGE_TIMEOUT: Duration = Duration::from_secs(60);

/// Why the cluster could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no usable kubeconfig or service account.
    #[error("cannot find the cluster: {0}")]
    Configuration(String),
    /// The server answered with an error.
    #[error("{message}")]
    Refused {
        /// The HTTP status.
        code: u16,
        /// The server's own words.
        message: String,
    },
    /// The server could not be reached, or its answer not be read.
    #[error("cannot reach the API server: {0}")]
    Unreachable(String),
}

impl Error {
    pub(crate) fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { code: 404, .. })
    }
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused { code: status.code, message: status.message },
            other => {
                let causes = std::iter::successors(Some(&other as &dyn std::error::Error), |error| error.source());
                Self::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
            }
        }
    }
}

/// How much of each object is asked for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Whole,
    /// The server leaves out everything else, so a Secret's data never arrives.
    Metadata,
}

/// A connection to an API server. Clones share it.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) client: Client,
    pub(crate) discovery: Arc<Discovery>,
}

fn escaped(text: &str) -> impl std::fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}

fn path_of(Collection { api_version, plural, namespace, .. }: &Collection) -> String {
    let root = match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escaped(group), escaped(version)),
        None => format!("/api/{}", escaped(api_version)),
    };
    let within = if namespace.is_empty() { String::new() } else { format!("/namespaces/{}", escaped(namespace)) };
    format!("{root}{within}/{}", escaped(plural))
}

impl Cluster {
    /// Finds the cluster as kubectl does, or else by the pod's service account.
    pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self, Error> {
        let failed = |error: &dyn std::error::Error| Error::Configuration(error.to_string());
        let options = KubeConfigOptions { context: context.map(String::from), ..KubeConfigOptions::default() };
        let config = match (kubeconfig, context) {
            (Some(path), _) => {
                let file = Kubeconfig::read_from(path).map_err(|error| failed(&error))?;
                Config::from_custom_kubeconfig(file, &options).await.map_err(|error| failed(&error))?
            }
            (None, Some(_)) => Config::from_kubeconfig(&options).await.map_err(|error| failed(&error))?,
            (None, None) => Config::infer().await.map_err(|error| failed(&error))?,
        };
        Ok(Self { client: Client::try_from(config).map_err(|error| failed(&error))?, discovery: Arc::default() })
    }

    pub(crate) async fn send(&self, request: http::request::Builder, body: Vec<u8>) -> Result<Value, Error> {
        let unreadable = |error: &dyn std::error::Error| Error::Unreachable(error.to_string());
        let request = request.body(body).map_err(|error| unreadable(&error))?;
        let text = tokio::time::timeout(PAGE_TIMEOUT, self.client.request_text(request))
            .await
            .map_err(|error| unreadable(&error))??;
        // serde's own message could quote a value.
        serde_json::from_str(&text).map_err(|_| Error::Unreachable("its answer is not JSON that usher can read".into()))
    }

    pub(crate) async fn fetch(&self, path: &str, accept: &str) -> Result<Value, Error> {
        self.send(http::Request::get(path).header(http::header::ACCEPT, accept), Vec::new()).await
    }

    pub(crate) async fn get(&self, collection: &Collection, name: &str, detail: Detail) -> Result<Value, Error> {
        // A reference can name anything, and these would lead to another path.
        if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
            return Err(Error::Refused { code: 404, message: format!("no object can be named {name:?}") });
        }
        let accept = if detail == Detail::Whole {
            "application/json"
        } else {
            "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
        };
        self.fetch(&format!("{}/{}", path_of(collection), escaped(name)), accept).await
    }

    /// Hands over each object of a collection, page by page, with its kind filled in.
    pub(crate) async fn list(
        &self,
        collection: &Collection,
        label_selector: &str,
        detail: Detail,
        mut take: impl FnMut(Value),
    ) -> Result<(), Error> {
        let accept = if detail == Detail::Whole {
            "application/json"
        } else {
            "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
        };
        let first_page = format!("{}?limit={PAGE_SIZE}&labelSelector={}", path_of(collection), escaped(label_selector));
        let mut path = first_page.clone();
        loop {
            let mut page = self.fetch(&path, accept).await?;
            for item in page.get_mut("items").and_then(Value::as_array_mut).into_iter().flat_map(std::mem::take) {
                let Value::Object(mut object) = item else { continue };
                object.insert("apiVersion".into(), collection.api_version.clone().into());
                object.insert("kind".into(), collection.kind.clone().into());
                take(object.into());
            }
            match page["metadata"]["continue"].as_str().filter(|token| !token.is_empty()) {
                Some(token) => path = format!("{first_page}&continue={}", escaped(token)),
                None => return Ok(()),
            }
        }
    }
}
