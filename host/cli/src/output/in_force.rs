//! What a namespace gets, and what the presets do to a pod.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};
use usher_runtime::Level;
use usher_runtime::audit::{ExemptionInForce, InForce, PodPresets, PresetEffect, RuleInForce};

use super::{Format, json as json_output};
use crate::terminal::{BOLD, Escaped, GOOD, MARGIN, Printer, WARNING};

pub(crate) fn level_name(level: Level) -> &'static str {
    match level {
        Level::Ignore => "ignore",
        Level::Warn => "warn",
        Level::Deny => "deny",
    }
}

/// `conditions` says, by rule id, which field of a Policy makes the rule deny.
pub(crate) fn print_namespace(
    namespace: &str,
    in_force: &InForce,
    conditions: &BTreeMap<&str, &str>,
    format: Format,
) -> Result<()> {
    let InForce { rules, classes, default_class, presets, exemptions, notes } = in_force;
    if format == Format::Json {
        let rules: Value = rules
            .iter()
            .map(|rule| json!({"id": rule.id, "level": level_name(rule.level), "policy": rule.policy}))
            .collect();
        let exemption =
            |ExemptionInForce { policy, rules, limits, reason, expires, has_expired }: &ExemptionInForce| {
                json!({
                    "policy": policy, "rules": rules, "limits": limits,
                    "reason": reason, "expires": expires, "expired": has_expired,
                })
            };
        let exemptions: Value = exemptions.iter().map(exemption).collect();
        return json_output::print(&json!({
            "namespace": namespace, "rules": rules, "classes": classes, "defaultClass": default_class, "presets": presets,
            "exemptions": exemptions, "notes": notes,
        }));
    }
    let mut printer = Printer::stdout();
    // First, as a note can overturn all that follows.
    notes.iter().for_each(|note| printer.line(format_args!("{MARGIN}note{MARGIN:#}: {}", Escaped(note))));
    let mut section = |title: &str, lines: Vec<String>| {
        printer.line(format_args!("{BOLD}{title}{BOLD:#}{}", if lines.is_empty() { " none" } else { "" }));
        lines.iter().for_each(|line| printer.line(format_args!("  {}", Escaped(line))));
    };
    let allowed =
        classes.as_ref().map_or("any".into(), |names| if names.is_empty() { "none".into() } else { names.join(", ") });
    section(
        "Priority classes:",
        vec![format!("allowed: {allowed}"), format!("default: {}", default_class.as_deref().unwrap_or("none"))],
    );
    section("Presets:", presets.clone());
    section("Exemptions:", exemptions.iter().map(describe).collect());
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    let mut rules: Vec<_> = rules.iter().collect();
    rules.sort_by_key(|rule| rule.policy.is_none());
    let source = |rule: &RuleInForce| match (&rule.policy, conditions.get(&*rule.id)) {
        (Some(policy), _) => format!("Policy {policy}"),
        (None, Some(condition)) => format!("default; denies {condition}"),
        (None, None) => "default".into(),
    };
    section(
        "Rules:",
        rules
            .iter()
            .map(|rule| format!("{:width$}  {:6}  {}", rule.id, level_name(rule.level), source(rule)))
            .collect(),
    );
    printer.finish()
}

fn describe(ExemptionInForce { policy, rules, limits, reason, expires, has_expired }: &ExemptionInForce) -> String {
    let limits = if limits.is_empty() { String::new() } else { format!(" for {}", limits.join(" and ")) };
    let end = expires
        .as_ref()
        .map(|end| format!(", {} {end}", if *has_expired { "expired at" } else { "until" }))
        .unwrap_or_default();
    format!("{}{limits}{end}: {reason} (Policy {policy})", rules.join(", "))
}

/// Each pod comes with the name of its object.
pub(crate) fn print_presets(pods: &[(String, PodPresets)], format: Format) -> Result<()> {
    if format == Format::Json {
        let pods = pods.iter().map(|(object, pod)| json!({"object": object, "path": pod.path, "presets": pod.presets}));
        return json_output::print(&json!({"pods": pods.collect::<Value>()}));
    }
    let mut printer = Printer::stdout();
    for (object, PodPresets { path, presets }) in pods {
        let place = if path.is_empty() { String::new() } else { format!(", {path}") };
        printer.line(format_args!(
            "{BOLD}{}{BOLD:#}{}",
            Escaped(format_args!("{object}{place}")),
            if presets.is_empty() { ": usher has no presets for its namespace; check -b and -n" } else { "" }
        ));
        for PresetEffect { kind, name, applied, reason, fields, kept } in presets {
            let style = if *applied { GOOD } else { WARNING };
            printer.line(format_args!(
                "  {style}{}{style:#} {}",
                Escaped(format_args!("{kind} {name}")),
                Escaped(reason)
            ));
            fields.iter().for_each(|field| printer.line(Escaped(format_args!("    {}: {}", field.path, field.value))));
            kept.iter().for_each(|kept| printer.line(Escaped(format_args!("    not set: {kept}"))));
        }
    }
    printer.finish()
}
