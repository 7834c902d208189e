//! A pod that presets are being written into. Every write is remembered, and can be taken back.

use super::conflict::Conflict;
use super::{OnConflict, Preset};
use crate::json::{Editor, Json};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::version::Version;

/// The API server refuses a larger request.
pub(super) const MAX_BYTES: usize = 3 << 20;

pub(super) struct Write<'a> {
    pub(super) preset: &'a Preset,
    pub(super) value: Json<'a>,
    /// The null, empty value or default that was in its place. Absent if there was nothing.
    before: Json<'a>,
    /// Whether it is an entry of upstream's four lists, which is never edited.
    is_whole: bool,
}

impl Write<'_> {
    pub(super) fn replaces_a_value(&self) -> bool {
        self.before.is_set()
    }
}

/// What a merge has to know about the cluster.
pub(super) struct Cluster<'c> {
    pub(super) version: Version,
    pub(super) is_default_class: &'c dyn Fn(&str) -> bool,
}

pub(super) struct Draft<'d, 'a> {
    pub(super) editor: &'d Editor<'a>,
    pub(super) pod: Pod<'a>,
    pub(super) cluster: &'d Cluster<'d>,
    /// Takes every preset for `skip`, to find out where a pod differs from one.
    pub(super) is_strict: bool,
    pub(super) writes: Vec<Write<'a>>,
    /// What the pod had and a preset agrees with, so that no later one may fill it in or replace it.
    pub(super) agreed: Vec<Json<'a>>,
    /// Where a `keep` preset gave way. None unless that is to be explained.
    pub(super) kept: Option<Vec<Conflict<'a>>>,
    pub(super) bytes: usize,
}

impl<'d, 'a> Draft<'d, 'a> {
    pub(super) fn new(editor: &'d Editor<'a>, pod: Pod<'a>, cluster: &'d Cluster<'d>) -> Self {
        let writes = Vec::with_capacity(16);
        Self { editor, pod, cluster, is_strict: false, writes, agreed: Vec::new(), kept: None, bytes: 0 }
    }

    pub(super) fn mode_of(&self, preset: &Preset) -> OnConflict {
        if self.is_strict { OnConflict::Skip } else { preset.on_conflict }
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    /// `value` may replace only a value without members or items.
    pub(super) fn set(&mut self, preset: &'a Preset, holder: Json<'a>, key: &str, value: Json<'a>) -> Json<'a> {
        let existing = holder.get(key);
        let before = if existing.exists() { self.editor.value(&existing.compact()) } else { existing };
        self.bytes += value.size();
        let value = self.editor.set(holder, key, value);
        self.writes.push(Write { preset, value, before, is_whole: false });
        value
    }

    pub(super) fn push(&mut self, preset: &'a Preset, list: Json<'a>, entry: Json<'a>) {
        self.bytes += entry.size();
        self.editor.push(list, entry);
        self.writes.push(Write { preset, value: list.last_item(), before: Json::default(), is_whole: false });
    }

    /// Appends to one of upstream's four lists, which is made if need be.
    pub(super) fn push_whole(&mut self, preset: &'a Preset, holder: Json<'a>, key: &str, entry: Json<'a>) {
        let mut list = holder.get(key);
        if !list.is_set() {
            let before = if list.exists() { self.editor.value("null") } else { list };
            list = self.editor.array(holder, key);
            self.writes.push(Write { preset, value: list, before, is_whole: false });
        }
        self.editor.push_shared(list, entry);
        self.writes.push(Write { preset, value: list.last_item(), before: Json::default(), is_whole: true });
    }

    /// Whether a preset has had its say on the whole of this value.
    pub(super) fn is_settled(&self, value: Json<'a>) -> bool {
        self.agreed.iter().any(|known| known.is(value))
            || (value.has_edits() && self.writes.iter().any(|write| write.is_whole && write.value.is(value)))
    }

    /// The last write that made `value`, or changed something inside it.
    pub(super) fn last_write_of(&self, value: Json<'a>) -> Option<usize> {
        if !value.has_edits() && !value.is_new() {
            return None;
        }
        let touches = |write: &Write<'a>| value.is_within(write.value) || write.value.is_within(value);
        self.writes.iter().rposition(|write| touches(write) && !write.value.is_removed())
    }

    pub(super) fn author_of(&self, value: Json<'a>) -> Option<&'a Preset> {
        Some(self.writes.get(self.last_write_of(value)?)?.preset)
    }

    pub(super) fn note_kept(&mut self, conflict: impl FnOnce(&Self) -> Conflict<'a>) {
        if self.kept.is_some() {
            let conflict = conflict(self);
            self.kept.get_or_insert_default().push(conflict);
        }
    }

    /// Takes back all but the first `count` writes.
    pub(super) fn roll_back_to(&mut self, count: usize) {
        while let Some(write) = (self.writes.len() > count).then(|| self.writes.pop()).flatten() {
            self.undo(&write);
        }
    }

    fn undo(&self, write: &Write<'a>) {
        if write.value.is_removed() {
        } else if write.before.exists() {
            self.editor.restore(write.value, write.before);
        } else {
            self.editor.remove(write.value);
        }
    }

    /// Takes back what one write did to `value`, and leaves the rest of that write.
    pub(super) fn withdraw(&mut self, position: usize, value: Json<'a>) {
        let Some(write) = self.writes.get(position) else { return };
        let mut emptied = if write.value.is_within(value) { write.value } else { value };
        if emptied.is(write.value) && write.before.exists() && emptied.is_empty() {
            let write = self.writes.remove(position);
            return self.undo(&write);
        }
        loop {
            let holder = emptied.parent();
            self.editor.remove(emptied);
            if !holder.is_empty() || !holder.is_new() || holder.key() == "emptyDir" {
                return;
            }
            emptied = holder;
        }
    }
}
