//! Which requests the first release's module was sent, and what it was allowed to read.

use super::resources::{
    CLOUDSTACK, CLUSTER_POD_PRESETS, COMMONLY_OWNED, CRDS, LEASES, NAMESPACES, NODES, POD_PRESETS, POD_TEMPLATES, PODS,
    POLICIES, PRIORITY_CLASSES, Resource, SECRETS, WATCHED, WORKLOADS,
};
use crate::requirements::Operation::{Create, Delete, Update};
use crate::requirements::{AdmissionRequirements, Host, HostSetup, MatchCondition, Operation, Webhook};
use crate::{Collection, Footprint, Level, Phase};

/// With usher down, a terminating object must still be able to go.
const NOT_ONLY_FINALIZERS: &str = "request.operation != 'UPDATE' || !( \
    object.metadata.?finalizers.orValue([]).size() < oldObject.metadata.?finalizers.orValue([]).size() && \
    object.metadata.?finalizers.orValue([]).all(f, f in oldObject.metadata.finalizers) && \
    object.metadata.?labels.orValue({}) == oldObject.metadata.?labels.orValue({}) && \
    object.metadata.?annotations.orValue({}) == oldObject.metadata.?annotations.orValue({}) && \
    object.metadata.?ownerReferences.orValue([]) == oldObject.metadata.?ownerReferences.orValue([]) && \
    object.?spec.orValue({}) == oldObject.?spec.orValue({}))";

const OWNERS_CHANGE: &str = "object.metadata.?ownerReferences.orValue([]) != \
    (request.operation == 'UPDATE' ? oldObject.metadata.?ownerReferences.orValue([]) : [])";

impl AdmissionRequirements {
    /// What the first release's hosts did for a module with this footprint.
    pub fn of_first_release(footprint: &Footprint, setup: &HostSetup) -> Self {
        let mut webhooks = Vec::from(pod_webhooks(footprint, Phase::Mutate));
        webhooks.extend(pod_webhooks(footprint, Phase::Validate));
        webhooks.extend(other_webhooks(footprint));
        for webhook in &mut webhooks {
            webhook.resources.retain(|resource| !is_never_sent(resource));
        }
        webhooks.retain(|webhook| !webhook.resources.is_empty());

        let unguarded = guarded(footprint)
            .filter(is_never_sent)
            .map(|resource| format!("protect names {}, whose deletes are never sent to a webhook", resource.plural));
        let warnings = footprint.warnings.iter().cloned().chain(unguarded).collect();

        // Asking who may do what changes nothing, and a Policy can turn owner-permission on at any time.
        let access_reviews = true;
        match setup.host {
            Host::Webhook => {
                let (gets, lists) = (read_by_name(footprint), listed(footprint));
                Self {
                    webhooks,
                    watches: collections(WATCHED),
                    gets,
                    lists,
                    access_reviews,
                    warnings,
                    needs_cluster: None,
                }
            }
            Host::Kubewarden(_) => {
                let granted = granted_by_kubewarden(footprint);
                Self {
                    webhooks,
                    watches: Vec::new(),
                    gets: granted.clone(),
                    lists: granted,
                    access_reviews,
                    warnings,
                    needs_cluster: None,
                }
            }
        }
    }
}

fn collections(resources: impl IntoIterator<Item = Resource>) -> Vec<Collection> {
    resources.into_iter().map(Collection::from).collect()
}

/// The control plane stops if it cannot write these, so no webhook may stand in their way.
fn is_never_sent(resource: &Collection) -> bool {
    NODES.is(resource) || LEASES.is(resource)
}

/// What `protect` names.
fn guarded(footprint: &Footprint) -> impl Iterator<Item = Collection> {
    footprint.protected.iter().chain(&footprint.owners).cloned()
}

fn is_enabled(footprint: &Footprint, rule: &str) -> bool {
    footprint.levels.iter().any(|(id, level)| id == rule && *level != Level::Ignore)
}

fn denying_rules(footprint: &Footprint) -> impl Iterator<Item = &str> {
    footprint.levels.iter().filter(|(_, level)| *level == Level::Deny).map(|(id, _)| &**id)
}

