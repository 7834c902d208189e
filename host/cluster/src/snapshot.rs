//! Reads what the offline commands need, kind by kind and page by page.

use k8s_openapi::Resource;
use k8s_openapi::api::core::v1::Namespace;
use usher_runtime::Collection;
use usher_runtime::requirements::{GroupKind, Reading};

use crate::discovery::{Discovery, ServedResource, describe_stale};
use crate::fields::Projection;
use crate::{Cluster, ClusterInfo, Error, Gap};

/// What a snapshot reports as it goes.
pub enum Progress<'p> {
    /// It starts on the kind of this name.
    Kind(&'p str),
    /// One object, as JSON on one line, without anything that could be secret.
    Object(String),
    /// Something could not be read, so the snapshot is not complete.
    Gap(String),
}

impl Cluster {
    /// Reads the kinds of a [`Reading`], and keeps of each object what it says.
    ///
    /// Fails if the server cannot be reached. What it refuses to show is a [`Progress::Gap`].
    pub async fn read(&self, reading: &Reading, report: impl FnMut(Progress<'_>)) -> Result<(), Error> {
        self.read_and_describe(reading, None, report).await.map(drop)
    }

    /// As [`Cluster::read`], and tells the server's version and all gaps at the end.
    ///
    /// A kind that may not be listed in the whole cluster is read in `own_namespace`, if it may be there.
    pub async fn read_and_describe(
        &self,
        reading: &Reading,
        own_namespace: Option<&str>,
        mut report: impl FnMut(Progress<'_>),
    ) -> Result<ClusterInfo, Error> {
        let discovery = self.discover(|_| false).await?;
        let kubernetes_version = self.version().await?;
        let mut unknown: Vec<_> = stale_apis(&discovery, reading).collect();
        for resource in resources_to_read(&discovery, reading) {
            let Collection { api_version, plural, .. } = &resource.collection;
            // Discovery goes on showing the kinds of an API that has died.
            if discovery.stale.iter().any(|api| api.api_version() == *api_version) {
                continue;
            }
            report(Progress::Kind(plural));
            let projection = Projection::new(&resource.collection, reading);
            let objects = match self.list(&projection, "").await {
                Ok(objects) => objects,
                // Its definition was deleted just now, and its objects with it.
                Err(Error::Refused { code: 404, .. }) => continue,
                Err(Error::Refused { code: 403, .. }) => {
                    let mut gap = Gap::of_kind(&resource.collection, "forbidden".into());
                    let objects = match own_namespace {
                        Some(namespace) => self.read_own(resource, projection, namespace, &mut gap).await?,
                        None => Vec::new(),
                    };
                    unknown.push(gap);
                    objects
                }
                // An aggregated API can hang while the API server itself is well.
                Err(Error::Refused { message: cause, .. } | Error::Unreachable(cause)) => {
                    self.version().await?;
                    unknown.push(Gap::of_kind(&resource.collection, cause));
                    continue;
                }
                Err(other) => return Err(other),
            };
            objects.into_iter().for_each(|json| report(Progress::Object(json)));
        }
        unknown.iter().for_each(|gap| report(Progress::Gap(gap.to_string())));
        Ok(ClusterInfo { kubernetes_version, unknown })
    }

    /// What a role in one namespace can show of a kind. If that is all of it there, the gap says so.
    async fn read_own(
        &self,
        resource: &ServedResource,
        mut projection: Projection,
        namespace: &str,
        gap: &mut Gap,
    ) -> Result<Vec<String>, Error> {
        let read = if resource.is_namespaced() {
            projection.collection.namespace = namespace.into();
            self.list(&projection, "").await.inspect(|_| gap.except_namespaces.push(namespace.into()))
        } else if resource.kind == GroupKind::of(Namespace::API_VERSION, Namespace::KIND) {
            // A request for a Namespace counts as one inside it.
            self.get(&projection, namespace).await.map(|json| vec![json])
        } else {
            Ok(Vec::new())
        };
        match read {
            Err(Error::Refused { .. }) => Ok(Vec::new()),
            other => other,
        }
    }
}

/// A stale group may have kinds that discovery does not show.
fn stale_apis(discovery: &Discovery, reading: &Reading) -> impl Iterator<Item = Gap> {
    let is_read = |group: &str| reading.all_kinds || reading.kinds.iter().any(|fields| fields.kind.group == group);
    let stale = discovery.stale.iter().filter(move |api| is_read(&api.group));
    stale.map(|api| Gap { group: api.group.clone(), reason: describe_stale(api), ..Gap::default() })
}

/// The named kinds in their order, and then the others in the server's.
fn resources_to_read<'d>(discovery: &'d Discovery, reading: &Reading) -> Vec<&'d ServedResource> {
    let position = |resource: &ServedResource| reading.kinds.iter().position(|fields| fields.kind == resource.kind);
    let is_read = |resource: &ServedResource| {
        position(resource).is_some() || (reading.all_kinds && !reading.skipped.contains(&resource.kind))
    };
    let mut resources: Vec<_> =
        discovery.resources.iter().filter(|resource| resource.is_stored && is_read(resource)).collect();
    resources.sort_by_key(|resource| position(resource).unwrap_or(usize::MAX));
    resources
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use usher_runtime::requirements::KindFields;

