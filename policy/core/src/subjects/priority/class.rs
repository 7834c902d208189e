//! The API server's rules for a PriorityClass (`ValidatePriorityClass`, and `validatePriorityClass` in admission).

use super::lookup::{global_default, loaded_default};
use crate::framework::api::Origin;
use crate::framework::objects::Objects;
use crate::framework::report::{Report, RuleReport, Violation};
use crate::framework::request::{Context, Operation};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::names::{DNS_SUBDOMAIN_FORM, is_dns_subdomain};
use crate::kubernetes::priority_class::{Class, GROUP, KIND, NEVER, PREEMPTS, system_value};
use crate::text::suggest;

pub(crate) static INVALID: Rule = Rule {
    id: "priority-class-invalid",
    authority: Authority::Stock,
    summary: "The API server would refuse this change to a PriorityClass.",
    explanation: "Values above one billion and names that start with system- are reserved for the two built-in \
        classes, which cannot be deleted. Only one class may be the global default. The value and the \
        preemptionPolicy never change: create a class under a new name instead.",
};

pub(crate) static STEP: Step = Step { rules: &[&INVALID], run: Run::Object(check) };

const HIGHEST_USER_VALUE: i64 = 1_000_000_000;

fn check(review: &Review<'_>) {
    if !review.is(GROUP, KIND) || !review.stands_in_for_server() {
        return;
    }
    let (json, report) = (review.object, review.report.under(&INVALID));
    let class = Class::new(json);
    check_preemption_policy(json, report);
    if review.operation == Operation::Update {
        return check_update(json, &Class::new(review.old), review, report);
    }
    if review.context == Context::Manifest {
        // Applying a file over a class that exists is an update.
        let versions = review
            .facts
            .objects()
            .by_origin(GROUP, KIND, "")
            .map_or(&[][..], |by_origin| by_origin.versions(&class.name));
        let from = |origin| versions.iter().find(|(known, _)| *known == origin).and_then(|(_, object)| object.class());
        if let Some(stored) = from(Origin::Cluster) {
            return check_update(json, stored, review, report);
        }
        if let Some(bundled) = from(Origin::Bundle).filter(|bundled| bundled.value != class.value) {
            let message =
                format!("the bundle's copy of this class has the value {}, and usher uses that copy", bundled.value);
            let help = "a class's value cannot change: create one under a new name";
            review.report.push(Violation::new(&INVALID, json.path_to("value"), message, help).advisory());
        }
    }
    check_reserved(json, &class, report);
    if class.is_default && system_value(&class.name).is_some() {
        report.add(
            json.path_to("globalDefault"),
            "a built-in class cannot be created as the default",
            "remove globalDefault",
        );
    }
    check_default_in_cluster(review);
}

/// What must hold for a class to be loaded. A cluster can hold two defaults; a change cannot add the second.
pub(crate) fn check_loadable(json: Json<'_>, origin: Origin, loaded: &Objects, report: &Report) {
    let report = report.under(&INVALID);
    check_preemption_policy(json, report);
    check_reserved(json, &Class::new(json), report);
    if origin == Origin::Manifest {
        check_only_default(json, loaded_default(loaded), report);
    }
}

pub(super) fn check_preemption_policy(holder: Json<'_>, report: RuleReport<'_>) {
    let policy = holder.get("preemptionPolicy");
    if let Some(text) = policy.as_str().filter(|text| ![PREEMPTS, NEVER].contains(text)) {
        report.add(policy.path(), format!("{policy} is not a preemption policy"), suggest(text, [PREEMPTS, NEVER]));
    }
}

fn check_reserved(json: Json<'_>, class: &Class, report: RuleReport<'_>) {
    let Class { name, value, .. } = class;
    let name_path = || json.path_to("metadata").join("name");
    match system_value(name) {
        Some(fixed) if fixed == *value => {}
        Some(fixed) => report.add(
            json.path_to("value"),
            format!("{name} is built in, and its value is not {value}"),
            format!("use {fixed}"),
        ),
        None if name.starts_with("system-") => {
            report.add(name_path(), format!("{name:?} starts with system-, which is reserved"), "choose another name");
        }
        None if *value > HIGHEST_USER_VALUE => {
            let message = format!("{value} is in the range reserved for the system classes");
            report.add(json.path_to("value"), message, format!("use at most {HIGHEST_USER_VALUE}"));
        }
        None if !name.is_empty() && !is_dns_subdomain(name) => {
            report.add(name_path(), format!("{name:?} is not a name"), DNS_SUBDOMAIN_FORM)
        }
        None => {}
    }
}

fn check_default_in_cluster(review: &Review<'_>) {
    if !review.object.get("globalDefault").is_true() {
        return;
    }
    match global_default(review) {
        Ok(default) => check_only_default(review.object, default, review.report.under(&INVALID)),
        Err(why) => review.unchecked(
            &INVALID,
            review.object.path_to("globalDefault"),
            "that no other class is the global default",
            why,
        ),
    }
}

fn check_only_default(json: Json<'_>, default: Option<Class>, report: RuleReport<'_>) {
    let class = Class::new(json);
    if class.is_default
        && let Some(other) = default.filter(|other| other.name != class.name)
    {
        let message = format!("{:?} is the global default already, and there can be only one", other.name);
        report.add(json.path_to("globalDefault"), message, format!("unset globalDefault on {:?} first", other.name));
    }
}

fn check_update(json: Json<'_>, old: &Class, review: &Review<'_>, report: RuleReport<'_>) {
    let new = Class::new(json);
    let fixed = [
        ("value", old.value.to_string(), new.value.to_string()),
        ("preemptionPolicy", old.preemption_policy.into(), new.preemption_policy.into()),
    ];
    for (field, before, after) in fixed.into_iter().filter(|(_, before, after)| before != after) {
        let help = format!("keep {before}, and create a class under a new name");
        report.add(json.path_to(field), format!("{field} cannot change from {before} to {after}"), help);
    }
    check_default_in_cluster(review);
}
