//! The rules for a preset object, as Kubernetes 1.18 had them (`ValidatePodPreset`).

use super::{LISTS, annotation_key};
use crate::collections::Set;
use crate::framework::policy::fields::{self, check_version};
use crate::framework::report::{Report, RuleReport};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::framework::schema::MISSPELT;
use crate::framework::selectors::check_selector;
use crate::json::Json;
use crate::kubernetes::api_resource::Scope;
use crate::kubernetes::names::{DNS_LABEL_FORM, DNS_SUBDOMAIN_FORM, is_dns_label, is_dns_subdomain, is_label_key};
use crate::kubernetes::schema::{Schema, closed, open};
use crate::kubernetes::schemas::{ENV, ENV_FROM, METADATA, MOUNTS, SELECTOR, VOLUMES};
use crate::kubernetes::selector::Textual;
use crate::text::{nearest, suggest};

static INVALID: Rule = Rule {
    id: "preset-invalid",
    authority: Authority::Fixed,
    summary: "A PodPreset or ClusterPodPreset is not valid.",
    explanation: "A preset needs at least one env, envFrom, volume or mount, each valid in a pod, and may mount only \
        its own volumes. Its name has to fit into the annotation that it leaves: 53 characters for a PodPreset, 63 \
        for a ClusterPodPreset. An invalid preset is not loaded.",
};

pub(crate) static STEP: Step = Step { rules: &[&INVALID], run: Run::Object(review) };

