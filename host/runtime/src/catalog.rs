//! The numbered changes that make up the loaded objects. Any instance can catch up from them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::instance::Instance;
use crate::{Error, LoadReport, ObjectKey, Origin};

/// Bounds the module's memory and time for one `load` call.
const CHUNK_BYTES: usize = 1 << 20;

/// Past this many, removals are forgotten and instances that missed them start afresh.
const MAX_REMOVALS: usize = 1024;

pub(crate) enum Change {
    Load { origin: Origin, namespace: String, objects: Vec<Vec<u8>> },
    Remove { origin: Origin, key: ObjectKey },
}

impl Change {
    pub(crate) fn origin(&self) -> Origin {
        let (Self::Load { origin, .. } | Self::Remove { origin, .. }) = self;
        *origin
    }

    pub(crate) fn apply(&self, instance: &mut Instance) -> Result<Vec<LoadReport>, Error> {
        let (origin, namespace, mut rest) = match self {
            Self::Load { origin, namespace, objects } => (*origin, namespace, &objects[..]),
            Self::Remove { origin, key } => {
                return instance.call(|engine, store| engine.call_remove(store, *origin, key)).map(|()| Vec::new());
            }
        };
        let (mut reports, mut loaded) = (Vec::new(), 0);
        while !rest.is_empty() {
            // The module refuses two bundle objects of one name only within one call.
            let count = if origin == Origin::Bundle { rest.len() } else { chunk_length(rest) };
            let (chunk, later) = rest.split_at(count);
            let found = instance.call(|engine, store| engine.call_load(store, origin, namespace, chunk))?;
            reports.extend(
                found.into_iter().map(|report| LoadReport { index: report.index.saturating_add(loaded), ..report }),
            );
            (rest, loaded) = (later, loaded + count as u32);
        }
        Ok(reports)
    }

    /// Drops the objects that the module refused, so that no other instance tries them.
    pub(crate) fn keep_accepted(&mut self, reports: &[LoadReport]) {
        if let Self::Load { objects, .. } = self {
            let mut refused = reports.iter().filter(|report| report.refused()).map(|report| report.index).peekable();
            let mut indexes = 0..;
            objects.retain(|_| indexes.next().is_some_and(|index| refused.next_if_eq(&index).is_none()));
        }
    }
}

pub(crate) fn chunk_length(objects: &[impl AsRef<[u8]>]) -> usize {
    let mut bytes = 0;
    let fills = |length| {
        bytes += length;
        bytes >= CHUNK_BYTES
    };
    objects.iter().map(|object| object.as_ref().len()).position(fills).map_or(objects.len(), |last| last + 1)
}

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    changes: BTreeMap<u64, Arc<Change>>,
    /// The change that last spoke of each single object. Earlier ones are dropped.
    latest: HashMap<(Origin, ObjectKey), u64>,
    removals: usize,
    pub(crate) generation: u64,
    /// An instance from before this generation cannot catch up.
    pub(crate) floor: u64,
    /// Whether it lacks objects that were loaded, so that no fresh instance can catch up.
    is_incomplete: bool,
}

impl Catalog {
    pub(crate) fn since(&self, generation: u64) -> Result<Vec<Arc<Change>>, Error> {
        if self.is_incomplete && generation < self.floor {
            return Err(Error::LoadedOnce);
        }
        Ok(self.changes.range(generation + 1..).map(|(_, change)| change.clone()).collect())
    }

    /// Counts a change that only one instance has seen.
    pub(crate) fn skip(&mut self) {
        self.generation += 1;
        (self.floor, self.is_incomplete) = (self.generation, true);
    }

    pub(crate) fn record(&mut self, key: Option<ObjectKey>, change: Change) {
        self.generation += 1;
        if let Some(earlier) = key.and_then(|key| self.latest.insert((change.origin(), key), self.generation)) {
            self.changes.remove(&earlier);
        }
        self.removals += usize::from(matches!(change, Change::Remove { .. }));
        self.changes.insert(self.generation, Arc::new(change));
        if self.removals > MAX_REMOVALS {
            self.removals = 0;
            self.forget(|change| matches!(change, Change::Remove { .. }));
        }
    }

    /// The catalog with nothing from one origin.
    pub(crate) fn without(&self, origin: Origin) -> Self {
        let mut rest = self.clone();
        rest.generation += 1;
        rest.forget(|change| change.origin() == origin);
        rest
    }

    fn forget(&mut self, unwanted: impl Fn(&Change) -> bool) {
        self.changes.retain(|_, change| !unwanted(change));
        self.latest.retain(|_, generation| self.changes.contains_key(generation));
        self.floor = self.generation;
    }
}
