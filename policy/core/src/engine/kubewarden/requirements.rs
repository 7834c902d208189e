//! The requirements in the form that Kubewarden can serve: each webhook is one policy, and nothing is watched.

use super::host::definitions;
use super::settings::Settings;
use crate::engine::requirements::{gather, unless_only_finalizers};
use crate::framework::api::{Collection, Failure, FailureCode, Phase, Question};
use crate::framework::loaded::Loaded;
use crate::framework::requirements::Needs;
use crate::framework::requirements::api::Operation::{Create, Update};
use crate::framework::requirements::api::{AdmissionRequirements, HostKind, HostSetup, KubewardenSetup, Webhook};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::kinds;
use crate::kubernetes::names::split_api_version;

pub(in crate::engine) fn of(needs: Needs<'_>) -> Result<AdmissionRequirements, Failure> {
    let Needs { loaded, mutated, configuration, mut required, .. } = needs;
    look_up_instead_of_watching(&mut required);
    if let Some(unnamed) = required.gets.iter().chain(&required.lists).find(|collection| collection.kind.is_empty()) {
        let message = format!(
            "Kubewarden grants look-ups by kind, and the kind of {} in {} is not known; \
             give its definition with --cluster or --live",
            unnamed.plural, unnamed.api_version
        );
        return Err(Failure::new(FailureCode::NotFound, message));
    }
    required.lists.extend(configuration.iter().cloned());

    // Every policy holds a copy of the bundle, so CREATE and UPDATE share one.
    let on_writes = |name, resources| unless_only_finalizers(Webhook::validating(name, &[Create, Update], resources));
    // The audit scanner skips a whole policy if one of its resources is not served.
    let (served, perhaps_served) = mutated.iter().cloned().partition(|collection: &Collection| {
        loaded.objects.scope_of(split_api_version(&collection.api_version).0, &collection.kind).is_some()
    });
    let shared = [
        Webhook { phase: Phase::Mutate, ..on_writes("mutate", mutated) },
        Webhook { background_audit: true, ..on_writes("validate", served) },
        on_writes("validate-custom-kinds", perhaps_served),
        Webhook { all_namespaces: true, ..on_writes("presets", configuration) },
    ];
    // A mutating and a validating webhook may share a name, and two policies may not.
    for webhook in required.webhooks.iter_mut().filter(|webhook| webhook.phase == Phase::Mutate) {
        webhook.name = format!("mutate-{}", webhook.name);
    }
    required.webhooks.splice(..0, shared);
    Ok(required)
}

fn look_up_instead_of_watching(required: &mut AdmissionRequirements) {
    required.gets.extend(required.watches.iter().cloned());
    required.lists.append(&mut required.watches);
}

/// What the policies that were exported for the loaded objects may ask.
pub(super) struct Grants {
    required: AdmissionRequirements,
    follows_any_owner: bool,
}

impl Grants {
    pub(super) fn of(loaded: &Loaded, settings: &Settings<'_>) -> Self {
        let host = HostKind::Kubewarden(KubewardenSetup { stored_presets: settings.stored_presets });
        let setup = HostSetup { host, excluded_namespaces: Vec::new() };
        let Needs { mut required, follows_any_owner, .. } = gather(loaded, &setup);
        look_up_instead_of_watching(&mut required);
        Self { required, follows_any_owner }
    }

    pub(super) fn cover(&self, question: &Question) -> bool {
        let AdmissionRequirements { gets, lists, access_reviews, .. } = &self.required;
        let is_among = |asked: &Collection, granted: &[Collection]| {
            granted.iter().any(|kind| kind.kind == asked.kind && kind.api_version == asked.api_version)
        };
        let builtin_scope = |asked: &Collection| {
            kinds::builtin(split_api_version(&asked.api_version).0, &asked.kind).map(|resource| resource.scope)
        };
        // The settings hold no definition of a custom kind, and more kinds of owner can be granted by hand.
        match question {
            Question::Get(get) => {
                is_among(&get.collection, gets)
                    || (self.follows_any_owner && builtin_scope(&get.collection) != Some(Scope::Cluster))
            }
            Question::List(list) => {
                is_among(&list.collection, lists)
                    || (self.follows_any_owner && builtin_scope(&list.collection).is_none())
            }
            Question::Kind(_) => is_among(&definitions(), lists),
            Question::Access(_) => *access_reviews,
        }
    }
}
