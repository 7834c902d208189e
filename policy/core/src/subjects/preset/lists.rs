//! Upstream's four lists: what the presets would append to one of them, or where they conflict.

use super::equality::same_entry;
use super::{Offer, OnConflict, Preset};
use crate::collections::Map;
use crate::json::Json;
use crate::kubernetes::pod::Pod;

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) json: Json<'a>,
    pub(super) preset: &'a Preset,
}

/// What makes two entries of a list "the same one".
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key<'a> {
    Name(&'a str),
    MountPath(&'a str),
    Source { prefix: &'a str, kind: &'static str, name: &'a str },
}

impl Key<'_> {
    /// One of 64, by the length and last letter.
    #[inline(always)]
    fn bit(self) -> u64 {
        let (Self::Name(text) | Self::MountPath(text) | Self::Source { name: text, .. }) = self;
        1 << ((5 * text.len() + usize::from(text.bytes().next_back().unwrap_or(0))) % 64)
    }
}

pub(super) struct ListConflict<'a> {
    pub(super) list: &'static str,
    pub(super) key: Key<'a>,
    pub(super) entry: Entry<'a>,
    pub(super) against: Against<'a>,
}

pub(super) enum Against<'a> {
    Preset(&'a Preset),
    Pod(Json<'a>),
}

/// The entries that all matching presets offer for one list.
pub(super) struct PresetEntries<'a> {
    list: &'static str,
    entries: Vec<Entry<'a>>,
    /// The first entry with each key.
    positions: Map<Key<'a>, usize>,
    /// The [`Key::bit`] of each. Most entries of a pod are in no preset, and are spared the hashing.
    bits: u64,
}

/// The key that decides whether an entry is new, and for mounts a second one that can only conflict.
#[inline(always)]
fn keys<'a>(list: &str, entry: Json<'a>) -> (Key<'a>, Option<Key<'a>>) {
    if list != "envFrom" {
        let path = (list == "volumeMounts").then(|| Key::MountPath(entry.get("mountPath").text()));
        return (Key::Name(entry.get("name").text()), path);
    }
    let kind = if entry.get("secretRef").is_set() { "secretRef" } else { "configMapRef" };
    (Key::Source { prefix: entry.get("prefix").text(), kind, name: entry.at(&[kind, "name"]).text() }, None)
}

impl<'a> PresetEntries<'a> {
    pub(super) fn gather(list: &'static str, offers: &[Offer<'a>], mode: OnConflict) -> Result<Self, ListConflict<'a>> {
        let mut offer = Self {
            list,
            entries: Vec::with_capacity(7),
            positions: Map::with_capacity_and_hasher(7, Default::default()),
            bits: 0,
        };
        for &Offer { preset, parts } in offers {
            for json in parts.get(list).items() {
                match offer.add(Entry { json, preset }) {
                    Err(conflict) if mode == OnConflict::Skip => return Err(conflict),
                    Err(_) => offer.positions.retain(|_, position| *position < offer.entries.len()),
                    Ok(()) => {}
                }
            }
        }
        Ok(offer)
    }

    fn add(&mut self, entry: Entry<'a>) -> Result<(), ListConflict<'a>> {
        let (first, second) = keys(self.list, entry.json);
        for key in [first].into_iter().chain(second) {
            self.bits |= key.bit();
            let position = *self.positions.entry(key).or_insert(self.entries.len());
            // Upstream appends every envFrom source, however often presets repeat it.
            if self.list == "envFrom" {
                continue;
            }
            match self.entries.get(position) {
                Some(known) if same_entry(known.json, entry.json) => return Ok(()),
                Some(known) => {
                    return Err(ListConflict { list: self.list, key, entry, against: Against::Preset(known.preset) });
                }
                None => {}
            }
        }
        self.entries.push(entry);
        Ok(())
    }

    /// Adds to `plan` the entries that a container or a pod spec lacks.
    pub(super) fn plan_for(&self, holder: Json<'a>, plan: &mut Plan<'a>) -> Result<(), ListConflict<'a>> {
        if self.entries.is_empty() {
            return Ok(());
        }
        // Where the pod repeats a key, only its last entry is compared.
        let mut own: Map<Key<'a>, Json<'a>> = Map::default();
        for json in holder.get(self.list).items() {
            let (first, second) = keys(self.list, json);
            if self.offers(first) {
                own.insert(first, json);
            }
            if let Some(second) = second.filter(|&key| self.offers(key)) {
                own.insert(second, json);
            }
        }
        for &entry in &self.entries {
            let mut is_new = true;
            if !own.is_empty() {
                let (first, second) = keys(self.list, entry.json);
                is_new = !own.contains_key(&first);
                for (key, &json) in [first].into_iter().chain(second).filter_map(|key| Some((key, own.get(&key)?))) {
                    if same_entry(json, entry.json) {
                        plan.present.push(json);
                    } else {
                        let against = Against::Pod(json);
                        plan.meet(ListConflict { list: self.list, key, entry, against })?;
                        is_new = false;
                        break;
                    }
                }
            }
            if is_new {
                plan.bytes += entry.json.size();
                plan.additions.push(Addition { holder, list: self.list, entry });
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn offers(&self, key: Key<'a>) -> bool {
        self.bits & key.bit() != 0 && self.positions.contains_key(&key)
    }

    fn get(&self, key: Key<'a>) -> Option<&Entry<'a>> {
        self.entries.get(*self.positions.get(&key)?)
    }
}

pub(super) struct Plan<'a> {
    mode: OnConflict,
    pub(super) additions: Vec<Addition<'a>>,
    /// What they add to the pod's JSON.
    pub(super) bytes: usize,
    /// The pod's entries that equal a preset's.
    pub(super) present: Vec<Json<'a>>,
    /// Where the pod's entry stays, under `keep`.
    pub(super) kept: Vec<ListConflict<'a>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(mode: OnConflict) -> Self {
        Self { mode, additions: Vec::with_capacity(16), bytes: 0, present: Vec::new(), kept: Vec::new() }
    }

    fn meet(&mut self, conflict: ListConflict<'a>) -> Result<(), ListConflict<'a>> {
        if self.mode == OnConflict::Skip {
            return Err(conflict);
        }
        self.kept.push(conflict);
        Ok(())
    }

    /// Adds the volumes that a pod lacks.
    pub(super) fn add_volumes(&mut self, pod: Pod<'a>, volumes: &PresetEntries<'a>) -> Result<(), ListConflict<'a>> {
        volumes.plan_for(pod.spec, self)?;
        for name in claim_template_names(pod) {
            let key = Key::Name(name.text());
            if let Some(&entry) = volumes.get(key) {
                let against = Against::Pod(name);
                self.meet(ListConflict { list: volumes.list, key, entry, against })?;
                self.additions.retain(|addition| !addition.entry.json.is(entry.json));
            }
        }
        Ok(())
    }
}

/// A StatefulSet's controller gives each pod a volume for each claim template.
pub(super) fn claim_template_names(pod: Pod<'_>) -> impl Iterator<Item = Json<'_>> {
    pod.controller_spec().get("volumeClaimTemplates").items().map(|claim| claim.at(&["metadata", "name"]))
}

pub(super) struct Addition<'a> {
    pub(super) holder: Json<'a>,
    pub(super) list: &'static str,
    pub(super) entry: Entry<'a>,
}
