//! Whether the API server could decode an object at all.

use crate::framework::report::RuleReport;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::framework::schema::MISSPELT;
use crate::json::Json;
use crate::kubernetes::api_resource::Resource;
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

pub(crate) static CHECKS: &[&Step] = &[&Step { rules: &[&FIELD_TYPE, &MISSPELT], run: Run::Object(check) }];

fn check(review: &Review<'_>) {
    if !review.stands_in_for_server() {
        return;
    }
    let report = review.report.under(&FIELD_TYPE);
    if review.version.is_empty() {
        report.add(
            review.object.path_to("apiVersion"),
            "the object has no apiVersion",
            "add one, such as v1 or apps/v1",
        );
    }
    let miscased = |known: &&Resource| known.kind.eq_ignore_ascii_case(review.kind) && known.group == review.group;
    if review.pods.is_empty()
        && let Some(known) = kinds::all_builtin().find(miscased).filter(|known| known.kind != review.kind)
    {
        let message = format!("there is no kind {:?}", review.kind);
        report.add(review.object.path_to("kind"), message, format!("did you mean {:?}?", known.kind));
    }
    check_types(review.group, review.kind, review.object, report);
}

pub(crate) fn check_types(group: &str, kind: &str, object: Json<'_>, report: RuleReport<'_>) {
    let workload = Workload::of(group, kind);
    if let Some(Source::BuiltIn { schema, .. }) = workload.map(|workload| workload.source) {
        return schema.check(object, report);
    }
    schemas::of_kind(group, kind).check(object, report);
    for path in workload.into_iter().flat_map(|workload| workload.templates) {
        for_each_at(object, path, &mut |template| schemas::POD.check(template, report));
    }
}
