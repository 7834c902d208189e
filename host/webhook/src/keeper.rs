//! Keeps what the module knows in step with the bundle on disk and with the cluster.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use usher_cluster::{Change, Cluster};
use usher_runtime::{Error, LoadReport, ObjectKey, Origin, Runtime};

use crate::{Metrics, log};

const POLL: Duration = Duration::from_millis(400);

/// A bundle's files.
pub trait BundleSource: Send + 'static {
    /// A number that changes whenever any of them does.
    fn fingerprint(&self) -> u64;

    /// Each object's place and JSON, or else the places that cannot be read.
    fn read(&self) -> Result<Vec<(String, Vec<u8>)>, Vec<String>>;
}

/// Applies changes on threads of its own, so that no review waits for a load.
#[derive(Clone)]
pub struct Keeper {
    /// What is kept up to date.
    pub runtime: Arc<Runtime>,
    /// Where reloads are counted.
    pub metrics: Arc<Metrics>,
}

/// Rule and field only: a message could quote an env value.
fn errors_in(report: &LoadReport) -> Value {
    report
        .findings
        .iter()
        .filter(|finding| finding.denies())
        .map(|finding| json!({"rule": finding.rule, "path": finding.path}))
        .collect()
}

impl Keeper {
    /// Reloads the bundle whenever it has changed from `loaded` and come to rest.
    pub fn follow_bundle(self, source: impl BundleSource, mut loaded: u64, namespace: String) {
        std::thread::spawn(move || {
            let mut previous = loaded;
            loop {
                std::thread::sleep(POLL);
                let now = source.fingerprint();
                // A file that is still being written can be valid, and lack half its guards.
                if now == loaded || std::mem::replace(&mut previous, now) != now {
                    continue;
                }
                let objects = source.read();
                if source.fingerprint() != now {
                    continue;
                }
                loaded = now;
                let result = objects
                    .map_err(|places| json!(places))
                    .and_then(|objects| self.replace_bundle(objects, &namespace));
                self.metrics.count_reload("bundle", result.is_ok());
                match result {
                    Ok(count) => log("info", "bundle reloaded", json!({"objects": count})),
                    Err(errors) => log(
                        "error",
                        "bundle not reloaded; the last good one stays, and `usher check` on it says more",
                        json!({"errors": errors}),
                    ),
                }
            }
        });
    }

    fn replace_bundle(&self, objects: Vec<(String, Vec<u8>)>, namespace: &str) -> Result<usize, Value> {
        let (places, json): (Vec<_>, Vec<_>) = objects.into_iter().unzip();
        let reports =
            self.runtime.replace(Origin::Bundle, namespace, json).map_err(|error| json!([error.to_string()]))?;
        let refused = reports.iter().filter(|report| report.refused());
        match refused
            .map(|report| json!({"at": places.get(report.index as usize), "findings": errors_in(report)}))
            .collect::<Vec<_>>()
        {
            none if none.is_empty() => Ok(places.len()),
            errors => Err(errors.into()),
        }
    }

    /// Applies what the watches report, and turns ready once each has delivered everything.
    pub fn follow_cluster(self, cluster: &Cluster) {
        let mut changes = cluster.watch();
        std::thread::spawn(move || {
            let (mut synced, mut interrupted) = (HashSet::new(), HashSet::new());
            // A Policy that contradicts another becomes valid when that one changes.
            let mut refused_policies = HashMap::new();
            while let Some(change) = changes.blocking_recv() {
                let key = match change {
                    Change::Put(key, json) => {
                        refused_policies.remove(&key);
                        if !self.put(&key, &json) && key.kind == "Policy" {
                            refused_policies.insert(key, json);
                            continue;
                        }
                        key
                    }
                    Change::Removed(key) => {
                        refused_policies.remove(&key);
                        self.report(&key, self.runtime.remove(Origin::Cluster, key.clone()).map(|()| None));
                        key
                    }
                    Change::Synced(kind) => {
                        interrupted.remove(kind);
                        if synced.insert(kind) && synced.len() == Cluster::WATCHED_KINDS {
                            self.become_ready();
                        }
                        continue;
                    }
                    Change::Interrupted(kind, cause) => {
                        self.metrics.count_reload("watch", false);
                        if interrupted.insert(kind) {
                            log("warn", "watch interrupted; retrying", json!({"kind": kind, "cause": cause}));
                        }
                        continue;
                    }
                };
                interrupted.remove(&*key.kind);
                if key.kind == "Policy" {
                    refused_policies.retain(|key, json| !self.put(key, json));
                }
            }
        });
    }

    /// Starts an instance for each core, and lets reviews in.
    pub fn become_ready(&self) {
        if let Err(error) = self.runtime.warm(std::thread::available_parallelism().map_or(1, usize::from)) {
            log("error", "cannot start an instance", json!({"cause": error.to_string()}));
        }
        self.metrics.set_ready();
        log("info", "ready", json!({}));
    }

    fn put(&self, key: &ObjectKey, json: &[u8]) -> bool {
        self.report(key, self.runtime.put(Origin::Cluster, key.clone(), json.into()))
    }

    /// Whether the change was applied.
    fn report(&self, key: &ObjectKey, result: Result<Option<LoadReport>, Error>) -> bool {
        let errors = match result {
            Ok(report) => report.filter(LoadReport::refused).map(|report| errors_in(&report)),
            Err(error) => Some(json!([error.to_string()])),
        };
        self.metrics.count_reload("object", errors.is_none());
        errors
            .inspect(|errors| {
                log(
                    "error",
                    "object not loaded; its last good version stays",
                    json!({"object": key.to_string(), "errors": errors}),
                )
            })
            .is_none()
    }
}
