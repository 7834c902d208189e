//! The selector that the API server writes for a Job.

use crate::framework::report::RuleReport;
use crate::framework::request::Operation;
use crate::framework::review::Review;
use crate::framework::selectors::check_selector;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Labels, Selector, Test, Textual};

const NAME_LABELS: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];
const UID_LABELS: [&str; 2] = ["controller-uid", "batch.kubernetes.io/controller-uid"];

/// The labels that `generateSelector` gives the template.
struct Generated<'a> {
    name: &'a str,
    uid: &'a str,
}

impl Labels for Generated<'_> {
    fn value(&self, key: &str) -> Option<&str> {
        NAME_LABELS.contains(&key).then_some(self.name).or(UID_LABELS.contains(&key).then_some(self.uid))
    }
}

/// Mirrors `validateGeneratedSelector`, for a Job without `manualSelector`.
pub(super) fn check_generated(review: &Review<'_>, pod: Pod<'_>, report: RuleReport<'_>) {
    let (written, metadata) = (pod.controller_spec().get("selector"), review.object.get("metadata"));
    check_selector::<Textual>(written, report);
    if review.operation != Operation::Create {
        return;
    }
    // What the server has yet to choose equals no label value.
    let or_unknown = |field| metadata.get(field).non_empty().unwrap_or("?");
    let generated = Generated { name: or_unknown("name"), uid: or_unknown("uid") };
    let selector = Selector::<Textual>::from_json(written);
    if let Some(unmet) = selector.first_unmet(&generated).filter(|unmet| unmet.test != Test::Never) {
        let message = format!("the server writes a Job's selector, and refuses one that wants {unmet}");
        report.add(written.path(), message, "remove the selector, or set manualSelector: true");
    }
    // The labels that the template has of its own must not contradict it either.
    let mut own = selector.0.iter().filter(|requirement| pod.labels().get(&requirement.key).exists());
    if let Some(unmet) = own.find(|requirement| {
        requirement.test.passes(None) && !requirement.test.passes(pod.labels().value(&requirement.key))
    }) {
        let message = format!("the template's labels do not match the selector, which needs {unmet}");
        report.add(written.path(), message, "remove the selector");
    }
    for label in pod.labels().members() {
        if generated.value(label.key()).is_some_and(|value| value != label.text()) {
            let message = format!("the server sets the label {:?} of a Job's pods, and not to {label}", label.key());
            report.add(label.path(), message, "remove the label, or set manualSelector: true");
        }
    }
}

/// Mirrors `ValidateJobTemplateSpec`: the Jobs of a CronJob cannot share a selector.
pub(super) fn check_absent(pod: Pod<'_>, report: RuleReport<'_>) {
    let (selector, manual) = (pod.controller_spec().get("selector"), pod.controller_spec().get("manualSelector"));
    for field in selector.if_set().into_iter().chain(manual.is_true().then_some(manual)) {
        report.add(field.path(), "the server writes the selector of each Job of a CronJob", "remove the field");
    }
}
