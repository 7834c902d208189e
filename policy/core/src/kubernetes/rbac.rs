//! Roles and their bindings.

use super::selector::Values;
use crate::json::Json;

pub(crate) const GROUP: &str = "rbac.authorization.k8s.io";

/// What a user wants to do to a resource.
#[derive(Clone, Copy)]
pub(crate) struct Attributes<'a> {
    pub(crate) verb: &'a str,
    pub(crate) group: &'a str,
    pub(crate) plural: &'a str,
    pub(crate) subresource: &'a str,
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
}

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

    /// Mirrors `RuleAllows`.
    pub(crate) fn covers(&self, Attributes { verb, group, plural, subresource, name, .. }: Attributes<'_>) -> bool {
        let has = |values: &Values, wanted: &str| values.contains("*") || values.contains(wanted);
        let has_resource = match subresource {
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
    pub(crate) is_to_cluster_role: bool,
    pub(crate) role: Box<str>,
}

impl Binding {
    pub(crate) fn applies_to(&self, user: &str, groups: &[String]) -> bool {
        self.users.contains(user) || groups.iter().any(|group| self.groups.contains(group))
    }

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
