//! Reads what the offline commands need, kind by kind and page by page.

use usher_runtime::requirements::Reading;

use crate::discovery::{Discovery, ServedResource, describe_stale};
use crate::fields::Projection;
use crate::{Cluster, Error};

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
    pub async fn read(&self, reading: &Reading, mut report: impl FnMut(Progress<'_>)) -> Result<(), Error> {
        let discovery = self.discover(|_| false).await?;
        stale_apis(&discovery, reading).for_each(|gap| report(Progress::Gap(gap)));
        for ServedResource { collection, .. } in resources_to_read(&discovery, reading) {
            report(Progress::Kind(&collection.plural));
            match self.list(&Projection::new(collection, reading), "", |json| report(Progress::Object(json))).await {
                Err(Error::Refused { message, .. }) => {
                    report(Progress::Gap(format!("cannot list {}: {message}", collection.plural)));
                }
                other => other?,
            }
        }
        Ok(())
    }
}

/// A stale group may have kinds that discovery does not show.
fn stale_apis(discovery: &Discovery, reading: &Reading) -> impl Iterator<Item = String> {
    let is_read = |group: &str| reading.all_kinds || reading.kinds.iter().any(|fields| fields.kind.group == group);
    discovery.stale.iter().filter(move |api| is_read(&api.group)).map(describe_stale)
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
    use usher_runtime::requirements::{GroupKind, KindFields};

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
        let gaps = |reading: &Reading| stale_apis(&discovery(), reading).collect::<Vec<_>>();
        let gap = ["the API down.example.com/v1 does not answer"];
        assert_eq!(gaps(&reading("v1", &["A"])), [""; 0]);
        assert_eq!(gaps(&reading("down.example.com/v1", &["Fleet"])), gap);
        assert_eq!(gaps(&Reading { all_kinds: true, ..reading("v1", &[]) }), gap);
    }
}
