//! What admission needs from a host, put together from the subjects' needs.

use crate::collections::Set;
use crate::framework::api::{Collection, Failure, Phase};
use crate::framework::loaded::Loaded;
use crate::framework::requirements::api::{AdmissionRequirements, Deployment, HostKind, Operation, Webhook};
use crate::framework::requirements::{Needs, builtin_collections, is_never_intercepted};
use crate::kubernetes::workloads::WORKLOADS;
use crate::subjects::{affinity, cloudstack, ownership, preset, priority};

/// With usher down, a terminating object must still be able to go.
const NOT_ONLY_FINALIZERS: &str = "request.operation != 'UPDATE' || !( \
    object.metadata.?finalizers.orValue([]).size() < oldObject.metadata.?finalizers.orValue([]).size() && \
    object.metadata.?finalizers.orValue([]).all(f, f in oldObject.metadata.finalizers) && \
    object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) && \
    object.metadata.?annotations.orValue({}) == oldObject.metadata.?annotations.orValue({}) && \
    object.metadata.?ownerReferences.orValue([]) == oldObject.metadata.?ownerReferences.orValue([]) && \
    object.?spec.orValue({}) == oldObject.?spec.orValue({}))";

pub(super) fn admission(loaded: &Loaded, deployment: &Deployment) -> Result<AdmissionRequirements, Failure> {
    let mut needs = Needs::new(loaded, deployment);
    needs.mutated.extend(WORKLOADS.iter().map(|workload| Collection::of(&workload.resource, "")));
    needs.configuration.push(Collection::named("usher.dev/v1alpha1", "Policy", "policies"));
    needs.required.watches.extend(builtin_collections("", &["Namespace"]));
    preset::needs::add(&mut needs);
    affinity::add_needs(&mut needs);
    cloudstack::add_needs(&mut needs);
    priority::add_needs(&mut needs);
    ownership::needs::add(&mut needs)?;

    let Needs { mutated, configuration, mut required, .. } = needs;
    required.watches.extend(configuration.iter().cloned());
    required.webhooks.splice(..0, shared_webhooks(mutated, configuration));
    for webhook in &mut required.webhooks {
        webhook.resources.retain(|resource| !is_never_intercepted(resource));
        remove_repeats(&mut webhook.resources);
    }
    required.webhooks.retain(|webhook| !webhook.resources.is_empty());
    if deployment.host == HostKind::Kubewarden {
        look_up_instead_of_watching(&mut required);
    }
    [&mut required.watches, &mut required.gets, &mut required.lists].into_iter().for_each(remove_repeats);
    Ok(required)
}

/// The webhooks that serve every subject.
fn shared_webhooks(mutated: Vec<Collection>, configuration: Vec<Collection>) -> Vec<Webhook> {
    let unless_only_finalizers = |webhook: Webhook| webhook.when("not-only-finalizers", NOT_ONLY_FINALIZERS);
    // CREATE stands apart, since a match condition makes the API server convert the whole object.
    let validating = [
        Webhook::validating("new-pods", &[Operation::Create], mutated.clone()),
        unless_only_finalizers(Webhook::validating("pods", &[Operation::Update], mutated)),
    ];
    let mutating = validating.clone().map(|webhook| Webhook { phase: Phase::Mutate, ..webhook });
    // No pod waits for a preset's admission, and one in a namespace that is left out should be told so.
    let policies = Webhook::validating("policies", &[Operation::Create, Operation::Update], configuration);
    let policies = unless_only_finalizers(Webhook { all_namespaces: true, ..policies });
    mutating.into_iter().chain(validating).chain([policies]).collect()
}

/// Kubewarden's Policies are in its settings, and its definitions stand in for discovery.
fn look_up_instead_of_watching(required: &mut AdmissionRequirements) {
    required.watches.retain(|watched| watched.kind != "Policy");
    required.gets.extend(required.watches.iter().cloned());
    required.lists.append(&mut required.watches);
    required.lists.extend(builtin_collections("apiextensions.k8s.io", &["CustomResourceDefinition"]));
}

fn remove_repeats(collections: &mut Vec<Collection>) {
    let mut seen = Set::default();
    collections.retain(|collection| seen.insert(collection.clone()));
}
