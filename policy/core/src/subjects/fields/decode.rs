//! Holds an object to Kubernetes' own types, as the API server's decoder does.

use super::slips::{self, Place};
use crate::framework::report::RuleReport;
use crate::json::{Children, Json, Kind};
use crate::kubernetes::openapi::{Shape, Type};
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::schema::Schema;

/// A mapping or a list that is being checked.
struct Level<'a> {
    shape: Shape,
    json: Json<'a>,
    unchecked: Children<'a>,
}

impl<'a> Level<'a> {
    fn place(&self) -> Option<Place<'a>> {
        match self.shape {
            Shape::Object(of_type) => Some(Place { json: self.json, of_type }),
            _ => None,
        }
    }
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

    /// It does not recurse: in Wasm, a call for each mapping and list would cost more than checking them.
    pub(super) fn check(&mut self, of_type: &'static Type, json: Json<'_>) {
        let shape = Shape::Object(of_type);
        if json.kind() != Kind::Object {
            return self.rarer_value(&shape, json);
        }
        let (mut level, mut outer) = (Level { shape, json, unchecked: json.members() }, Vec::with_capacity(12));
        loop {
            let Some(json) = level.unchecked.next() else {
                let Some(parent) = outer.pop() else { return };
                level = parent;
                continue;
            };
            let shape = match level.shape {
                Shape::List(entry) | Shape::Map(entry) => Some(entry),
                Shape::Object(of_type) => of_type.field(json.key()).map(|field| &field.shape),
                _ => None,
            };
            let Some(shape) = shape else {
                self.unknown_member(json, level.place(), &outer);
                continue;
            };
            // Ordered by how often each occurs in a pod.
            let unchecked = if let (Shape::Text, Kind::String) = (shape, json.kind()) {
                continue;
            } else if let (Shape::Object(_) | Shape::Map(_), Kind::Object) = (shape, json.kind()) {
                json.members()
            } else if let (Shape::List(_), Kind::Array) = (shape, json.kind()) {
                json.items()
            } else if matches!((shape, json.kind()), (Shape::Boolean, Kind::Bool))
                || (matches!(shape, Shape::Int32 | Shape::Int64 | Shape::IntOrText) && json.is_small_natural())
            {
                continue;
            } else {
                self.rarer_value(shape, json);
                continue;
            };
            outer.push(std::mem::replace(&mut level, Level { shape: *shape, json, unchecked }));
        }
    }

    #[inline(never)]
    fn rarer_value(&self, shape: &Shape, json: Json<'_>) {
        match (shape, json.kind()) {
            (Shape::Any, _) | (_, Kind::Null) | (Shape::IntOrText, Kind::String) => {}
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

    #[cold]
    #[inline(never)]
    fn unknown_member<'a>(&mut self, member: Json<'a>, place: Option<Place<'a>>, outer: &[Level<'a>]) {
        if self.slips_left > 0
            && let Some(slip) =
                slips::diagnose(member, &Vec::from_iter(outer.iter().filter_map(Level::place).chain(place)))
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
