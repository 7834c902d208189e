//! One instance of the component, and the limits on it.

use std::thread::{self, ThreadId};
use std::time::Duration;

use wasmtime::{ResourceLimiter, Store, Trap};

use crate::bindings::engine::Guest;
use crate::component::TICK;
use crate::interface::Interface;
use crate::{Component, Error};

/// What one instance may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes of linear memory, loaded objects included.
    pub memory: usize,
    /// Wall time for one call. Loading takes one call for each megabyte.
    pub time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: 256 << 20, time: Duration::from_secs(2) }
    }
}

pub(crate) struct Budget(Limits);

#[derive(Debug, thiserror::Error)]
#[error("the memory limit is reached")]
struct Exhausted;

impl ResourceLimiter for Budget {
    fn memory_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        // An error, where `false` would come back as an abort that looks like any other trap.
        if desired <= self.0.memory { Ok(true) } else { Err(Exhausted.into()) }
    }

    fn table_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= 100_000)
    }

    fn memories(&self) -> usize {
        1
    }
}

/// Boxed, since it moves in and out of the pool on every call.
pub(crate) struct Instance {
    store: Store<Budget>,
    exports: wasmtime::component::Instance,
    engine: Guest,
    /// The last change of the catalog that it has seen.
    pub(crate) generation: u64,
    /// The thread that took it last.
    pub(crate) thread: ThreadId,
}

impl Instance {
    pub(crate) fn new(component: &Component, limits: Limits) -> Result<Box<Self>, Error> {
        let mut store = Store::new(component.linked.engine(), Budget(limits));
        store.limiter(|budget| budget);
        // A result can be as large as the memory that it comes from.
        store.set_hostcall_fuel(limits.memory.saturating_mul(4));
        store.set_epoch_deadline(ticks(limits));
        let exports = component.linked.instantiate(&mut store).map_err(|cause| classify(cause, limits))?;
        let engine = component.engine.bind(&mut store, &exports)?;
        Ok(Box::new(Self { store, exports, engine, generation: 0, thread: thread::current().id() }))
    }

    /// After an error the instance is unusable, and must be dropped.
    pub(crate) fn call<T>(
        &mut self,
        function: impl FnOnce(&Guest, &mut Store<Budget>) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        let limits = self.store.data().0;
        self.store.set_epoch_deadline(ticks(limits));
        function(&self.engine, &mut self.store).map_err(|cause| classify(cause, limits))
    }

    /// As [`Instance::call`], for an optional interface.
    pub(crate) fn call_optional<I: Interface, T>(
        &mut self,
        interface: &I,
        function: impl FnOnce(&I::Functions, &mut Store<Budget>) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        let functions = interface.bind(&mut self.store, &self.exports)?;
        self.call(|_, store| function(&functions, store))
    }
}

/// One more than the limit holds, since the first tick can come at once.
fn ticks(limits: Limits) -> u64 {
    u64::from(u32::try_from(limits.time.as_millis() / TICK.as_millis()).unwrap_or(u32::MAX)) + 2
}

fn classify(cause: wasmtime::Error, limits: Limits) -> Error {
    if cause.downcast_ref::<Trap>() == Some(&Trap::Interrupt) {
        Error::TimedOut(limits.time)
    } else if cause.is::<Exhausted>() {
        Error::OutOfMemory(limits.memory)
    } else {
        Error::Trapped(cause.into())
    }
}
