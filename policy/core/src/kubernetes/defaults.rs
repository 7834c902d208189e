//! What the API server puts into a pod where it is silent (`pkg/apis/core/v1/defaults.go`).

use crate::json::{Json, Kind};

/// A webhook is sent the pod with these filled in, and cannot tell them from the same values written out.
pub(crate) fn is_default(member: Json<'_>) -> bool {
    let text = match member.kind() {
        Kind::String => member.text(),
        Kind::Number => member.number().unwrap_or_default(),
        Kind::Bool if member.is_true() => "true",
        Kind::Bool => "false",
        Kind::Null | Kind::Array | Kind::Object => return false,
    };
    default_of(member.parent(), member.key()) == Some(text)
}

/// A string, or the JSON of any other value. It includes the zeros that the server leaves out when it prints.
pub(crate) fn default_of(holder: Json<'_>, field: &str) -> Option<&'static str> {
    // The entry of a list goes by the name of the list.
    let place = if holder.key().is_empty() { holder.parent().key() } else { holder.key() };
    Some(match (place, field) {
        ("spec", "dnsPolicy") => "ClusterFirst",
        ("spec", "restartPolicy") => "Always",
        ("spec", "schedulerName") => "default-scheduler",
        ("spec", "serviceAccountName" | "serviceAccount") => "default",
        ("spec", "terminationGracePeriodSeconds") => "30",
        ("spec", "enableServiceLinks") => "true",
        ("spec", "hostNetwork" | "hostPID" | "hostIPC") => "false",
        ("spec", "volumeMode") => "Filesystem",
        ("containers" | "initContainers", _) => match field {
            "imagePullPolicy" => pull_policy(holder.get("image").text()),
            "terminationMessagePath" => "/dev/termination-log",
            "terminationMessagePolicy" => "File",
            "stdin" | "stdinOnce" | "tty" => "false",
            _ => return None,
        },
        ("livenessProbe" | "readinessProbe" | "startupProbe", _) => match field {
            "initialDelaySeconds" => "0",
            "timeoutSeconds" | "successThreshold" => "1",
            "periodSeconds" => "10",
            "failureThreshold" => "3",
            _ => return None,
        },
        ("httpGet", "path") => "/",
        ("httpGet", "scheme") => "HTTP",
        ("ports", "protocol") => "TCP",
        ("ports", "hostPort") => "0",
        ("tolerations", "operator") => "Equal",
        ("volumeMounts", "readOnly") => "false",
        ("fieldRef", "apiVersion") => "v1",
        ("fileKeyRef", "optional") => "false",
        ("configMap" | "secret" | "downwardAPI" | "projected", "defaultMode") => "420",
        ("serviceAccountToken", "expirationSeconds") => "3600",
        ("image", "pullPolicy") => pull_policy(holder.get("reference").text()),
        ("iscsi", "iscsiInterface") => "default",
        ("rbd", "pool") => "rbd",
        ("rbd", "user") => "admin",
        ("rbd", "keyring") => "/etc/ceph/keyring",
        ("azureDisk", "cachingMode") => "ReadWrite",
        ("azureDisk", "kind") => "Shared",
        ("azureDisk", "fsType") => "ext4",
        ("scaleIO", "storageMode") => "ThinProvisioned",
        ("scaleIO", "fsType") => "xfs",
        ("awsElasticBlockStore" | "gcePersistentDisk", "partition") => "0",
        _ => return None,
    })
}

/// `Always` for the tag `latest`, which an image with neither tag nor digest has.
fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let tag = name.rsplit_once(':').map(|(_, tag)| tag).filter(|tag| !tag.contains('/'));
    if tag.map_or(digest.is_empty(), |tag| tag == "latest") { "Always" } else { "IfNotPresent" }
}
