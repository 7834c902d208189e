//! Which denials an update is spared, so that nobody is locked out of an object that already breaks a rule.

use crate::collections::Set;
use crate::framework::report::{Certainty, Violation};
use crate::json::Json;
use crate::subjects::ownership::permission::PERMISSION;

pub(super) enum Ratcheting {
    None,
    /// The update only removes finalizers or owner references.
    All,
    /// The violations that the old object has too.
    Unchanged(Set<Identity>),
}

/// What makes a violation in the new object the same as one in the old.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Identity {
    rule: &'static str,
    certainty: Certainty,
    offending: Offending,
}

#[derive(PartialEq, Eq, Hash)]
enum Offending {
    /// The field is without its list indexes, since an entry stays the same when others come or go.
    Field { keys: Vec<Box<str>>, value: String },
    /// As the rule named them.
    Values(Vec<Box<str>>),
}

impl Identity {
    fn of(violation: &Violation, object: Json<'_>) -> Self {
        let pointer = &violation.path.pointer;
        let offending = match &violation.offending {
            Some(values) => Offending::Values(values.clone()),
            None => Offending::Field {
                keys: pointer.split('/').filter(|token| token.parse::<usize>().is_err()).map(Box::from).collect(),
                value: object.at_pointer(pointer).canonical(),
            },
        };
        Self { rule: violation.rule.id, certainty: violation.certainty, offending }
    }
}

impl Ratcheting {
    pub(super) fn between(old: Json<'_>, new: Json<'_>, old_violations: &[Violation]) -> Self {
        if only_removes_finalizers_or_owners(old, new) {
            return Self::All;
        }
        let added = old_violations.iter().filter(|violation| violation.rule.is_added());
        Self::Unchanged(added.map(|violation| Identity::of(violation, old)).collect())
    }

    /// Whether a violation in the new object only warns.
    pub(super) fn spares(&self, violation: &Violation, new: Json<'_>) -> bool {
        // That rule is about who makes the update, and not about the object.
        if !violation.rule.is_added() || violation.rule.is(&PERMISSION) {
            return false;
        }
        match self {
            Self::None => false,
            Self::All => true,
            Self::Unchanged(known) => known.contains(&Identity::of(violation, new)),
        }
    }
}

fn only_removes_finalizers_or_owners(old: Json<'_>, new: Json<'_>) -> bool {
    let same_beside = |old: Json<'_>, new: Json<'_>, ignored: &[&str]| {
        let rest = |json: Json<'_>| -> Vec<_> {
            let members = json.sorted_members().into_iter().filter(|member| !ignored.contains(&member.key()));
            members.map(|member| (member.key().to_owned(), member.canonical())).collect()
        };
        rest(old) == rest(new)
    };
    let (old_metadata, new_metadata) = (old.get("metadata"), new.get("metadata"));
    let shrinks = |list| {
        let before: Set<String> = old_metadata.get(list).items().map(Json::canonical).collect();
        new_metadata.get(list).items().all(|entry| before.contains(&entry.canonical()))
    };
    shrinks("finalizers")
        && shrinks("ownerReferences")
        && same_beside(
            old_metadata,
            new_metadata,
            &["finalizers", "ownerReferences", "managedFields", "resourceVersion", "generation"],
        )
        && same_beside(old, new, &["metadata"])
}
