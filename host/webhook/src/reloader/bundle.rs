//! Reloads the bundle when its files change.

use std::time::Duration;

use serde_json::{Value, json};
use tracing::{error, info};

use super::Reloader;
use crate::metrics::Reload;
use crate::{lock, logging};

const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// A bundle's files.
pub trait Bundle: Send + 'static {
    /// A number that changes whenever any of them does, or becomes readable or unreadable.
    fn fingerprint(&self) -> u64;

    /// All its objects.
    fn read(&self) -> Result<Vec<BundleObject>, UnreadableBundle>;
}

/// One object of a bundle.
#[derive(Clone, Debug)]
pub struct BundleObject {
    /// Such as `policy.yaml:12`.
    pub location: String,
    /// The object.
    pub json: Vec<u8>,
}

/// Why a bundle could not be read.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot read the bundle: {}", problems.join(", "))]
pub struct UnreadableBundle {
    /// These are logged, so they say where the trouble is and quote nothing from the files.
    pub problems: Vec<String>,
}

pub(super) struct BundlePoller<B> {
    bundle: B,
    /// The fingerprint at the last attempt to load it, whether that worked or not.
    loaded: u64,
    /// The fingerprint at the last poll.
    previous: u64,
}

impl<B: Bundle> BundlePoller<B> {
    pub(super) fn new(bundle: B, loaded: u64) -> Self {
        Self { bundle, loaded, previous: loaded }
    }

    pub(super) fn run(mut self, reloader: &Reloader, default_namespace: &str) {
        loop {
            std::thread::sleep(POLL_INTERVAL);
            let Some(contents) = self.poll() else { continue };
            let result = match contents {
                Ok(objects) => replace(reloader, objects, default_namespace),
                Err(unreadable) => Err(unreadable.problems.into()),
            };
            match result {
                Ok(objects) => {
                    reloader.metrics.count_reload(Reload::Bundle);
                    reloader.announce_change();
                    info!(objects, "bundle reloaded");
                }
                Err(errors) => {
                    reloader.metrics.count_failed_reload(Reload::Bundle);
                    error!(
                        json.errors = %errors,
                        "bundle not reloaded: the new files are invalid, so the old bundle stays in use"
                    );
                }
            }
        }
    }

    /// The bundle, if it has changed and then stayed the same from one poll to the end of the next.
    ///
    /// A file that is still being written can be valid, and lack half its guards.
    fn poll(&mut self) -> Option<Result<Vec<BundleObject>, UnreadableBundle>> {
        let now = self.bundle.fingerprint();
        let previous = std::mem::replace(&mut self.previous, now);
        if now == self.loaded || now != previous {
            return None;
        }
        let contents = self.bundle.read();
        if self.bundle.fingerprint() != now {
            return None;
        }
        self.loaded = now;
        Some(contents)
    }
}

/// The number of objects loaded, or the errors to log.
fn replace(reloader: &Reloader, objects: Vec<BundleObject>, default_namespace: &str) -> Result<usize, Value> {
    let (locations, json): (Vec<_>, Vec<_>) = objects.into_iter().map(|object| (object.location, object.json)).unzip();
    let reports =
        lock(&reloader.stored).replace_bundle(default_namespace, json).map_err(|error| json!([error.to_string()]))?;
    let errors: Vec<_> = reports
        .iter()
        .filter(|report| report.refused())
        .map(|report| json!({"at": locations.get(report.index as usize), "findings": logging::denials(&report.findings)}))
        .collect();
    if errors.is_empty() { Ok(locations.len()) } else { Err(errors.into()) }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::VecDeque;

    use super::*;

    /// A bundle that has each of these fingerprints in turn.
    struct Changing(RefCell<VecDeque<u64>>);

    impl Bundle for Changing {
        fn fingerprint(&self) -> u64 {
            self.0.borrow_mut().pop_front().unwrap()
        }

        fn read(&self) -> Result<Vec<BundleObject>, UnreadableBundle> {
            Ok(Vec::new())
        }
    }

    /// For each poll, whether it gave the bundle. A poll that reads takes a second fingerprint.
    fn polls(fingerprints: &[u64]) -> Vec<bool> {
        let mut poller = BundlePoller::new(Changing(RefCell::new(fingerprints.iter().copied().collect())), 0);
        let mut results = Vec::new();
        while !poller.bundle.0.borrow().is_empty() {
            results.push(poller.poll().is_some());
        }
        results
    }

    #[test]
    fn a_change_is_loaded_once_when_it_has_come_to_rest() {
        assert_eq!(polls(&[0, 1, 2, 2, 2, 2]), [false, false, false, true, false]);
    }

    #[test]
    fn a_change_during_the_read_is_waited_out() {
        assert_eq!(polls(&[1, 1, 2, 2, 2, 2]), [false, false, false, true]);
    }

    #[test]
    fn a_state_that_comes_back_has_to_rest_again() {
        assert_eq!(polls(&[1, 0, 1]), [false, false, false]);
    }
}
