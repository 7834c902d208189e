//! The rules for a preset object: `ValidatePodPreset` of Kubernetes 1.18, and a strict reading of what usher adds.

use super::entries::{check_env, check_env_from, check_mount, check_once, check_volume, is_strict_env_name};
use super::{EXTENSIONS, LISTS, PresetKind, containers, is_extended, pod_default, self_conflict, strict};
use crate::collections::Set;
use crate::framework::policy::fields::{self, check_version};
use crate::framework::report::{Report, RuleReport};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::framework::schema::MISSPELT;
use crate::framework::selectors::check_selector;
use crate::json::Json;
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::names::{DNS_SUBDOMAIN_FORM, is_dns_subdomain, is_label_key};
use crate::kubernetes::openapi::types;
use crate::kubernetes::schema::Schema::{self, Any, Map, Text};
use crate::kubernetes::schema::open;
use crate::kubernetes::schemas::{ENV, ENV_FROM, METADATA, MOUNTS, SELECTOR, VOLUMES};
use crate::kubernetes::selector::Textual;
use crate::kubernetes::version::Feature;
use crate::text::{nearest, suggest};

static INVALID: Rule = Rule {
    id: "preset-invalid",
    authority: Authority::Fixed,
    summary: "A PodPreset, ClusterPodPreset or PodDefault is not valid.",
    explanation: "A preset must add something, and all that it adds must be valid in a pod. Its volumeMounts may \
        mount only its own volumes. Its name may have at most 53 characters, or 63 for a ClusterPodPreset. Unknown \
        fields are errors. The exception is a PodPreset with only Kubernetes' original fields: there usher ignores \
        unknown fields, and warns about likely typos. usher does not load an invalid preset.",
};

pub(crate) static STEP: Step = Step { rules: &[&INVALID, &self_conflict::SELF_CONFLICT], run: Run::Object(review) };

const PRESET: Schema = open(&[
    ("metadata", METADATA),
    (
        "spec",
        open(&[
            ("selector", SELECTOR),
            ("env", ENV),
            ("envFrom", ENV_FROM),
            ("volumes", VOLUMES),
            ("volumeMounts", MOUNTS),
        ]),
    ),
]);

fn review(review: &Review<'_>) {
    let Some(scope) = super::scope_of(review.group, review.kind).filter(|_| !review.leaves_spec_alone()) else {
        return;
    };
    check(review.object, scope, &review.report);
    // Loading cannot ask this, since the version may be loaded after the preset.
    let (version, spec) = (review.facts.version(), review.object.get("spec"));
    if !version.has(Feature::RelaxedEnvironmentVariableValidation) {
        let names = [spec, spec.get("container")].into_iter().flat_map(|holder| {
            let names = holder.get("env").items().map(|entry| entry.get("name"));
            names.chain(holder.get("envFrom").items().map(|entry| entry.get("prefix")))
        });
        for name in names.filter(|name| !is_strict_env_name(name.text())) {
            let message = format!("Kubernetes {version} refuses {name} in the name of a variable");
            review.report.add(
                &INVALID,
                name.path(),
                message,
                "use letters, digits, '-', '_' or '.', and no digit first",
            );
        }
    }
}

pub(crate) fn check(json: Json<'_>, scope: Scope, report: &Report) {
    let (spec, kind, invalid) = (json.get("spec"), PresetKind::of(json, scope), report.under(&INVALID));
    if kind == PresetKind::PodDefault && !spec.is_set() {
        return;
    }
    check_version(json, invalid);
    check_fields(json, kind, invalid);
    if report.has_errors() {
        return;
    }
    check_name(json.at(&["metadata", "name"]), kind, invalid);
    check_selector::<Textual>(spec.get("selector"), invalid);
    check_selector_keys(spec.get("selector"), report);
    if scope == Scope::Cluster {
        check_selector::<Textual>(spec.get("namespaceSelector"), invalid);
    }
    check_lists(spec, kind, invalid);
    if kind != PresetKind::PodDefault && LISTS.iter().chain(&["pod", "container"]).all(|part| spec.get(part).is_empty())
    {
        let help = "add one of these fields: pod, container, env, envFrom, volumes, volumeMounts";
        invalid.add(json.path_to("spec"), "the preset has nothing to inject", help);
    }
    if !report.has_errors() {
        self_conflict::check(json, scope, report);
    }
}

/// Kubernetes dropped an unknown key, so the file loads. But the selector is then wider than it looks.
fn check_selector_keys(selector: Json<'_>, report: &Report) {
    const KEYS: [&str; 2] = ["matchLabels", "matchExpressions"];
    for member in selector.members().filter(|member| !KEYS.contains(&member.key())) {
        match nearest(member.key(), KEYS) {
            None => {
                let message = format!("a selector has no field {:?}, so it does not narrow the preset", member.key());
                report.add(&MISSPELT, member.path(), message, "put labels under matchLabels");
            }
            // The schema reports the spelling, but not what follows from it.
            Some(key) if KEYS.iter().all(|key| selector.get(key).is_empty()) => {
                let message = "the selector counts as empty, so the preset applies to every pod of its namespace";
                report.add(&MISSPELT, selector.path(), message, format!("rename {:?} to {key}", member.key()));
            }
            Some(_) => {}
        }
    }
}

