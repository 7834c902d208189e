//! Which kinds the server has.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::Mutex;
use usher_runtime::Collection;

use crate::{Cluster, Error};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/// A kind that is not in the cache is asked for again, but no more often than this.
const REFRESH_ON_MISS: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_secs(60);

pub(crate) struct Served {
    pub(crate) group: String,
    pub(crate) kind: String,
    plural: String,
    /// The preferred one first.
    versions: Vec<String>,
    scope: String,
    short_names: Value,
    pub(crate) is_listable: bool,
}

impl Served {
    pub(crate) fn collection(&self) -> Collection {
        let version = self.versions.first().cloned().unwrap_or_default();
        let api_version = if self.group.is_empty() { version } else { format!("{}/{version}", self.group) };
        Collection { api_version, kind: self.kind.clone(), plural: self.plural.clone(), namespace: String::new() }
    }

    /// The fields that a CustomResourceDefinition would have for it.
    pub(crate) fn as_definition(&self) -> Value {
        let versions: Value = self.versions.iter().map(|name| json!({"name": name, "served": true})).collect();
        let names = json!({"kind": self.kind, "plural": self.plural, "shortNames": self.short_names});
        json!({"spec": {"group": self.group, "scope": self.scope, "names": names, "versions": versions}})
    }
}

#[derive(Default)]
pub(crate) struct Catalogue {
    pub(crate) served: Vec<Served>,
    /// Group versions whose own server did not answer.
    pub(crate) stale: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Discovery(Mutex<Option<(Instant, Arc<Catalogue>)>>);

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

impl Catalogue {
    fn add_group(&mut self, group: &Value) {
        let (name, first) = (text(&group["metadata"]["name"]), self.served.len());
        for version in items(&group["versions"]) {
            if version["freshness"] == "Stale" {
                self.stale.push(format!("{name}/{}", text(&version["version"])));
            }
            for resource in items(&version["resources"]) {
                let plural = text(&resource["resource"]);
                match self.served.iter_mut().skip(first).find(|known| known.plural == plural) {
                    Some(known) => known.versions.push(text(&version["version"])),
                    None => self.served.push(Served {
                        group: name.clone(),
                        kind: text(&resource["responseKind"]["kind"]),
                        plural,
                        versions: vec![text(&version["version"])],
                        scope: text(&resource["scope"]),
                        short_names: resource["shortNames"].clone(),
                        // What cannot be watched, such as metrics, is computed and not stored.
                        is_listable: ["list", "watch"]
                            .iter()
                            .all(|needed| items(&resource["verbs"]).any(|verb| verb == needed)),
                    }),
                }
            }
        }
    }
}

impl Cluster {
    /// The served kinds, read anew if the cached ones are old or do not satisfy `is_enough`.
    pub(crate) async fn catalogue(&self, is_enough: impl Fn(&Catalogue) -> bool) -> Result<Arc<Catalogue>, Error> {
        let mut cached = self.discovery.0.lock().await;
        if let Some((read_at, catalogue)) = &*cached
            && read_at.elapsed() < if is_enough(catalogue) { REFRESH } else { REFRESH_ON_MISS }
        {
            return Ok(catalogue.clone());
        }
        let mut catalogue = Catalogue::default();
        for root in ["/api", "/apis"] {
            items(&self.fetch(root, AGGREGATED).await?["items"]).for_each(|group| catalogue.add_group(group));
        }
        if catalogue.served.is_empty() {
            return Err(Error::Unreachable("it has no aggregated discovery, which came with Kubernetes 1.30".into()));
        }
        Ok(cached.insert((Instant::now(), Arc::new(catalogue))).1.clone())
    }
}
