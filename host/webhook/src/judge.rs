//! What stands behind `/mutate` and `/validate`.

use std::sync::Arc;
use std::time::Duration;

use usher_cluster::Cluster;
use usher_runtime::{Error, Options, Phase, Runtime, Verdict};

/// Leaves time to answer within the five seconds that the webhooks are registered with.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

/// Turns an AdmissionReview into a verdict.
pub trait Judge: Send + Sync + 'static {
    /// Judges the JSON of one review.
    fn judge(&self, review: &[u8], phase: Phase) -> impl Future<Output = Result<Verdict, Error>> + Send;
}

/// The component, with a cluster to ask if there is one.
pub struct ModuleJudge {
    /// What decides.
    pub runtime: Arc<Runtime>,
    /// What answers its questions.
    pub cluster: Option<Cluster>,
    /// How each review starts.
    pub options: Options,
}

impl Judge for ModuleJudge {
    // A review takes microseconds, so it runs on the worker thread that read it.
    fn judge(&self, review: &[u8], phase: Phase) -> impl Future<Output = Result<Verdict, Error>> + Send {
        let call = move |options: &Options| self.runtime.review(review, phase, options);
        usher_cluster::decide_review(self.cluster.as_ref(), review, LOOKUP_TIMEOUT, &self.options, call)
    }
}
