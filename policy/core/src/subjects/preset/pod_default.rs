//! Kubeflow's PodDefault, read as the preset that it amounts to.

use super::{LISTS, strict};
use crate::framework::report::RuleReport;
use crate::framework::schema::MISSPELT;
use crate::json::{Arena, Editor, Json};
use crate::kubernetes::openapi::{Type, types};
use crate::text::suggest;

pub(crate) const GROUP: &str = "kubeflow.org";
pub(crate) const KIND: &str = "PodDefault";

/// The part that holds `command` and `args`. A container's own stay, and are no conflict (`setCommandAndArgs`).
pub(super) const COMMAND: &str = "podDefaultCommand";

/// A field of a PodDefault's spec.
struct Mapping {
    name: &'static str,
    /// Its place in a preset's spec.
    within: &'static [&'static str],
    holder: &'static Type,
}

impl Mapping {
    const fn of_pod_spec(name: &'static str) -> Self {
        Self { name, within: &["pod", "spec"], holder: &types::POD_SPEC }
    }

    fn name_in_pod(&self) -> &'static str {
        if self.name == "sidecars" { "containers" } else { self.name }
    }
}

static MAPPINGS: [Mapping; 10] = [
    Mapping { name: "labels", within: &["pod", "metadata"], holder: &types::OBJECT_META },
    Mapping { name: "annotations", within: &["pod", "metadata"], holder: &types::OBJECT_META },
    Mapping::of_pod_spec("tolerations"),
    Mapping::of_pod_spec("imagePullSecrets"),
    Mapping::of_pod_spec("serviceAccountName"),
    Mapping::of_pod_spec("automountServiceAccountToken"),
    Mapping::of_pod_spec("initContainers"),
    Mapping::of_pod_spec("sidecars"),
    Mapping { name: "command", within: &[COMMAND], holder: &types::CONTAINER },
    Mapping { name: "args", within: &[COMMAND], holder: &types::CONTAINER },
];

pub(super) fn as_preset_spec<'a>(arena: &'a Arena, written: Json<'_>) -> Json<'a> {
    let editor = Editor::new(arena);
    let written = editor.value(&written.compact());
    let spec = editor.value(r#"{"containerSelector":{"init":false}}"#);
    // A snapshot may hold the object without its spec. It then selects no pod.
    let nothing = || editor.value(r#"{"matchExpressions":[{"key":"usher.dev/none","operator":"In","values":[]}]}"#);
    editor.set(spec, "selector", if written.is_set() { written.get("selector") } else { nothing() });
    for list in LISTS {
        editor.set(spec, list, written.get(list));
    }
    for mapping in &MAPPINGS {
        if let Some(value) = written.get(mapping.name).if_set().filter(|value| value.as_str() != Some("")) {
            let holder = mapping.within.iter().fold(spec, |holder, key| editor.object(holder, key));
            editor.set(holder, mapping.name_in_pod(), value);
        }
    }
    spec
}

pub(super) fn takes_command(container: Json<'_>) -> bool {
    container.get("name").text() != "istio-proxy"
}

/// The fields that a PodPreset does not have.
pub(super) fn check(spec: Json<'_>, report: RuleReport<'_>) {
    let known = MAPPINGS.iter().map(|mapping| mapping.name).chain(LISTS).chain(["selector", "desc"]);
    for member in spec.members() {
        if let Some(mapping) = MAPPINGS.iter().find(|mapping| mapping.name == member.key()) {
            strict::check_as(mapping.holder, mapping.name_in_pod(), member, report);
        } else if known.clone().all(|name| name != member.key()) {
            // Kubeflow's definition prunes it, so the file loads there.
            let message = format!("a PodDefault has no field {:?}, so it has no effect", member.key());
            report.report.add(&MISSPELT, member.path(), message, suggest(member.key(), known.clone()));
        }
    }
}
