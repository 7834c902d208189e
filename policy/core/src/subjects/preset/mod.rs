//! PodPreset, as Kubernetes had it until 1.20, and its cluster-wide sibling.

mod equality;
mod index;
mod inject;
mod merge;
pub(crate) mod needs;
mod opt_out;
mod references;
pub(crate) mod validate;

use std::fmt;
use std::rc::Rc;

pub(crate) use index::Presets;

use crate::framework::rule::Step;
use crate::json::Json;
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::selector::Selector;
use crate::text::digest;

/// The original, and the two operators that carried it on.
pub(crate) const GROUPS: [&str; 3] = ["settings.k8s.io", "redhatcop.redhat.io", "settings.svcat.k8s.io"];

pub(crate) static POD_MUTATIONS: &[&Step] = &[&opt_out::STEP, &inject::STEP];
pub(crate) static CHECKS: &[&Step] = &[&validate::STEP];

/// The scope of a kind of preset. None for any other kind.
pub(crate) fn scope_of(group: &str, kind: &str) -> Option<Scope> {
    match kind {
        "ClusterPodPreset" if group == crate::framework::policy::GROUP => Some(Scope::Cluster),
        "PodPreset" if GROUPS.contains(&group) => Some(Scope::Namespaced),
        _ => None,
    }
}

/// The lists that a preset can add to.
const LISTS: [&str; 4] = ["env", "envFrom", "volumeMounts", "volumes"];

pub(crate) struct Preset {
    name: Rc<str>,
    scope: Scope,
    selector: Selector,
    /// Empty, so matching all, unless the preset is cluster-wide.
    pub(crate) namespace_selector: Selector,
    /// The lists, as compact JSON.
    entries: Box<str>,
    annotation_key: Box<str>,
    version: Box<str>,
}

/// The annotation that records a preset in a pod. Its prefix keeps it apart from the opt-out and from the other scope.
fn annotation_key(scope: Scope, name: &str) -> String {
    match scope {
        Scope::Namespaced => ["podpreset.admission.kubernetes.io/podpreset-", name].concat(),
        Scope::Cluster => ["clusterpodpreset.usher.dev/", name].concat(),
    }
}

impl Preset {
    pub(crate) fn new(json: Json<'_>, scope: Scope) -> Self {
        let (metadata, spec) = (json.get("metadata"), json.get("spec"));
        let name = metadata.get("name").text();
        let version =
            metadata.get("resourceVersion").non_empty().map_or_else(|| digest(&spec.canonical()), str::to_owned);
        let mut entries = String::from("{");
        let lists = LISTS.into_iter().map(|list| spec.get(list)).filter(|list| !list.is_empty());
        crate::json::write_separated(&mut entries, lists, |out, list| {
            out.extend(["\"", list.key(), "\":", &list.compact()])
        });
        entries.push('}');
        Self {
            name: name.into(),
            scope,
            selector: Selector::from_json(spec.get("selector")),
            namespace_selector: Selector::from_json(if scope == Scope::Cluster {
                spec.get("namespaceSelector")
            } else {
                Json::default()
            }),
            entries: entries.into(),
            annotation_key: annotation_key(scope, name).into(),
            version: version.into(),
        }
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.scope == Scope::Cluster { "ClusterPodPreset" } else { "PodPreset" };
        write!(formatter, "{kind} {:?}", self.name)
    }
}
