//! The scheduler's whole decision. `wit/scheduling.wit` documents the types and the calls.

use crate::bindings::scheduling::GuestIndices as Scheduling;
pub use crate::bindings::scheduling::{
    Capacity, Detail, Forecast, ObjectChange, PluginScores, PodForecast, Replicas, ScheduleOptions, Suggestion,
    WorkloadForecast,
};
use crate::{Error, PlaceOptions, Rejection, Runtime, first_release};

impl Runtime {
    /// Places the pods of some manifests. A module without this interface answers what `place` can.
    pub fn schedule(&self, manifests: &[Vec<u8>], options: &ScheduleOptions) -> Result<Forecast, Error> {
        let is_plain = options.replicas == Replicas::AsWritten && options.configuration.is_none();
        match self.call_optional::<Scheduling, _>(|module, store| module.call_schedule(store, manifests, options)) {
            Err(Error::MissingInterface { .. }) if is_plain => {
                let ScheduleOptions { namespace, complete, independent, detail, .. } = options.clone();
                let options = PlaceOptions { namespace, complete, independent, details: detail == Detail::Reasons };
                self.place(manifests, &options).map(first_release::forecast)
            }
            answer => answer?.map_err(Error::Failed),
        }
    }

    /// Tells why loaded pods wait for a node.
    pub fn explain_pending(&self, targets: &[String], options: &ScheduleOptions) -> Result<Forecast, Error> {
        self.call_optional::<Scheduling, _>(|module, store| module.call_explain_pending(store, targets, options))?
            .map_err(Error::Failed)
    }
}

impl Forecast {
    /// The name of a node.
    pub fn node(&self, position: u32) -> &str {
        self.nodes.get(position as usize).map_or("", String::as_str)
    }

    /// The words that a rejection shares with others.
    pub fn cause(&self, rejection: &Rejection) -> &str {
        rejection.cause_among(&self.causes)
    }

    /// The cause with its detail.
    pub fn reason(&self, rejection: &Rejection) -> String {
        rejection.reason_among(&self.causes)
    }
}
