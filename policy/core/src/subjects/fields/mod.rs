//! Whether the API server could decode an object at all, and whether usher reads it as its author meant it.

mod decode;
mod identity;
mod slips;
mod templates;

use decode::Decoder;

use crate::framework::report::RuleReport;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::framework::schema::MISSPELT;
use crate::json::Json;
use crate::kubernetes::openapi::{Type, types};
use crate::kubernetes::pod::for_each_at;
use crate::kubernetes::workloads::{Source, Workload};
use crate::kubernetes::{kinds, schemas};

pub(crate) static FIELD_TYPE: Rule = Rule {
    id: "field-type",
    authority: Authority::Stock,
    summary: "A field has the wrong type, or the object has no apiVersion.",
    explanation: "The API server cannot decode the object. The usual cause is YAML reading an unquoted 8080, 1.10 \
        or no as a number or a boolean where Kubernetes wants a string. Quote the value.",
};

pub(crate) static CHECKS: &[&Step] = &[&Step {
    rules: &[&FIELD_TYPE, &MISSPELT, &identity::UNSERVED, &templates::UNCHECKED_TEMPLATE],
    run: Run::Object(check),
}];

fn check(review: &Review<'_>) {
    if review.is_behind_server() {
        return;
    }
    let is_served_workload = review.workload.is_some_and(|row| {
        row.is_builtin() && row.resource.group == review.group && row.resource.has_version(review.version)
    });
    if review.stands_in_for_server() {
        if !is_served_workload {
            check_kind(review);
        }
        decode(review);
    }
    if !is_served_workload && !identity::check_api_version(review) {
        templates::check(review);
    }
}

fn check_kind(review: &Review<'_>) {
    let report = review.report.under(&FIELD_TYPE);
    if review.version.is_empty() {
        let help = "add one, such as v1 or apps/v1";
        report.add(review.object.path_to("apiVersion"), "the object has no apiVersion", help);
    }
    let mut of_group = kinds::all_builtin().filter(|known| known.group == review.group);
    if let Some(known) = of_group.find(|known| known.kind.eq_ignore_ascii_case(review.kind))
        && known.kind != review.kind
    {
        let message = format!("there is no kind {:?}", review.kind);
        report.add(review.object.path_to("kind"), message, format!("did you mean {:?}?", known.kind));
    }
}

/// Of a kind that is not in the table of types, only the metadata and the pod templates are known.
fn decode(review: &Review<'_>) {
    let mut decoder = Decoder::new(review.report.under(&FIELD_TYPE));
    let group = review.workload.map_or(review.group, |row| &row.resource.group);
    if let Some(of_type) = Type::of_kind(group, review.kind) {
        return decoder.check(of_type, review.object);
    }
    decoder.check(&types::OBJECT_META, review.object.get("metadata"));
    for path in review.workload.into_iter().flat_map(Workload::templates) {
        for_each_at(review.object, path, &mut |template| decoder.check(&types::POD_TEMPLATE_SPEC, template));
    }
}

/// For an object that is loaded and not reviewed: the types of the fields that usher reads, and no others.
pub(crate) fn check_types(group: &str, kind: &str, object: Json<'_>, report: RuleReport<'_>) {
    match Workload::of(group, kind).map(|workload| workload.source) {
        Some(Source::BuiltIn { schema, .. }) => schema.check(object, report),
        Some(Source::Custom) | None => schemas::of_kind(group, kind).check(object, report),
    }
}
