//! Writes the core's table of types from OpenAPI v3 schemas.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

/// The kinds that usher judges, by the apiVersion that serves them.
pub(crate) const KINDS: &[(&str, &[&str])] = &[
    ("v1", &["Pod", "PodTemplate", "ReplicationController", "Service", "Namespace", "Node"]),
    ("v1", &["LimitRange", "ResourceQuota", "PersistentVolumeClaim"]),
    ("apps/v1", &["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"]),
    ("batch/v1", &["Job", "CronJob"]),
    ("networking.k8s.io/v1", &["NetworkPolicy"]),
    ("node.k8s.io/v1", &["RuntimeClass"]),
    ("policy/v1", &["PodDisruptionBudget"]),
    ("scheduling.k8s.io/v1", &["PriorityClass"]),
];

struct Table<'s> {
    schemas: &'s Map<String, Value>,
    /// The full name of each type that is reached, by the name of its static.
    reached: BTreeMap<String, &'s str>,
    definitions: BTreeMap<String, String>,
}

/// `schemas` holds `components.schemas` of each apiVersion in [`KINDS`].
pub(super) fn render(version: &str, schemas: &Map<String, Value>) -> String {
    let mut table = Table { schemas, reached: BTreeMap::new(), definitions: BTreeMap::new() };
    let mut rows = String::new();
    for (api_version, kinds) in KINDS {
        let (group, group_version) = api_version.split_once('/').unwrap_or(("", api_version));
        for kind in *kinds {
            let wanted = serde_json::json!([{"group": group, "version": group_version, "kind": kind}]);
            let (name, _) = schemas.iter().find(|(_, of)| of["x-kubernetes-group-version-kind"] == wanted).unwrap();
            rows += &format!("    ({group:?}, &{}),\n", table.define(name));
        }
    }
    let definitions: String = table.definitions.into_values().collect();
    format!(
        "//! @generated from the OpenAPI v3 of Kubernetes {version}. Do not edit; run\n\
         //! `USHER_UPDATE=1 cargo test --release --test live openapi`.\n\n\
         use super::Shape::{{Any, Boolean, Int32, Int64, IntOrText, List, Map, Object, Quantity, Text}};\n\
         use super::{{Type, field}};\n\n\
         /// Each kind's group and type.\n\
         pub(super) static KINDS: &[(&str, &Type)] = &[\n{rows}];\n{definitions}"
    )
}

impl<'s> Table<'s> {
    /// Adds a type and all that it holds, and gives the name of its static.
    fn define(&mut self, full_name: &'s str) -> String {
        let name = full_name.rsplit('.').next().unwrap();
        let constant = upper_snake_case(name);
        if let Some(earlier) = self.reached.insert(constant.clone(), full_name) {
            assert_eq!(earlier, full_name, "two types have one name");
            return constant;
        }
        let schema = &self.schemas[full_name];
        let properties: BTreeMap<_, _> = schema["properties"].as_object().unwrap().iter().collect();
        let mut text = format!("\npub(crate) static {constant}: Type = Type::new({name:?}, &[\n");
        for (key, property) in properties {
            let is_required = schema["required"].as_array().is_some_and(|keys| keys.iter().any(|one| one == key));
            let required = if is_required { ".required()" } else { "" };
            text += &format!("    field({key:?}, {}){required}{},\n", self.shape(property), traits(property));
        }
        text += if schema["x-kubernetes-map-type"] == "atomic" { "]).atomic();\n" } else { "]);\n" };
        self.definitions.insert(constant.clone(), text);
        constant
    }

    fn shape(&mut self, schema: &'s Value) -> String {
        if let Some(reference) = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str()) {
            let name = reference.rsplit('/').next().unwrap();
            let target = &self.schemas[name];
            return match name.rsplit('.').next().unwrap() {
                "Quantity" => "Quantity".into(),
                "IntOrString" => "IntOrText".into(),
                _ if target["properties"].is_object() => format!("Object(&{})", self.define(name)),
                _ => self.shape(target),
            };
        }
        match (schema["type"].as_str(), schema["format"].as_str()) {
            (Some("string"), _) => "Text".into(),
            (Some("boolean"), _) => "Boolean".into(),
            (Some("integer"), Some("int32")) => "Int32".into(),
            (Some("integer"), Some("int64")) => "Int64".into(),
            (Some("array"), _) => format!("List(&{})", self.shape(&schema["items"])),
            (Some("object"), _) => match schema.get("additionalProperties") {
                Some(entry) => format!("Map(&{})", self.shape(entry)),
                None => "Any".into(),
            },
            _ => panic!("no shape stands for {schema}"),
        }
    }
}

fn traits(property: &Value) -> String {
    let strings = |list: &Value| format!("&{:?}", serde_json::from_value::<Vec<String>>(list.clone()).unwrap());
    let mut text = match property["x-kubernetes-list-type"].as_str() {
        Some("set") => ".set()".into(),
        Some("map") => format!(".map_keys({})", strings(&property["x-kubernetes-list-map-keys"])),
        _ => String::new(),
    };
    if let Some(key) = property["x-kubernetes-patch-merge-key"].as_str() {
        text += &format!(".merge_key({key:?})");
    }
    if property["x-kubernetes-patch-strategy"].as_str().is_some_and(|strategy| strategy.contains("retainKeys")) {
        text += ".retain_keys()";
    }
    if property["x-kubernetes-map-type"] == "atomic" {
        text += ".atomic()";
    }
    if let Some(values) = property.get("enum").or(property["items"].get("enum")) {
        text += &format!(".one_of({})", strings(values));
    }
    text
}

/// `PodDNSConfig` becomes `POD_DNS_CONFIG`.
fn upper_snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut result = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
        if index > 0 && letter.is_ascii_uppercase() && (letters[index - 1].is_ascii_lowercase() || ends_acronym) {
            result.push('_');
        }
        result.push(letter.to_ascii_uppercase());
    }
    result
}
