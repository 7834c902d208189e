//! Which kinds the server has.
//!
//! This reads kube's aggregated discovery documents, since its `Discovery` drops short names and
//! does not say which groups are stale.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kube::core::discovery::v2::{APIGroupDiscovery, APIResourceDiscovery};
use kube::core::{GroupVersion, discovery::verbs};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use usher_runtime::Collection;
use usher_runtime::requirements::GroupKind;

use crate::connection::with_timeout;
use crate::{Cluster, Error};

/// A kind that is not in the cache is asked for again, but no more often than this.
const REFRESH_ON_MISS: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_secs(60);

pub(crate) struct ServedResource {
    pub(crate) kind: GroupKind,
    /// In the preferred version.
    pub(crate) collection: Collection,
    /// The preferred one first.
    versions: Vec<String>,
    scope: String,
    short_names: Vec<String>,
    /// What cannot be listed and watched, such as metrics, is computed and not stored.
    pub(crate) is_stored: bool,
}

impl ServedResource {
    pub(crate) fn is_namespaced(&self) -> bool {
        self.scope == "Namespaced"
    }

    /// The fields that a CustomResourceDefinition would have for it.
    pub(crate) fn as_definition(&self) -> Value {
        let versions: Value = self.versions.iter().map(|name| json!({"name": name, "served": true})).collect();
        let names = json!({"kind": self.kind.kind, "plural": self.collection.plural, "shortNames": self.short_names});
        json!({"spec": {"group": self.kind.group, "scope": self.scope, "names": names, "versions": versions}})
    }
}

#[derive(Default)]
pub(crate) struct Discovery {
    pub(crate) resources: Vec<ServedResource>,
    /// Those whose own server did not answer.
    pub(crate) stale: Vec<GroupVersion>,
}

impl Discovery {
    pub(crate) fn of(groups: impl IntoIterator<Item = APIGroupDiscovery>) -> Result<Self, Error> {
        let mut discovery = Self::default();
        for group in groups {
            // The core group has no name.
            let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
            for version in group.versions {
                let group_version = GroupVersion::gv(&name, &version.version.ok_or_else(Error::unreadable)?);
                for resource in version.resources {
                    discovery.add(&group_version, resource)?;
                }
                if version.freshness.as_deref() == Some("Stale") {
                    discovery.stale.push(group_version);
                }
            }
        }
        if discovery.resources.is_empty() {
            return Err(Error::Unreachable("it has no aggregated discovery, which came with Kubernetes 1.30".into()));
        }
        Ok(discovery)
    }

    fn add(&mut self, group_version: &GroupVersion, resource: APIResourceDiscovery) -> Result<(), Error> {
        // As in client-go's `convertAPIResource`: an entry without a kind only holds subresources.
        let kind = match resource.response_kind.and_then(|response| response.kind) {
            Some(kind) if !kind.is_empty() => kind,
            _ => return Ok(()),
        };
        let GroupVersion { group, version } = group_version.clone();
        let plural = resource.resource.ok_or_else(Error::unreadable)?;
        let mut of_group = self.resources.iter_mut().rev().take_while(|known| known.kind.group == group);
        if let Some(known) = of_group.find(|known| known.collection.plural == plural) {
            known.versions.push(version);
            return Ok(());
        }
        self.resources.push(ServedResource {
            kind: GroupKind { group, kind: kind.clone() },
            collection: Collection { api_version: group_version.api_version(), kind, plural, namespace: String::new() },
            versions: vec![version],
            scope: resource.scope.ok_or_else(Error::unreadable)?,
            short_names: resource.short_names,
            is_stored: [verbs::LIST, verbs::WATCH]
                .iter()
                .all(|needed| resource.verbs.iter().any(|verb| verb == needed)),
        });
        Ok(())
    }

    /// Those whose kind, in any case, or whose plural is `name`.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &ServedResource> {
        let is_named = move |resource: &&ServedResource| {
            resource.kind.kind.eq_ignore_ascii_case(name) || resource.collection.plural == name
        };
        self.resources.iter().filter(is_named)
    }
}

pub(crate) fn describe_stale(api: &GroupVersion) -> String {
    format!("the API {} does not answer", api.api_version())
}

#[derive(Default)]
pub(crate) struct DiscoveryCache(Mutex<Option<Cached>>);

struct Cached {
    read_at: Instant,
    discovery: Arc<Discovery>,
}

impl Cluster {
    /// The served kinds, read anew if the cached ones are old or do not satisfy `is_enough`.
    pub(crate) async fn discover(&self, is_enough: impl Fn(&Discovery) -> bool) -> Result<Arc<Discovery>, Error> {
        let mut cache = self.discovery.0.lock().await;
        if let Some(Cached { read_at, discovery }) = &*cache {
            let max_age = if is_enough(discovery) { REFRESH } else { REFRESH_ON_MISS };
            if read_at.elapsed() < max_age {
                return Ok(discovery.clone());
            }
        }
        let core = with_timeout(self.client.list_core_api_versions_aggregated()).await?;
        let named = with_timeout(self.client.list_api_groups_aggregated()).await?;
        let discovery = Arc::new(Discovery::of(core.items.into_iter().chain(named.items))?);
        *cache = Some(Cached { read_at: Instant::now(), discovery: discovery.clone() });
        Ok(discovery)
    }
}
