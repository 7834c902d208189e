//! The open connections. At their limit the least recently used one makes room, so that probes get through.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::lock;

#[derive(Default)]
pub(crate) struct Connections {
    open: Mutex<HashMap<u64, Arc<Usage>>>,
    /// Counts connections and requests, and so orders them.
    clock: AtomicU64,
}

struct Usage {
    last_used: AtomicU64,
    eviction: Notify,
}

/// One connection's place, which it gives up when it is dropped.
pub(crate) struct Slot {
    connections: Arc<Connections>,
    id: u64,
    usage: Arc<Usage>,
}

impl Connections {
    pub(crate) fn count(&self) -> usize {
        lock(&self.open).len()
    }

    pub(crate) fn add(self: &Arc<Self>) -> Slot {
        let id = self.tick();
        let usage = Arc::new(Usage { last_used: id.into(), eviction: Notify::new() });
        lock(&self.open).insert(id, usage.clone());
        Slot { connections: self.clone(), id, usage }
    }

    /// Tells whether there was one to close.
    pub(crate) fn evict_least_recently_used(&self) -> bool {
        let mut open = lock(&self.open);
        let oldest = open.iter().min_by_key(|(_, usage)| usage.last_used.load(Ordering::Relaxed)).map(|(id, _)| *id);
        oldest.and_then(|id| open.remove(&id)).inspect(|usage| usage.eviction.notify_one()).is_some()
    }

    fn tick(&self) -> u64 {
        self.clock.fetch_add(1, Ordering::Relaxed)
    }
}

impl Slot {
    pub(crate) fn mark_used(&self) {
        self.usage.last_used.store(self.connections.tick(), Ordering::Relaxed);
    }

    /// Ends when the connection has to close.
    pub(crate) async fn evicted(&self) {
        self.usage.eviction.notified().await;
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.connections.open).remove(&self.id);
    }
}
