//! Works out what the presets would append to one list of a pod, or where they conflict.

use super::Preset;
use super::equality::same_entry;
use crate::collections::Map;
use crate::json::Json;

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
    fn bit(self) -> u64 {
        let (Self::Name(text) | Self::MountPath(text) | Self::Source { name: text, .. }) = self;
        1 << ((5 * text.len() + usize::from(text.bytes().next_back().unwrap_or(0))) % 64)
    }
}

pub(super) struct Conflict<'a> {
    pub(super) list: &'static str,
    pub(super) key: Key<'a>,
    pub(super) entry: Entry<'a>,
    pub(super) against: Against<'a>,
}

pub(super) enum Against<'a> {
    Preset(&'a Preset),
    Pod { holder: Json<'a>, entry: Json<'a> },
}

/// The entries that all matching presets offer for one list.
pub(super) struct PresetEntries<'a> {
    pub(super) list: &'static str,
    pub(super) entries: Vec<Entry<'a>>,
    /// The first entry with each key.
    positions: Map<Key<'a>, usize>,
    /// The [`Key::bit`] of each. Most entries of a pod are in no preset, and are spared the hashing.
    bits: u64,
}

/// The key that decides whether an entry is new, and for mounts a second one that can only conflict.
fn keys<'a>(list: &str, entry: Json<'a>) -> (Key<'a>, Option<Key<'a>>) {
    if list != "envFrom" {
        let path = (list == "volumeMounts").then(|| Key::MountPath(entry.get("mountPath").text()));
        return (Key::Name(entry.get("name").text()), path);
    }
    let kind = if entry.get("secretRef").is_set() { "secretRef" } else { "configMapRef" };
    (Key::Source { prefix: entry.get("prefix").text(), kind, name: entry.at(&[kind, "name"]).text() }, None)
}

impl<'a> PresetEntries<'a> {
    pub(super) fn gather(list: &'static str, presets: &[(&'a Preset, Json<'a>)]) -> Result<Self, Conflict<'a>> {
        let mut offer = Self {
            list,
            entries: Vec::new(),
            positions: Map::with_capacity_and_hasher(7, Default::default()),
            bits: 0,
        };
        for &(preset, lists) in presets {
            for json in lists.get(list).items() {
                offer.add(Entry { json, preset })?;
            }
        }
        Ok(offer)
    }

    fn add(&mut self, entry: Entry<'a>) -> Result<(), Conflict<'a>> {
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
                    return Err(Conflict { list: self.list, key, entry, against: Against::Preset(known.preset) });
                }
                None => {}
            }
        }
        self.entries.push(entry);
        Ok(())
    }

    /// Adds to `plan` the entries that a container or a pod spec lacks.
    pub(super) fn plan_for(&self, holder: Json<'a>, plan: &mut Plan<'a>) -> Result<(), Conflict<'a>> {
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
                    if !same_entry(json, entry.json) {
                        return Err(Conflict {
                            list: self.list,
                            key,
                            entry,
                            against: Against::Pod { holder, entry: json },
                        });
                    }
                }
            }
            if is_new {
                plan.bytes += entry.json.size();
                plan.additions.push(Addition { holder, list: self.list, entry: entry.json });
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn offers(&self, key: Key<'a>) -> bool {
        self.bits & key.bit() != 0 && self.positions.contains_key(&key)
    }

    pub(super) fn get(&self, key: Key<'a>) -> Option<&Entry<'a>> {
        self.entries.get(*self.positions.get(&key)?)
    }
}

pub(super) struct Plan<'a> {
    pub(super) additions: Vec<Addition<'a>>,
    /// What they add to the pod's JSON.
    pub(super) bytes: usize,
}

pub(super) struct Addition<'a> {
    pub(super) holder: Json<'a>,
    pub(super) list: &'static str,
    pub(super) entry: Json<'a>,
}
