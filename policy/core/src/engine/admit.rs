//! Admission as the forecasts see it: what a manifest's pods look like once they reach the scheduler.

use super::registry::{self, DECODING, POD_MUTATIONS};
use super::request;
use crate::forecasts::placement::workload::Admitted;
use crate::framework::api::{Failure, Options};
use crate::framework::facts::Facts;
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::json::Json;
use crate::subjects::priority;

/// More would only bury the first.
const MAX_NOTES: usize = 10;

/// None for a kind that makes no pods. Only a pod that cannot be read is an error.
pub(super) fn admit<'a>(
    facts: &'a Facts<'a>,
    manifest: Json<'a>,
    namespace: &'a str,
) -> Result<Option<Admitted<'a>>, Failure> {
    let review = Review::new(request::from_manifest(manifest, namespace, &Options::default(), facts.objects())?, facts);
    let Some(workload) = review.workload else { return Ok(None) };
    if review.pods.is_empty() {
        return Ok(None);
    }
    let metadata = manifest.get("metadata");
    let name = metadata.get("name").non_empty().or(metadata.get("generateName").non_empty()).unwrap_or("pod");
    registry::run(DECODING, &review);
    if let Some(Violation { path, message, help, .. }) =
        review.report.take().into_iter().find(|found| !found.rule.is_added())
    {
        return Err(Failure::input(format!("{} {name}: {}: {message}; {help}", review.kind, path.dotted)));
    }
    // Gt and Lt are not lowered: they are evaluated as they stand.
    registry::run(POD_MUTATIONS, &review);
    review.pods.iter().for_each(|&pod| priority::resolve::fill_for_scheduler(&review, pod));
    Ok(Some(Admitted {
        controller: workload.controller,
        namespace: review.namespace,
        name,
        is_stored: review.is_stored(),
        notes: review.report.take().into_iter().take(MAX_NOTES).map(|violation| violation.message).collect(),
        pods: review.pods,
    }))
}
