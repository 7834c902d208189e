//! Loads what the watches report.

use std::collections::HashSet;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tracing::{error, info, warn};
use usher_cluster::WatchEvent;
use usher_runtime::requirements::{Deployment, GroupKind, Host, Purpose, Reading};
use usher_runtime::{Collection, Error, ObjectKey, Origin, Runtime};

use super::Reloader;
use crate::logging;
use crate::metrics::Reload;

/// What to watch for a module.
#[derive(Clone, Debug)]
pub struct Watches {
    /// Which kinds.
    pub collections: Vec<Collection>,
    /// What to keep of their objects.
    pub reading: Reading,
}

impl Watches {
    /// Asks the module. Do so before loading a bundle: one that protects a custom kind can be enforced
    /// without that kind's definition, but its requirements cannot be told.
    pub fn required_by(runtime: &Runtime, excluded_namespaces: &[String]) -> Result<Self, Error> {
        let deployment = Deployment { host: Host::Webhook, excluded_namespaces: excluded_namespaces.into() };
        Ok(Self {
            collections: runtime.admission_requirements(&deployment)?.watches,
            reading: runtime.reads(Purpose::Watch)?,
        })
    }
}

/// Why a change was not applied, as it is logged.
#[derive(PartialEq)]
enum LoadError {
    /// The module's rules refuse the object: it is invalid, or contradicts another.
    Refused { denials: Value },
    /// The call ran out of time or memory, or trapped.
    Failed { cause: String },
}

impl From<Error> for LoadError {
    fn from(error: Error) -> Self {
        Self::Failed { cause: error.to_string() }
    }
}

/// The latest version of an object, which the module does not have.
struct Unloaded {
    key: ObjectKey,
    json: Vec<u8>,
    error: LoadError,
}

impl Unloaded {
    /// A refusal costs microseconds to repeat. A failed call can cost seconds and an instance, so changes
    /// of other kinds do not bring it about.
    fn is_worth_retrying(&self, changed: &GroupKind) -> bool {
        match self.error {
            LoadError::Refused { .. } => true,
            LoadError::Failed { .. } => kind_of(&self.key) == *changed,
        }
    }
}

fn kind_of(key: &ObjectKey) -> GroupKind {
    GroupKind::of(&key.api_version, &key.kind)
}

pub(super) struct ClusterSync {
    reloader: Reloader,
    /// The watches that have yet to deliver their first listing.
    unsynced: HashSet<Collection>,
    /// The kinds whose watch has failed, and has delivered nothing since.
    interrupted: HashSet<GroupKind>,
    /// In the order of arrival. One that contradicts another becomes valid when that one changes.
    unloaded: Vec<Unloaded>,
}

impl ClusterSync {
    pub(super) fn new(reloader: Reloader, watches: &[Collection]) -> Self {
        let unsynced = watches.iter().cloned().collect();
        Self { reloader, unsynced, interrupted: HashSet::new(), unloaded: Vec::new() }
    }

    pub(super) fn run(mut self, mut events: mpsc::Receiver<WatchEvent>) {
        if self.unsynced.is_empty() {
            self.reloader.become_ready();
        }
        while let Some(event) = events.blocking_recv() {
            match event {
                WatchEvent::Put { key, json } => self.put(key, json),
                WatchEvent::Removed(key) => self.remove(&key),
                WatchEvent::Synced(collection) => self.synced(&collection),
                WatchEvent::Interrupted { collection, cause } => self.interrupted(&collection, &cause),
            }
        }
    }

    fn put(&mut self, key: ObjectKey, json: Vec<u8>) {
        self.note_event(&key);
        match self.load(&key, &json) {
            Ok(()) => self.applied(&key),
            Err(error) => {
                self.report(&key, &error);
                self.unloaded.push(Unloaded { key, json, error });
            }
        }
    }

    fn remove(&mut self, key: &ObjectKey) {
        self.note_event(key);
        match self.reloader.runtime.remove(Origin::Cluster, key.clone()) {
            Ok(()) => self.applied(key),
            Err(error) => self.report(key, &error.into()),
        }
    }

    fn synced(&mut self, collection: &Collection) {
        self.interrupted.remove(&collection.group_kind());
        if self.unsynced.remove(collection) && self.unsynced.is_empty() {
            self.retry(|_| true);
            self.reloader.become_ready();
        }
    }

    fn interrupted(&mut self, collection: &Collection, cause: &str) {
        self.reloader.metrics.count_failed_reload(Reload::Watch);
        if self.interrupted.insert(collection.group_kind()) {
            warn!(kind = collection.kind, cause, "watch interrupted; retrying");
        }
    }

    /// The object's watch works, and its earlier versions are out of date.
    fn note_event(&mut self, key: &ObjectKey) {
        self.interrupted.remove(&kind_of(key));
        self.unloaded.retain(|object| object.key != *key);
    }

    fn applied(&mut self, key: &ObjectKey) {
        self.reloader.metrics.count_reload(Reload::Object);
        // The first listings bring every object as a change, so one retry at their end stands for all.
        if self.unsynced.is_empty() {
            let changed = kind_of(key);
            self.retry(|object| object.is_worth_retrying(&changed));
        }
        self.reloader.announce_change();
    }

    /// Only a new outcome is logged and counted, so an invalid object does not fill the log.
    fn retry(&mut self, is_due: impl Fn(&Unloaded) -> bool) {
        loop {
            let before = self.unloaded.len();
            for object in std::mem::take(&mut self.unloaded) {
                if !is_due(&object) {
                    self.unloaded.push(object);
                    continue;
                }
                match self.load(&object.key, &object.json) {
                    Ok(()) => {
                        self.reloader.metrics.count_reload(Reload::Object);
                        info!(object = %object.key, "object loaded on a retry");
                    }
                    Err(error) => {
                        if error != object.error {
                            self.report(&object.key, &error);
                        }
                        self.unloaded.push(Unloaded { error, ..object });
                    }
                }
            }
            // An object that got in may have replaced a version that kept another out.
            if self.unloaded.len() == before {
                return;
            }
        }
    }

    fn load(&self, key: &ObjectKey, json: &[u8]) -> Result<(), LoadError> {
        match self.reloader.runtime.put(Origin::Cluster, key.clone(), json.into())? {
            Some(report) if report.refused() => Err(LoadError::Refused { denials: logging::denials(&report.findings) }),
            _ => Ok(()),
        }
    }

    fn report(&self, key: &ObjectKey, error: &LoadError) {
        let errors = match error {
            LoadError::Refused { denials } => denials.clone(),
            LoadError::Failed { cause } => json!([cause]),
        };
        self.reloader.metrics.count_failed_reload(Reload::Object);
        error!(object = %key, json.errors = %errors, "object not loaded; its last good version stays");
    }
}
