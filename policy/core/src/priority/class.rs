//! PriorityClass objects, and the API server's rules for creating and updating them.

use std::rc::Rc;

use crate::api::Origin;
use crate::json::Json;
use crate::kube::names::{DNS_SUBDOMAIN_FORM, is_dns_subdomain};
use crate::review::{Operation, Review, Setting};
use crate::rule::{Authority, Report, Rule, RuleReport, Step, Weight};
use crate::store::object::{Body, Object};
use crate::store::{Objects, Role};
use crate::words::suggest;

pub(crate) static INVALID: Rule = Rule {
    id: "priority-class-invalid",
    authority: Authority::Stock,
    summary: "The API server would refuse this change to a PriorityClass.",
    explanation: "Values above one billion and names that start with system- are reserved for the two built-in \
        classes, which cannot be deleted. Only one class may be the global default. The value and the \
        preemptionPolicy never change: create a class under a new name instead.",
};

pub(crate) static STEP: Step = Step { rules: &[&INVALID], run: check };

pub(super) const GROUP: &str = "scheduling.k8s.io";
pub(super) const KIND: &str = "PriorityClass";
pub(super) const DEPRECATED: &str = "usher.dev/deprecated";
pub(super) const PREEMPTS: &str = "PreemptLowerPriority";
const NEVER: &str = "Never";
const HIGHEST_USER_VALUE: i64 = 1_000_000_000;
const SYSTEM: [(&str, i64); 2] = [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

#[derive(Clone)]
pub(crate) struct Class {
    pub(crate) name: Rc<str>,
    pub(crate) value: i64,
    pub(crate) preemption_policy: &'static str,
    pub(crate) is_default: bool,
    /// The value of the annotation, which may say what to use instead.
    pub(crate) deprecated: Option<Rc<str>>,
}

impl Class {
    pub(crate) fn new(json: Json<'_>) -> Self {
        let deprecated = json.at(&["metadata", "annotations", DEPRECATED]);
        Self {
            name: json.at(&["metadata", "name"]).text().into(),
            value: json.get("value").as_i64().unwrap_or(0),
            preemption_policy: if json.get("preemptionPolicy").text() == NEVER { NEVER } else { PREEMPTS },
            is_default: json.get("globalDefault").is_true(),
            deprecated: (deprecated.exists() && deprecated.text() != "false").then(|| deprecated.text().into()),
        }
    }

    /// One of the two classes that always exist.
    pub(super) fn system(name: &str) -> Option<Self> {
        let value = system_value(name)?;
        Some(Self { name: name.into(), value, preemption_policy: PREEMPTS, is_default: false, deprecated: None })
    }

    pub(super) fn of(object: &Object) -> Option<&Self> {
        match &object.body {
            Body::Class(class) => Some(class),
            _ => None,
        }
    }
}

pub(super) fn system_value(name: &str) -> Option<i64> {
    SYSTEM.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
}

/// The global default among some classes. After a race there can be two, and the lower wins.
pub(super) fn default_among<'c>(objects: impl Iterator<Item = &'c Rc<Object>>) -> Option<&'c Class> {
    objects.filter_map(|object| Class::of(object)).filter(|class| class.is_default).min_by_key(|class| class.value)
}

fn check(review: &Review<'_>) {
    if review.role() != Role::Class || !review.stands_in_for_server() {
        return;
    }
    let (json, report) = (review.object, review.report.under(&INVALID));
    let class = Class::new(json);
    check_preemption_policy(json, report);
    if review.operation == Operation::Update {
        return check_update(json, &Class::new(review.old), review, report);
    }
    if review.setting == Setting::Manifest {
        // Applying a file over a class that exists is an update.
        let versions =
            review.facts.store.objects.shelf(GROUP, KIND, "").map_or(&[][..], |shelf| shelf.versions(&class.name));
        let from =
            |origin| versions.iter().find(|(known, _)| *known == origin).and_then(|(_, object)| Class::of(object));
        if let Some(stored) = from(Origin::Cluster) {
            return check_update(json, stored, review, report);
        }
        if let Some(bundled) = from(Origin::Bundle).filter(|bundled| bundled.value != class.value) {
            let message =
                format!("the bundle gives this class the value {}, and pods are judged by that", bundled.value);
            let help = "a class's value cannot change: create one under a new name".into();
            review.report.weighed(Weight::Advisory, &INVALID, json.path_to("value"), message, help);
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
    check_only_default(json, || review.global_default().ok().flatten(), report);
}

/// What must hold for a class to be loaded. A cluster can hold two defaults; a change cannot add the second.
pub(crate) fn check_loadable(json: Json<'_>, origin: Origin, loaded: &Objects, report: &Report) {
    let report = report.under(&INVALID);
    check_preemption_policy(json, report);
    check_reserved(json, &Class::new(json), report);
    if origin == Origin::Manifest {
        check_only_default(json, || default_among(loaded.of_kind(GROUP, KIND)).cloned(), report);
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

fn check_only_default(json: Json<'_>, default: impl FnOnce() -> Option<Class>, report: RuleReport<'_>) {
    let class = Class::new(json);
    if let Some(other) = class.is_default.then(default).flatten().filter(|other| other.name != class.name) {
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
    check_only_default(json, || review.global_default().ok().flatten(), report);
}
