//! What the server's own admission plugins gave a pod before a preset had its say, and would not have given it after.

use super::draft::Draft;
use crate::json::Json;

pub(super) fn remove_outdated(draft: &Draft<'_, '_>) {
    let (editor, spec) = (draft.editor, draft.pod.spec);
    let is_written = |value| draft.last_write_of(value).is_some();
    // The Priority plugin runs again, and refuses values that are not the class's.
    if is_written(spec.get("priorityClassName")) {
        ["priority", "preemptionPolicy"].into_iter().for_each(|field| editor.remove(spec.get(field)));
    }
    let automount = spec.get("automountServiceAccountToken");
    if automount.as_bool() == Some(false) && is_written(automount) {
        let mounts = draft.pod.containers().flat_map(|container| container.get("volumeMounts").items());
        let is_token = |entry: &Json<'_>| entry.get("name").text().starts_with("kube-api-access-");
        let tokens: Vec<_> = mounts.chain(spec.get("volumes").items()).filter(is_token).collect();
        tokens.into_iter().for_each(|entry| editor.remove(entry));
    }
    // Of two tolerations of a taint the first counts, which would be that of DefaultTolerationSeconds.
    let tolerations = spec.get("tolerations");
    if tolerations.has_edits() {
        let is_replaced = |usual: &Json<'_>| {
            let covers = |entry: Json<'_>| {
                let is_any_or = |field| ["", usual.get(field).text()].contains(&entry.get(field).text());
                is_any_or("key") && is_any_or("effect")
            };
            is_usual_toleration(*usual) && tolerations.items().any(|entry| entry.is_new() && covers(entry))
        };
        let replaced: Vec<_> = tolerations
            .items()
            .filter(|entry| !entry.is_new() && !draft.is_settled(*entry))
            .filter(is_replaced)
            .collect();
        replaced.into_iter().for_each(|entry| editor.remove(entry));
    }
}

fn is_usual_toleration(entry: Json<'_>) -> bool {
    entry.get("tolerationSeconds").as_i64() == Some(300)
        && matches!(entry.get("key").text(), "node.kubernetes.io/not-ready" | "node.kubernetes.io/unreachable")
        && entry.get("operator").text() == "Exists"
}
