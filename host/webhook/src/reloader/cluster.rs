//! Loads what the watches report, and keeps the replica ready for just as long as it has all of it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tokio::time::timeout;
use tracing::{error, warn};
use usher_cluster::WatchEvent;
use usher_runtime::requirements::{AdmissionRequirements, GroupKind, Host, HostSetup, Purpose, Reading};
use usher_runtime::{Collection, Error, ObjectKey, Origin, Runtime};

use super::Reloader;
use super::freshness::Freshness;
use crate::metrics::Reload;
use crate::{lock, logging};

/// How often staleness is looked at while no watch reports anything.
const TICK: Duration = Duration::from_millis(500);

/// A call that fails costs an instance, and a new one has to load everything.
const RETRY: Duration = Duration::from_secs(3);

/// What to watch for a module.
#[derive(Clone, Debug)]
pub struct Watches {
    /// Which kinds.
    pub collections: Vec<Collection>,
    /// Those among them that configure the module, and have a status.
    pub own_kinds: Vec<Collection>,
    /// What to keep of their objects.
    pub reading: Reading,
}

impl Watches {
    /// Asks the module. Do so before loading a bundle: one that protects a custom kind can be enforced
    /// without that kind's definition, but its requirements cannot be told.
    pub fn required_by(runtime: &Runtime, excluded_namespaces: &[String]) -> Result<Self, Error> {
        let setup = HostSetup { host: Host::Webhook, excluded_namespaces: excluded_namespaces.into() };
        Ok(Self::new(runtime.admission_requirements(&setup)?, runtime.reads(Purpose::Watch)?))
    }

    pub(crate) fn new(requirements: AdmissionRequirements, reading: Reading) -> Self {
        Self { own_kinds: requirements.own_kinds(), collections: requirements.watches, reading }
    }
}

/// The latest version of an object, or None if it is gone.
type Version = Option<Vec<u8>>;

/// The changes that the module does not have, since a call ran out of memory or time.
struct Backlog {
    changes: HashMap<ObjectKey, Version>,
    cause: String,
    failed_at: Instant,
}

pub(super) struct ClusterSync {
    reloader: Reloader,
    own_kinds: Vec<Collection>,
    freshness: Freshness,
    backlog: Option<Backlog>,
}

impl ClusterSync {
    pub(super) fn new(reloader: Reloader, watches: &Watches) -> Self {
        let freshness = Freshness::new(&watches.collections, reloader.metrics.clone());
        Self { reloader, own_kinds: watches.own_kinds.clone(), freshness, backlog: None }
    }

    /// Loading blocks, so it gets a thread. A task passes it the events, and None when there is none for a while.
    pub(super) fn spawn(mut self, mut events: mpsc::Receiver<WatchEvent>) {
        let (sender, mut receiver) = mpsc::channel(events.max_capacity());
        tokio::spawn(async move {
            while let Some(event) = timeout(TICK, events.recv()).await.map_or(Some(None), |event| event.map(Some)) {
                if sender.send(event).await.is_err() {
                    return;
                }
            }
        });
        std::thread::spawn(move || {
            self.update_readiness();
            while let Some(event) = receiver.blocking_recv() {
                event.into_iter().for_each(|event| self.handle(event));
                self.retry_backlog();
                self.update_readiness();
            }
        });
    }

    fn handle(&mut self, event: WatchEvent) {
        match event {
            WatchEvent::Put { key, json } => self.change(key, Some(json)),
            WatchEvent::Removed(key) => self.change(key, None),
            WatchEvent::Synced(collection) => self.freshness.note_synced(&collection),
            WatchEvent::Interrupted { collection, cause } => self.freshness.note_interrupted(&collection, cause),
        }
    }

    fn change(&mut self, key: ObjectKey, version: Version) {
        if let Some(backlog) = &mut self.backlog {
            backlog.changes.insert(key, version);
            return;
        }
        // The second try has a new instance, whose memory is not fragmented.
        if let Err(error) = self.apply(&key, version.as_deref()).or_else(|_| self.apply(&key, version.as_deref())) {
            self.reloader.metrics.count_failed_reload(Reload::Object);
            error!(object = %key, cause = %error, "object not loaded; retrying");
            let changes = HashMap::from([(key, version)]);
            self.backlog = Some(Backlog { changes, cause: error.to_string(), failed_at: Instant::now() });
        }
    }

    fn retry_backlog(&mut self) {
        let Some(mut backlog) = self.backlog.take_if(|backlog| backlog.failed_at.elapsed() >= RETRY) else { return };
        let mut changes: Vec<_> = backlog.changes.drain().collect();
        // From the end: removals first, and then the smallest objects, since they may make room.
        changes.sort_by_key(|(_, version)| std::cmp::Reverse(version.as_ref().map(Vec::len)));
        while let Some((key, version)) = changes.last() {
            if let Err(error) = self.apply(key, version.as_deref()) {
                let changes = changes.into_iter().collect();
                self.backlog = Some(Backlog { changes, cause: error.to_string(), failed_at: Instant::now() });
                return;
            }
            changes.pop();
        }
    }

    fn apply(&self, key: &ObjectKey, version: Option<&[u8]>) -> Result<(), Error> {
        let Reloader { runtime, metrics, stored, .. } = &self.reloader;
        let kind = GroupKind::of(&key.api_version, &key.kind);
        match (self.own_kinds.iter().find(|own| own.group_kind() == kind), version) {
            (Some(collection), version) => lock(stored).update(collection, key, version)?,
            (None, None) => {
                runtime.remove(Origin::Cluster, key.clone())?;
                metrics.count_reload(Reload::Object);
            }
            (None, Some(json)) => self.put_other(key, json)?,
        }
        self.reloader.announce_change();
        Ok(())
    }

    /// Loads an object that is not of the module's own kinds.
    fn put_other(&self, key: &ObjectKey, json: &[u8]) -> Result<(), Error> {
        let Reloader { runtime, metrics, .. } = &self.reloader;
        match runtime.put(Origin::Cluster, key.clone(), json.into())? {
            Some(report) if report.refused() => {
                // A replica that starts now would not have the earlier version either.
                runtime.remove(Origin::Cluster, key.clone())?;
                metrics.count_failed_reload(Reload::Object);
                error!(object = %key, json.errors = %logging::denials(&report.findings), "object not loaded");
            }
            report => {
                for finding in report.iter().flat_map(|report| &report.findings) {
                    warn!(object = %key, rule = finding.rule, "object loaded with a warning");
                }
                metrics.count_reload(Reload::Object);
            }
        }
        Ok(())
    }

    fn update_readiness(&self) {
        if let Some(Backlog { cause, .. }) = &self.backlog {
            return self.reloader.become_unready(&format!("cannot load all of the cluster's objects: {cause}"));
        }
        if !self.freshness.has_listed_everything() {
            return;
        }
        if let Some(limit) = self.reloader.max_staleness
            && let Some(resource) = self.freshness.stale_resource(limit)
        {
            let reason = format!("the watch of {resource} has been failing for more than {} s", limit.as_secs());
            self.reloader.become_unready(&reason);
        } else if !self.reloader.readiness.is_ready() {
            self.reloader.become_ready();
        }
    }
}
