//! The module's questions as Kubewarden's host calls.

use std::cell::RefCell;

use crate::collections::Map;
use crate::engine::store::Store;
use crate::framework::api::{AccessQuestion, Answer, Collection, Failure, GetQuestion, Origin, Question};
use crate::framework::facts::Answers;
use crate::framework::report::Report;
use crate::json::{self, Arena, Json, quoted};

/// Kubewarden's `kubernetes` capability.
pub trait Host {
    /// Makes one host call, and gives the reply or the host's error text.
    fn call(&self, operation: &str, payload: &str) -> Result<Vec<u8>, String>;
}

pub(super) struct Lookups<'h> {
    host: &'h dyn Host,
    arena: &'h Arena,
    /// They stay until the instance ends, which is with this request.
    answers: RefCell<Map<Question, &'h Answer>>,
}

impl Answers for Lookups<'_> {
    fn answer(&self, question: Question) -> Option<&Answer> {
        Some(
            *self
                .answers
                .borrow_mut()
                .entry(question)
                .or_insert_with_key(|question| self.arena.alloc(self.ask(question))),
        )
    }
}

impl<'h> Lookups<'h> {
    pub(super) fn new(host: &'h dyn Host, arena: &'h Arena) -> Self {
        Self { host, arena, answers: RefCell::default() }
    }

    fn ask(&self, question: &Question) -> Answer {
        let reply = match question {
            Question::Get(GetQuestion { collection, name }) => {
                // The cache would hide an owner that was made a moment ago.
                self.host.call(
                    "get_resource",
                    &payload(collection, &format!(r#","name":{},"disable_cache":true"#, quoted(name))),
                )
            }
            Question::List(list) => self.list(&list.collection, &list.label_selector),
            Question::Kind(_) => self.list(&collection("apiextensions.k8s.io/v1", "CustomResourceDefinition", ""), ""),
            Question::Access(access) => self.host.call("can_i", &access_payload(access)),
        };
        match reply {
            Ok(json) => Answer::Found(json),
            Err(error) if is_not_found(&error) => Answer::Absent,
            Err(error) => Answer::Unknown(error),
        }
    }

    fn list(&self, collection: &Collection, label_selector: &str) -> Result<Vec<u8>, String> {
        let operation =
            if collection.namespace.is_empty() { "list_resources_all" } else { "list_resources_by_namespace" };
        let selector = if label_selector.is_empty() {
            String::new()
        } else {
            format!(r#","label_selector":{}"#, quoted(label_selector))
        };
        self.host.call(operation, &payload(collection, &selector))
    }

    /// Adds the cluster's presets, as a watch would have. Without the grant, the settings are all there is.
    pub(super) fn load_presets(&self, namespace: &str, settings: Json<'_>, store: &mut Store) -> Result<(), Failure> {
        let kinds = [
            collection("settings.k8s.io/v1alpha1", "PodPreset", namespace),
            collection("usher.dev/v1alpha1", "ClusterPodPreset", ""),
        ];
        for kind in kinds {
            let list = match self.list(&kind, "") {
                Ok(list) => list,
                // It was granted and failed. A pod without its presets would be a wrong answer.
                Err(error) if error.contains("Callback evaluation failure") && !is_not_found(&error) => {
                    return Err(Failure::input(format!("cannot list the cluster's presets: {error}; retry")));
                }
                Err(_) => continue,
            };
            let arena = Arena::new();
            for preset in json::parse(&arena, &list)?.get("items").items() {
                let is_overridden = settings.get("objects").items().any(|own| identity(own) == identity(preset));
                if !is_overridden {
                    let editor = json::Editor::new(&arena);
                    editor.set_text(preset.into_top(), "apiVersion", &kind.api_version);
                    editor.set_text(preset, "kind", &kind.kind);
                    store.load(Origin::Cluster, namespace, preset, &Report::default());
                }
            }
        }
        Ok(())
    }
}

/// Enough to tell presets apart: only the cluster-wide ones have no namespace.
fn identity(object: Json<'_>) -> (bool, &str, &str) {
    let (kind, metadata) = (object.get("kind").text(), object.get("metadata"));
    let fallback = if kind == "PodPreset" { super::DEFAULT_NAMESPACE } else { "" };
    (
        kind.is_empty() || kind.ends_with("PodPreset"),
        metadata.get("namespace").non_empty().unwrap_or(fallback),
        metadata.get("name").text(),
    )
}

/// Kubewarden has no code for it, only these words: "Cannot find v1/Pod named ..." or "Cannot find resource ...".
fn is_not_found(error: &str) -> bool {
    error.contains("Cannot find ")
}

fn collection(api_version: &str, kind: &str, namespace: &str) -> Collection {
    Collection {
        api_version: api_version.into(),
        kind: kind.into(),
        plural: String::new(),
        namespace: namespace.into(),
    }
}

fn payload(Collection { api_version, kind, namespace, .. }: &Collection, more: &str) -> String {
    let namespace =
        if namespace.is_empty() { String::new() } else { [r#","namespace":"#, &quoted(namespace)].concat() };
    [r#"{"api_version":"#, &quoted(api_version), r#","kind":"#, &quoted(kind), &namespace, more, "}"].concat()
}

fn access_payload(access: &AccessQuestion) -> String {
    let AccessQuestion { user, groups, verb, group, plural, subresource, namespace, name, .. } = access;
    let fields = [
        ("verb", verb),
        ("group", group),
        ("resource", plural),
        ("subresource", subresource),
        ("namespace", namespace),
        ("name", name),
    ];
    let stated = fields.iter().filter(|(_, value)| !value.is_empty());
    let attributes = stated.map(|(key, value)| format!(r#""{key}":{}"#, quoted(value))).collect::<Vec<_>>().join(",");
    let groups = groups.iter().map(|group| quoted(group)).collect::<Vec<_>>().join(",");
    let review = format!(r#"{{"user":{},"groups":[{groups}],"resource_attributes":{{{attributes}}}}}"#, quoted(user));
    format!(r#"{{"subject_access_review":{review},"disable_cache":false}}"#)
}
