//! The classes and namespaces that a Policy names.

use super::lookup::{class_names, find_class};
use crate::framework::policy::names::{SHADOWED, UNKNOWN_NAME, check_first_match, report_unknown};
use crate::framework::review::Review;
use crate::framework::rule::{Run, Step};
use crate::json::Json;
use crate::text::nearest;

pub(crate) static STEP: Step = Step { rules: &[&UNKNOWN_NAME, &SHADOWED], run: Run::Object(check) };

const SYSTEM_CLASSES: [&str; 2] = ["system-cluster-critical", "system-node-critical"];

fn check(review: &Review<'_>) {
    let Some(section) = review.policy_spec().get("priority").if_set() else { return };
    let entries = section.get("namespaces");
    check_first_match(review, entries);
    let granted: Vec<_> =
        entries.items().flat_map(|entry| entry.get("allowed").items().chain(entry.get("default").if_set())).collect();
    let loaded: Vec<_> = class_names(review).chain(SYSTEM_CLASSES).collect();
    granted.iter().for_each(|&name| check_class(review, name, &loaded));
    // With no class loaded, the allow-list is all that shows a slip in qos.
    let known: Vec<_> = loaded.into_iter().chain(granted.into_iter().map(Json::text)).collect();
    section
        .get("qos")
        .items()
        .flat_map(|entry| entry.get("classes").items())
        .for_each(|name| check_class(review, name, &known));
}

fn check_class(review: &Review<'_>, name: Json<'_>, known: &[&str]) {
    let others = known.iter().copied().filter(|&other| other != name.text());
    // tier-1 is no slip for tier-2.
    let letters = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
    let is_slip = || {
        !known.contains(&name.text())
            && nearest(name.text(), others.clone()).is_some_and(|near| {
                letters(near) != letters(name.text()) && strsim::osa_distance(near, name.text()) <= 2
            })
    };
    if find_class(review, name.text()).map_or_else(|_| is_slip(), |found| found.is_none()) {
        report_unknown(review, name, "PriorityClass", others);
    }
}
