//! LimitRange objects: the defaults that they give to containers, and the bounds that they set.

use std::collections::BTreeMap;

use super::pod::Pod;
use super::quantity::Quantity;
use super::resources::{self, Side};
use crate::json::{Editor, Json};

pub(crate) const KIND: &str = "LimitRange";

pub(crate) type ResourceList = BTreeMap<Box<str>, Quantity>;

pub(crate) fn resource_list(json: Json<'_>) -> ResourceList {
    resources::amounts(json).map(|(name, amount)| (name.into(), amount)).collect()
}

pub(crate) struct LimitRange {
    pub(crate) items: Vec<Item>,
    default_limits: ResourceList,
    default_requests: ResourceList,
}

pub(crate) struct Item {
    /// `Container`, `Pod` or `PersistentVolumeClaim`.
    pub(crate) applies_to: Box<str>,
    pub(crate) min: ResourceList,
    pub(crate) max: ResourceList,
    pub(crate) max_ratio: ResourceList,
}

impl LimitRange {
    /// None if only its metadata was kept.
    pub(crate) fn new(json: Json<'_>) -> Option<Self> {
        let mut range = Self { items: Vec::new(), default_limits: BTreeMap::new(), default_requests: BTreeMap::new() };
        for json in json.get("spec").if_set()?.get("limits").items() {
            let [min, max, max_ratio, default, default_request] =
                ["min", "max", "maxLimitRequestRatio", "default", "defaultRequest"]
                    .map(|field| resource_list(json.get(field)));
            let item = Item { applies_to: json.get("type").text().into(), min, max, max_ratio };
            // As `SetDefaults_LimitRangeItem` completes it: each list gives way to the later ones.
            if &*item.applies_to == "Container" {
                let limits: Vec<_> = item.max.clone().into_iter().chain(default).collect();
                range
                    .default_requests
                    .extend(item.min.clone().into_iter().chain(limits.clone()).chain(default_request));
                range.default_limits.extend(limits);
            }
            range.items.push(item);
        }
        Some(range)
    }

    /// Gives each container the requests and limits that it lacks (`mergePodResourceRequirements`).
    pub(crate) fn fill<'a>(&self, editor: &Editor<'a>, pod: Pod<'a>) {
        if self.default_requests.is_empty() {
            return;
        }
        resources::write_pod_level_requests(editor, pod);
        for container in pod.containers() {
            // Requests first, since a container's own limit stands in for its request and a default one does not.
            for (side, defaults) in [(Side::Requests, &self.default_requests), (Side::Limits, &self.default_limits)] {
                for (resource, amount) in defaults {
                    if !resources::stated(container, side, resource).is_set() {
                        let list = editor.object(editor.object(container, "resources"), side.field());
                        editor.set_text(list, resource, &amount.to_string());
                    }
                }
            }
        }
    }
}
