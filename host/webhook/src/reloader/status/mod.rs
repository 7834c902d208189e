//! Writes into each Policy and preset whether it is in force.
//!
//! Every ready replica does so. They come to the same status, and the first to write it spares the others.

mod conditions;
mod grants;
mod needs;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};
use tracing::{info, warn};
use usher_cluster::Cluster;
use usher_install::Mode;
use usher_runtime::requirements::{Host, HostSetup};

use self::conditions::{Circumstances, Status};
use self::grants::Grants;
use self::needs::{Assessment, Assessor, Subscription};
use super::Reloader;
use super::stored::Entry;
use crate::lock;
use crate::metrics::Reload;

/// How often the registration and the rights are read again, while an object waits for them and otherwise.
const WAITING_INTERVAL: Duration = Duration::from_secs(2);
const IDLE_INTERVAL: Duration = Duration::from_secs(10);

/// Changes that come in a burst are handled together.
const PAUSE: Duration = Duration::from_millis(250);

/// The API servers learn of a new registration by watches of their own, and nothing tells when they have.
const REGISTRATION_DELAY: Duration = Duration::from_secs(1);

/// During a rollout, replicas can have different bundles or modes. Each insists only this often.
const REWRITE_INTERVAL: Duration = Duration::from_secs(30);

/// How the replica was started, as far as a status depends on it.
#[derive(Clone, Debug)]
pub struct StatusSettings {
    /// Whether it patches and denies.
    pub mode: Mode,
    /// Namespaces whose requests the webhooks are not sent.
    pub excluded_namespaces: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Module(#[from] usher_runtime::Error),
    #[error(transparent)]
    Cluster(#[from] usher_cluster::Error),
    #[error(transparent)]
    Task(#[from] tokio::task::JoinError),
}

/// What is remembered of one object from pass to pass.
struct Tracked {
    entry: Entry,
    assessment: Assessment,
    /// The status that this replica last wrote or agreed with.
    settled: Option<Settled>,
}

struct Settled {
    status: Status,
    at: Instant,
}

struct StatusWriter {
    reloader: Reloader,
    cluster: Cluster,
    settings: StatusSettings,
    assessor: Arc<Assessor>,
    /// By uid.
    tracked: HashMap<String, Tracked>,
    /// As they were at the last pass.
    subscriptions: BTreeSet<Subscription>,
}

impl Reloader {
    /// Keeps the status of the objects that [`Reloader::follow_cluster`] loads up to date.
    pub fn report_status(&self, cluster: &Cluster, settings: StatusSettings) -> Result<(), usher_runtime::Error> {
        let setup = HostSetup { host: Host::Webhook, excluded_namespaces: settings.excluded_namespaces.clone() };
        let writer = StatusWriter {
            assessor: Arc::new(Assessor::new(&self.runtime, setup)?),
            reloader: self.clone(),
            cluster: cluster.clone(),
            settings,
            tracked: HashMap::new(),
            subscriptions: BTreeSet::new(),
        };
        tokio::spawn(writer.run());
        Ok(())
    }
}

impl StatusWriter {
    async fn run(mut self) {
        let mut changes = lock(&self.reloader.stored).changes();
        let mut logged_cause = None;
        loop {
            self.reloader.readiness.wait().await;
            changes.mark_unchanged();
            let interval = match self.pass().await {
                Ok(interval) => {
                    logged_cause.take().inspect(|_| info!("statuses are written again"));
                    interval
                }
                Err(error) => {
                    self.reloader.metrics.count_failed_reload(Reload::Status);
                    let cause = error.to_string();
                    if logged_cause.as_ref() != Some(&cause) {
                        warn!(
                            cause,
                            "cannot write the status of a Policy or preset; if an edit makes it invalid, a restart loses its last valid spec"
                        );
                    }
                    logged_cause = Some(cause);
                    WAITING_INTERVAL
                }
            };
            sleep(PAUSE).await;
            // Whichever comes first.
            let _ = timeout(interval, changes.changed()).await;
        }
    }

    /// Brings every status up to date, and tells how soon to look again.
    async fn pass(&mut self) -> Result<Duration, Error> {
        self.track().await?;
        if self.tracked.is_empty() {
            return Ok(IDLE_INTERVAL);
        }
        let needs = self.tracked.values().filter_map(|tracked| tracked.assessment.needs.as_ref());
        let grants = Grants::read(&self.cluster, needs.flat_map(|needs| &needs.rights).collect()).await?;
        if !grants.subscriptions.is_subset(&self.subscriptions) {
            sleep(REGISTRATION_DELAY).await;
        }
        self.subscriptions.clone_from(&grants.subscriptions);

        let circumstances =
            Circumstances { settings: &self.settings, usual_needs: &self.assessor.usual_needs, grants: &grants };
        let (mut interval, mut failures) = (IDLE_INTERVAL, Vec::new());
        for tracked in self.tracked.values_mut() {
            let status = Status::of(&tracked.entry, &tracked.assessment, &circumstances);
            if status.is_waiting() {
                interval = WAITING_INTERVAL;
            }
            match tracked.record(status, &self.cluster).await {
                // It has changed, which the watch will report.
                Ok(()) | Err(usher_cluster::Error::Refused { code: 409, .. }) => {}
                // Another object's write may still work.
                Err(error @ usher_cluster::Error::Refused { code: 400 | 404 | 413 | 422 | 500, .. }) => {
                    failures.push(error)
                }
                Err(error) => return Err(error.into()),
            }
        }
        failures.into_iter().min_by_key(ToString::to_string).map_or(Ok(interval), |error| Err(error.into()))
    }

    /// Takes the objects as they are now, and asks the module about those whose spec is new.
    async fn track(&mut self) -> Result<(), Error> {
        let (stored, assessor, mut before) =
            (self.reloader.stored.clone(), self.assessor.clone(), std::mem::take(&mut self.tracked));
        let track = move |entry: Entry| {
            let known = before.remove(&entry.object.uid).filter(|known| {
                known.entry.object.generation == entry.object.generation && known.entry.outcome == entry.outcome
            });
            let tracked = match known {
                Some(known) => Tracked { entry, ..known },
                None => Tracked { assessment: assessor.assess(&entry)?, entry, settled: None },
            };
            Ok::<_, Error>((tracked.entry.object.uid.clone(), tracked))
        };
        let track_all = move || {
            let entries: Vec<_> = lock(&stored).entries().cloned().collect();
            entries.into_iter().map(track).collect::<Result<_, _>>()
        };
        self.tracked = tokio::task::spawn_blocking(track_all).await??;
        Ok(())
    }
}

impl Tracked {
    async fn record(&mut self, status: Status, cluster: &Cluster) -> Result<(), usher_cluster::Error> {
        let object = &self.entry.object;
        let is_settled = |settled: &Settled| settled.status == status && settled.at.elapsed() < REWRITE_INTERVAL;
        if self.settled.as_ref().is_some_and(is_settled) {
            return Ok(());
        }
        if !status.is_recorded_in(&object.status) {
            let json = status.to_json(&self.entry);
            cluster.replace_status(&object.collection, &object.key.name, &object.resource_version, &json).await?;
        }
        self.settled = Some(Settled { status, at: Instant::now() });
        Ok(())
    }
}
