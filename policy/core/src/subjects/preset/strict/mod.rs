//! Reads a preset's `pod` and `container` strictly, by Kubernetes' own schema.

mod objects;
mod values;

use super::merge::have_same_keys;
use super::{PresetKind, opt_out, selection};
use crate::framework::report::RuleReport;
use crate::json::{Json, Kind};
use crate::kubernetes::openapi::{Field, ListType, Shape, Type, types};
use crate::kubernetes::schema::Schema;
use crate::text::{nearest, suggest};

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    NamesAndTypes,
    /// Also what the API server asks of each value.
    Values,
}

#[derive(Clone, Copy)]
struct Reader<'r> {
    report: RuleReport<'r>,
    depth: Depth,
}

pub(super) fn check_pod(pod: Json<'_>, report: RuleReport<'_>) {
    Reader { report, depth: Depth::Values }.value(Shape::Object(&types::POD_TEMPLATE_SPEC), pod);
    let refuse =
        |member: Json<'_>, help| report.add(member.path(), format!("a preset cannot set {}", member.key()), help);
    for member in pod.get("metadata").members().filter(|member| member.is_set()) {
        if types::OBJECT_META.field(member.key()).is_some()
            && !matches!(member.key(), "labels" | "annotations" | "finalizers")
        {
            refuse(member, "of the metadata, set labels, annotations or finalizers");
        }
    }
    for member in pod.get("spec").members().filter(|member| member.is_set()) {
        match member.key() {
            "priority" | "preemptionPolicy" => {
                refuse(member, "set priorityClassName: the server fills this in from the class")
            }
            "overhead" => refuse(member, "set runtimeClassName: the server fills this in from the class"),
            "ephemeralContainers" => refuse(member, "remove it: no pod can be created with them"),
            "serviceAccount" => refuse(member, "use serviceAccountName"),
            _ => {}
        }
    }
}

pub(super) fn check_container(container: Json<'_>, report: RuleReport<'_>) {
    Reader { report, depth: Depth::Values }.value(Shape::Object(&types::CONTAINER), container);
    if let Some(name) = container.get("name").if_set() {
        report.add(name.path(), "a preset cannot name the containers", "select them with containerSelector.names");
    }
}

/// Reads `value` as if it were that field of `holder`.
pub(super) fn check_as(holder: &'static Type, field: &str, value: Json<'_>, report: RuleReport<'_>) {
    holder
        .field(field)
        .into_iter()
        .for_each(|field| Reader { report, depth: Depth::Values }.field(holder, field, value));
}

pub(super) fn check_names_and_types(holder: &'static Type, member: Json<'_>, report: RuleReport<'_>) {
    let reader = Reader { report, depth: Depth::NamesAndTypes };
    holder.field(member.key()).into_iter().for_each(|field| reader.field(holder, field, member));
}

/// Whether an annotation decides which presets a pod gets, or says which it got.
fn steers_presets(key: &str) -> bool {
    let records = [PresetKind::PodPreset, PresetKind::PodDefault, PresetKind::ClusterPodPreset];
    [
        opt_out::ANNOTATION,
        opt_out::BY_NAME,
        opt_out::OF_KUBEFLOW,
        selection::ADDED_LABELS,
        "kubernetes.io/config.mirror",
    ]
    .contains(&key)
        || records.iter().any(|kind| key.starts_with(kind.record_prefix()))
}

impl Reader<'_> {
    fn value(self, shape: Shape, json: Json<'_>) {
        let expected = match shape {
            Shape::Any => &Schema::Any,
            Shape::Boolean => &Schema::Boolean,
            Shape::Int64 => &Schema::Int64,
            Shape::IntOrText if json.kind() == Kind::Number => &Schema::Int32,
            Shape::Int32 => &Schema::Int32,
            Shape::Text | Shape::IntOrText => &Schema::Text,
            Shape::Quantity => &Schema::Amount,
            Shape::List(_) => &Schema::List(&Schema::Any),
            Shape::Map(_) | Shape::Object(_) => &Schema::Map(&Schema::Any),
        };
        expected.check(json, self.report);
        match shape {
            Shape::List(entry) => {
                for item in json.items() {
                    if !item.is_set() {
                        self.report.add(item.path(), "the entry is empty", "remove it");
                    }
                    self.value(*entry, item);
                }
            }
            Shape::Map(entry) => json.members().for_each(|member| self.value(*entry, member)),
            Shape::Object(of) if json.kind() == Kind::Object => self.object(of, json),
            _ => {}
        }
    }

    fn object(self, of: &'static Type, json: Json<'_>) {
        for member in json.members() {
            match of.field(member.key()) {
                Some(field) => self.field(of, field, member),
                None => {
                    self.report.add(member.path(), format!("unknown field {:?}", member.key()), help_for(of, member))
                }
            }
        }
        if self.depth == Depth::Values {
            // The pod brings its own containers, and each of them its name.
            let is_needed =
                |field: &&Field| field.is_required && field.name != "containers" && json.key() != "container";
            for field in of.fields.iter().filter(is_needed).filter(|field| !json.get(field.name).is_set()) {
                self.report.add(json.path_to(field.name), format!("{} is missing", field.name), "add it");
            }
            objects::check(of, json, self.report);
        }
    }

    fn field(self, holder: &'static Type, field: &'static Field, json: Json<'_>) {
        self.value(field.shape, json);
        if self.depth == Depth::NamesAndTypes || !json.is_set() {
            return;
        }
        for value in [json].into_iter().chain(json.items()).filter(|_| !field.values.is_empty()) {
            if let Some(text) = value.non_empty().filter(|text| !field.values.contains(text)) {
                let help = suggest(text, field.values.iter().copied());
                self.report.add(value.path(), format!("{} cannot be {value}", field.name), help);
            }
        }
        if let ListType::Keyed(keys) = field.list_type {
            for (position, entry) in json.items().enumerate() {
                if json.items().take(position).any(|earlier| have_same_keys(keys, earlier, entry)) {
                    self.report.add(entry.path(), format!("another entry has this {}", keys.join(" and ")), "keep one");
                }
            }
        }
        if holder.is(&types::OBJECT_META) && json.parent().parent().key() != "volumeClaimTemplate" {
            for entry in json.members().filter(|entry| field.name == "annotations" && steers_presets(entry.key())) {
                let help = "remove it: usher reads this annotation before it applies presets";
                self.report.add(entry.path(), format!("a preset cannot set {}", entry.key()), help);
            }
        }
        values::check(holder, field.name, json, self.report);
    }
}

fn help_for(holder: &'static Type, member: Json<'_>) -> String {
    let (key, names) = (member.key(), holder.fields.iter().map(|field| field.name));
    let is_of = |of: &Type| of.field(key).is_some();
    match holder.name {
        "PodTemplateSpec" if is_of(&types::POD_SPEC) => "put it under pod.spec".into(),
        "PodTemplateSpec" if is_of(&types::OBJECT_META) => "put it under pod.metadata".into(),
        "PodSpec" if is_of(&types::CONTAINER) => "it is a field of a container: put it under container".into(),
        "Container" if is_of(&types::POD_SPEC) => "it is a field of the pod: put it under pod.spec".into(),
        _ if holder.fields.len() > 12 && nearest(key, names.clone()).is_none() => {
            format!("a {} has no such field in the Kubernetes that usher knows; remove it", holder.name)
        }
        _ => suggest(key, names),
    }
}
