//! A preset that conflicts with itself, whatever the pod.

use super::conflict::Conflict;
use super::draft::{Cluster, Draft};
use super::{Preset, refusals};
use crate::framework::api::Level;
use crate::framework::report::{Report, Violation};
use crate::framework::rule::{Authority, Rule};
use crate::json::{Arena, Editor, Json, quoted};
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::version::Version;

pub(super) static SELF_CONFLICT: Rule = Rule {
    id: "preset-self-conflict",
    authority: Authority::Added(Level::Warn),
    summary: "A preset conflicts with itself, so it can never apply in full.",
    explanation: "It gives one field two values, mounts one volume twice in volumeMounts, or has values that the API \
        server refuses together, such as a request above its limit. As in Kubernetes 1.19, it is still loaded, and \
        every pod that it selects then has a preset-conflict. To mount a volume twice, use container.volumeMounts.",
};

/// Applies a valid preset to a pod that says nothing.
pub(super) fn check(json: Json<'_>, scope: Scope, report: &Report) {
    let spec = json.get("spec");
    let has_several = |list| spec.get(list).items().nth(1).is_some();
    if !super::is_extended(spec) && !has_several("env") && !has_several("volumeMounts") {
        return;
    }
    let (arena, preset) = (Arena::new(), Preset::new(json, scope));
    let editor = Editor::new(&arena);
    let Some(pod) = Pod::of_object(editor.value(&selected_pod(spec.get("containerSelector")))) else { return };
    let cluster = Cluster { version: Version::NEWEST, is_default_class: &|_| false };
    let mut draft = Draft::new(&editor, pod, &cluster);
    draft.is_strict = true;
    let conflict = draft.write_all(&[preset.offer(&arena)]).err().map(|conflict| *conflict).or_else(|| {
        let refusals = if preset.can_break_pods { refusals::of(pod, cluster.version) } else { Vec::new() };
        let refusal = refusals.iter().find(|refusal| refusal.value.is_new() && refusal.other.is_new())?;
        Some(Conflict::of_refusal(&draft, &preset, refusal.value, refusal))
    });
    if let Some(conflict) = conflict.filter(|conflict| conflict.rival.is_some()) {
        let help = if conflict.subject.starts_with("the mount of") {
            "move the mounts to container.volumeMounts, which tells them apart by their paths"
        } else {
            "remove or change one of the two"
        };
        let violation = Violation::new(&SELF_CONFLICT, spec.path(), conflict.message(), help);
        report.push(violation.offending([&*conflict.subject]));
    }
}

/// With one container that a selector picks. An image pattern matches itself.
fn selected_pod(selector: Json<'_>) -> String {
    let first = |list| quoted(selector.get(list).strings().next().unwrap_or("any"));
    let list = if selector.get("init").is_true() { "initContainers" } else { "containers" };
    format!(r#"{{"spec":{{"{list}":[{{"name":{},"image":{}}}]}}}}"#, first("names"), first("images"))
}
