//! A Pod, or the template that pods will be made from.

use super::workloads::Workload;
use crate::json::{Editor, Json};

#[derive(Clone, Copy)]
pub(crate) struct Pod<'a> {
    /// The Pod object or the template: whatever holds `metadata` and `spec`.
    pub(crate) top: Json<'a>,
    pub(crate) spec: Json<'a>,
    pub(crate) is_template: bool,
    /// The class that its controller gives it, if it names none.
    pub(crate) inherited_class: Json<'a>,
}

/// Calls `found` with each value at a template path of the table of workloads.
pub(crate) fn for_each_at<'a>(json: Json<'a>, path: &str, found: &mut impl FnMut(Json<'a>)) {
    if path.is_empty() {
        return found(json);
    }
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    let key = step.trim_end_matches("[*]");
    for_each_entry(json.get(key), (step.len() - key.len()) / "[*]".len(), rest, found);
}

fn for_each_entry<'a>(json: Json<'a>, levels: usize, rest: &str, found: &mut impl FnMut(Json<'a>)) {
    match levels.checked_sub(1) {
        Some(levels) => json.items().chain(json.members()).for_each(|entry| for_each_entry(entry, levels, rest, found)),
        None => for_each_at(json, rest, found),
    }
}

impl<'a> Pod<'a> {
    /// The object as a Pod. None if it has no spec.
    pub(crate) fn of_object(object: Json<'a>) -> Option<Self> {
        Some(Self {
            top: object,
            spec: object.get("spec").if_set()?,
            is_template: false,
            inherited_class: Json::default(),
        })
    }

    /// The pod that an object is, or the templates that it holds.
    pub(crate) fn all_in(workload: &Workload, object: Json<'a>) -> Vec<Self> {
        let mut pods = Vec::new();
        for path in workload.templates() {
            let is_template = !path.is_empty();
            for_each_at(object, path, &mut |top| {
                let inherited_class = if workload.controller.hands_down_class {
                    top.parent().parent().parent().get("priorityClassName")
                } else {
                    Json::default()
                };
                pods.extend(Self::of_object(top).map(|pod| Self { is_template, inherited_class, ..pod }));
            });
        }
        pods
    }

    /// The pod at the same place in another version of the object.
    pub(crate) fn counterpart_in(self, object: Json<'a>) -> Option<Self> {
        let top = object.if_set()?.at_pointer(&self.top.path().pointer);
        Some(Self { is_template: self.is_template, ..Self::of_object(top)? })
    }

    /// The mapping that holds a template, beside its `replicas` and `selector`. Absent for a Pod.
    pub(crate) fn controller_spec(self) -> Json<'a> {
        self.top.parent()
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
        self.spec.get("priorityClassName").non_empty().or(self.inherited_class.non_empty())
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
