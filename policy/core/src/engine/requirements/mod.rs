//! What admission needs from a host, put together from the subjects' needs.

mod custom_kinds;

use super::kubewarden;
use crate::collections::Set;
use crate::framework::api::{Collection, Failure, Level, Phase};
use crate::framework::loaded::Loaded;
use crate::framework::requirements::api::{AdmissionRequirements, HostKind, HostSetup, Operation, Webhook};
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

pub(super) fn admission(loaded: &Loaded, setup: &HostSetup) -> Result<AdmissionRequirements, Failure> {
    let mut needs = gather(loaded, setup);
    if needs.level(&ownership::rules_that_look_up()) == Level::Deny
        || needs.level(priority::RULES_THAT_LOOK_UP) == Level::Deny
    {
        needs.required.needs_cluster = Some("it denies by a rule that looks objects up".into());
    }
    needs.failure.take().map_or(Ok(()), Err)?;
    let mut required = match setup.host {
        HostKind::Webhook => for_webhook(needs),
        HostKind::Kubewarden(_) => kubewarden::requirements::of(needs)?,
    };
    for webhook in &mut required.webhooks {
        webhook.resources.retain(|resource| !is_never_intercepted(resource));
        remove_repeats(&mut webhook.resources);
    }
    required.webhooks.retain(|webhook| !webhook.resources.is_empty());
    [&mut required.watches, &mut required.gets, &mut required.lists].into_iter().for_each(remove_repeats);
    Ok(required)
}

pub(super) fn gather<'l>(loaded: &'l Loaded, setup: &'l HostSetup) -> Needs<'l> {
    let mut needs = Needs::new(loaded, setup);
    needs.mutated.extend(WORKLOADS.iter().map(|workload| Collection::of(&workload.resource, "")));
    custom_kinds::add_needs(&mut needs);
    // Kubewarden's Policies are in its settings, and it reads a namespace only where a subject asks for that.
    if !needs.is_for_kubewarden() {
        needs.configuration.push(Collection::named("usher.dev/v1alpha1", "Policy", "policies"));
        needs.required.watches.extend(builtin_collections("", &["Namespace"]));
    }
    loaded.policies.namespace_selectors().for_each(|selector| needs.select_namespaces_by(selector));
    if needs.is_for_kubewarden() {
        for (policy, reason) in loaded.policies.expiring() {
            needs.required.warnings.push(format!(
                "the exemption {reason:?} of Policy {policy:?} has expires, so it never applies in Kubewarden"
            ));
        }
    }
    preset::needs::add(&mut needs);
    affinity::add_needs(&mut needs);
    cloudstack::add_needs(&mut needs);
    priority::add_needs(&mut needs);
    ownership::needs::add(&mut needs);
    needs
}

fn for_webhook(Needs { mutated, configuration, mut required, .. }: Needs<'_>) -> AdmissionRequirements {
    required.watches.extend(configuration.iter().cloned());
    required.webhooks.splice(..0, shared_webhooks(mutated, configuration));
    required
}

pub(super) fn unless_only_finalizers(webhook: Webhook) -> Webhook {
    webhook.when("not-only-finalizers", NOT_ONLY_FINALIZERS)
}

/// The webhooks that serve every subject.
fn shared_webhooks(mutated: Vec<Collection>, configuration: Vec<Collection>) -> Vec<Webhook> {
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

fn remove_repeats(collections: &mut Vec<Collection>) {
    let mut seen = Set::default();
    collections.retain(|collection| seen.insert(collection.clone()));
}
