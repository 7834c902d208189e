//! The object `ClusterInfo`, by which a host or a snapshot tells the cluster's version and what could not be read.

use super::report::{RuleReport, Violation};
use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, List, Text};
use crate::kubernetes::schema::{TEXTS, open};
use crate::kubernetes::selector::Values;
use crate::kubernetes::version::Version;

pub(crate) const KIND: &str = "ClusterInfo";

/// Open, so that a later release can add to the snapshots that it writes.
const SCHEMA: Schema = open(&[
    ("kubernetesVersion", Text),
    ("unknown", List(&open(&[("group", Text), ("kind", Text), ("exceptNamespaces", TEXTS), ("reason", Text)]))),
]);

pub(crate) struct ClusterInfo {
    pub(crate) version: Option<Version>,
    pub(crate) gaps: Vec<Gap>,
}

/// Objects that could not be read, and so may exist.
pub(crate) struct Gap {
    group: Box<str>,
    /// None for the whole group.
    kind: Option<Box<str>>,
    except_namespaces: Values,
    pub(crate) reason: Box<str>,
}

impl ClusterInfo {
    pub(crate) fn read(json: Json<'_>, report: RuleReport<'_>) -> Self {
        SCHEMA.check(json, report);
        let written = json.get("kubernetesVersion");
        let version = written.as_str().and_then(Version::parse);
        match version {
            None if written.non_empty().is_some() => {
                report.add(
                    written.path(),
                    format!("{written} is not a Kubernetes version"),
                    "write it as 1.34 or v1.34.3",
                );
            }
            Some(version) if !(Version::OLDEST..=Version::NEWEST).contains(&version) => {
                let message =
                    format!("usher knows Kubernetes {} to {}, and this is {version}", Version::OLDEST, Version::NEWEST);
                let help = format!("its answers are those of {}", version.clamp(Version::OLDEST, Version::NEWEST));
                report.push(Violation::new(report.rule, written.path(), message, help).advisory());
            }
            _ => {}
        }
        let version = version.map(|version| version.clamp(Version::OLDEST, Version::NEWEST));
        Self { version, gaps: json.get("unknown").items().map(Gap::read).collect() }
    }
}

impl Gap {
    fn read(json: Json<'_>) -> Self {
        Self {
            group: json.get("group").text().into(),
            kind: json.get("kind").non_empty().map(Box::from),
            except_namespaces: json.get("exceptNamespaces").strings().collect(),
            reason: json.get("reason").non_empty().unwrap_or("it could not be read").into(),
        }
    }

    /// An empty namespace is cluster scope, or all namespaces.
    pub(crate) fn covers(&self, group: &str, kind: &str, namespace: &str) -> bool {
        &*self.group == group && self.kind.as_deref().is_none_or(|own| own == kind) && !self.is_read_in(namespace)
    }

    pub(crate) fn is_read_in(&self, namespace: &str) -> bool {
        self.except_namespaces.contains(namespace)
    }

    /// Whether kinds may be served that no loaded object or definition shows.
    pub(crate) fn hides_kinds(&self) -> bool {
        self.kind.is_none() || self.covers("apiextensions.k8s.io", "CustomResourceDefinition", "")
    }
}
