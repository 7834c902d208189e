//! Whether a replica may be sent reviews.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether the module knows all that it needs for a right answer. It starts as not ready.
///
/// Clones share one state: the reloader sets it, and the routes and the metrics read it.
#[derive(Clone, Debug, Default)]
pub struct Readiness {
    is_ready: Arc<AtomicBool>,
}

impl Readiness {
    /// Lets reviews and readiness probes through.
    pub fn set_ready(&self) {
        self.is_ready.store(true, Ordering::Release);
    }

    /// Whether reviews are answered.
    pub fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Acquire)
    }
}
