//! A stored pod as it was before its presets.

use super::equality::same_entry;
use super::{PresetKind, selection};
use crate::framework::review::Review;
use crate::json::{Editor, Json, Kind};
use crate::kubernetes::pod::Pod;

/// Takes out what the loaded presets that the pod records would have put in. An equal value of its own goes too.
pub(crate) fn remove_from<'a>(review: &Review<'a>, editor: &Editor<'a>, pod: Pod<'a>) {
    let annotations = pod.annotations();
    for preset in selection::index(review).into_iter().flat_map(|index| index.reaching(review.namespace)) {
        let Some(record) = annotations.get(&preset.annotation_key).if_set() else { continue };
        let (parts, undo) =
            (preset.offer(review.facts.arena).parts, Undo { editor, has_changed: record.text() != &*preset.version });
        undo.remove(pod.top, parts.get("pod"));
        undo.remove_member(pod.spec, parts.get("volumes"));
        for container in pod.containers().filter(|&container| preset.containers.selects(container)) {
            undo.remove(container, parts.get("container"));
            ["env", "envFrom", "volumeMounts"]
                .into_iter()
                .for_each(|list| undo.remove_member(container, parts.get(list)));
        }
    }
    let records: Vec<_> = records(pod).chain([annotations.get(selection::ADDED_LABELS)]).collect();
    records.into_iter().for_each(|record| editor.remove(record));
}

/// Keeps which presets a pod got, and not their versions, which change with any edit.
pub(crate) fn blank_versions<'a>(editor: &Editor<'a>, pod: Pod<'a>) {
    records(pod).for_each(|record| editor.set_text(pod.annotations(), record.key(), "<version>"));
}

fn records(pod: Pod<'_>) -> impl Iterator<Item = Json<'_>> {
    let kinds = [PresetKind::PodPreset, PresetKind::PodDefault, PresetKind::ClusterPodPreset];
    pod.annotations()
        .members()
        .filter(move |entry| kinds.iter().any(|kind| entry.key().starts_with(kind.record_prefix())))
}

struct Undo<'e, 'a> {
    editor: &'e Editor<'a>,
    /// Whether the pod has an earlier version of the preset, and so other values under the same names.
    has_changed: bool,
}

impl<'a> Undo<'_, 'a> {
    fn remove(&self, own: Json<'a>, part: Json<'a>) {
        part.members().for_each(|member| self.remove_member(own, member));
    }

    fn remove_member(&self, holder: Json<'a>, offered: Json<'a>) {
        let Some(own) = holder.get(offered.key()).if_set().filter(|_| offered.is_set()) else { return };
        match offered.kind() {
            Kind::Object => self.remove(own, offered),
            Kind::Array => {
                // A sidecar has had other presets' parts added to it.
                let goes_by_name = self.has_changed || offered.key() == "initContainers";
                let is_offered = |entry: &Json<'a>| {
                    let has_its_name =
                        |other: Json<'a>| other.get("name").is_set() && other.get("name").same_as(entry.get("name"));
                    offered.items().any(|other| same_entry(*entry, other) || (goes_by_name && has_its_name(other)))
                };
                own.items()
                    .filter(is_offered)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|entry| self.editor.remove(entry));
            }
            _ if !same_entry(own, offered) => return,
            _ => {}
        }
        if own.is_empty() && !matches!(own.key(), "metadata" | "spec" | "containers") {
            self.editor.remove(own);
        }
    }
}
