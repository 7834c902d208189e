//! Decides which of the cluster's Policies and presets are loaded, the same way on every replica.
//!
//! The result depends on what is stored, and never on when a replica saw it: the bundle comes first, then
//! each object from the oldest on. One that is refused falls back to the spec that its status records.

mod object;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tokio::sync::watch;
use tracing::{error, info};
use usher_runtime::{Collection, Edit, Error, Finding, LoadReport, ObjectKey, Origin, Runtime};

pub(super) use self::object::{Entry, Fallback, Outcome, Refusal, StoredObject};
use crate::metrics::Reload;
use crate::{Metrics, logging};

/// The objects of one kind and namespace, by name. Only these can contradict each other.
type Peers = BTreeMap<String, Entry>;

pub(super) struct StoredObjects {
    runtime: Arc<Runtime>,
    metrics: Arc<Metrics>,
    by_collection: HashMap<Collection, Peers>,
    refused: usize,
    changed: watch::Sender<()>,
}

impl StoredObjects {
    pub(super) fn new(runtime: Arc<Runtime>, metrics: Arc<Metrics>) -> Self {
        Self { runtime, metrics, by_collection: HashMap::new(), refused: 0, changed: watch::Sender::new(()) }
    }

    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_collection.values().flat_map(Peers::values)
    }

    /// Takes in an object's latest version, or that it is gone. After an error nothing has changed.
    pub(super) fn update(&mut self, kind: &Collection, key: &ObjectKey, json: Option<&[u8]>) -> Result<(), Error> {
        let collection = Collection { namespace: key.namespace.clone(), ..kind.clone() };
        let no_peers = Peers::new();
        let peers = self.by_collection.get(&collection).unwrap_or(&no_peers);
        let previous = peers.get(&key.name);
        let latest = json.map(|json| Arc::new(StoredObject::read(kind, key, json, previous)));
        let others = peers.values().filter(|entry| entry.object.key != *key);

        let mut edit = self.runtime.edit()?;
        unload(&mut edit, previous)?;
        let mut entries = self.load_oldest_first(&mut edit, latest.clone())?;
        if entries.iter().chain(others.clone()).any(|entry| entry.outcome.depends_on_order()) {
            unload(&mut edit, entries.iter().chain(others.clone()))?;
            entries = self.load_oldest_first(&mut edit, others.map(|entry| entry.object.clone()).chain(latest))?;
        }
        edit.commit();

        if json.is_none() {
            self.forget(&collection, &key.name);
            info!(object = %key, "object removed");
        }
        let is_refused = |entry: &Entry| entry.object.key == *key && is_refused(entry);
        if !entries.iter().any(is_refused) {
            self.metrics.count_reload(Reload::Object);
        }
        self.keep(entries);
        Ok(())
    }

    /// As [`Runtime::replace`], but a stored object that contradicts the new bundle gives way, as at a start.
    pub(super) fn replace_bundle(&mut self, namespace: &str, bundle: Vec<Vec<u8>>) -> Result<Vec<LoadReport>, Error> {
        let mut edit = self.runtime.edit_without(Origin::Bundle)?;
        unload(&mut edit, self.entries())?;
        let reports = edit.load(Origin::Bundle, namespace, bundle)?;
        if reports.iter().any(LoadReport::refused) {
            return Ok(reports);
        }
        let entries = self.load_oldest_first(&mut edit, self.entries().map(|entry| entry.object.clone()))?;
        edit.commit();
        self.keep(entries);
        Ok(reports)
    }

    fn load_oldest_first(
        &self,
        edit: &mut Edit<'_>,
        objects: impl IntoIterator<Item = Arc<StoredObject>>,
    ) -> Result<Vec<Entry>, Error> {
        let mut objects: Vec<_> = objects.into_iter().collect();
        objects.sort_by(|a, b| (&a.created, &a.key.name).cmp(&(&b.created, &b.key.name)));
        objects.into_iter().map(|object| Ok(Entry { outcome: self.load(edit, &object)?, object })).collect()
    }

    fn load(&self, edit: &mut Edit<'_>, object: &StoredObject) -> Result<Outcome, Error> {
        let findings = findings_in(edit.put(Origin::Cluster, object.key.clone(), object.json.clone())?);
        let is_about_name = |finding: &Finding| finding.pointer == "/metadata/name";
        if !findings.iter().any(|finding| finding.denies() || is_about_name(finding)) {
            return Ok(Outcome::Accepted);
        }
        // What it draws only among the other objects comes from them.
        let alone = findings_in(self.runtime.blank().put(Origin::Cluster, object.key.clone(), object.json.clone())?);
        if !findings.iter().any(Finding::denies) {
            let overridden = findings.into_iter().find(|finding| is_about_name(finding) && !alone.contains(finding));
            return Ok(overridden.map_or(Outcome::Accepted, Outcome::Overridden));
        }
        let fallback = match object.fallback.as_ref().filter(|earlier| earlier.generation < object.generation) {
            None => Fallback::Absent,
            Some(earlier) => match edit.put(Origin::Cluster, object.key.clone(), object.with_spec_of(earlier))? {
                Some(report) if report.refused() => Fallback::Refused,
                _ => Fallback::Loaded { generation: earlier.generation },
            },
        };
        let (reason, findings) =
            if alone.iter().any(Finding::denies) { (Refusal::Invalid, alone) } else { (Refusal::Conflict, findings) };
        Ok(Outcome::Refused { reason, findings: findings.into_iter().filter(Finding::denies).collect(), fallback })
    }

    fn forget(&mut self, collection: &Collection, name: &str) {
        let Some(peers) = self.by_collection.get_mut(collection) else { return };
        self.refused -= peers.remove(name).into_iter().filter(is_refused).count();
        if peers.is_empty() {
            self.by_collection.remove(collection);
        }
    }

    /// Only a new outcome is logged and counted, so an invalid object does not fill the log.
    fn keep(&mut self, entries: Vec<Entry>) {
        for entry in entries {
            let peers = self.by_collection.entry(entry.object.collection.clone()).or_default();
            let previous = peers.insert(entry.object.key.name.clone(), entry.clone());
            let was_refused = previous.as_ref().is_some_and(is_refused);
            self.refused = self.refused + usize::from(is_refused(&entry)) - usize::from(was_refused);
            if previous.is_some_and(|previous| {
                previous.outcome == entry.outcome && previous.object.generation == entry.object.generation
            }) {
                continue;
            }
            let object = &entry.object.key;
            match &entry.outcome {
                Outcome::Refused { findings, .. } => {
                    self.metrics.count_failed_reload(Reload::Object);
                    let stays = if entry.is_loaded() { "; usher keeps using its last valid version" } else { "" };
                    error!(%object, json.errors = %logging::denials(findings), "object not loaded{stays}");
                }
                _ => info!(%object, generation = entry.object.generation, "object loaded"),
            }
        }
        self.metrics.set_refused_objects(self.refused);
        self.changed.send_replace(());
    }
}

fn is_refused(entry: &Entry) -> bool {
    matches!(entry.outcome, Outcome::Refused { .. })
}

fn findings_in(report: Option<LoadReport>) -> Vec<Finding> {
    report.map(|report| report.findings).unwrap_or_default()
}

fn unload<'e>(edit: &mut Edit<'_>, entries: impl IntoIterator<Item = &'e Entry>) -> Result<(), Error> {
    let mut loaded = entries.into_iter().filter(|entry| entry.is_loaded());
    loaded.try_for_each(|entry| edit.remove(Origin::Cluster, entry.object.key.clone()))
}
