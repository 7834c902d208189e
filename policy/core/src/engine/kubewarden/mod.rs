//! Kubewarden's policy protocol: the payloads of its waPC operations.

mod host;

pub use host::Host;
use host::Lookups;

use super::pipeline::decide;
use super::store::{Role, Store};
use crate::framework::api::{Failure, Finding, Knowledge, Options, Origin, Phase, Severity, Verdict};
use crate::framework::facts::Facts;
use crate::framework::report::Report;
use crate::framework::request::{Operation, Request};
use crate::json::{self, Arena, Json, Kind, quoted, write_quoted, write_separated};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Selector, Textual};
use crate::kubernetes::workloads::Workload;
use crate::subjects::preset::Preset;
use crate::text::suggest;

/// The reply to `protocol_version`.
pub const PROTOCOL_VERSION: &str = r#""v1""#;

/// What a namespaced object of the settings gets if it names none, as with `kubectl apply`.
const DEFAULT_NAMESPACE: &str = "default";

/// The reply to `validate_settings`.
pub fn validate_settings(payload: &[u8]) -> String {
    match check_settings(payload) {
        Ok(()) => r#"{"valid":true}"#.into(),
        Err(failure) => format!(r#"{{"valid":false,"message":{}}}"#, quoted(&failure.message)),
    }
}

fn check_settings(payload: &[u8]) -> Result<(), Failure> {
    let arena = Arena::new();
    let settings = json::parse(&arena, payload)?;
    phase(settings)?;
    let mut store = Store::default();
    settings.get("objects").items().enumerate().try_for_each(|(index, object)| load(&mut store, index, object))
}

fn load(store: &mut Store, index: usize, object: Json<'_>) -> Result<(), Failure> {
    let report = Report::default();
    store.load(Origin::Bundle, DEFAULT_NAMESPACE, object.into_top(), &report);
    let errors = report.into_findings().into_iter().filter(|finding| finding.severity == Severity::Deny);
    match errors.map(|finding| Finding::line(&finding)).collect::<Vec<_>>().join("\n") {
        none if none.is_empty() => Ok(()),
        errors => Err(Failure::input(format!(
            "objects[{index}] ({} {}): {errors}",
            object.get("kind").text(),
            object.at(&["metadata", "name"])
        ))),
    }
}

/// Checks the top level of the settings, and gives their phase.
fn phase(settings: Json<'_>) -> Result<Phase, Failure> {
    const FIELDS: [&str; 2] = ["objects", "phase"];
    if !matches!(settings.kind(), Kind::Object | Kind::Null)
        || !matches!(settings.get("objects").kind(), Kind::Array | Kind::Null)
    {
        return Err(Failure::input(r#"the settings must look like {"objects": [...]}"#));
    }
    if let Some(unknown) = settings.members().map(Json::key).find(|key| !FIELDS.contains(key)) {
        return Err(Failure::input(format!("unknown setting {unknown:?}; {}", suggest(unknown, FIELDS))));
    }
    match settings.get("phase") {
        unset if !unset.is_set() => Ok(Phase::Both),
        phase if phase.text() == "mutate" => Ok(Phase::Mutate),
        phase if phase.text() == "validate" => Ok(Phase::Validate),
        other => {
            Err(Failure::input(format!("{other} is not a phase; {}", suggest(other.text(), ["mutate", "validate"]))))
        }
    }
}

/// The reply to `validate`.
pub fn validate(payload: &[u8], host: &dyn Host) -> String {
    match judge(payload, host) {
        Ok(verdict) => reply(&verdict),
        Err(failure) => format!(r#"{{"accepted":false,"code":400,"message":{}}}"#, quoted(&failure.message)),
    }
}

fn judge(payload: &[u8], host: &dyn Host) -> Result<Verdict, Failure> {
    let arena = Arena::with_capacity(payload.len() * 4);
    let payload = json::parse(&arena, payload)?;
    let settings = payload.get("settings");
    let request = super::request::from_admission(payload, phase(settings)?)?;
    let lookups = Lookups::new(host, &arena);
    let store = store_for(&request, settings, &lookups)?;
    let options = Options { knowledge: Knowledge::Live, whole_object: true, ..Options::default() };
    let facts = Facts { loaded: &store.loaded, knowledge: Knowledge::Live, arena: &arena, answers: &lookups };
    Ok(decide(request, &facts, &options))
}

/// Loads only what this request can need: the instance ends with it.
fn store_for(request: &Request<'_>, settings: Json<'_>, lookups: &Lookups<'_>) -> Result<Store, Failure> {
    let mut pods = Workload::of(request.group, request.kind)
        .map(|workload| Pod::all_in(workload, request.object))
        .unwrap_or_default();
    pods.retain(|pod| pod.is_template || request.operation == Operation::Create);
    let mut store = Store::default();
    for (index, object) in settings.get("objects").items().enumerate() {
        let Role::Preset(scope) =
            Role::of(split_api_version(object.get("apiVersion").text()).0, object.get("kind").text())
        else {
            load(&mut store, index, object)?;
            continue;
        };
        // `validate_settings` has vetted these presets.
        let namespace = object.at(&["metadata", "namespace"]).non_empty().unwrap_or(DEFAULT_NAMESPACE);
        let selects =
            |pod: &Pod<'_>| Selector::<Textual>::from_json(object.at(&["spec", "selector"])).matches(&pod.labels());
        if (scope == Scope::Cluster || namespace == request.namespace) && pods.iter().any(selects) {
            store.put_preset(Origin::Bundle, namespace, Preset::new(object, scope));
        }
    }
    if !pods.is_empty() {
        lookups.load_presets(request.namespace, settings, &mut store)?;
    }
    Ok(store)
}

fn reply(verdict: &Verdict) -> String {
    let mut out = String::with_capacity(verdict.patch.as_ref().map_or(0, String::len) + 512);
    out.push_str(if verdict.allowed { r#"{"accepted":true"# } else { r#"{"accepted":false,"code":403"# });
    if let Some(message) = &verdict.message {
        out.push_str(r#","message":"#);
        write_quoted(&mut out, message);
    }
    if verdict.allowed
        && let Some(object) = &verdict.patch
    {
        out.extend([r#","mutated_object":"#, object]);
    }
    if !verdict.warnings.is_empty() {
        out.push_str(r#","warnings":["#);
        write_separated(&mut out, &verdict.warnings, |out, warning| write_quoted(out, warning));
        out.push(']');
    }
    if !verdict.audit_annotations.is_empty() {
        out.push_str(r#","audit_annotations":{"#);
        write_separated(&mut out, &verdict.audit_annotations, |out, (key, value)| {
            out.extend([&quoted(key), ":", &quoted(value)])
        });
        out.push('}');
    }
    out.push('}');
    out
}
