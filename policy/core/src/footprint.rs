//! What the loaded Policies need from a webhook's registration.

use crate::api::{Collection, Failure, FailureCode, Footprint};
use crate::kube::kinds::{Resource, Scope};
use crate::ownership::protection::KindName;
use crate::registry;
use crate::store::Store;
use crate::store::object::LabelSet;
use crate::words::listed;

pub(crate) fn of(store: &Store, excluded: &[String]) -> Result<Footprint, Failure> {
    let protections = || store.policies.protections();
    let collection = |kind| collection_of(store, kind);
    let levels =
        registry::rules().filter(|rule| rule.is_added()).map(|rule| (rule.id.into(), store.policies.level(rule)));
    Ok(Footprint {
        protected: protections().flat_map(|protection| &protection.kinds).map(collection).collect::<Result<_, _>>()?,
        owners: protections()
            .flat_map(|protection| &protection.owner_kinds)
            .map(collection)
            .collect::<Result<_, _>>()?,
        levels: levels.collect(),
        cloudstack: store.policies.iter().any(|policy| policy.cloudstack.is_some()),
        warnings: defeated(store, excluded),
    })
}

fn collection_of(store: &Store, name: &KindName) -> Result<Collection, Failure> {
    if let Some(known) = store.objects.resources().find(|resource| resource.answers_to(&name.0)) {
        return Ok(known.collection(""));
    }
    // A wrong guess at the plural or the version would register for nothing, and protect nothing.
    match name.0.splitn(3, '.').collect::<Vec<_>>()[..] {
        [plural, version, group]
            if version.starts_with('v') && version.contains(char::is_numeric) && plural == plural.to_lowercase() =>
        {
            Ok(Collection {
                plural: plural.into(),
                ..Resource::inferred(group, version, "", Scope::Cluster).collection("")
            })
        }
        _ => {
            let help = "give its definition with --cluster or --live, or write it as plural.version.group";
            Err(Failure::new(
                FailureCode::NotFound,
                format!("protect names the kind {:?}, which is not known; {help}", name.0),
            ))
        }
    }
}

fn defeated(store: &Store, excluded: &[String]) -> Vec<String> {
    let mut warnings = Vec::new();
    for namespace in excluded {
        let labels = store
            .objects
            .get("", "Namespace", "", namespace)
            .map_or_else(|| LabelSet::of_bare_namespace(namespace), |known| known.labels.clone());
        let presets = store.presets.reaching(namespace).filter(|preset| preset.namespace_selector.matches(&labels));
        warnings.extend(
            presets
                .map(|preset| format!("{preset} will not reach namespace {namespace}, which the webhook leaves out")),
        );
    }
    for declaration in store.policies.declarations().filter(|_| !excluded.is_empty()) {
        let (key, namespaces) = (&declaration.key, listed(excluded, 5));
        warnings.push(format!(
            "the numeric label {key} is neither checked nor lowered in {namespaces}, so Gt and Lt can miss pods there"
        ));
    }
    warnings
}
