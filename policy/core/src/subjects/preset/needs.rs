//! What presets need from a host.

use super::Presets;
use crate::framework::api::Collection;
use crate::framework::requirements::Needs;
use crate::framework::requirements::api::{HostKind, KubewardenSetup};
use crate::kubernetes::object::LabelSet;

/// The kinds of preset that a cluster can store, in one namespace or in all if it is empty.
pub(crate) fn stored_kinds(namespace: &str) -> [Collection; 2] {
    let namespaced = Collection::named("settings.k8s.io/v1alpha1", "PodPreset", "podpresets");
    [
        Collection::named("usher.dev/v1alpha1", "ClusterPodPreset", "clusterpodpresets"),
        Collection { namespace: namespace.into(), ..namespaced },
    ]
}

pub(crate) fn add(needs: &mut Needs<'_>) {
    if needs.setup.host != HostKind::Kubewarden(KubewardenSetup { stored_presets: false }) {
        needs.configuration.extend(stored_kinds(""));
        needs.read_namespaces();
    }
    let Some(presets) = needs.loaded.indexes.get::<Presets>() else { return };
    presets.reaching("").for_each(|preset| needs.select_namespaces_by(&preset.namespace_selector));
    for namespace in &needs.setup.excluded_namespaces {
        let known = needs.loaded.objects.get("", "Namespace", "", namespace);
        let labels = known.map_or_else(|| LabelSet::of_bare_namespace(namespace), |known| known.labels.clone());
        for preset in presets.reaching(namespace).filter(|preset| preset.namespace_selector.matches(&labels)) {
            needs
                .required
                .warnings
                .push(format!("{preset} does not apply in {namespace}, which is an excluded namespace"));
        }
    }
}
