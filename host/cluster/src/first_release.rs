//! The calls of the first release, which take no requirements. They use those of that release's module.

use tokio::sync::mpsc;
use usher_runtime::ObjectKey;
use usher_runtime::first_release::WATCHED;
use usher_runtime::requirements::{Purpose, Reading};

use crate::watch::BUFFERED_EVENTS;
use crate::{Cluster, Error, Progress, WatchEvent};

/// How much of the cluster [`Cluster::snapshot`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// What judging single objects needs.
    Admission,
    /// What placing pods needs.
    Scheduling,
    /// Every stored kind but Events.
    Everything,
}

impl From<Extent> for Purpose {
    fn from(extent: Extent) -> Self {
        match extent {
            Extent::Admission => Self::Admission,
            Extent::Scheduling => Self::Placement,
            Extent::Everything => Self::Snapshot,
        }
    }
}

/// What [`Cluster::watch`] has seen.
#[derive(Debug)]
pub enum Change {
    /// An object is new or has changed; its JSON.
    Put(ObjectKey, Vec<u8>),
    /// An object is gone.
    Removed(ObjectKey),
    /// Everything of a kind has been delivered, at the start or after a gap.
    Synced(&'static str),
    /// The watch of a kind failed, and is being retried.
    Interrupted(&'static str, String),
}

impl Change {
    fn of(kind: &'static str, event: WatchEvent) -> Self {
        match event {
            WatchEvent::Put { key, json } => Self::Put(key, json),
            WatchEvent::Removed(key) => Self::Removed(key),
            WatchEvent::Synced(_) => Self::Synced(kind),
            WatchEvent::Interrupted { cause, .. } => Self::Interrupted(kind, cause),
        }
    }
}

impl Cluster {
    /// How many kinds report [`Change::Synced`] before the picture is whole.
    pub const WATCHED_KINDS: usize = WATCHED.len();

    /// [`Cluster::read`] for a module of the first release.
    pub async fn snapshot(&self, extent: Extent, report: impl FnMut(Progress<'_>)) -> Result<(), Error> {
        self.read(&Reading::of_first_release(extent.into()), report).await
    }

    /// [`Cluster::watch_kinds`] for a module of the first release.
    pub fn watch(&self) -> mpsc::Receiver<Change> {
        let (sender, receiver) = mpsc::channel(BUFFERED_EVENTS);
        let reading = Reading::of_first_release(Purpose::Watch);
        for resource in WATCHED {
            let (mut events, sender) = (self.watch_kinds(&[resource.into()], &reading), sender.clone());
            tokio::spawn(async move {
                while let Some(event) = events.recv().await {
                    if sender.send(Change::of(resource.kind, event)).await.is_err() {
                        break;
                    }
                }
            });
        }
        receiver
    }
}
