//! Loads the presets that one request can need, from the settings and from the cluster.

use super::host::{self, Host};
use super::settings::Settings;
use crate::engine::store::{Role, Store};
use crate::engine::verdict::UNCHECKED;
use crate::framework::api::{Collection, Finding, Origin, Severity};
use crate::framework::report::{Report, Violation};
use crate::framework::request::{Operation, Request};
use crate::json::{self, Arena, Editor, FieldPath, Json};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Selector, Textual};

use crate::subjects::preset::{self, Preset};

/// A pod without its presets would be a wrong answer, so this refuses the request.
#[derive(Debug, thiserror::Error)]
#[error("cannot list the cluster's {plural}: {cause}; retry, and check the policy server's rights if it persists")]
pub(super) struct ListFailed {
    plural: String,
    cause: String,
}

/// None if the object is not a preset.
pub(super) fn scope_of(object: Json<'_>) -> Option<Scope> {
    preset::scope_of(split_api_version(object.get("apiVersion").text()).0, object.get("kind").text())
}

pub(super) fn is_about_one(request: &Request<'_>) -> bool {
    matches!(Role::of(request.group, request.kind), Role::Preset(_))
}

/// Loads those that select a new pod of the request. Gives a warning for each stored one that is invalid.
pub(super) fn load_selecting<'a>(
    request: &Request<'a>,
    settings: &Settings<'a>,
    host: &dyn Host,
    store: &mut Store,
) -> Result<Vec<String>, ListFailed> {
    let mut pods = store
        .loaded
        .policies
        .workload(request.group, request.kind)
        .map(|workload| Pod::all_in(workload, request.object))
        .unwrap_or_default();
    pods.retain(|pod| pod.is_template || request.operation == Operation::Create);
    if pods.is_empty() {
        return Ok(Vec::new());
    }
    let selects = |preset: Json<'_>| {
        let selector = Selector::<Textual>::from_json(preset.at(&["spec", "selector"]));
        pods.iter().any(|pod| selector.matches(&pod.labels()))
    };
    let bundled = settings.objects.items().filter_map(|object| Some((object, scope_of(object)?)));
    let in_reach = bundled
        .filter(|&(object, scope)| scope == Scope::Cluster || settings.namespace_of(object) == request.namespace);
    // `validate_settings` has vetted these.
    for (object, scope) in in_reach.clone().filter(|&(object, _)| selects(object)) {
        store.put_preset(Origin::Bundle, request.namespace, Preset::new(object, scope));
    }
    let mut warnings = Vec::new();
    if !settings.stored_presets {
        return Ok(warnings);
    }
    for kind in preset::needs::stored_kinds(request.namespace) {
        let arena = Arena::new();
        for stored in list(host, &kind, &arena)? {
            let is_overridden =
                in_reach.clone().any(|(own, scope)| Some(scope) == scope_of(stored) && name(own) == name(stored));
            if is_overridden {
                continue;
            }
            let report = Report::default();
            store.load(Origin::Cluster, request.namespace, stored, &report);
            let mut errors = report.into_findings().into_iter().filter(|finding| finding.severity == Severity::Deny);
            let concerns_pod = |error: &Finding| error.path.starts_with("spec.selector") || selects(stored);
            warnings.extend(errors.find(concerns_pod).map(|error| left_out(stored, &error)));
        }
    }
    Ok(warnings)
}

fn name(object: Json<'_>) -> &str {
    object.at(&["metadata", "name"]).text()
}

/// A kind that is not served has no objects.
fn list<'a>(host: &dyn Host, kind: &Collection, arena: &'a Arena) -> Result<Vec<Json<'a>>, ListFailed> {
    let failed = |cause: String| ListFailed { plural: kind.plural.clone(), cause };
    let Some(list) = host::list(host, kind, "").map_err(|error| failed(error.to_string()))? else {
        return Ok(Vec::new());
    };
    let list = json::parse(arena, arena.alloc_slice_copy(&list)).map_err(|error| failed(error.to_string()))?;
    let editor = Editor::new(arena);
    let with_type = |item: Json<'a>| {
        editor.set_text(item.into_top(), "apiVersion", &kind.api_version);
        editor.set_text(item, "kind", &kind.kind);
        item
    };
    Ok(list.get("items").items().map(with_type).collect())
}

/// Only a warning: whoever can write a preset must not be able to stop every pod. It names no value, which can be secret.
fn left_out(preset: Json<'_>, error: &Finding) -> String {
    let (kind, name) = (preset.get("kind").text(), name(preset));
    let message = format!("{kind} {name:?} in the cluster is invalid at {}, and is left out", error.path);
    let help = "give it to `usher check` to see why";
    Violation::new(&UNCHECKED, FieldPath::default(), message, help).into_finding(Severity::Warn).line()
}
