//! The objects that a look-up found a moment ago, so that the pods of one rollout do not each ask for their owner.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Deserialize;
use usher_runtime::GetQuestion;

/// For so long, the delete of an owner can go unnoticed.
const LIFETIME: Duration = Duration::from_secs(5);
const CAPACITY: usize = 1024;

/// Clones share what they know.
#[derive(Clone, Default)]
pub(crate) struct RecentOwners(Arc<Mutex<HashMap<GetQuestion, Seen>>>);

struct Seen {
    uid: String,
    json: Vec<u8>,
    at: Instant,
}

#[derive(Deserialize)]
struct Object {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    uid: String,
}

impl RecentOwners {
    /// Only if the review names that very object, and not another of its name.
    pub(crate) fn named_in(&self, review: &str, question: &GetQuestion) -> Option<Vec<u8>> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .get(question)
            .filter(|seen| seen.at.elapsed() < LIFETIME && review.contains(&seen.uid))
            .map(|seen| seen.json.clone())
    }

    pub(crate) fn remember(&self, review: &str, question: &GetQuestion, json: &[u8]) {
        let Ok(Object { metadata: Metadata { uid } }) = serde_json::from_slice(json) else { return };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= CAPACITY {
            known.retain(|_, seen| seen.at.elapsed() < LIFETIME);
        }
        if known.len() < CAPACITY && !uid.is_empty() && review.contains(&uid) {
            known.insert(question.clone(), Seen { uid, json: json.into(), at: Instant::now() });
        }
    }
}
