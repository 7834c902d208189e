//! The mode in which usher changes nothing, and tells what it would patch.

use serde::Deserialize;
use serde_json::Value;
use usher_runtime::{Error, Phase, Verdict};

use crate::Judge;

/// The API server cuts long warnings short.
const MAX_LISTED_CHANGES: usize = 8;

/// The verdict that the request would get if usher's patches were applied.
///
/// Validation has to see the patched object, or it would report the lack of what usher itself adds.
pub(crate) async fn judge_as_if_patched(judge: &impl Judge, review: &[u8], phase: Phase) -> Result<Verdict, Error> {
    if phase == Phase::Validate
        && let Some(patch) = judge.judge(review, Phase::Mutate).await?.patch
        && let Some(patched) = with_patched_object(review, &patch)
    {
        return judge.judge(&patched, phase).await;
    }
    judge.judge(review, phase).await
}

/// None for a review that is nested too deeply for serde, which is then validated as it came.
fn with_patched_object(review: &[u8], patch: &str) -> Option<Vec<u8>> {
    let mut review: Value = serde_json::from_slice(review).ok()?;
    let patch: json_patch::Patch = serde_json::from_str(patch).ok()?;
    json_patch::patch(review.pointer_mut("/request/object")?, &patch).ok()?;
    serde_json::to_vec(&review).ok()
}

#[derive(Deserialize)]
struct Operation {
    op: String,
    path: String,
}

/// Turns the verdict's patch into a warning, and returns its changes, such as `add /spec/volumes`.
///
/// The values are left out, since they can be secret.
pub(crate) fn withhold_patch(verdict: &mut Verdict) -> Vec<String> {
    let operations = verdict.patch.take().and_then(|patch| serde_json::from_str::<Vec<Operation>>(&patch).ok());
    let changes: Vec<_> = operations
        .into_iter()
        .flatten()
        .map(|Operation { op, path }| format!("{op} {}", path.escape_debug()))
        .collect();
    if !changes.is_empty() {
        let (listed, rest) = changes.split_at(changes.len().min(MAX_LISTED_CHANGES));
        let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        verdict.warnings.push(format!("would be patched: {}{more}", listed.join(", ")));
    }
    changes
}
