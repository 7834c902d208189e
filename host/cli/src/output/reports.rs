//! Findings as OpenReports, which Policy Reporter and other dashboards show.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Value, json};
use usher_runtime::{Collection, Finding, Runtime};

use crate::session::inventory::{Owner, Owners};
use crate::session::judge::{Judged, Judgement};

/// The label by which usher knows its own reports.
pub(crate) const MANAGED_BY: (&str, &str) = ("app.kubernetes.io/managed-by", "usher");

/// etcd takes 1.5 MiB, and the server adds to what it is sent.
const MAX_BYTES: usize = 700_000;
const MAX_MESSAGE_CHARACTERS: usize = 2_000;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum ReportApi {
    /// Report and ClusterReport of openreports.io/v1alpha1
    Openreports,
    /// PolicyReport and ClusterPolicyReport of wgpolicyk8s.io/v1alpha2
    Wgpolicy,
}

impl ReportApi {
    /// The kind for a namespace, or for the cluster if that is empty.
    pub(crate) fn collection(self, namespace: &str) -> Collection {
        let (api_version, kind) = match self {
            Self::Openreports => ("openreports.io/v1alpha1", "Report"),
            Self::Wgpolicy => ("wgpolicyk8s.io/v1alpha2", "PolicyReport"),
        };
        let kind = format!("{}{kind}", if namespace.is_empty() { "Cluster" } else { "" });
        Collection {
            api_version: api_version.into(),
            plural: format!("{}s", kind.to_lowercase()),
            kind,
            namespace: String::new(),
        }
    }
}

/// Results as JSON, by namespace. They hold no time, so the same findings give the same reports.
#[derive(Default)]
pub(crate) struct Results(pub(crate) BTreeMap<String, BTreeSet<String>>);

impl Results {
    /// A finding is filed under the top owner of its object, so 300 replicas make one result.
    pub(crate) fn add(&mut self, judgement: &Judgement<'_>, runtime: &Runtime) -> Result<()> {
        let (owners, quoting) = (
            Owners::new(judgement.objects.iter().map(|judged| judged.object).collect()),
            runtime.rules_quoting_values()?,
        );
        let summaries: BTreeMap<_, _> = runtime
            .rules()?
            .into_iter()
            .filter(|rule| quoting.contains(&rule.id))
            .map(|rule| (rule.id, rule.summary))
            .collect();
        for (position, Judged { verdict, .. }) in judgement.objects.iter().enumerate() {
            let found =
                verdict.findings.iter().map(|finding| (finding, if finding.denies() { "fail" } else { "warn" }));
            for (finding, result) in found.chain(verdict.exempted.iter().map(|waived| (&waived.finding, "skip"))) {
                let entry = entry(
                    &Owner { namespace: verdict.namespace.clone(), ..owners.top_of(position) },
                    finding,
                    result,
                    summaries.get(&finding.rule),
                );
                self.0.entry(verdict.namespace.clone()).or_default().insert(entry.to_string());
            }
        }
        Ok(())
    }

    /// As many reports for each namespace as its results need.
    pub(crate) fn reports(&self, api: ReportApi) -> Result<Vec<Value>> {
        let mut reports = Vec::new();
        for (namespace, results) in &self.0 {
            let mut bytes = 0;
            let part = |result: &String| {
                bytes += result.len();
                Ok((bytes / MAX_BYTES, serde_json::from_str(result)?))
            };
            let parts: Vec<(usize, Value)> = results.iter().map(part).collect::<Result<_>>()?;
            for (index, part) in parts.chunk_by(|(a, _), (b, _)| a == b).enumerate() {
                reports.push(report(api, namespace, index, &part.iter().map(|(_, result)| result).collect::<Vec<_>>()));
            }
        }
        Ok(reports)
    }
}

/// `summary` stands in for a message that could quote the value of a variable.
fn entry(
    Owner { namespace, kind, name, api_version }: &Owner,
    finding: &Finding,
    result: &str,
    summary: Option<&String>,
) -> Value {
    let message = summary.map_or_else(
        || finding.advice(),
        |summary| format!("{summary} For details, pipe the object's YAML into `usher check --live -`."),
    );
    let mut resource = json!({"apiVersion": api_version, "kind": kind, "name": name});
    if !namespace.is_empty() {
        resource["namespace"] = namespace.as_str().into();
    }
    json!({
        "source": "usher", "policy": finding.rule, "result": result, "scored": true, "resources": [resource],
        "severity": if result == "fail" { "high" } else { "low" },
        "message": message.chars().take(MAX_MESSAGE_CHARACTERS).collect::<String>(),
    })
}

fn report(api: ReportApi, namespace: &str, index: usize, results: &[&Value]) -> Value {
    let Collection { api_version, kind, .. } = api.collection(namespace);
    let mut metadata = json!({"name": format!("usher-{index}"), "labels": {MANAGED_BY.0: MANAGED_BY.1}});
    if !namespace.is_empty() {
        metadata["namespace"] = namespace.into();
    }
    let count = |wanted: &str| (wanted.to_owned(), results.iter().filter(|result| result["result"] == wanted).count());
    let summary: Value = ["pass", "fail", "warn", "error", "skip"].map(count).into_iter().collect();
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "summary": summary, "results": results})
}
