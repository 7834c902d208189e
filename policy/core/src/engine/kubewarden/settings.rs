//! The `settings` of a Kubewarden policy.

use crate::engine::store::Store;
use crate::framework::api::{Failure, Finding, Origin, Phase, Severity};
use crate::framework::report::Report;
use crate::json::{Json, Kind};
use crate::kubernetes::names::is_dns_label;
use crate::text::suggest;

const FIELDS: [&str; 5] = ["objects", "phase", "defaultNamespace", "storedPresets", "monitor"];

pub(super) struct Settings<'a> {
    /// The bundle.
    pub(super) objects: Json<'a>,
    pub(super) phase: Phase,
    /// What a namespaced object gets if it names none, as with `kubectl apply -n`.
    default_namespace: &'a str,
    /// Whether the presets that are stored in the cluster count too.
    pub(super) stored_presets: bool,
    /// Whether the policies run in monitor mode, which Kubewarden does not tell them.
    pub(super) monitor: bool,
}

impl<'a> Settings<'a> {
    pub(super) fn read(json: Json<'a>) -> Result<Self, Failure> {
        let objects = json.get("objects");
        if !matches!(json.kind(), Kind::Object | Kind::Null) || !matches!(objects.kind(), Kind::Array | Kind::Null) {
            return Err(Failure::input(r#"the settings must look like {"objects": [...]}"#));
        }
        if let Some(unknown) = json.members().map(Json::key).find(|key| !FIELDS.contains(key)) {
            return Err(Failure::input(format!("unknown setting {unknown:?}; {}", suggest(unknown, FIELDS))));
        }
        Ok(Self {
            objects,
            phase: json.get("phase").if_set().map_or(Ok(Phase::Both), phase)?,
            default_namespace: json.get("defaultNamespace").if_set().map_or(Ok("default"), namespace)?,
            stored_presets: json.get("storedPresets").if_set().map_or(Ok(false), switch)?,
            monitor: json.get("monitor").if_set().map_or(Ok(false), switch)?,
        })
    }

    /// For one of the objects, if its kind is namespaced.
    pub(super) fn namespace_of(&self, object: Json<'a>) -> &'a str {
        object.at(&["metadata", "namespace"]).non_empty().unwrap_or(self.default_namespace)
    }

    /// Loads the objects that are wanted, and fails at the first that is invalid.
    pub(super) fn load(&self, store: &mut Store, is_wanted: impl Fn(Json<'a>) -> bool) -> Result<(), Failure> {
        for (index, object) in self.objects.items().enumerate().filter(|(_, object)| is_wanted(*object)) {
            let report = Report::default();
            store.load(Origin::Bundle, self.default_namespace, object.into_top(), &report);
            let errors = report.into_findings().into_iter().filter(|finding| finding.severity == Severity::Deny);
            let errors: Vec<_> = errors.map(|finding| Finding::line(&finding)).collect();
            if !errors.is_empty() {
                let (kind, name) = (object.get("kind").text(), object.at(&["metadata", "name"]));
                return Err(Failure::input(format!("objects[{index}] ({kind} {name}): {}", errors.join("\n"))));
            }
        }
        Ok(())
    }
}

fn phase(json: Json<'_>) -> Result<Phase, Failure> {
    match json.text() {
        "mutate" => Ok(Phase::Mutate),
        "validate" => Ok(Phase::Validate),
        other => Err(Failure::input(format!("{json} is not a phase; {}", suggest(other, ["mutate", "validate"])))),
    }
}

fn namespace(json: Json<'_>) -> Result<&str, Failure> {
    let name = Some(json.text()).filter(|name| is_dns_label(name));
    name.ok_or_else(|| Failure::input(format!("{} is {json}, which cannot be the name of a namespace", json.key())))
}

fn switch(json: Json<'_>) -> Result<bool, Failure> {
    json.as_bool().ok_or_else(|| Failure::input(format!("{} is {json}; write true or false", json.key())))
}
