//! What presets need from a host.

use super::Presets;
use crate::framework::api::Collection;
use crate::framework::requirements::Needs;
use crate::kubernetes::object::LabelSet;

pub(crate) fn add(needs: &mut Needs<'_>) {
    needs.configuration.extend([
        Collection::named("usher.dev/v1alpha1", "ClusterPodPreset", "clusterpodpresets"),
        Collection::named("settings.k8s.io/v1alpha1", "PodPreset", "podpresets"),
    ]);
    let Some(presets) = needs.loaded.indexes.get::<Presets>() else { return };
    for namespace in &needs.deployment.excluded_namespaces {
        let known = needs.loaded.objects.get("", "Namespace", "", namespace);
        let labels = known.map_or_else(|| LabelSet::of_bare_namespace(namespace), |known| known.labels.clone());
        for preset in presets.reaching(namespace).filter(|preset| preset.namespace_selector.matches(&labels)) {
            needs
                .required
                .warnings
                .push(format!("{preset} will not reach namespace {namespace}, which the webhook leaves out"));
        }
    }
}
