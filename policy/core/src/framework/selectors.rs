//! The syntax of selectors, as `ValidateLabelSelector` checks it.

use super::report::RuleReport;
use super::rule::{Authority, Rule};
use crate::json::{FieldPath, Json};
use crate::kubernetes::names::{LABEL_KEY_FORM, LABEL_VALUE_FORM, is_label_key, is_label_value};
use crate::kubernetes::selector::{Dialect, is_comparison};
use crate::text::suggest;

pub(crate) static INVALID: Rule = Rule {
    id: "selector-invalid",
    authority: Authority::Stock,
    summary: "A selector has a bad key, value or operator.",
    explanation: "Operators are case-sensitive. In and NotIn need values; Exists and DoesNotExist take none. Gt and \
        Lt may stand in node affinity and pod affinity only. A workload's selector must not be empty, and must \
        match the labels of its template.",
};

pub(crate) fn check_key(key: &str, path: impl FnOnce() -> FieldPath, report: RuleReport<'_>) {
    if !is_label_key(key) {
        report.add(path(), format!("{key:?} is not a label key"), LABEL_KEY_FORM);
    }
}

fn check_value(value: Json<'_>, report: RuleReport<'_>) {
    if !is_label_value(value.text()) {
        report.add(value.path(), format!("{value} is not a label value"), LABEL_VALUE_FORM);
    }
}

pub(crate) fn check_label_map(labels: Json<'_>, report: RuleReport<'_>) {
    for label in labels.members() {
        check_key(label.key(), || label.path(), report);
        check_value(label, report);
    }
}

pub(crate) fn check_selector<D: Dialect>(selector: Json<'_>, report: RuleReport<'_>) {
    check_label_map(selector.get("matchLabels"), report);
    for expression in selector.get("matchExpressions").items() {
        check_expression::<D>(expression, report);
        // A bound is for lowering to judge: it may be negative, which no label value is.
        if !(D::COMPARES && is_comparison(expression)) {
            check_values(expression, report);
        }
    }
}

pub(crate) fn check_values(expression: Json<'_>, report: RuleReport<'_>) {
    expression.get("values").items().for_each(|value| check_value(value, report));
}

/// The key, the operator and the number of values.
pub(crate) fn check_expression<D: Dialect>(expression: Json<'_>, report: RuleReport<'_>) {
    const OPERATORS: [&str; 6] = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];
    check_key(expression.get("key").text(), || expression.path_to("key"), report);
    let operator = expression.get("operator").text();
    let count = expression.get("values").items().take(2).count();
    let (field, message, help) = match operator {
        "In" | "NotIn" if count == 0 => ("values", format!("{operator} has no values"), "list at least one".into()),
        "Exists" | "DoesNotExist" if count > 0 => {
            ("values", format!("{operator} takes no values"), "remove them, or use In or NotIn".into())
        }
        "Gt" | "Lt" if !D::COMPARES => {
            let help = "list the values with In: only node affinity and pod affinity compare numbers";
            ("operator", format!("{operator} is not allowed in this selector"), help.into())
        }
        "Gt" | "Lt" if count != 1 => ("values", format!("{operator} needs exactly one value"), "give one bound".into()),
        known if OPERATORS.contains(&known) => return,
        _ => {
            let known = OPERATORS.into_iter().take(if D::COMPARES { 6 } else { 4 });
            ("operator", format!("{operator:?} is not an operator"), suggest(operator, known))
        }
    };
    report.add(expression.path_to(field), message, help);
}
