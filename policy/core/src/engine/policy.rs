//! The whole Policy, put together from the subjects' sections.

use crate::framework::api::Level;
use crate::framework::policy::exemption::{self, Exemption};
use crate::framework::policy::fields::{check_version, rule_level};
use crate::framework::policy::names::{check_first_match, check_namespaces};
use crate::framework::policy::overrides::{self, Override};
use crate::framework::policy::workloads::Workloads;
use crate::framework::policy::{GROUP, Policies, Policy, Section, Setting};
use crate::framework::report::{Report, RuleReport};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, Any, List, Map, Text};
use crate::kubernetes::schema::{Field, closed};
use crate::kubernetes::schemas::METADATA;
use crate::subjects::affinity::numeric::declaration::NumericLabels;
use crate::subjects::cloudstack::settings::CloudStackSettings;
use crate::subjects::ownership::settings::Protections;
use crate::subjects::preset::required::RequiredPresets;
use crate::subjects::priority::settings::PrioritySettings;

static INVALID: Rule = Rule {
    id: "policy-invalid",
    authority: Authority::Fixed,
    summary: "A Policy has an unknown field or rule, a bad value, or contradicts another Policy.",
    explanation: "A Policy is read strictly, because a misspelt field would silently switch a rule off. Two Policies \
        may not give different values to one setting. An invalid Policy is not loaded; its last valid version stays \
        in force.",
};

pub(super) static CHECKS: &[&Step] = &[&Step { rules: &[&INVALID], run: Run::Object(check) }];

const SPEC: Schema = closed(&[
    field::<PrioritySettings>(),
    field::<NumericLabels>(),
    field::<CloudStackSettings>(),
    field::<Protections>(),
    field::<RequiredPresets>(),
    field::<Workloads>(),
    ("rules", Map(&Text)),
    ("overrides", List(&overrides::SCHEMA)),
    ("exemptions", List(&exemption::SCHEMA)),
]);

const POLICY: Schema =
    closed(&[("apiVersion", Text), ("kind", Text), ("metadata", METADATA), ("spec", SPEC), ("status", Any)]);

const fn field<S: Section>() -> Field {
    (S::FIELD, S::SCHEMA)
}

fn check(review: &Review<'_>) {
    // One that is stored but invalid must still be able to lose a finalizer.
    if review.is(GROUP, "Policy") && !review.leaves_spec_alone() {
        read(review.object, review.policies(), &review.report);
        check_first_match(review, review.policy_spec().get("overrides"));
        review
            .policy_spec()
            .get("exemptions")
            .items()
            .for_each(|entry| check_namespaces(review, entry.get("namespaces")));
    }
}

/// None if it is invalid, or contradicts a loaded Policy of another name.
pub(super) fn read(json: Json<'_>, loaded: &Policies, report: &Report) -> Option<Policy> {
    let invalid = report.under(&INVALID);
    check_version(json, invalid);
    POLICY.check(json, invalid);
    if report.has_errors() {
        return None;
    }
    let spec = json.get("spec");
    let name = json.at(&["metadata", "name"]).text().into();
    let mut policy = Policy { name, ..Policy::default() };
    read_section::<PrioritySettings>(&mut policy, spec, loaded, invalid);
    read_section::<NumericLabels>(&mut policy, spec, loaded, invalid);
    read_section::<CloudStackSettings>(&mut policy, spec, loaded, invalid);
    read_section::<Protections>(&mut policy, spec, loaded, invalid);
    read_section::<RequiredPresets>(&mut policy, spec, loaded, invalid);
    read_section::<Workloads>(&mut policy, spec, loaded, invalid);
    let [levels, overrides, exemptions] = ["rules", "overrides", "exemptions"].map(|field| spec.get(field));
    // Kubewarden reads its Policy for every request, and most name no rule.
    if !levels.is_empty() || !overrides.is_empty() || !exemptions.is_empty() {
        let known: Vec<_> = super::registry::rules().collect();
        policy.levels.splice(..0, levels.members().filter_map(|entry| rule_level(entry, &known, invalid)));
        policy.overrides = overrides.items().map(|entry| Override::read(entry, &known, invalid)).collect();
        policy.exemptions = exemptions.items().map(|entry| Exemption::read(entry, &known, invalid)).collect();
    }
    (!report.has_errors()).then_some(policy)
}

fn read_section<S: Section>(policy: &mut Policy, spec: Json<'_>, loaded: &Policies, report: RuleReport<'_>) {
    let Some(json) = spec.get(S::FIELD).if_set() else { return };
    let settings: Vec<Setting> = S::settings(json).into_iter().map(|key| (S::FIELD, key.into())).collect();
    let mut others = loaded.sharing::<S>(&settings);
    others.retain(|other| other.policy.name != policy.name);
    policy.settings.extend(settings);
    let section = S::read(json, &others, report);
    policy.levels.extend(section.enforced_rules().into_iter().map(|rule| (rule, Level::Deny)));
    policy.sections.insert(section);
    policy.fields.push(S::FIELD);
}
