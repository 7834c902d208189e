//! What `ValidatePodSpec` asks of single fields, whatever the rest of the pod says.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use crate::framework::report::RuleReport;
use crate::framework::selectors::{check_key, check_label_map};
use crate::json::Json;
use crate::kubernetes::names::{
    DNS_LABEL_FORM, DNS_SUBDOMAIN_FORM, LABEL_KEY_FORM, LABEL_VALUE_FORM, is_dns_label, is_dns_subdomain, is_label_key,
    is_label_value,
};
use crate::kubernetes::openapi::Type;
use crate::kubernetes::quantity::Quantity;

const MAX_INT32: i64 = i32::MAX as i64;

struct Form {
    is_valid: fn(&str) -> bool,
    help: &'static str,
}

pub(super) fn check(holder: &Type, field: &str, json: Json<'_>, report: RuleReport<'_>) {
    for value in [json].into_iter().chain(json.items()) {
        if let Some((number, range)) = value.as_i64().zip(range_of(holder.name, field))
            && !range.contains(&number)
        {
            let help = match (range.start(), range.end()) {
                (least, &i64::MAX) => format!("use {least} or more"),
                (least, most) => format!("use {least} to {most}"),
            };
            report.add(value.path(), format!("{field} cannot be {number}"), help);
        }
        if let Some((text, form)) = value.non_empty().zip(form_of(holder.name, field))
            && !(form.is_valid)(text)
        {
            report.add(value.path(), format!("{value} is not valid in {field}"), form.help);
        }
    }
    match (holder.name, field) {
        ("ObjectMeta", "labels") | ("PodSpec", "nodeSelector") => check_label_map(json, report),
        ("ObjectMeta", "annotations") => {
            json.members().for_each(|entry| check_key(&entry.key().to_ascii_lowercase(), || entry.path(), report))
        }
        ("ResourceRequirements", "requests" | "limits") => json.members().for_each(|entry| check_amount(entry, report)),
        ("PodDNSConfig", "nameservers") if json.items().count() > 3 => {
            report.add(json.path(), "there are more than 3 nameservers", "keep 3 at most")
        }
        _ => {}
    }
}

fn range_of(holder: &str, field: &str) -> Option<RangeInclusive<i64>> {
    Some(match (holder, field) {
        (_, "runAsUser" | "runAsGroup" | "fsGroup" | "supplementalGroups") => 0..=MAX_INT32,
        (_, "containerPort" | "port") => 1..=65535,
        (_, "hostPort") => 0..=65535,
        (_, "weight") => 1..=100,
        (_, "defaultMode" | "mode") => 0..=0o777,
        (_, "maxSkew" | "minDomains") | ("Probe", "terminationGracePeriodSeconds") => 1..=i64::MAX,
        ("Probe" | "SleepAction", _) => 0..=i64::MAX,
        ("PodSpec", "activeDeadlineSeconds") => 1..=MAX_INT32,
        ("ServiceAccountTokenProjection", "expirationSeconds") => 600..=1 << 32,
        _ => return None,
    })
}

fn form_of(holder: &str, field: &str) -> Option<Form> {
    let (is_valid, help): (fn(&str) -> bool, _) = match (holder, field) {
        ("Container" | "PodResourceClaim", "name") | ("PodSpec", "hostname" | "subdomain") | (_, "namespaces") => {
            (is_dns_label, DNS_LABEL_FORM)
        }
        ("PodSpec", "serviceAccountName" | "priorityClassName" | "runtimeClassName" | "nodeName")
        | ("PodResourceClaim", _)
        | ("HostAlias", "hostnames") => (is_dns_subdomain, DNS_SUBDOMAIN_FORM),
        ("PodDNSConfig", "searches") => (
            |text| text == "." || is_dns_subdomain(&text.strip_suffix('.').unwrap_or(text).replace('_', "a")),
            DNS_SUBDOMAIN_FORM,
        ),
        ("Toleration", "key")
        | ("PodSchedulingGate" | "PodReadinessGate", _)
        | ("PodAffinityTerm", "topologyKey")
        | (_, "matchLabelKeys" | "mismatchLabelKeys") => (is_label_key, LABEL_KEY_FORM),
        ("ObjectMeta", "finalizers") => {
            (|text| text.contains('/') && is_label_key(text), "use a name such as example.com/cleanup")
        }
        ("Toleration", "value") => (is_label_value, LABEL_VALUE_FORM),
        ("HostAlias", "ip") | (_, "nameservers" | "hostIP") => {
            (|text| text.parse::<IpAddr>().is_ok(), "use an IP address")
        }
        ("ContainerPort", "name") | (_, "port") => {
            (is_port_name, "use a number without quotes, or a name of up to 15 lower-case letters, digits or '-'")
        }
        ("Container", "image") => (|text| text.trim() == text, "remove the spaces around it"),
        ("Container", "restartPolicy") => {
            (|text| ["Always", "OnFailure", "Never"].contains(&text), "use Always for a sidecar")
        }
        ("PodOS", "name") => (|text| ["linux", "windows"].contains(&text), "use linux or windows"),
        ("ContainerResizePolicy", "resourceName") => (|text| ["cpu", "memory"].contains(&text), "use cpu or memory"),
        ("ContainerResizePolicy", _) => {
            (|text| ["NotRequired", "RestartContainer"].contains(&text), "use NotRequired or RestartContainer")
        }
        (_, "seLinuxChangePolicy") => {
            (|text| ["Recursive", "MountOption"].contains(&text), "use Recursive or MountOption")
        }
        (_, "recursiveReadOnly") => {
            (|text| ["Disabled", "IfPossible", "Enabled"].contains(&text), "use Disabled, IfPossible or Enabled")
        }
        ("HTTPHeader", "name") => {
            (|text| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'), "use letters, digits or '-'")
        }
        ("Sysctl", "name") => (
            |text| is_dns_subdomain(&text.replace('_', "-").replace('/', ".")),
            "use a name such as net.core.somaxconn",
        ),
        ("KeyToPath" | "DownwardAPIVolumeFile" | "ServiceAccountTokenProjection", "path")
        | ("SeccompProfile", "localhostProfile") => (
            |text| !text.starts_with('/') && !text.split('/').any(|part| part == ".."),
            "use a relative path without '..'",
        ),
        _ => return None,
    };
    Some(Form { is_valid, help })
}

/// `IsValidPortName`.
fn is_port_name(text: &str) -> bool {
    text.len() <= 15 && is_dns_label(text) && !text.contains("--") && text.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn check_amount(entry: Json<'_>, report: RuleReport<'_>) {
    let (name, amount) = (entry.key(), Quantity::of(entry).unwrap_or_default());
    let is_of_pod = entry.parent().parent().parent().key() == "spec";
    let is_standard = matches!(name, "cpu" | "memory") || name.starts_with("hugepages-");
    let is_extended = name.contains('/') && is_label_key(name);
    if is_of_pod && !is_standard {
        report.add(entry.path(), format!("a pod as a whole cannot have {name:?}"), "use cpu, memory or hugepages");
    } else if !is_standard && !is_extended && name != "ephemeral-storage" {
        let help = "use cpu, memory, ephemeral-storage, hugepages, or a name such as example.com/gpu";
        report.add(entry.path(), format!("{name:?} is not a resource"), help);
    } else if amount < Quantity::ZERO
        || (is_extended && Quantity::from_units_of(name, amount.in_units_of(name)) != amount)
    {
        let help = if is_extended { "use a whole number, 0 or more" } else { "use 0 or more" };
        report.add(entry.path(), format!("{name} cannot be {entry}"), help);
    }
}
