//! A Pod, or the template that pods will be made from.

use crate::json::{Editor, Json};

#[derive(Clone, Copy)]
pub(crate) struct Pod<'a> {
    /// The Pod object or the template: whatever holds `metadata` and `spec`.
    pub(crate) top: Json<'a>,
    pub(crate) spec: Json<'a>,
    pub(crate) is_template: bool,
}

/// Where a kind keeps its pod; the empty path for Pod itself.
pub(crate) fn template_path(group: &str, kind: &str) -> Option<&'static [&'static str]> {
    Some(match (group, kind) {
        ("", "Pod") => &[],
        ("", "PodTemplate") => &["template"],
        ("", "ReplicationController")
        | ("apps" | "extensions", "Deployment" | "ReplicaSet" | "DaemonSet")
        | ("apps", "StatefulSet")
        | ("batch", "Job") => &["spec", "template"],
        ("batch", "CronJob") => &["spec", "jobTemplate", "spec", "template"],
        _ => return None,
    })
}

impl<'a> Pod<'a> {
    pub(crate) fn find(group: &str, kind: &str, object: Json<'a>) -> Option<Self> {
        let path = template_path(group, kind)?;
        let top = object.at(path);
        Some(Self { top, spec: top.get("spec").if_set()?, is_template: !path.is_empty() })
    }

    pub(crate) fn metadata(self) -> Json<'a> {
        self.top.get("metadata")
    }

    pub(crate) fn labels(self) -> Json<'a> {
        self.metadata().get("labels")
    }

    pub(crate) fn annotations(self) -> Json<'a> {
        self.metadata().get("annotations")
    }

    /// `labels` or `annotations`, made if need be.
    pub(crate) fn metadata_map(self, editor: &Editor<'a>, map: &str) -> Json<'a> {
        editor.object(editor.object(self.top, "metadata"), map)
    }

    /// Containers, then init containers.
    pub(crate) fn containers(self) -> impl Iterator<Item = Json<'a>> + Clone {
        self.spec.get("containers").items().chain(self.spec.get("initContainers").items())
    }

    pub(crate) fn class_name(self) -> Option<&'a str> {
        self.spec.get("priorityClassName").non_empty()
    }

    /// The kubelet's copy of a static pod, which has to stay as the kubelet runs it.
    pub(crate) fn is_mirror(self) -> bool {
        self.annotations().get("kubernetes.io/config.mirror").exists()
    }
}

/// An init container that keeps running beside the others.
pub(crate) fn is_sidecar(init_container: Json<'_>) -> bool {
    init_container.get("restartPolicy").text() == "Always"
}
