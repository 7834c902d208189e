//! Answers an access question from the RBAC objects of a snapshot.

use crate::api::AccessQuestion;
use crate::json::Json;
use crate::selector::Values;
use crate::store::Objects;
use crate::store::object::{Body, Object};

pub(crate) const GROUP: &str = "rbac.authorization.k8s.io";

/// One entry of a role's `rules`.
pub(crate) struct Grant {
    verbs: Values,
    groups: Values,
    resources: Values,
    names: Values,
}

impl Grant {
    pub(crate) fn all_of(role: Json<'_>) -> Box<[Self]> {
        let read = |rule: Json<'_>| {
            let [verbs, groups, resources, names] =
                ["verbs", "apiGroups", "resources", "resourceNames"].map(|field| rule.get(field).strings().collect());
            Self { verbs, groups, resources, names }
        };
        role.get("rules").items().map(read).collect()
    }

    fn covers(&self, AccessQuestion { verb, group, plural, subresource, name, .. }: &AccessQuestion) -> bool {
        let has = |values: &Values, wanted: &str| values.contains("*") || values.contains(wanted);
        let has_resource = match &**subresource {
            "" => has(&self.resources, plural),
            _ => {
                has(&self.resources, &format!("{plural}/{subresource}"))
                    || self.resources.contains(&format!("*/{subresource}"))
            }
        };
        has(&self.verbs, verb)
            && has(&self.groups, group)
            && has_resource
            && (self.names.is_empty() || self.names.contains(name))
    }
}

pub(crate) struct Binding {
    users: Values,
    groups: Values,
    is_to_cluster_role: bool,
    role: Box<str>,
}

impl Binding {
    pub(crate) fn new(json: Json<'_>, namespace: &str) -> Self {
        let subjects = |kind| json.get("subjects").items().filter(move |subject| subject.get("kind").text() == kind);
        let names = |kind| subjects(kind).map(|subject| subject.get("name").text());
        let account = |subject: Json<'_>| {
            format!(
                "system:serviceaccount:{}:{}",
                subject.get("namespace").non_empty().unwrap_or(namespace),
                subject.get("name").text()
            )
        };
        let accounts: Vec<_> = subjects("ServiceAccount").map(account).collect();
        Self {
            users: names("User").chain(accounts.iter().map(String::as_str)).collect(),
            groups: names("Group").collect(),
            is_to_cluster_role: json.at(&["roleRef", "kind"]).text() == "ClusterRole",
            role: json.at(&["roleRef", "name"]).text().into(),
        }
    }
}

/// Whether a loaded binding grants it. RBAC only ever adds rights, so a yes holds for a partial snapshot too.
pub(super) fn grants(objects: &Objects, question: &AccessQuestion) -> bool {
    let grants = |object: &Object| {
        let Body::Binding(binding) = &object.body else { return false };
        let (kind, namespace) =
            if binding.is_to_cluster_role { ("ClusterRole", "") } else { ("Role", &*object.namespace) };
        let role = || objects.get(GROUP, kind, namespace, &binding.role).map(|role| &role.body);
        (binding.users.contains(&question.user) || question.groups.iter().any(|group| binding.groups.contains(group)))
            && matches!(role(), Some(Body::Role(rules)) if rules.iter().any(|rule| rule.covers(question)))
    };
    let mut bindings = objects.of_kind(GROUP, "ClusterRoleBinding").chain(objects.in_namespace(
        GROUP,
        "RoleBinding",
        &question.namespace,
    ));
    question.groups.iter().any(|group| group == "system:masters") || bindings.any(|binding| grants(binding))
}
