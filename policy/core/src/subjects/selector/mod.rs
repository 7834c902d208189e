//! The selectors of workloads, Services, disruption budgets and network policies, and the labels they select by.

mod job;

use crate::framework::report::RuleReport;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::framework::selectors::{INVALID, check_label_map, check_selector};
use crate::json::Json;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Selector, Test, Textual};
use crate::kubernetes::workloads::SelectorField;

static LABEL_INVALID: Rule = Rule {
    id: "label-invalid",
    authority: Authority::Stock,
    summary: "A label of a pod or template has a bad key or value.",
    explanation: "A key is a name of up to 63 characters after an optional DNS prefix. A value has up to 63 \
        characters and a letter or digit at both ends, so it cannot be a negative number.",
};

pub(crate) static CHECKS: &[&Step] = &[
    &Step { rules: &[&INVALID, &LABEL_INVALID], run: Run::Pod(check_pod) },
    &Step { rules: &[], run: Run::Object(check_other_kinds) },
];

fn check_pod<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let (Some(workload), true) = (review.workload, review.stands_in_for_server()) else { return };
    check_label_map(pod.labels(), review.report.under(&LABEL_INVALID));
    let (spec, report) = (pod.controller_spec(), review.report.under(&INVALID));
    match workload.controller.selector {
        // Retired versions defaulted it.
        SelectorField::Required if workload.resource.serves(review.group, review.version, review.kind) => {
            check_workload(spec, pod, report)
        }
        SelectorField::Generated if spec.get("manualSelector").is_true() => check_match(spec, pod, report),
        SelectorField::Generated => job::check_generated(review, pod, report),
        SelectorField::Absent => job::check_absent(pod, report),
        SelectorField::Map => check_controller(spec, pod, report),
        SelectorField::Required | SelectorField::Unchecked => {}
    }
}

fn check_other_kinds(review: &Review<'_>) {
    if !review.stands_in_for_server() {
        return;
    }
    let report = review.report.under(&INVALID);
    let spec = review.object.get("spec");
    let textual = |selector| check_selector::<Textual>(selector, report);
    match (review.group, review.kind) {
        ("", "Service") => check_label_map(spec.get("selector"), report),
        ("policy", "PodDisruptionBudget") => textual(spec.get("selector")),
        ("networking.k8s.io", "NetworkPolicy") => {
            textual(spec.get("podSelector"));
            for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
                for peer in spec.get(direction).items().flat_map(|rule| rule.get(peers).items()) {
                    textual(peer.get("podSelector"));
                    textual(peer.get("namespaceSelector"));
                }
            }
        }
        _ => {}
    }
}

fn check_workload(spec: Json<'_>, pod: Pod<'_>, report: RuleReport<'_>) {
    let selector = spec.get("selector");
    if selector.is_set() && selector.get("matchLabels").is_empty() && selector.get("matchExpressions").is_empty() {
        report.add(selector.path(), "an empty selector would claim every pod", "select the labels of the template");
    }
    check_match(spec, pod, report);
}

fn check_match(spec: Json<'_>, pod: Pod<'_>, report: RuleReport<'_>) {
    let Some(selector) = spec.get("selector").if_set() else {
        return report.add(
            spec.path_to("selector"),
            "the workload has no selector",
            "select the labels of the template; if kustomize adds them, check what it builds",
        );
    };
    check_selector::<Textual>(selector, report);
    check_selects(&Selector::from_json(selector), selector, pod, report);
}

/// A ReplicationController's selector is a plain map, and defaults to the template's labels.
fn check_controller(spec: Json<'_>, pod: Pod<'_>, report: RuleReport<'_>) {
    let selector = spec.get("selector");
    if selector.is_empty() && pod.labels().is_empty() {
        report.add(
            spec.path_to("selector"),
            "there is no selector, and no label to default it from",
            "label the template",
        );
    }
    check_selects(&Selector::from_map(selector), selector, pod, report);
}

fn check_selects(selector: &Selector, written: Json<'_>, pod: Pod<'_>, report: RuleReport<'_>) {
    if let Some(unmet) = selector.first_unmet(&pod.labels()).filter(|unmet| unmet.test != Test::Never) {
        let message = format!("the template's labels do not match the selector, which needs {unmet}");
        report.add(written.path(), message, "make the selector and the template's labels agree");
    }
}
