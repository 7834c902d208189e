//! Several changes of the loaded objects that take effect together.

use std::collections::HashSet;
use std::sync::MutexGuard;

use super::{Runtime, Shared, lock};
use crate::catalog::{Catalog, Change, chunk_length};
use crate::instance::Instance;
use crate::{Error, LoadReport, ObjectKey, Origin};

/// Changes that no call sees before [`Edit::commit`]. Dropping it discards them.
///
/// Other changes wait for it, and calls do not. After an error, drop it.
pub struct Edit<'r> {
    runtime: &'r Runtime,
    _changing: MutexGuard<'r, ()>,
    instance: Box<Instance>,
    /// Set if the edit starts from fewer objects than the runtime has.
    base: Option<Catalog>,
    steps: Vec<Step>,
}

struct Step {
    /// Set if the change is about one object.
    key: Option<ObjectKey>,
    change: Change,
}

impl Runtime {
    /// Starts an edit of the loaded objects.
    pub fn edit(&self) -> Result<Edit<'_>, Error> {
        let _changing = lock(&self.changing);
        Ok(Edit { runtime: self, _changing, instance: self.take()?, base: None, steps: Vec::new() })
    }

    /// As [`Runtime::load`] of a cluster's objects, without the copy from which other instances catch up.
    ///
    /// That suits a program with a large snapshot and one question. From then on the runtime has one instance:
    /// a second call at the same time, or any call after a trap, fails with [`Error::LoadedOnce`].
    pub fn load_once(&self, namespace: &str, objects: &[impl AsRef<[u8]>]) -> Result<Vec<LoadReport>, Error> {
        let mut edit = self.edit()?;
        let (mut reports, mut loaded) = (Vec::new(), 0);
        while let Some(rest @ [_, ..]) = objects.get(loaded..) {
            let chunk: Vec<_> = rest.iter().take(chunk_length(rest)).map(|object| object.as_ref().to_vec()).collect();
            let first = loaded as u32;
            loaded += chunk.len();
            let change = Change::Load { origin: Origin::Cluster, namespace: namespace.into(), objects: chunk };
            let found = change.apply(&mut edit.instance)?.into_iter();
            reports.extend(found.map(|report| LoadReport { index: report.index.saturating_add(first), ..report }));
        }
        lock(&self.shared).catalog.skip();
        edit.commit();
        Ok(reports)
    }

    /// Starts an edit in which everything from one origin is gone.
    pub fn edit_without(&self, origin: Origin) -> Result<Edit<'_>, Error> {
        let _changing = lock(&self.changing);
        let base = lock(&self.shared).catalog.without(origin);
        let mut instance = Instance::new(&self.component, self.limits)?;
        base.since(0)?.iter().try_for_each(|change| change.apply(&mut instance).map(drop))?;
        Ok(Edit { runtime: self, _changing, instance, base: Some(base), steps: Vec::new() })
    }
}

impl Edit<'_> {
    /// As [`Runtime::load`].
    pub fn load(&mut self, origin: Origin, namespace: &str, objects: Vec<Vec<u8>>) -> Result<Vec<LoadReport>, Error> {
        self.apply(None, Change::Load { origin, namespace: namespace.into(), objects })
    }

    /// As [`Runtime::put`].
    pub fn put(&mut self, origin: Origin, key: ObjectKey, object: Vec<u8>) -> Result<Option<LoadReport>, Error> {
        let change = Change::Load { origin, namespace: key.namespace.clone(), objects: vec![object] };
        Ok(self.apply(Some(key), change)?.pop())
    }

    /// As [`Runtime::remove`].
    pub fn remove(&mut self, origin: Origin, key: ObjectKey) -> Result<(), Error> {
        self.apply(Some(key.clone()), Change::Remove { origin, key }).map(drop)
    }

    fn apply(&mut self, key: Option<ObjectKey>, mut change: Change) -> Result<Vec<LoadReport>, Error> {
        let reports = change.apply(&mut self.instance)?;
        change.keep_accepted(&reports);
        if !matches!(&change, Change::Load { objects, .. } if objects.is_empty()) {
            self.steps.push(Step { key, change });
        }
        Ok(reports)
    }

    /// Makes the changes. A call sees all of them or none.
    pub fn commit(self) {
        let Self { runtime, _changing, mut instance, base, mut steps } = self;
        // Other instances need only the last word on each object.
        let mut seen = HashSet::new();
        steps.reverse();
        steps.retain(|Step { key, change }| key.clone().is_none_or(|key| seen.insert((change.origin(), key))));

        let mut shared = lock(&runtime.shared);
        if let Some(catalog) = base {
            *shared = Shared { catalog, idle: Vec::new() };
        }
        for Step { key, change } in steps.into_iter().rev() {
            shared.catalog.record(key, change);
        }
        instance.generation = shared.catalog.generation;
        shared.idle.push(instance);
    }
}
