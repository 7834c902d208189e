//! A place where a class is named, and how a finding should point at it.

use super::default::defaults_for;
use super::lookup::is_global_default;
use super::resolve::CLASS_FIELD;
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::Rule;
use crate::json::{FieldPath, Json};
use crate::kubernetes::pod::Pod;

#[derive(Clone, Copy)]
pub(super) struct ClassUse<'a> {
    pub(super) name: &'a str,
    field: Json<'a>,
}

impl<'a> ClassUse<'a> {
    /// The class in the spec of a pod or a pod group.
    pub(super) fn in_spec(spec: Json<'a>) -> Option<Self> {
        let field = spec.get(CLASS_FIELD);
        Some(Self { name: field.non_empty()?, field })
    }

    /// The class of a pod, which its controller may hand down.
    pub(super) fn of(pod: Pod<'a>) -> Option<Self> {
        Self::in_spec(pod.spec).or_else(|| Self::in_spec(pod.inherited_class.parent()))
    }

    /// The field, or the spec if the author did not write the field.
    pub(super) fn path(self) -> FieldPath {
        if self.field.is_edited() { self.field.parent().path() } else { self.field.path() }
    }

    /// A violation whose message goes on from `class "name"`, and says where a default came from.
    pub(super) fn violation(
        self,
        review: &Review<'a>,
        rule: &'static Rule,
        fault: &str,
        help: impl Into<String>,
    ) -> Violation {
        let message = format!("class {:?}{} {fault}", self.name, self.source(review));
        Violation::new(rule, self.path(), message, help).offending([self.name])
    }

    fn source(self, review: &Review<'a>) -> &'static str {
        // A validating webhook cannot see who wrote the field.
        let may_be_filled = self.field.is_edited() || review.is_behind_server();
        if may_be_filled && defaults_for(review).is_ok_and(|defaults| defaults == [self.name]) {
            ", the namespace's default,"
        } else if matches!(is_global_default(review, self.name), Ok(true)) {
            ", the global default,"
        } else if self.field.is_edited() {
            ", which a preset sets,"
        } else {
            ""
        }
    }
}
