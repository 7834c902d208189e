//! A pool of warm instances that all know the same objects.

mod edit;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use wasmtime::Store;

pub use self::edit::Edit;
use crate::bindings::engine::Guest;
use crate::catalog::Catalog;
use crate::instance::{Budget, Instance};
use crate::interface::Interface;
use crate::{
    Component, Error, Footprint, Limits, LoadReport, ObjectKey, Options, Origin, Outcome, Phase, PlaceOptions,
    Placements, Preview, Propagation, RuleInfo,
};

/// The loaded objects, and an instance for each thread that calls at once.
///
/// An instance catches up with every change before it serves, and is replaced if a call traps.
/// The files in `wit/` document the calls.
pub struct Runtime {
    pub(crate) component: Component,
    limits: Limits,
    shared: Mutex<Shared>,
    /// Held for the whole of a change, so that each is vetted against all earlier ones.
    changing: Mutex<()>,
}

#[derive(Default)]
struct Shared {
    catalog: Catalog,
    #[allow(clippy::vec_box, reason = "instances are large, and move on every call")]
    idle: Vec<Box<Instance>>,
}

/// No invariant here spans a call that can panic, so a poisoned lock is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The instance that this thread used last is likely still in its core's caches.
#[allow(clippy::vec_box, reason = "as in `Shared`")]
fn take_warmest(idle: &mut Vec<Box<Instance>>) -> Option<Box<Instance>> {
    let this_thread = thread::current().id();
    let own = idle.iter().rposition(|instance| instance.thread == this_thread);
    let mut instance = own.map(|index| idle.swap_remove(index)).or_else(|| idle.pop())?;
    instance.thread = this_thread;
    Some(instance)
}

impl Runtime {
    /// A runtime that knows no objects yet.
    pub fn new(component: Component, limits: Limits) -> Self {
        Self { component, limits, shared: Mutex::default(), changing: Mutex::default() }
    }

    /// Another runtime of the same module and limits, which knows no objects.
    pub fn blank(&self) -> Self {
        Self::new(self.component.clone(), self.limits)
    }

    /// Adds objects given as JSON, and reports on those with findings. Refused ones are left out.
    pub fn load(&self, origin: Origin, namespace: &str, objects: Vec<Vec<u8>>) -> Result<Vec<LoadReport>, Error> {
        self.change(|edit| edit.load(origin, namespace, objects))
    }

    /// Adds or replaces one object, as a watch reports it. If it is refused, its last version stays.
    pub fn put(&self, origin: Origin, key: ObjectKey, object: Vec<u8>) -> Result<Option<LoadReport>, Error> {
        self.change(|edit| edit.put(origin, key, object))
    }

    /// Forgets an object that [`Runtime::put`] added.
    pub fn remove(&self, origin: Origin, key: ObjectKey) -> Result<(), Error> {
        self.change(|edit| edit.remove(origin, key))
    }

    /// Swaps everything from one origin at once. If any object is refused, nothing changes.
    pub fn replace(&self, origin: Origin, namespace: &str, objects: Vec<Vec<u8>>) -> Result<Vec<LoadReport>, Error> {
        let mut edit = self.edit_without(origin)?;
        let reports = edit.load(origin, namespace, objects)?;
        if !reports.iter().any(LoadReport::refused) {
            edit.commit();
        }
        Ok(reports)
    }

    /// Starts instances ahead of need, until `count` are idle.
    pub fn warm(&self, count: usize) -> Result<(), Error> {
        let instances = (0..count).map(|_| self.take()).collect::<Result<Vec<_>, _>>()?;
        lock(&self.shared).idle.extend(instances);
        Ok(())
    }

    /// Judges an AdmissionReview.
    pub fn review(&self, request: &[u8], phase: Phase, options: &Options) -> Result<Outcome, Error> {
        self.call(|engine, store| engine.call_review(store, request, phase, options))?.map_err(Error::Failed)
    }

