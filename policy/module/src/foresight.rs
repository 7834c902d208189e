//! The interfaces that say what would happen: `scheduling`, `disruption`, `audit` and `presets`.

use usher_core::{
    ApplyOptions, ApplyPreview, DeleteOptions, DeletePreview, Detail, DrainOptions, DrainPreview, Failure, Forecast,
    InForce, NextPod, PodPresets, Replicas, ScheduleOptions,
};

use crate::bindings::exports::usher::policy::{audit, disruption, presets, scheduling};
use crate::component::{ENGINE, Usher};

impl scheduling::Guest for Usher {
    fn schedule(manifests: Vec<Vec<u8>>, options: scheduling::ScheduleOptions) -> Result<Forecast, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.schedule(&manifests, &options.into()))
    }

    fn explain_pending(targets: Vec<String>, options: scheduling::ScheduleOptions) -> Result<Forecast, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.explain_pending(&targets, &options.into()))
    }
}

impl disruption::Guest for Usher {
    fn preview_drain(options: DrainOptions) -> Result<Vec<DrainPreview>, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.preview_drain(&options))
    }

    fn nodes_to_drain(options: DrainOptions) -> Result<Vec<String>, Failure> {
        ENGINE.with_borrow(|engine| engine.nodes_to_drain(&options))
    }

    fn preview_apply(manifests: Vec<Vec<u8>>, options: ApplyOptions) -> Result<ApplyPreview, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.preview_apply(&manifests, &options))
    }

    fn preview_deletes(options: DeleteOptions) -> Result<DeletePreview, Failure> {
        ENGINE.with_borrow(|engine| engine.preview_deletes(&options))
    }
}

impl audit::Guest for Usher {
    fn next_pods(object: Vec<u8>, namespace: String, complete: bool) -> Result<Option<Vec<NextPod>>, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.next_pods(&object, &namespace, complete))
    }

    fn rules_quoting_values() -> Vec<String> {
        usher_core::Engine::rules_quoting_values()
    }

    fn in_force_in(namespace: String, complete: bool) -> Result<InForce, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.in_force(&namespace, complete))
    }
}

impl presets::Guest for Usher {
    fn explain_presets(object: Vec<u8>, namespace: String, complete: bool) -> Result<Vec<PodPresets>, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.explain_presets(&object, &namespace, complete))
    }
}

impl From<scheduling::ScheduleOptions> for ScheduleOptions {
    fn from(options: scheduling::ScheduleOptions) -> Self {
        let scheduling::ScheduleOptions { namespace, complete, independent, detail, replicas, suggest, configuration } =
            options;
        let detail = match detail {
            scheduling::Detail::Summary => Detail::Summary,
            scheduling::Detail::Nodes => Detail::Nodes,
            scheduling::Detail::Reasons => Detail::Reasons,
        };
        let replicas = match replicas {
            scheduling::Replicas::AsWritten => Replicas::AsWritten,
            scheduling::Replicas::Exactly(count) => Replicas::Exactly(count),
            scheduling::Replicas::Most => Replicas::Most,
        };
        Self { namespace, complete, independent, detail, replicas, suggest, configuration }
    }
}
