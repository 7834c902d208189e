//! Affinity of Cluster API CloudStack machines and groups.

mod lower;
mod machine;
pub(crate) mod settings;

use machine::{GROUP, GROUP_TYPES, MODES, Machine, is_soft};

use crate::framework::api::{Collection, Level};
use crate::framework::requirements::Needs;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::framework::schema::MISSPELT;
use crate::json::Json;
use crate::kubernetes::api_resource::{Resource, Scope};
use crate::text::{listed, suggest};

static INVALID: Rule = Rule {
    id: "cloudstack-affinity",
    authority: Authority::Added(Level::Warn),
    summary: "A CloudStack machine or affinity group has a bad mode or type, or both a mode and group IDs.",
    explanation: "This rule denies as soon as a Policy sets `cloudstack`. The modes no, pro, anti, soft-pro and \
        soft-anti stand for no group, host affinity, host anti-affinity, non-strict host affinity and non-strict host \
        anti-affinity. The provider admits `Anti` and any group type, and fails only when it reconciles. Given both a \
        mode and IDs it ignores the mode.",
};

static IMMUTABLE: Rule = Rule {
    id: "cloudstack-immutable",
    authority: Authority::Added(Level::Warn),
    summary: "An update changes the affinity mode or the group IDs of a CloudStack machine.",
    explanation: "This rule denies as soon as a Policy sets `cloudstack`. A machine joins its groups when it is \
        deployed. Create a new machine template, and point the MachineDeployment or control plane at it.",
};

static TOO_OLD: Rule = Rule {
    id: "cloudstack-version",
    authority: Authority::Added(Level::Warn),
    summary: "A soft mode or non-strict group needs CloudStack 4.18.1 or later.",
    explanation: "This rule denies as soon as a Policy sets `cloudstack`. cloudstack.version says which CloudStack you \
        run. Older versions have no non-strict groups, and the machine would fail later, in the controller.",
};

static UNSUPPORTED: Rule = Rule {
    id: "cloudstack-provider",
    authority: Authority::Added(Level::Warn),
    summary: "A soft mode reaches a provider that may not support it.",
    explanation: "The stock provider refuses soft-pro and soft-anti on a template, and fails to reconcile a machine \
        that has one. Create a non-strict group in CloudStack and give its ID under cloudstack.groups in the Policy: \
        usher then replaces the mode with that ID.",
};

pub(crate) static OBJECT_MUTATIONS: &[&Step] = &[&lower::STEP];
pub(crate) static CHECKS: &[&Step] =
    &[&Step { rules: &[&INVALID, &IMMUTABLE, &TOO_OLD, &UNSUPPORTED, &MISSPELT], run: Run::Object(check) }];

pub(crate) fn add_needs(needs: &mut Needs<'_>) {
    if needs.loaded.policies.sections::<settings::CloudStackSettings>().next().is_some() {
        let kinds = ["CloudStackMachine", "CloudStackMachineTemplate", "CloudStackAffinityGroup"];
        needs.mutated.extend(
            kinds.map(|kind| Collection::of(&Resource::inferred(GROUP, "v1beta3", kind, Scope::Namespaced), "")),
        );
    }
}

fn check(review: &Review<'_>) {
    if (review.group, review.kind) == (GROUP, "CloudStackAffinityGroup") {
        check_value(review, review.object.at(&["spec", "type"]), &GROUP_TYPES);
    }
    let Some(machine) = Machine::find(review, review.object) else { return };
    let mode = machine.mode();
    if check_value(review, mode, &MODES) && is_soft(mode.text()) {
        let help = format!(
            "make sure that yours does, or give the ID of a non-strict group under cloudstack.groups.{} in the Policy",
            mode.text()
        );
        review.report.add(&UNSUPPORTED, mode.path(), format!("the stock provider does not support {mode}"), help);
    }
    if !matches!(mode.text(), "" | "no") && !machine.ids().is_empty() {
        review.report.add(
            &INVALID,
            machine.ids().path(),
            format!("the mode {mode} excludes {}", machine.ids_field),
            "keep one of the two",
        );
    }
    machine.schema().check(machine.spec, review.report.under(&INVALID));
    let Some(old) = Machine::find(review, review.old) else { return };
    let changes = [
        ("affinity", old.mode().text() != mode.text()),
        (machine.ids_field, !old.ids().strings().eq(machine.ids().strings())),
    ];
    for (field, _) in changes.into_iter().filter(|(_, changed)| *changed) {
        let message = format!("{field} cannot change from {} to {}", old.spec.get(field), machine.spec.get(field));
        review.report.add(&IMMUTABLE, machine.spec.path_to(field), message, "create a new template or machine instead");
    }
}

/// Whether a mode or a group type is one that this CloudStack has.
fn check_value(review: &Review<'_>, value: Json<'_>, known: &[&'static str]) -> bool {
    let text = value.text();
    if !value.is_set() || value.as_str() == Some("") {
        return true;
    }
    let too_old = settings::too_old_for_soft_modes(review.policies());
    let usable = known.iter().copied().filter(|name| too_old.is_none() || !is_soft(name));
    if !known.contains(&text) {
        let help = if value.as_bool().is_some() {
            "put it in quotes: YAML reads no as false".into()
        } else {
            suggest(text, usable)
        };
        review.report.add(&INVALID, value.path(), format!("{value} is not a valid {}", value.key()), help);
        return false;
    }
    let (Some(version), true) = (too_old, is_soft(text)) else { return true };
    let message = format!("{value} needs CloudStack 4.18.1, and the Policy says {version}");
    review.report.add(&TOO_OLD, value.path(), message, format!("upgrade, or use one of: {}", listed(usable, 5)));
    false
}
