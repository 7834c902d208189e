//! Whether a replica may be sent reviews.

use tokio::sync::watch;

/// Whether the module knows all that it needs for a right answer. It starts as not ready.
///
/// Clones share one state: the reloader sets it, and the routes and the metrics read it.
#[derive(Clone, Debug)]
pub struct Readiness {
    /// Why it is not ready.
    obstacle: watch::Sender<Option<String>>,
}

impl Default for Readiness {
    fn default() -> Self {
        Self { obstacle: watch::Sender::new(Some("it has not read the cluster yet".into())) }
    }
}

impl Readiness {
    /// Lets reviews and readiness probes through.
    pub fn set_ready(&self) {
        self.obstacle.send_replace(None);
    }

    /// Turns them away. Any client can read the reason, so it names no object. Tells whether that is news.
    pub(crate) fn set_not_ready(&self, reason: &str) -> bool {
        self.obstacle.send_replace(Some(reason.into())).as_deref() != Some(reason)
    }

    /// Whether reviews are answered.
    pub fn is_ready(&self) -> bool {
        self.obstacle.borrow().is_none()
    }

    /// Why reviews are not answered.
    pub(crate) fn obstacle(&self) -> Option<String> {
        self.obstacle.borrow().clone()
    }

    /// Ends once the replica is ready, and at once if it is.
    pub async fn wait(&self) {
        // It fails only without a sender, and this is one.
        let _ = self.obstacle.subscribe().wait_for(Option::is_none).await;
    }
}