    use super::*;

    fn resource(kind: &str, verbs: &[&str]) -> Value {
        json!({"resource": kind.to_lowercase(), "responseKind": {"kind": kind}, "scope": "Cluster", "verbs": verbs})
    }

    fn discovery() -> Discovery {
        let mut resources = ["A", "B", "C", "D"].map(|kind| resource(kind, &["list", "watch"])).to_vec();
        resources.push(resource("Metric", &["list"]));
        let groups = json!([
            {"versions": [{"version": "v2", "resources": resources}, {"version": "v1", "resources": resources}]},
            {"metadata": {"name": "down.example.com"}, "versions": [{"version": "v1", "freshness": "Stale"}]},
        ]);
        Discovery::of(serde_json::from_value::<Vec<_>>(groups).unwrap()).unwrap()
    }

    fn reading(api_version: &str, kinds: &[&str]) -> Reading {
        let fields = |kind: &&str| KindFields {
            kind: GroupKind::of(api_version, kind),
            metadata_only: true,
            filters: Vec::new(),
        };
        Reading {
            kinds: kinds.iter().map(fields).collect(),
            all_kinds: false,
            skipped: Vec::new(),
            filters: Vec::new(),
        }
    }

    #[test]
    fn named_kinds_are_read_first_in_their_order_and_once_in_the_preferred_version() {
        let read = |reading: &Reading| -> Vec<_> {
            let name =
                |resource: &ServedResource| format!("{}/{}", resource.collection.api_version, resource.kind.kind);
            resources_to_read(&discovery(), reading).into_iter().map(name).collect()
        };
        let named = reading("v1", &["D", "Unserved", "B"]);
        assert_eq!(read(&named), ["v2/D", "v2/B"]);
        let all = Reading { all_kinds: true, skipped: vec![GroupKind::of("v1", "C")], ..named };
        assert_eq!(read(&all), ["v2/D", "v2/B", "v2/A"]);
    }

    #[test]
    fn a_stale_group_is_a_gap_only_if_it_would_be_read() {
        let gaps = |reading: &Reading| stale_apis(&discovery(), reading).map(|gap| gap.reason).collect::<Vec<_>>();
        let gap = ["the API down.example.com/v1 does not answer"];
        assert_eq!(gaps(&reading("v1", &["A"])), [""; 0]);
        assert_eq!(gaps(&reading("down.example.com/v1", &["Fleet"])), gap);
        assert_eq!(gaps(&Reading { all_kinds: true, ..reading("v1", &[]) }), gap);
    }
}
