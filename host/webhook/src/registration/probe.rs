//! Holds the first registration back until the API server has shown that it can call usher.
//!
//! A replica is ready some seconds before its Service has an endpoint, and behind a firewall it is never
//! reached at all. Webhooks that were registered then would refuse every pod.

use std::time::{Duration, Instant};

/// For the other API servers, whose nodes may learn of the endpoint a little later.
const SETTLE: Duration = Duration::from_secs(2);

const OVERDUE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Probe {
    #[default]
    Idle,
    Sent {
        since: Instant,
        reviews_before: u64,
    },
    Arrived {
        at: Instant,
    },
    Passed,
}

impl Probe {
    /// `reviews` counts those that this replica has answered. Only the probe's webhook sends any.
    pub(super) fn next(self, reviews: u64) -> Self {
        match self {
            Self::Idle => Self::Sent { since: Instant::now(), reviews_before: reviews },
            Self::Sent { reviews_before, .. } if reviews > reviews_before => Self::Arrived { at: Instant::now() },
            Self::Arrived { at } if at.elapsed() >= SETTLE => Self::Passed,
            unchanged => unchanged,
        }
    }

    pub(super) fn is_under_way(self) -> bool {
        matches!(self, Self::Sent { .. } | Self::Arrived { .. })
    }

    pub(super) fn is_overdue(self) -> bool {
        matches!(self, Self::Sent { since, .. } if since.elapsed() >= OVERDUE)
    }
}
