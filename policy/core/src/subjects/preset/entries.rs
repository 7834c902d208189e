//! The rules for one env entry, envFrom source, volume or mount.

use crate::collections::Set;
use crate::framework::report::RuleReport;
use crate::json::Json;
use crate::kubernetes::names::{DNS_LABEL_FORM, DNS_SUBDOMAIN_FORM, is_dns_label, is_dns_subdomain, is_label_key};
use crate::text::suggest;

pub(super) fn check_once<'a>(entry: Json<'a>, field: &str, seen: &mut Set<&'a str>, report: RuleReport<'_>) {
    let value = entry.get(field);
    if value.non_empty().is_some_and(|text| !seen.insert(text)) {
        report.add(value.path(), format!("{field} {value} is used twice"), "give each entry its own");
    }
}

pub(super) fn require(
    holder: Json<'_>,
    field: &str,
    is_valid: impl Fn(&str) -> bool,
    form: &str,
    report: RuleReport<'_>,
) {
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
const ENV_NAME_FORM: &str = "use printable ASCII characters other than '='";

fn is_key(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
        && text != "."
        && !text.starts_with("..")
}

/// `IsRelaxedEnvVarName`.
fn is_env_name(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'=')
}

/// `IsEnvVarName`, which servers without `RelaxedEnvironmentVariableValidation` apply.
pub(super) fn is_strict_env_name(text: &str) -> bool {
    is_key(text) && !text.starts_with(|first: char| first.is_ascii_digit())
}

pub(super) fn check_env(entry: Json<'_>, report: RuleReport<'_>) {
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

pub(super) fn check_env_from(entry: Json<'_>, report: RuleReport<'_>) {
    if entry.get("prefix").non_empty().is_some() {
        require(entry, "prefix", is_env_name, ENV_NAME_FORM, report);
    }
    if let Some(source) = only_source(entry, &["configMapRef", "secretRef"], report) {
        require(source, "name", is_dns_subdomain, DNS_SUBDOMAIN_FORM, report);
    }
}

pub(super) fn check_volume(volume: Json<'_>, report: RuleReport<'_>) {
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

pub(super) fn check_mount(mount: Json<'_>, report: RuleReport<'_>) {
    const PROPAGATIONS: [&str; 3] = ["None", "HostToContainer", "Bidirectional"];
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
