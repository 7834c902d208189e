//! Puts a conflict into words, while the pod still holds what the presets wrote.

use super::draft::Draft;
use super::lists::{Against, Key, ListConflict};
use super::merge::Difference;
use super::refusals::Refusal;
use super::{Preset, opt_out};
use crate::json::{FieldPath, Json};

pub(super) struct Conflict<'a> {
    pub(super) preset: &'a Preset,
    pub(super) path: FieldPath,
    /// The other preset, if the conflict is not with the pod.
    pub(super) rival: Option<&'a Preset>,
    /// The other side, as a message names it.
    pub(super) other: String,
    /// The entry or field.
    pub(super) subject: String,
    pub(super) cause: Cause,
}

pub(super) enum Cause {
    /// Two entries that may hold secrets. Messages reach logs, so the values stay out of them.
    Entries,
    Values {
        offered: String,
        own: String,
    },
    /// Why the API server would refuse the pod.
    Refused(String),
}

impl<'a> Conflict<'a> {
    pub(super) fn of_entries(draft: &Draft<'_, 'a>, conflict: &ListConflict<'a>) -> Self {
        let ListConflict { list, key, entry, against } = conflict;
        let subject = match (key, *list) {
            (Key::Name(name), "env") => format!("env {name:?}"),
            (Key::Name(name), "volumes") => format!("volume {name:?}"),
            (Key::Name(name), _) => format!("the mount of volume {name:?}"),
            (Key::MountPath(path), _) => format!("the mount at {path:?}"),
            (Key::Source { kind, name, .. }, _) => format!("envFrom {kind} {name:?}"),
        };
        let (own, rival) = match *against {
            Against::Preset(rival) => (draft.pod.spec, Some(rival)),
            Against::Pod(entry) => (entry, draft.author_of(entry)),
        };
        Self::new(entry.preset, own, rival, subject, Cause::Entries)
    }

    pub(super) fn of_values(draft: &Draft<'_, 'a>, preset: &'a Preset, difference: &Difference<'a>) -> Self {
        let Difference { own, offered } = *difference;
        let (subject, cause) = if own.parent().key() == "env" {
            (format!("env {}", own.get("name")), Cause::Entries)
        } else {
            let remark = if own.parent().key() == "limits" && offered.parent().key() == "requests" {
                " (Kubernetes copies its limit into its missing request)"
            } else {
                ""
            };
            (field_name(offered), Cause::Values { offered: offered.to_string(), own: format!("{own}{remark}") })
        };
        Self::new(preset, own, draft.author_of(own), subject, cause)
    }

    /// `ours` is the one of the refusal's values that `preset` wrote.
    pub(super) fn of_refusal(draft: &Draft<'_, 'a>, preset: &'a Preset, ours: Json<'a>, refusal: &Refusal<'a>) -> Self {
        let theirs = if ours.is(refusal.value) { refusal.other } else { refusal.value };
        let describe = |value: Json<'_>| match value.parent().key() {
            "env" | "containers" | "initContainers" => format!("{} {}", field_name(value.parent()), value.get("name")),
            _ => format!("{} {value}", field_name(value)),
        };
        let mut subject = describe(ours);
        if theirs.is_set() {
            subject = format!("{subject} beside {}", describe(theirs));
        }
        let at = if theirs.is_set() { theirs } else { ours };
        Self::new(preset, at, draft.author_of(theirs), subject, Cause::Refused(refusal.rule.into()))
    }

    fn new(preset: &'a Preset, own: Json<'a>, rival: Option<&'a Preset>, subject: String, cause: Cause) -> Self {
        let other = match (rival, container_of(own)) {
            (Some(rival), _) if std::ptr::eq(rival, preset) => "another part of the preset".into(),
            (Some(rival), _) => rival.to_string(),
            (None, Some(container)) => format!("container {}", container.get("name")),
            (None, None) => "the pod".into(),
        };
        Self { preset, path: own.path(), rival, other, subject, cause }
    }

    pub(super) fn message(&self) -> String {
        let Self { preset, other, subject, .. } = self;
        match &self.cause {
            Cause::Entries => format!("{preset} and {other} set {subject} differently"),
            Cause::Values { offered, own } => format!("{preset} sets {subject} to {offered}, but {other} has {own}"),
            Cause::Refused(rule) => {
                format!("{preset} sets {subject}, which the API server would refuse for {other}: {rule}")
            }
        }
    }

    pub(super) fn help(&self) -> String {
        let opt_out = format!("opt out with {}: {:?}", opt_out::BY_NAME, self.preset.name);
        match (self.rival, &self.cause) {
            (Some(rival), _) if std::ptr::eq(rival, self.preset) => "correct the preset".into(),
            (Some(_), _) => "make the presets agree, or narrow their selectors".into(),
            (None, Cause::Entries) => format!("use the same value in both, or {opt_out}"),
            (None, Cause::Values { .. }) => {
                format!("use the same value in both, give the preset onConflict: keep, or {opt_out}")
            }
            (None, Cause::Refused(_)) => format!("change the pod, give the preset onConflict: keep, or {opt_out}"),
        }
    }
}

fn container_of(value: Json<'_>) -> Option<Json<'_>> {
    let mut holders = std::iter::successors(Some(value), |value| value.parent().if_set());
    holders.find(|holder| matches!(holder.parent().key(), "containers" | "initContainers"))
}

/// The keys that lead to a value from its container, its pod's spec or its pod's metadata.
fn field_name<'j>(value: Json<'j>) -> String {
    let is_inside = |holder: &Json<'j>| {
        !matches!(holder.key(), "spec" | "metadata" | "container" | "containers" | "initContainers") || holder.is(value)
    };
    let holders = std::iter::successors(Some(value), |value| value.parent().if_set()).take_while(is_inside);
    let keys: Vec<_> = holders.map(Json::key).filter(|key| !key.is_empty()).collect();
    keys.into_iter().rev().fold(FieldPath::default(), FieldPath::join).dotted
}