fn condition(name: &str, expression: &str) -> Vec<MatchCondition> {
    vec![MatchCondition { name: name.into(), expression: expression.into() }]
}

fn not_only_finalizers() -> Vec<MatchCondition> {
    condition("not-only-finalizers", NOT_ONLY_FINALIZERS)
}

/// One that validates, has no condition and fails closed.
fn webhook(name: &str, operations: &[Operation], resources: Vec<Collection>) -> Webhook {
    Webhook {
        name: name.into(),
        phase: Phase::Validate,
        operations: operations.into(),
        resources,
        conditions: Vec::new(),
        may_fail_open: false,
        all_namespaces: false,
        background_audit: false,
    }
}

/// CREATE stands apart, since a match condition makes the API server convert the whole object.
fn pod_webhooks(footprint: &Footprint, phase: Phase) -> [Webhook; 2] {
    let mut resources = collections(WORKLOADS.into_iter().chain([PODS]));
    if footprint.cloudstack {
        resources.extend(collections(CLOUDSTACK));
    }
    [
        Webhook { phase, ..webhook("new-pods", &[Create], resources.clone()) },
        Webhook { phase, conditions: not_only_finalizers(), ..webhook("pods", &[Update], resources) },
    ]
}

fn other_webhooks(footprint: &Footprint) -> [Webhook; 4] {
    let mut owned = collections(COMMONLY_OWNED);
    // Secrets come here only where their references need guarding.
    if is_enabled(footprint, "owner-permission") {
        owned.push(SECRETS.into());
    }
    owned.extend(footprint.protected.iter().cloned());
    owned.retain(|resource| !PODS.is(resource) && !WORKLOADS.iter().any(|workload| workload.is(resource)));

    let mut deleted: Vec<_> = guarded(footprint).collect();
    if !footprint.protected.is_empty() {
        deleted.extend(collections([NAMESPACES, CRDS]));
    }

    let denies = |prefix| denying_rules(footprint).any(|id| id.starts_with(prefix));
    [
        Webhook {
            conditions: not_only_finalizers(),
            // No pod waits for a preset's admission, and one in a namespace that is left out should be told so.
            all_namespaces: true,
            ..webhook("policies", &[Create, Update], collections([POLICIES, CLUSTER_POD_PRESETS, POD_PRESETS]))
        },
        Webhook {
            conditions: condition("owners-change", OWNERS_CHANGE),
            may_fail_open: !denies("owner-") && !denies("protect-"),
            ..webhook("owners", &[Create, Update], owned)
        },
        Webhook {
            may_fail_open: !denies("priority-class-in-use"),
            ..webhook("classes", &[Delete], collections([PRIORITY_CLASSES]))
        },
        Webhook { may_fail_open: !denies("delete-protected"), ..webhook("protect", &[Delete], deleted) },
    ]
}

fn read_by_name(footprint: &Footprint) -> Vec<Collection> {
    let mut owners = collections(WORKLOADS);
    // A rule that only warns stays quiet about an owner that it may not read.
    if denying_rules(footprint).any(|id| id.starts_with("owner-") && id != "owner-permission") {
        owners.extend(collections(COMMONLY_OWNED.into_iter().chain([PODS, NODES])));
    }
    owners.extend(guarded(footprint));
    owners
}

fn listed(footprint: &Footprint) -> Vec<Collection> {
    let mut listed = footprint.protected.clone();
    if is_enabled(footprint, "priority-class-in-use") {
        listed.push(PODS.into());
    }
    listed
}

/// Kubewarden grants a kind as a whole, for reading by name and for listing.
fn granted_by_kubewarden(footprint: &Footprint) -> Vec<Collection> {
    let controllers = WORKLOADS.into_iter().filter(|workload| *workload != POD_TEMPLATES);
    let others = [NAMESPACES, PODS, PRIORITY_CLASSES, POD_PRESETS, CLUSTER_POD_PRESETS, CRDS];
    let mut granted = collections(controllers.chain(others));
    granted.extend(guarded(footprint));
    granted
}
