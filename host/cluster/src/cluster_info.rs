//! The object that tells the module a cluster's version, and what could not be read of it.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;
use usher_runtime::requirements::GroupKind;
use usher_runtime::{Collection, ObjectKey};

use crate::{Cluster, Error};

const API_VERSION: &str = "usher.dev/v1alpha1";
const KIND: &str = "ClusterInfo";

/// It is loaded like any other object, and is the first one in a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterInfo {
    /// Such as `v1.34.3`.
    pub kubernetes_version: Option<String>,
    /// What may exist although it was not read.
    pub unknown: Vec<Gap>,
}

/// A kind, or a whole API group, that could not be read.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Gap {
    /// Empty for the core group.
    pub group: String,
    /// None for the whole group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The kind's plural, as a role names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// Where it was read after all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except_namespaces: Vec<String>,
    /// Why not.
    pub reason: String,
}

impl ClusterInfo {
    /// One that tells the version alone.
    pub fn of_version(version: &str) -> Self {
        Self { kubernetes_version: Some(version.into()), unknown: Vec::new() }
    }

    /// Whether an object with this `apiVersion` and `kind` is one.
    pub fn is_kind(api_version: &str, kind: &str) -> bool {
        kind == KIND && api_version == API_VERSION
    }

    /// Its key under a name. The module keeps the last one of each origin, whatever its name.
    pub fn key(name: &str) -> ObjectKey {
        ObjectKey { api_version: API_VERSION.into(), kind: KIND.into(), namespace: String::new(), name: name.into() }
    }

    /// The object, on one line.
    pub fn to_json(&self, name: &str) -> String {
        let mut object =
            json!({"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": name}, "unknown": self.unknown});
        if let Some(version) = &self.kubernetes_version {
            object["kubernetesVersion"] = version.as_str().into();
        }
        object.to_string()
    }
}

impl Gap {
    pub(crate) fn of_kind(collection: &Collection, reason: String) -> Self {
        let GroupKind { group, kind } = collection.group_kind();
        Self {
            group,
            kind: Some(kind),
            resource: Some(collection.plural.clone()),
            except_namespaces: Vec::new(),
            reason,
        }
    }

    /// Whether objects of this kind are among what was not read.
    pub fn hides(&self, kind: &GroupKind) -> bool {
        self.group == kind.group && self.kind.as_ref().is_none_or(|own| *own == kind.kind)
    }

    /// What was not read, as kubectl names it: `pods`, `deployments.apps`, or `*.metrics.k8s.io`.
    pub fn name(&self) -> String {
        let resource = self.resource.as_deref().or(self.kind.as_deref()).unwrap_or("*");
        if self.group.is_empty() { resource.into() } else { format!("{resource}.{}", self.group) }
    }

    /// The sentence for `names`, which are not read for the same reason and in the same places as this.
    pub fn describe(&self, names: &str) -> String {
        match self.except_namespaces.join(", ") {
            none if none.is_empty() => format!("cannot list {names}: {}", self.reason),
            own => format!("cannot list {names} outside the namespace {own}: {}", self.reason),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(&self.name()))
    }
}

/// The answer to `/version`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ServerVersion {
    git_version: String,
    minor: String,
    /// From 1.33 on. It is lower than `minor` under `--emulated-version`.
    emulation_minor: Option<String>,
}

impl ServerVersion {
    /// Providers write a minor as `33+`.
    fn in_effect(self) -> String {
        let digits = |minor: &str| minor.trim_end_matches('+').to_owned();
        match self.emulation_minor.as_deref().map(digits) {
            Some(emulated) if !emulated.is_empty() && emulated != digits(&self.minor) => format!("1.{emulated}"),
            _ => self.git_version,
        }
    }
}

impl Cluster {
    /// The release that the server behaves as. None if it keeps that from this user.
    pub async fn version(&self) -> Result<Option<String>, Error> {
        let request = http::Request::get("/version").body(Vec::new()).map_err(kube::core::request::Error::BuildRequest);
        match self.fetch::<ServerVersion>(request).await {
            Ok(version) => Ok(Some(version.in_effect())),
            Err(Error::Refused { code: 403 | 404, .. }) => Ok(None),
            Err(other) => Err(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emulated_version_counts_instead_of_the_binary_s() {
        let in_effect = |minor: &str, emulated: Option<&str>| {
            let answer = json!({"gitVersion": "v1.34.3", "minor": minor, "emulationMinor": emulated});
            serde_json::from_value::<ServerVersion>(answer).unwrap().in_effect()
        };
        assert_eq!(in_effect("34", None), "v1.34.3");
        assert_eq!(in_effect("34+", Some("34")), "v1.34.3");
        assert_eq!(in_effect("34", Some("32")), "1.32");
    }
}
