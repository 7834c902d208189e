//! The calls that simulate the scheduler: `place`, and the WIT interfaces `scheduling` and `disruption`.

use super::Engine;
use super::admit::{MissingClass, Rules};
use super::answers::GivenAnswers;
use crate::forecasts::disruption::api::{ApplyOptions, ApplyPreview, DrainOptions, DrainPreview};
use crate::forecasts::disruption::{apply, drain};
use crate::forecasts::placement::api::{Forecast, PlaceOptions, Placements, ScheduleOptions};
use crate::forecasts::placement::cluster::Cluster;
use crate::forecasts::placement::scheduler::Scheduler;
use crate::forecasts::placement::{first_release, run};
use crate::framework::api::{Failure, FailureCode, Options};
use crate::json::{self, Json};

/// What every simulation starts from.
struct Setting<'s> {
    complete: bool,
    configuration: Option<&'s [u8]>,
    missing_class: MissingClass,
}

impl<'s> Setting<'s> {
    fn of(options: &'s ScheduleOptions) -> Self {
        Self {
            complete: options.complete,
            configuration: options.configuration.as_deref(),
            missing_class: MissingClass::Noted,
        }
    }

    fn of_disruption(complete: bool, configuration: Option<&'s [u8]>) -> Self {
        Self { complete, configuration, missing_class: MissingClass::Refused }
    }
}

impl Engine {
    /// Tells where the pods of some manifests can land.
    pub fn place(&mut self, manifests: &[impl AsRef<[u8]>], options: &PlaceOptions) -> Result<Placements, Failure> {
        self.schedule(manifests, &first_release::options(options.clone())).map(first_release::placements)
    }

    /// Tells what the scheduler would do with the pods of some manifests.
    pub fn schedule(&mut self, manifests: &[impl AsRef<[u8]>], options: &ScheduleOptions) -> Result<Forecast, Failure> {
        self.simulate(&Setting::of(options), |scheduler, cluster| {
            run::schedule(scheduler, cluster, &parse_all(scheduler, manifests)?, options)
        })
    }

    /// Tells why loaded pods wait for a node.
    pub fn explain_pending(&mut self, targets: &[String], options: &ScheduleOptions) -> Result<Forecast, Failure> {
        self.simulate(&Setting::of(options), |scheduler, cluster| {
            run::explain_pending(scheduler, cluster, targets, options)
        })
    }

    /// Foretells `kubectl drain`: one preview, or one for each node.
    pub fn preview_drain(&mut self, options: &DrainOptions) -> Result<Vec<DrainPreview>, Failure> {
        let setting = Setting::of_disruption(options.complete, options.configuration.as_deref());
        self.simulate(&setting, |scheduler, cluster| drain::preview(scheduler, cluster, options))
    }

    /// The nodes that [`Engine::preview_drain`] would drain.
    pub fn nodes_to_drain(&self, options: &DrainOptions) -> Result<Vec<String>, Failure> {
        drain::node_names(&*self.store.scheduling()?, options)
    }

    /// Foretells the rollouts that applying some manifests starts.
    pub fn preview_apply(
        &mut self,
        manifests: &[impl AsRef<[u8]>],
        options: &ApplyOptions,
    ) -> Result<ApplyPreview, Failure> {
        let setting = Setting::of_disruption(options.complete, options.configuration.as_deref());
        self.simulate(&setting, |scheduler, cluster| {
            apply::preview(scheduler, cluster, &parse_all(scheduler, manifests)?, options)
        })
    }

    fn simulate<T>(
        &mut self,
        setting: &Setting<'_>,
        play: impl for<'a> FnOnce(&'a Scheduler<'a>, &mut Cluster) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.arena.reset();
        let answers = GivenAnswers::new(&[]);
        let facts = self.facts(Options::offline(setting.complete).knowledge, &answers);
        // The pods of any namespace take up room.
        for kind in ["Node", "Pod"] {
            if let Some(reason) = facts.gap("", kind, "") {
                let message = format!("cannot tell where pods fit, since not every {kind} could be read: {reason}");
                return Err(Failure::new(FailureCode::InvalidCluster, message));
            }
        }
        let rules = Rules { facts: &facts, missing_class: setting.missing_class };
        let configuration = setting.configuration.map(|bytes| json::parse(&self.arena, bytes)).transpose()?;
        let scheduler = Scheduler::new(&facts, &rules, configuration)?;
        self.store.scheduling()?.trial(|cluster| play(&scheduler, cluster))
    }
}

fn parse_all<'a>(scheduler: &Scheduler<'a>, manifests: &[impl AsRef<[u8]>]) -> Result<Vec<Json<'a>>, Failure> {
    let arena = scheduler.facts.arena;
    manifests.iter().map(|bytes| Ok(json::parse(arena, arena.alloc_slice_copy(bytes.as_ref()))?)).collect()
}