/// Files for Kubernetes' own PodPreset load as they did there. A ClusterPodPreset is read more strictly, since a
/// misspelt selector would reach every pod of the cluster, and so is any preset that uses what usher adds.
fn check_fields(json: Json<'_>, kind: PresetKind, report: RuleReport<'_>) {
    let spec = json.get("spec");
    let is_extended = kind != PresetKind::PodDefault && is_extended(spec);
    let is_strict = is_extended || kind == PresetKind::ClusterPodPreset;
    if is_strict {
        METADATA.check(json.get("metadata"), report);
        Map(&Any).check(spec, report);
    } else {
        PRESET.check(json, report);
    }
    if kind == PresetKind::PodDefault {
        return pod_default::check(spec, report);
    }
    for member in spec.members() {
        match member.key() {
            "pod" => strict::check_pod(member, report),
            "container" => strict::check_container(member, report),
            "containerSelector" => containers::SCHEMA.check(member, report),
            "onConflict" => check_on_conflict(member, report),
            "selector" | "env" | "envFrom" | "volumeMounts" | "volumes" if !is_strict => {}
            "selector" => fields::SELECTOR.check(member, report),
            "namespaceSelector" if kind == PresetKind::ClusterPodPreset => fields::SELECTOR.check(member, report),
            "volumes" if is_extended => strict::check_names_and_types(&types::POD_SPEC, member, report),
            "env" | "envFrom" | "volumeMounts" if is_extended => {
                strict::check_names_and_types(&types::CONTAINER, member, report)
            }
            "env" => ENV.check(member, report),
            "envFrom" => ENV_FROM.check(member, report),
            "volumeMounts" => MOUNTS.check(member, report),
            "volumes" => VOLUMES.check(member, report),
            key => {
                let place = if types::POD_SPEC.field(key).is_some() {
                    Some("pod.spec")
                } else if types::CONTAINER.field(key).is_some() {
                    Some("container")
                } else {
                    matches!(key, "labels" | "annotations").then_some("pod.metadata")
                };
                let of_cluster = (kind == PresetKind::ClusterPodPreset).then_some("namespaceSelector");
                let known = ["selector"].into_iter().chain(of_cluster).chain(LISTS).chain(EXTENSIONS);
                let help = place.map_or_else(|| suggest(key, known), |place| format!("put it under {place}"));
                if is_strict || (place.is_none() && nearest(key, EXTENSIONS).is_some()) {
                    report.add(member.path(), format!("unknown field {key:?}"), help);
                } else if place.is_some() {
                    report.report.add(&MISSPELT, member.path(), format!("{key} has no effect here"), help);
                } else if is_meant_as_selector(key) && !spec.get("selector").is_set() {
                    let message = "the preset has no selector, so it applies to every pod of its namespace";
                    report.report.add(
                        &MISSPELT,
                        spec.path_to("selector"),
                        message,
                        format!("rename {key:?} to selector"),
                    );
                } else if key.ends_with("Selector") && nearest(key, ["selector"]).is_none() {
                    // The preset is wider than it looks. The schema reports a near miss of `selector`.
                    report.report.add(&MISSPELT, member.path(), format!("a PodPreset has no field {key:?}"), help);
                }
            }
        }
    }
}

fn is_meant_as_selector(key: &str) -> bool {
    nearest(key, ["selector", "podSelector", "labelSelector", "matchLabels"]).is_some()
}

fn check_on_conflict(value: Json<'_>, report: RuleReport<'_>) {
    const CHOICES: [&str; 2] = ["skip", "keep"];
    Text.check(value, report);
    if let Some(text) = value.as_str().filter(|text| !CHOICES.contains(text)) {
        report.add(value.path(), format!("onConflict cannot be {value}"), suggest(text, CHOICES));
    }
}

fn check_lists(spec: Json<'_>, kind: PresetKind, report: RuleReport<'_>) {
    spec.get("env").items().for_each(|entry| check_env(entry, report));
    spec.get("envFrom").items().for_each(|entry| check_env_from(entry, report));
    let (mut volumes, mut paths) = (Set::default(), Set::default());
    for volume in spec.get("volumes").items() {
        check_volume(volume, report);
        check_once(volume, "name", &mut volumes, report);
    }
    volumes.extend(spec.at(&["pod", "spec", "volumes"]).items().map(|volume| volume.get("name").text()));
    for mount in spec.get("volumeMounts").items() {
        if kind != PresetKind::PodDefault && !volumes.contains(mount.get("name").text()) {
            report.add(
                mount.path_to("name"),
                format!("the preset has no volume {}", mount.get("name")),
                "add it, or mount the pod's own volume with container.volumeMounts",
            );
        }
        check_mount(mount, report);
        check_once(mount, "mountPath", &mut paths, report);
    }
}

fn check_name(name: Json<'_>, kind: PresetKind, report: RuleReport<'_>) {
    let Some(text) = name.non_empty() else { return };
    let prefix = kind.record_prefix();
    if !is_dns_subdomain(text) {
        report.add(name.path(), format!("{name} is not a name"), DNS_SUBDOMAIN_FORM);
    } else if !is_label_key(&[prefix, text].concat()) {
        let most = 63 - prefix.rsplit('/').next().unwrap_or_default().len();
        let message = format!("a name of {} characters is too long for the annotation that pods get", text.len());
        report.add(name.path(), message, format!("use at most {most}"));
    }
}
