//! Drains, rollouts and deletes. `wit/disruption.wit` documents the types and the calls.

use crate::bindings::disruption::GuestIndices as Disruption;
pub use crate::bindings::disruption::{
    ApplyOptions, ApplyPreview, Course, DeleteOptions, DeletePreview, DrainOptions, DrainPreview, HeldPods, LostVolume,
    PodChange, PodOutcome, RolloutOutcome,
};
use crate::{Error, Fate, Runtime};

impl Runtime {
    /// Foretells a drain: one preview, or one for each node.
    pub fn preview_drain(&self, options: &DrainOptions) -> Result<Vec<DrainPreview>, Error> {
        self.call_optional::<Disruption, _>(|module, store| module.call_preview_drain(store, options))?
            .map_err(Error::Failed)
    }

    /// The nodes that [`Runtime::preview_drain`] would drain.
    pub fn nodes_to_drain(&self, options: &DrainOptions) -> Result<Vec<String>, Error> {
        self.call_optional::<Disruption, _>(|module, store| module.call_nodes_to_drain(store, options))?
            .map_err(Error::Failed)
    }

    /// Foretells the rollouts that applying some manifests starts.
    pub fn preview_apply(&self, manifests: &[Vec<u8>], options: &ApplyOptions) -> Result<ApplyPreview, Error> {
        self.call_optional::<Disruption, _>(|module, store| module.call_preview_apply(store, manifests, options))?
            .map_err(Error::Failed)
    }

    /// Foretells several deletes at once. A module without this interface answers for one.
    pub fn preview_deletes(&self, options: &DeleteOptions) -> Result<DeletePreview, Error> {
        let answer = self.call_optional::<Disruption, _>(|module, store| module.call_preview_deletes(store, options));
        let (Err(Error::MissingInterface { .. }), [target], []) =
            (&answer, &options.targets[..], &options.manifests[..])
        else {
            return answer?.map_err(Error::Failed);
        };
        let preview = match options.why {
            true => self.explain_terminating(target, &options.namespace, options.complete)?,
            false => self.preview_delete(target, &options.namespace, options.policy, options.complete)?,
        };
        let completes = preview.objects.iter().all(|object| object.fate != Fate::Stuck);
        Ok(DeletePreview { preview, targets: 1, lost_volumes: Vec::new(), refusal: None, completes })
    }
}
