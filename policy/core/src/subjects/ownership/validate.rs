//! Owner references and finalizers, as `ValidateOwnerReferences` and `ValidateFinalizers` check them.

use crate::collections::Set;
use crate::framework::report::RuleReport;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::names::{LABEL_KEY_FORM, is_label_key, split_api_version};
use crate::kubernetes::owners::{FOREGROUND, ORPHAN};

static REFERENCE: Rule = Rule {
    id: "owner-invalid",
    authority: Authority::Stock,
    summary: "An owner reference is incomplete, or an object has two controllers.",
    explanation: "A reference needs an apiVersion, a kind, a name and a uid. At most one may say controller: true, \
        and a v1 Event cannot own anything.",
};

static FINALIZER: Rule = Rule {
    id: "finalizer-invalid",
    authority: Authority::Stock,
    summary: "An object has invalid finalizers.",
    explanation: "A finalizer is written like a label key. orphan and foregroundDeletion exclude each other, and an \
        object that is terminating can lose finalizers but not gain one.",
};

pub(crate) static STEP: Step = Step { rules: &[&REFERENCE, &FINALIZER], run: Run::Object(check) };

fn check(review: &Review<'_>) {
    if review.stands_in_for_server() {
        let metadata = review.object.get("metadata");
        check_references(metadata.get("ownerReferences"), review.report.under(&REFERENCE));
        check_finalizers(metadata.get("finalizers"), review.old.get("metadata"), review.report.under(&FINALIZER));
    }
}

fn check_references(references: Json<'_>, report: RuleReport<'_>) {
    for reference in references.items() {
        let api_version = reference.get("apiVersion").text();
        let (group, version) = split_api_version(api_version);
        if version.is_empty() || version.contains('/') {
            report.add(
                reference.path_to("apiVersion"),
                format!("{api_version:?} is not an apiVersion"),
                "write one such as v1 or apps/v1",
            );
        }
        for field in ["kind", "name", "uid"].into_iter().filter(|field| reference.get(field).non_empty().is_none()) {
            report.add(reference.path_to(field), format!("the reference has no {field}"), "copy it from the owner");
        }
        if (group, version, reference.get("kind").text()) == ("", "v1", "Event") {
            report.add(reference.path_to("kind"), "an Event cannot be an owner", "remove the reference");
        }
    }
    if let Some(second) = references.items().filter(|reference| reference.get("controller").is_true()).nth(1) {
        report.add(
            second.path_to("controller"),
            format!("{} would be a second controller", second.get("name")),
            "leave controller: true on one reference",
        );
    }
}

fn check_finalizers(finalizers: Json<'_>, old_metadata: Json<'_>, report: RuleReport<'_>) {
    for finalizer in finalizers.items().filter(|finalizer| !is_label_key(finalizer.text())) {
        report.add(finalizer.path(), format!("{finalizer} is not a finalizer name"), LABEL_KEY_FORM);
    }
    if [ORPHAN, FOREGROUND].iter().all(|own| finalizers.strings().any(|finalizer| finalizer == *own)) {
        report.add(finalizers.path(), "orphan and foregroundDeletion are both set", "keep one");
    }
    if old_metadata.get("deletionTimestamp").is_set() {
        let before: Set<_> = old_metadata.get("finalizers").strings().collect();
        for added in finalizers.items().filter(|finalizer| !before.contains(finalizer.text())) {
            report.add(added.path(), format!("{added} is new, and the object is terminating"), "leave it out");
        }
    }
}
