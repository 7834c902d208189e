//! Which presets select a pod as it came, before any preset had added labels.

use super::{Preset, Presets};
use crate::framework::review::Review;
use crate::json::{Editor, Json};
use crate::kubernetes::pod::Pod;

/// Lists the labels that presets added, where a second pass would otherwise select other presets than the first.
pub(super) const ADDED_LABELS: &str = "usher.dev/preset-labels";

pub(super) fn index<'a>(review: &Review<'a>) -> Option<&'a Presets> {
    review.facts.loaded.indexes.get::<Presets>()
}

/// In name order.
pub(super) fn selecting<'a>(review: &Review<'a>, pod: Pod<'a>) -> Vec<&'a Preset> {
    index(review).map(|index| index.selecting(review.namespace, own_labels(review, pod))).unwrap_or_default()
}

pub(super) fn own_labels<'a>(review: &Review<'a>, pod: Pod<'a>) -> Json<'a> {
    let Some(added) = pod.annotations().get(ADDED_LABELS).non_empty() else { return pod.labels() };
    let scratch = Editor::new(review.facts.arena);
    let labels = scratch.value(&pod.labels().compact());
    added.split(',').for_each(|key| scratch.remove(labels.get(key)));
    labels
}

/// `selected` are the presets that selected the pod, and `added` the labels that they have just given it.
pub(super) fn record_labels<'a>(review: &Review<'a>, pod: Pod<'a>, selected: &[&Preset], added: Vec<&'a str>) {
    let Some(index) = index(review).filter(|_| !added.is_empty()) else { return };
    let now = index.selecting(review.namespace, pod.labels());
    if now.len() != selected.len() || now.iter().zip(selected).any(|(a, b)| !std::ptr::eq(*a, *b)) {
        let earlier = pod.annotations().get(ADDED_LABELS).non_empty();
        let keys: Vec<_> = earlier.into_iter().chain(added).collect();
        review.editor.set_text(pod.metadata_map(&review.editor, "annotations"), ADDED_LABELS, &keys.join(","));
    }
}
