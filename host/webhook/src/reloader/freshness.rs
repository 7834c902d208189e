//! Which watches work, and for how long the others have not.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::{info, warn};
use usher_runtime::Collection;

use crate::Metrics;
use crate::metrics::Reload;

pub(super) struct Freshness {
    metrics: Arc<Metrics>,
    /// The watches that do not work, or not yet.
    gaps: HashMap<Collection, Gap>,
}

struct Gap {
    since: Instant,
    /// Whether the watch has yet to deliver its first listing.
    is_first: bool,
    /// The cause that was logged last.
    cause: Option<String>,
}

/// As kubectl takes it, such as `policies.usher.dev`.
pub(super) fn resource_name(collection: &Collection) -> String {
    match collection.group_kind().group.as_str() {
        "" => collection.plural.clone(),
        group => format!("{}.{group}", collection.plural),
    }
}

impl Freshness {
    pub(super) fn new(watches: &[Collection], metrics: Arc<Metrics>) -> Self {
        let since = Instant::now();
        watches.iter().for_each(|watch| metrics.set_stale_since(&resource_name(watch), Some(since)));
        let gaps = watches.iter().map(|watch| (watch.clone(), Gap { since, is_first: true, cause: None })).collect();
        Self { metrics, gaps }
    }

    pub(super) fn note_synced(&mut self, watch: &Collection) {
        self.metrics.set_stale_since(&resource_name(watch), None);
        if let Some(Gap { since, cause: Some(_), .. }) = self.gaps.remove(watch) {
            info!(kind = watch.kind, staleSeconds = since.elapsed().as_secs(), "watch recovered");
        }
    }

    pub(super) fn note_interrupted(&mut self, watch: &Collection, cause: String) {
        let new_gap = Gap { since: Instant::now(), is_first: false, cause: None };
        let gap = self.gaps.entry(watch.clone()).or_insert(new_gap);
        self.metrics.set_stale_since(&resource_name(watch), Some(gap.since));
        self.metrics.count_failed_reload(Reload::Watch);
        if gap.cause.as_ref() != Some(&cause) {
            warn!(kind = watch.kind, cause, "watch interrupted; retrying");
            gap.cause = Some(cause);
        }
    }

    pub(super) fn has_listed_everything(&self) -> bool {
        !self.gaps.values().any(|gap| gap.is_first)
    }

    /// The first by name of the resources whose watch has been failing for longer than `limit`.
    pub(super) fn stale_resource(&self, limit: Duration) -> Option<String> {
        self.gaps.iter().filter(|(_, gap)| gap.since.elapsed() > limit).map(|(watch, _)| resource_name(watch)).min()
    }
}
