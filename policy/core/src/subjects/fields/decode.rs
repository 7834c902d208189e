//! Holds an object to Kubernetes' own types, as the API server's decoder does.

use super::slips;
use crate::framework::report::RuleReport;
use crate::json::{Json, Kind};
use crate::kubernetes::openapi::{Shape, Type};
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::schema::Schema;

/// A mapping of a known type, with those around it.
pub(super) struct Place<'p, 'a> {
    pub(super) json: Json<'a>,
    pub(super) of_type: &'static Type,
    pub(super) outer: Option<&'p Place<'p, 'a>>,
}

pub(super) struct Decoder<'r> {
    report: RuleReport<'r>,
    /// Looking for a field's right place is slow, and more findings would only bury the first.
    slips_left: u8,
}

impl<'r> Decoder<'r> {
    pub(super) fn new(report: RuleReport<'r>) -> Self {
        Self { report, slips_left: 20 }
    }

    pub(super) fn check(&mut self, of_type: &'static Type, json: Json<'_>) {
        self.value(&Shape::Object(of_type), json, None);
    }

    #[inline(always)]
    fn value<'a>(&mut self, shape: &Shape, json: Json<'a>, outer: Option<&Place<'_, 'a>>) {
        // Ordered by how often each occurs in a pod.
        if let (Shape::Text, Kind::String) = (shape, json.kind()) {
        } else if let (Shape::Object(of_type), Kind::Object) = (shape, json.kind()) {
            self.members(&Place { json, of_type, outer });
        } else {
            self.other_value(shape, json, outer);
        }
    }

    #[inline(never)]
    fn other_value<'a>(&mut self, shape: &Shape, json: Json<'a>, outer: Option<&Place<'_, 'a>>) {
        match (shape, json.kind()) {
            (Shape::List(entry), Kind::Array) => json.items().for_each(|json| self.value(entry, json, outer)),
            (Shape::Map(entry), Kind::Object) => json.members().for_each(|json| self.value(entry, json, outer)),
            (Shape::Any, _) | (_, Kind::Null) | (Shape::IntOrText, Kind::String) | (Shape::Boolean, Kind::Bool) => {}
            (Shape::Int32 | Shape::Int64 | Shape::IntOrText, _) if json.is_small_natural() => {}
            (Shape::Quantity, _) if Quantity::is_valid(json) => {}
            _ => self.doubtful_value(shape, json),
        }
    }

    #[cold]
    #[inline(never)]
    fn doubtful_value(&self, shape: &Shape, json: Json<'_>) {
        let schema = match shape {
            Shape::Text if is_label_selector_in_plain_one(json) => {
                let message = format!("{} takes labels only, and has no {}", json.parent().key(), json.key());
                let help = format!("write each 'key: value' directly under {}", json.parent().key());
                return self.report.add(json.path(), message, help);
            }
            Shape::Any => &Schema::Any,
            Shape::Text => &Schema::Text,
            Shape::Boolean => &Schema::Boolean,
            Shape::Int32 | Shape::IntOrText => &Schema::Int32,
            Shape::Int64 => &Schema::Int64,
            Shape::Quantity => &Schema::Amount,
            Shape::List(_) => &Schema::List(&Schema::Any),
            Shape::Map(_) | Shape::Object(_) => &Schema::Map(&Schema::Any),
        };
        schema.check(json, self.report);
    }

    #[inline(never)]
    fn members(&mut self, place: &Place<'_, '_>) {
        for member in place.json.members() {
            match place.of_type.field(member.key()) {
                Some(field) => self.value(&field.shape, member, Some(place)),
                None => self.unknown_member(member, place),
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn unknown_member(&mut self, member: Json<'_>, place: &Place<'_, '_>) {
        if self.slips_left > 0
            && let Some(slip) = slips::diagnose(member, place)
        {
            self.slips_left -= 1;
            self.report.report.push(slip);
        }
    }
}

/// A Service, a ReplicationController and `nodeSelector` select by a plain map.
fn is_label_selector_in_plain_one(member: Json<'_>) -> bool {
    matches!(member.key(), "matchLabels" | "matchExpressions")
        && matches!(member.parent().key(), "selector" | "nodeSelector")
}