const NAMESPACED: Schema = open(&[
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

/// Closed, since a misspelt selector would reach every pod of the cluster.
const CLUSTER_WIDE: Schema = open(&[
    ("metadata", METADATA),
    (
        "spec",
        closed(&[
            ("selector", fields::SELECTOR),
            ("namespaceSelector", fields::SELECTOR),
            ("env", ENV),
            ("envFrom", ENV_FROM),
            ("volumes", VOLUMES),
            ("volumeMounts", MOUNTS),
        ]),
    ),
]);

fn review(review: &Review<'_>) {
    if let Some(scope) = super::scope_of(review.group, review.kind)
        && !review.leaves_spec_alone()
    {
        check(review.object, scope, &review.report);
    }
}

pub(crate) fn check(json: Json<'_>, scope: Scope, report: &Report) {
    let (spec, invalid) = (json.get("spec"), report.under(&INVALID));
    check_version(json, invalid);
    (if scope == Scope::Cluster { CLUSTER_WIDE } else { NAMESPACED }).check(json, invalid);
    if report.has_errors() {
        return;
    }
    check_name(json.at(&["metadata", "name"]), scope, invalid);
    check_selector::<Textual>(spec.get("selector"), invalid);
    // Kubernetes dropped such a key, so the file loads. But the selector is then wider than it looks.
    let is_stray = |key: &Json<'_>| nearest(key.key(), ["matchLabels", "matchExpressions"]).is_none();
    for stray in spec.get("selector").members().filter(is_stray) {
        report.add(
            &MISSPELT,
            stray.path(),
            format!("a selector has no field {:?}, so it does not narrow the preset", stray.key()),
            "put labels under matchLabels",
        );
    }
    if scope == Scope::Cluster {
        check_selector::<Textual>(spec.get("namespaceSelector"), invalid);
    }
    if LISTS.iter().all(|list| spec.get(list).is_empty()) {
        invalid.add(
            json.path_to("spec"),
            "the preset has nothing to inject",
            "give it env, envFrom, volumes or volumeMounts",
        );
    }
    spec.get("env").items().for_each(|entry| check_env(entry, invalid));
    spec.get("envFrom").items().for_each(|entry| check_env_from(entry, invalid));
    let (mut volumes, mut paths) = (Set::default(), Set::default());
    for volume in spec.get("volumes").items() {
        check_volume(volume, invalid);
        check_once(volume, "name", &mut volumes, invalid);
    }
    for mount in spec.get("volumeMounts").items() {
        check_mount(mount, &volumes, invalid);
        check_once(mount, "mountPath", &mut paths, invalid);
    }
}

fn check_name(name: Json<'_>, scope: Scope, report: RuleReport<'_>) {
    let Some(text) = name.non_empty() else { return };
    if !is_dns_subdomain(text) {
        report.add(name.path(), format!("{name} is not a name"), DNS_SUBDOMAIN_FORM);
    } else if !is_label_key(&annotation_key(scope, text)) {
        let most = if scope == Scope::Cluster { 63 } else { 53 };
        let message = format!("a name of {} characters is too long for the annotation that pods get", text.len());
        report.add(name.path(), message, format!("use at most {most}"));
    }
}

fn check_once<'a>(entry: Json<'a>, field: &str, seen: &mut Set<&'a str>, report: RuleReport<'_>) {
    let value = entry.get(field);
    if value.non_empty().is_some_and(|text| !seen.insert(text)) {
        report.add(value.path(), format!("{field} {value} is used twice"), "give each entry its own");
    }
}

fn require(holder: Json<'_>, field: &str, is_valid: impl Fn(&str) -> bool, form: &str, report: RuleReport<'_>) {
    match holder.get(field).non_empty() {
        None => report.add(holder.path_to(field), format!("{field} is missing"), form),
        Some(text) if !is_valid(text) => {
            report.add(holder.path_to(field), format!("{text:?} is not a valid {field}"), form)
        }
        Some(_) => {}
    }
}

/// The one member among `sources` that is set.
fn only_source<'a>(holder: Json<'a>, sources: &[&str], report: RuleReport<'_>) -> Option<Json<'a>> {
    let set: Vec<_> = sources.iter().filter_map(|source| holder.get(source).if_set()).collect();
    if let [only] = set[..] {
        return Some(only);
    }
    report.add(
        holder.path(),
        format!("there are {} sources here", set.len()),
        format!("give exactly one of: {}", sources.join(", ")),
    );
    None
}

const KEY_FORM: &str = "use letters, digits, '-', '_' or '.'";
const ENV_NAME_FORM: &str = "use letters, digits, '-', '_' or '.', and do not start with a digit";

fn is_key(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
        && text != "."
        && !text.starts_with("..")
}

fn is_env_name(text: &str) -> bool {
    is_key(text) && !text.starts_with(|first: char| first.is_ascii_digit())
}

fn check_env(entry: Json<'_>, report: RuleReport<'_>) {
    require(entry, "name", is_env_name, ENV_NAME_FORM, report);
    let Some(from) = entry.get("valueFrom").if_set() else { return };
    if entry.get("value").non_empty().is_some() {
        report.add(from.path(), "the entry has both value and valueFrom", "keep one");
    }
    let sources = ["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"];
    let Some(source) = only_source(from, &sources, report) else { return };
    match source.key() {
        "fieldRef" => {
            require(source, "fieldPath", is_pod_field, "use a field of the downward API, such as metadata.name", report)
        }
        "resourceFieldRef" => {
            require(source, "resource", is_resource_field, "use a field such as limits.cpu or requests.memory", report)
        }
        "fileKeyRef" => {}
        _ => {
            require(source, "name", is_dns_subdomain, DNS_SUBDOMAIN_FORM, report);
            require(source, "key", is_key, KEY_FORM, report);
        }
    }
}

fn is_pod_field(path: &str) -> bool {
    let subscript = |map| path.strip_prefix(map).and_then(|rest: &str| rest.strip_prefix("['")?.strip_suffix("']"));
    match path.split_once('.') {
        Some(("metadata", "name" | "namespace" | "uid") | ("spec", "nodeName" | "host" | "serviceAccountName")) => true,
        Some(("status", "hostIP" | "hostIPs" | "podIP" | "podIPs")) => true,
        _ => {
            subscript("metadata.labels").is_some_and(is_label_key)
                || subscript("metadata.annotations").is_some_and(|key| is_label_key(&key.to_lowercase()))
        }
    }
}

fn is_resource_field(field: &str) -> bool {
    let resource = field.strip_prefix("limits.").or(field.strip_prefix("requests."));
    resource
        .is_some_and(|name| matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-"))
}

fn check_env_from(entry: Json<'_>, report: RuleReport<'_>) {
    if entry.get("prefix").non_empty().is_some() {
        require(entry, "prefix", is_env_name, ENV_NAME_FORM, report);
    }
    if let Some(source) = only_source(entry, &["configMapRef", "secretRef"], report) {
        require(source, "name", is_dns_subdomain, DNS_SUBDOMAIN_FORM, report);
    }
}

fn check_volume(volume: Json<'_>, report: RuleReport<'_>) {
    const NEEDED: [(&str, &str); 8] = [
        ("configMap", "name"),
        ("secret", "secretName"),
        ("persistentVolumeClaim", "claimName"),
        ("hostPath", "path"),
        ("nfs", "server"),
        ("nfs", "path"),
        ("csi", "driver"),
        ("image", "reference"),
    ];
    require(volume, "name", is_dns_label, DNS_LABEL_FORM, report);
    let mut sources = volume.members().filter(|member| member.key() != "name" && member.is_set());
    let Some(source) = sources.next() else { return };
    if let Some(second) = sources.next() {
        report.add(
            second.path(),
            format!("the volume has two sources, {} and {}", source.key(), second.key()),
            "keep one",
        );
    }
    for (_, field) in NEEDED.iter().filter(|(kind, _)| *kind == source.key()) {
        require(source, field, |_| true, "add it", report);
    }
    let modes = source.get("items").items().map(|item| item.get("mode")).chain([source.get("defaultMode")]);
    for mode in modes.filter(|mode| mode.as_i64().is_some_and(|bits| !(0..=0o777).contains(&bits))) {
        report.add(
            mode.path(),
            format!("{mode} is not a file mode"),
            "use 0 to 511, or octal with a leading zero, such as 0644",
        );
    }
}

fn check_mount(mount: Json<'_>, volumes: &Set<&str>, report: RuleReport<'_>) {
    const PROPAGATIONS: [&str; 3] = ["None", "HostToContainer", "Bidirectional"];
    if !volumes.contains(mount.get("name").text()) {
        report.add(
            mount.path_to("name"),
            format!("the preset has no volume {}", mount.get("name")),
            "a preset mounts only its own volumes: add it",
        );
    }
    require(mount, "mountPath", |_| true, "add it", report);
    let inside: Vec<_> =
        ["subPath", "subPathExpr"].into_iter().filter(|field| mount.get(field).non_empty().is_some()).collect();
    if inside.len() > 1 {
        report.add(mount.path_to("subPathExpr"), "the mount has both subPath and subPathExpr", "keep one");
    }
    for field in inside {
        let stays_inside = |path: &str| !path.starts_with('/') && !path.split('/').any(|part| part == "..");
        require(mount, field, stays_inside, "use a relative path without '..'", report);
    }
    let propagation = mount.get("mountPropagation");
    if let Some(text) = propagation.as_str().filter(|text| !PROPAGATIONS.contains(text)) {
        report.add(
            propagation.path(),
            format!("{propagation} is not a mount propagation"),
            suggest(text, PROPAGATIONS),
        );
    }
}
