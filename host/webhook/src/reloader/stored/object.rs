//! A Policy or preset as the API server stores it, and what became of it.

use std::sync::Arc;

use serde_json::{Value, json};
use usher_runtime::{Collection, Finding, ObjectKey};

/// One version of a stored object.
pub(in crate::reloader) struct StoredObject {
    pub(in crate::reloader) key: ObjectKey,
    /// Its resource, in its namespace.
    pub(in crate::reloader) collection: Collection,
    pub(in crate::reloader) uid: String,
    pub(in crate::reloader) resource_version: String,
    /// What that was when the spec last changed. Pods record it, and writing a status must not change it.
    pub(in crate::reloader) version_of_spec: String,
    pub(in crate::reloader) generation: i64,
    /// In UTC and to the second, so it sorts as text.
    pub(super) created: String,
    /// Without its status.
    pub(super) json: Vec<u8>,
    /// Without the spec of `lastAccepted`.
    pub(in crate::reloader) status: Value,
    /// An earlier spec, to use while this one is refused.
    pub(super) fallback: Option<Revision>,
}

/// The spec of one generation.
#[derive(Clone)]
pub(in crate::reloader) struct Revision {
    pub(in crate::reloader) generation: i64,
    pub(in crate::reloader) spec: Value,
}

/// What the module made of an object.
#[derive(Clone, PartialEq)]
pub(in crate::reloader) enum Outcome {
    Accepted,
    /// It is valid, but the bundle's object of the same name is used.
    Overridden(Finding),
    Refused {
        reason: Refusal,
        findings: Vec<Finding>,
        fallback: Fallback,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::reloader) enum Refusal {
    Invalid,
    /// It contradicts the bundle, or an older object.
    Conflict,
}

/// What became of the last accepted spec of an object that is refused.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::reloader) enum Fallback {
    Absent,
    Loaded { generation: i64 },
    Refused,
}

#[derive(Clone)]
pub(in crate::reloader) struct Entry {
    pub(in crate::reloader) object: Arc<StoredObject>,
    pub(in crate::reloader) outcome: Outcome,
}

impl StoredObject {
    /// `previous` is what this replica had under the same name, and may know more than the status does yet.
    pub(super) fn read(collection: &Collection, key: &ObjectKey, json: &[u8], previous: Option<&Entry>) -> Self {
        let mut object: serde_json::Map<String, Value> = serde_json::from_slice(json).unwrap_or_default();
        let mut status = object.remove("status").unwrap_or_default();
        let metadata = object.get("metadata").cloned().unwrap_or_default();
        let text = |field: &str| metadata[field].as_str().unwrap_or_default().to_owned();
        let (uid, generation) = (text("uid"), metadata["generation"].as_i64().unwrap_or_default());

        let same_spec =
            previous.map(|entry| &entry.object).filter(|known| known.uid == uid && known.generation == generation);
        let noted = status["lastAccepted"]["resourceVersion"]
            .as_str()
            .filter(|_| status["lastAccepted"]["generation"] == generation);
        let version_of_spec = noted
            .map(String::from)
            .or(same_spec.map(|known| known.version_of_spec.clone()))
            .unwrap_or_else(|| text("resourceVersion"));
        if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.insert("resourceVersion".into(), version_of_spec.clone().into());
        }
        let recorded = status.get_mut("lastAccepted").and_then(Value::as_object_mut).and_then(|last| {
            Some(Revision {
                spec: last.remove("spec").unwrap_or_default(),
                generation: last.get("generation")?.as_i64()?,
            })
        });
        let remembered = previous.filter(|entry| entry.object.uid == uid).and_then(Entry::last_accepted);
        // The recorded one comes last, so that it wins a tie.
        let fallback = remembered.into_iter().chain(recorded).max_by_key(|revision| revision.generation);
        Self {
            key: key.clone(),
            collection: Collection { namespace: key.namespace.clone(), ..collection.clone() },
            uid,
            resource_version: text("resourceVersion"),
            generation,
            created: text("creationTimestamp"),
            version_of_spec,
            json: Value::Object(object).to_string().into_bytes(),
            status,
            fallback: fallback.filter(|revision| revision.generation <= generation),
        }
    }

    fn parsed(&self) -> serde_json::Map<String, Value> {
        serde_json::from_slice(&self.json).unwrap_or_default()
    }

    pub(super) fn with_spec_of(&self, revision: &Revision) -> Vec<u8> {
        let mut object = self.parsed();
        object.insert("spec".into(), revision.spec.clone());
        json!(object).to_string().into_bytes()
    }
}

impl Outcome {
    /// Whether it might be otherwise if the other objects had come in another order.
    pub(super) fn depends_on_order(&self) -> bool {
        matches!(
            self,
            Self::Refused { reason: Refusal::Conflict, .. } | Self::Refused { fallback: Fallback::Refused, .. }
        )
    }
}

impl Entry {
    pub(in crate::reloader) fn last_accepted(&self) -> Option<Revision> {
        match self.outcome {
            Outcome::Refused { .. } => self.object.fallback.clone(),
            Outcome::Accepted | Outcome::Overridden(_) => Some(Revision {
                generation: self.object.generation,
                spec: self.object.parsed().remove("spec").unwrap_or_default(),
            }),
        }
    }

    pub(in crate::reloader) fn last_accepted_generation(&self) -> Option<i64> {
        match self.outcome {
            Outcome::Refused { .. } => self.object.fallback.as_ref().map(|revision| revision.generation),
            Outcome::Accepted | Outcome::Overridden(_) => Some(self.object.generation),
        }
    }

    /// The object as the module has it, if it does.
    pub(in crate::reloader) fn loaded_json(&self) -> Option<Vec<u8>> {
        match self.outcome {
            Outcome::Accepted | Outcome::Overridden(_) => Some(self.object.json.clone()),
            Outcome::Refused { fallback: Fallback::Loaded { .. }, .. } => {
                self.object.fallback.as_ref().map(|revision| self.object.with_spec_of(revision))
            }
            Outcome::Refused { .. } => None,
        }
    }

    pub(super) fn is_loaded(&self) -> bool {
        !matches!(self.outcome, Outcome::Refused { fallback: Fallback::Absent | Fallback::Refused, .. })
    }
}
