//! Says for one pod which preset set what, and why another did not apply.

use super::api::{PodPresets, PresetEffect, PresetField};
use super::conflict::Conflict;
use super::draft::{Cluster, Draft};
use super::{OnConflict, Preset, inject, opt_out, selection};
use crate::framework::review::Review;
use crate::json::{Json, Kind};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::Labels;

/// Why a preset selects a pod, or why it does not. Both complete a sentence that starts with the preset.
fn match_of<'a>(review: &Review<'a>, pod: Pod<'a>, preset: &Preset) -> Result<String, String> {
    let labels = selection::own_labels(review, pod);
    match (preset.selector.first_unmet(&labels), review.namespace_matches(&preset.namespace_selector)) {
        (Some(unmet), _) => {
            let key = &unmet.key;
            let has = labels.value(key).map_or(format!("no label {key}"), |value| format!("{key}={value}"));
            Err(format!("does not match: it wants {unmet}, and the pod has {has}"))
        }
        (None, Ok(false)) => {
            let namespace = review.namespace;
            let is_absent = matches!(review.facts.get_builtin("", "Namespace", namespace), Ok(None));
            let remark = if is_absent {
                format!(", and you gave usher no manifest of Namespace {namespace:?}")
            } else {
                String::new()
            };
            Err(format!("does not match: it wants a namespace with {}{remark}", preset.namespace_selector))
        }
        (None, Err(_)) => {
            Err("is left out: usher needs the namespace's labels; pass its manifest with --cluster, or use --live"
                .into())
        }
        (None, Ok(true)) => match opt_out::of_preset(pod.annotations(), preset) {
            Some(annotation) => Err(format!("is left out: the pod opts out of it with {}", annotation.key())),
            None => Ok(match (&preset.selector, &preset.namespace_selector) {
                (pods, namespaces) if namespaces.0.is_empty() && pods.0.is_empty() => {
                    "matches: it selects every pod".into()
                }
                (pods, namespaces) if namespaces.0.is_empty() => format!("matches: the pod has {pods}"),
                (pods, namespaces) if pods.0.is_empty() => format!("matches: the namespace has {namespaces}"),
                (pods, namespaces) => format!("matches: the pod has {pods}, and its namespace has {namespaces}"),
            }),
        },
    }
}

fn reaching<'a>(review: &Review<'a>) -> impl Iterator<Item = &'a Preset> + use<'a> {
    let namespace = review.namespace;
    selection::index(review).into_iter().flat_map(move |index| index.reaching(namespace))
}

/// The presets that select a pod, each with its kind.
pub(crate) fn selecting<'a>(review: &Review<'a>, pod: Pod<'a>) -> impl Iterator<Item = String> {
    reaching(review).filter(move |preset| match_of(review, pod, preset).is_ok()).map(Preset::to_string)
}

/// The presets that can apply in the request's namespace, each with the pods that it selects.
pub(crate) fn in_namespace(review: &Review<'_>) -> Vec<String> {
    let describe = |preset: &Preset| {
        let pods =
            if preset.selector.0.is_empty() { "every pod".into() } else { format!("pods with {}", preset.selector) };
        match review.namespace_matches(&preset.namespace_selector) {
            Ok(reaches) => reaches.then(|| format!("{preset}, for {pods}")),
            Err(_) => Some(format!(
                "{preset}, for {pods}, but only if this namespace has the labels {}",
                preset.namespace_selector
            )),
        }
    };
    reaching(review).filter_map(describe).collect()
}

pub(crate) fn needs_namespace_labels(review: &Review<'_>) -> bool {
    reaching(review).any(|preset| review.namespace_matches(&preset.namespace_selector).is_err())
}

pub(super) fn note_matches<'a>(review: &Review<'a>, pod: Pod<'a>) {
    for preset in reaching(review) {
        let (Ok(reason) | Err(reason)) = match_of(review, pod, preset);
        review.note(|| format!("{preset} {reason}"));
    }
}

pub(crate) fn of_pod<'a>(review: &Review<'a>, pod: Pod<'a>) -> PodPresets {
    let matches: Vec<_> = reaching(review).map(|preset| (preset, match_of(review, pod, preset))).collect();
    let passed_by = opt_out::reason(pod);
    let selected = if passed_by.is_some() { Vec::new() } else { selection::selecting(review, pod) };
    let is_default_class = |name: &str| inject::is_default_class(review, name);
    let cluster = Cluster { version: review.facts.version(), is_default_class: &is_default_class };
    let mut draft = Draft::new(&review.editor, pod, &cluster);
    draft.kept = Some(Vec::new());
    let conflict = draft.apply(&inject::offers(review, pod, &selected)).err();
    let effect = |(preset, matched): (&Preset, Result<String, String>)| {
        let outcome = matched.and_then(|reason| match (passed_by, &conflict) {
            (Some(why), _) => Err(format!("is left out: {why}")),
            (_, Some(conflict)) if preset.on_conflict == OnConflict::Skip => {
                Err(format!("is not applied, because of a conflict: {}", conflict.message()))
            }
            _ if draft.is_too_large() => Err("is left out: the presets would make the pod too large".into()),
            _ => Ok(reason),
        });
        let (applied, mut fields) = (outcome.is_ok(), Vec::new());
        for write in draft.writes.iter().filter(|write| applied && std::ptr::eq(write.preset, preset)) {
            if !write.value.is_removed() {
                add_fields(&draft, write.value, &mut fields);
            }
        }
        let kept = draft.kept.iter().flatten().filter(|conflict| std::ptr::eq(conflict.preset, preset));
        let (Ok(reason) | Err(reason)) = outcome;
        let (kind, name) = (format!("{:?}", preset.kind), preset.name.to_string());
        PresetEffect { kind, name, applied, reason, fields, kept: kept.map(Conflict::message).collect() }
    };
    PodPresets { path: pod.top.path().dotted, presets: matches.into_iter().map(effect).collect() }
}

/// Goes down to the single fields of a written value, and leaves out what later writes put into it.
fn add_fields<'a>(draft: &Draft<'_, 'a>, value: Json<'a>, fields: &mut Vec<PresetField>) {
    let is_container = matches!(value.parent().key(), "containers" | "initContainers");
    let has_parts = match value.kind() {
        Kind::Object => !value.key().is_empty() || is_container || value.members().any(Json::has_edits),
        Kind::Array => value.items().any(|item| item.kind() == Kind::Object),
        _ => false,
    };
    if !has_parts || value.is_empty() {
        return fields.push(PresetField { path: value.path().dotted, value: value.compact() });
    }
    let is_written_later = |part: &Json<'a>| draft.writes.iter().any(|write| write.value.is(*part));
    for part in value.members().chain(value.items()).filter(|part| !is_written_later(part)) {
        add_fields(draft, part, fields);
    }
}
