//! Whether a replica may be sent reviews.

use tokio::sync::watch;

/// Whether the module knows all that it needs for a right answer. It starts as not ready.
///
/// Clones share one state: the reloader sets it, and the routes and the metrics read it.
#[derive(Clone, Debug, Default)]
pub struct Readiness {
    is_ready: watch::Sender<bool>,
}

impl Readiness {
    /// Lets reviews and readiness probes through.
    pub fn set_ready(&self) {
        self.is_ready.send_replace(true);
    }

    /// Whether reviews are answered.
    pub fn is_ready(&self) -> bool {
        *self.is_ready.borrow()
    }

    /// Ends once the replica is ready, and at once if it is.
    pub async fn wait(&self) {
        // It fails only without a sender, and this is one.
        let _ = self.is_ready.subscribe().wait_for(|is_ready| *is_ready).await;
    }
}
