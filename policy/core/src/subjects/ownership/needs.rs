//! What the ownership rules need from a host.

use super::settings::{KindName, protections};
use super::{hazards, permission, protect};
use crate::framework::api::{Collection, Failure, FailureCode, Level};
use crate::framework::loaded::Loaded;
use crate::framework::objects::Objects;
use crate::framework::requirements::api::{Operation, Webhook};
use crate::framework::requirements::{Needs, builtin_collections, is_never_intercepted};
use crate::kubernetes::owners::implied::FOLLOWING_KINDS;
use crate::kubernetes::workloads::WORKLOADS;

const OWNERS_CHANGE: &str = "object.metadata.?ownerReferences.orValue([]) != \
    (request.operation == 'UPDATE' ? oldObject.metadata.?ownerReferences.orValue([]) : [])";

/// Beside pods and workloads, the kinds whose owner references are checked.
const COMMONLY_OWNED: &[&str] =
    &["ConfigMap", "PersistentVolumeClaim", "PersistentVolume", "ServiceAccount", "Service"];

/// The kinds that the `protect` sections name.
pub(crate) struct GuardedKinds {
    pub(crate) protected: Vec<Collection>,
    pub(crate) owners: Vec<Collection>,
}

pub(crate) fn guarded_kinds(loaded: &Loaded) -> Result<GuardedKinds, Failure> {
    let mut failure = None;
    let guarded = known_guarded_kinds(loaded, &mut failure);
    failure.map_or(Ok(guarded), Err)
}

/// Leaves out the kinds that are not known, and keeps the failure of the first.
fn known_guarded_kinds(loaded: &Loaded, failure: &mut Option<Failure>) -> GuardedKinds {
    let mut known =
        |kind| collection_of(&loaded.objects, kind).map_err(|unknown| *failure = failure.take().or(Some(unknown))).ok();
    let entries = protections(&loaded.policies);
    GuardedKinds {
        protected: entries.clone().flat_map(|entry| &entry.kinds).filter_map(&mut known).collect(),
        owners: entries.flat_map(|entry| &entry.owner_kinds).filter_map(&mut known).collect(),
    }
}

pub(crate) fn add(needs: &mut Needs<'_>) {
    let protects = protections(&needs.loaded.policies).next().is_some();
    let follows_owners = protects || needs.looks_up_for(hazards::RULES);
    // Asking who may do what changes nothing, and a Policy in the cluster can turn owner-permission on at any time.
    needs.required.access_reviews = needs.looks_up_for(&[&permission::PERMISSION]);
    if !follows_owners && !needs.required.access_reviews {
        return;
    }
    let guarded = known_guarded_kinds(needs.loaded, &mut needs.failure);
    add_reference_checks(needs, &guarded);
    if follows_owners {
        add_owner_lookups(needs);
    }
    add_delete_checks(needs, guarded);
    if needs.is_for_kubewarden() {
        // Definitions stand in for discovery there.
        needs.required.lists.extend(builtin_collections("apiextensions.k8s.io", &["CustomResourceDefinition"]));
    }
    if protects || needs.level(hazards::RULES) == Level::Deny {
        needs.follows_any_owner = true;
        needs.read_namespaces();
    }
}

fn add_reference_checks(needs: &mut Needs<'_>, guarded: &GuardedKinds) {
    let mut owned = builtin_collections("", COMMONLY_OWNED);
    // Secrets come here only where their references need guarding.
    if needs.level(&[&permission::PERMISSION]) != Level::Ignore {
        owned.extend(builtin_collections("", &["Secret"]));
    }
    owned.extend(guarded.protected.iter().filter(|kind| !needs.mutated.contains(kind)).cloned());
    let level = needs.level(hazards::RULES).max(needs.level(&[&permission::PERMISSION, &protect::UNWATCHED]));
    let webhook = Webhook::validating("owners", &[Operation::Create, Operation::Update], owned);
    needs.required.webhooks.push(webhook.when("owners-change", OWNERS_CHANGE).failing_open_unless_denying(level));
}

fn add_owner_lookups(needs: &mut Needs<'_>) {
    let controllers = WORKLOADS.iter().filter(|workload| !workload.is_pod());
    needs.required.gets.extend(controllers.map(|workload| Collection::of(&workload.resource, "")));
    // A rule that only warns stays quiet about an owner that it may not read.
    if needs.level(hazards::RULES) == Level::Deny {
        needs.required.gets.extend(builtin_collections("", &[COMMONLY_OWNED, &["Pod", "Node"]].concat()));
    }
}

fn add_delete_checks(needs: &mut Needs<'_>, GuardedKinds { protected, owners }: GuardedKinds) {
    if protected.is_empty() {
        return;
    }
    let mut deleted = [protected.clone(), owners].concat();
    for unseen in deleted.iter().filter(|kind| is_never_intercepted(kind)) {
        needs
            .required
            .warnings
            .push(format!("protect names {}, whose deletes are never sent to a webhook", unseen.plural));
    }
    for (follower, principal) in FOLLOWING_KINDS {
        if protected.iter().any(|kind| kind.api_version == "v1" && kind.kind == follower) {
            deleted
                .extend(builtin_collections("", &[principal]).into_iter().filter(|kind| !is_never_intercepted(kind)));
        }
    }
    needs.required.gets.extend(deleted.iter().cloned());
    needs.required.lists.extend(protected);
    deleted.extend(builtin_collections("", &["Namespace"]));
    deleted.extend(builtin_collections("apiextensions.k8s.io", &["CustomResourceDefinition"]));
    let level = needs.level(&[&protect::PROTECTED]);
    needs
        .required
        .webhooks
        .push(Webhook::validating("protect", &[Operation::Delete], deleted).failing_open_unless_denying(level));
}

fn collection_of(objects: &Objects, name: &KindName) -> Result<Collection, Failure> {
    if let Some(known) = objects.resources().find(|resource| resource.answers_to(&name.0)) {
        return Ok(Collection::of(known, ""));
    }
    // A wrong guess at the plural or the version would register for nothing, and protect nothing.
    match name.0.splitn(3, '.').collect::<Vec<_>>()[..] {
        [plural, version, group]
            if version.starts_with('v') && version.contains(char::is_numeric) && plural == plural.to_lowercase() =>
        {
            Ok(Collection::named(&format!("{group}/{version}"), "", plural))
        }
        _ => {
            let help =
                "pass its CustomResourceDefinition with --cluster or --live, or write it as plural.version.group";
            Err(Failure::new(FailureCode::NotFound, format!("unknown kind {:?} under `protect`; {help}", name.0)))
        }
    }
}