    /// Judges a manifest as if it were created.
    pub fn check(&self, object: &[u8], namespace: &str, options: &Options) -> Result<Outcome, Error> {
        self.call(|engine, store| engine.call_check(store, object, namespace, options))?.map_err(Error::Failed)
    }

    /// The positions of the objects whose labels match a query.
    pub fn select(&self, query: &str, objects: &[Vec<u8>]) -> Result<Vec<u32>, Error> {
        self.call(|engine, store| engine.call_select(store, query, objects))?.map_err(Error::Failed)
    }

    /// Tells where the pods of some manifests can land.
    pub fn place(&self, manifests: &[Vec<u8>], options: &PlaceOptions) -> Result<Placements, Error> {
        self.call(|engine, store| engine.call_place(store, manifests, options))?.map_err(Error::Failed)
    }

    /// Foretells a delete of `KIND/NAME` among the loaded objects.
    pub fn preview_delete(
        &self,
        target: &str,
        namespace: &str,
        policy: Option<Propagation>,
        complete: bool,
    ) -> Result<Preview, Error> {
        self.call(|engine, store| engine.call_preview_delete(store, target, namespace, policy, complete))?
            .map_err(Error::Failed)
    }

    /// Foretells the end of a delete that is under way.
    pub fn explain_terminating(&self, target: &str, namespace: &str, complete: bool) -> Result<Preview, Error> {
        self.call(|engine, store| engine.call_explain_terminating(store, target, namespace, complete))?
            .map_err(Error::Failed)
    }

    /// What to register a webhook for, given the namespaces that it leaves out.
    pub fn webhook_footprint(&self, excluded: &[String]) -> Result<Footprint, Error> {
        self.call(|engine, store| engine.call_webhook_footprint(store, excluded))?.map_err(Error::Failed)
    }

    /// Every rule, in the order of their ids.
    pub fn rules(&self) -> Result<Vec<RuleInfo>, Error> {
        self.call(|engine, store| engine.call_rules(store))
    }

    fn call<T>(&self, function: impl FnOnce(&Guest, &mut Store<Budget>) -> wasmtime::Result<T>) -> Result<T, Error> {
        let mut instance = self.take()?;
        let result = instance.call(function)?;
        lock(&self.shared).idle.push(instance);
        Ok(result)
    }

    /// Fails with [`Error::MissingInterface`] if the module does not export `I`.
    pub(crate) fn call_optional<I: Interface, T>(
        &self,
        function: impl FnOnce(&I::Functions, &mut Store<Budget>) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        let interface = self.component.optional::<I>()?;
        let mut instance = self.take()?;
        let result = instance.call_optional(&interface, function)?;
        lock(&self.shared).idle.push(instance);
        Ok(result)
    }

    fn change<T>(&self, make: impl FnOnce(&mut Edit<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let mut edit = self.edit()?;
        let result = make(&mut edit)?;
        edit.commit();
        Ok(result)
    }

    /// An instance that has seen every change so far.
    fn take(&self) -> Result<Box<Instance>, Error> {
        loop {
            let (idle, missed, generation) = {
                let Shared { catalog, idle } = &mut *lock(&self.shared);
                match take_warmest(idle).filter(|instance| instance.generation >= catalog.floor) {
                    Some(current) if current.generation == catalog.generation => return Ok(current),
                    behind => {
                        let missed = catalog.since(behind.as_ref().map_or(0, |instance| instance.generation))?;
                        (behind, missed, catalog.generation)
                    }
                }
            };
            let is_fresh = idle.is_none();
            let mut instance = idle.map_or_else(|| Instance::new(&self.component, self.limits), Ok)?;
            let mut diverged = false;
            for change in missed {
                diverged |= change.apply(&mut instance)?.iter().any(LoadReport::refused);
            }
            // An old instance can refuse an object over a version that the catalog has since dropped.
            if is_fresh || !diverged {
                instance.generation = generation;
                return Ok(instance);
            }
        }
    }
}
