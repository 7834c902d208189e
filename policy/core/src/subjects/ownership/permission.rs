//! Who may change owner references, as OwnerReferencesPermissionEnforcement decides it.

use crate::collections::Set;
use crate::framework::api::{AccessQuestion, Level, Question};
use crate::framework::facts::Unknown;
use crate::framework::objects::Objects;
use crate::framework::report::Violation;
use crate::framework::request::Operation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::api_resource::{Resource, Scope};
use crate::kubernetes::kinds;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::rbac::{self, Attributes};

pub(crate) static PERMISSION: Rule = Rule {
    id: "owner-permission",
    authority: Authority::Added(Level::Ignore),
    summary: "A user changes owner references, or sets blockOwnerDeletion, without the right to.",
    explanation: "Changing owner references can get an object deleted, so it needs the right to delete that object. \
        Setting blockOwnerDeletion can stall the owner's deletion, so it needs the right to update the owner's \
        finalizers subresource. In a cluster usher asks by a SubjectAccessReview. Otherwise it reads the RBAC objects \
        in the snapshot.",
};

pub(crate) static STEP: Step = Step { rules: &[&PERMISSION], run: Run::Object(check) };

fn check(review: &Review<'_>) {
    let [old, new] = [review.old, review.object].map(|object| object.at(&["metadata", "ownerReferences"]));
    let is_replay = review.operation == Operation::Update && !review.old.is_set();
    if (old.is_empty() && new.is_empty()) || !review.is_enabled(&PERMISSION) || old.same_as(new) || is_replay {
        return;
    }
    let blocks = |reference: &Json<'_>| reference.get("blockOwnerDeletion").is_true();
    if !review.user.is_set() {
        if !review.is_stored()
            && let Some(reference) = new.items().find(blocks)
        {
            let message = "cannot check who may set blockOwnerDeletion: a file has no user";
            review.report.push(
                Violation::new(&PERMISSION, reference.path(), message, "use `usher review` or a suite with a user")
                    .unchecked(),
            );
        }
        return;
    }
    if review.operation == Operation::Update && !may_delete(review) {
        return;
    }
    let blocked_before: Set<_> = old.items().filter(blocks).map(|reference| reference.get("uid").text()).collect();
    for reference in
        new.items().filter(blocks).filter(|reference| !blocked_before.contains(reference.get("uid").text()))
    {
        check_blocking(review, reference);
    }
}

fn may<'a>(review: &Review<'a>, attributes: Attributes<'_>) -> Result<bool, Unknown<'a>> {
    let Attributes { verb, group, plural, subresource, namespace, name } = attributes;
    let question = AccessQuestion {
        user: review.user.get("username").text().into(),
        groups: review.user.get("groups").strings().map(String::from).collect(),
        user_info: review.user.compact(),
        verb: verb.into(),
        group: group.into(),
        plural: plural.into(),
        subresource: subresource.into(),
        namespace: namespace.into(),
        name: name.into(),
    };
    if is_granted(review.facts.objects(), &question.user, &question.groups, attributes) {
        return Ok(true);
    }
    let kinds = ["ClusterRoleBinding", "ClusterRole", "RoleBinding", "Role"];
    let gap = kinds.into_iter().find_map(|kind| review.facts.gap(rbac::GROUP, kind, namespace));
    Ok(review.facts.on_miss(gap, || Question::Access(question))?.is_some_and(|status| status.get("allowed").is_true()))
}

/// Reports it if not.
fn may_delete(review: &Review<'_>) -> bool {
    let metadata = review.object.get("metadata");
    let guessed = || {
        kinds::builtin(review.group, review.kind)
            .cloned()
            .unwrap_or_else(|| Resource::inferred(review.group, review.version, review.kind, Scope::Namespaced))
    };
    let plural = if review.plural.is_empty() { guessed().plural } else { review.plural.to_owned().into() };
    let (path, user) = (metadata.path_to("ownerReferences"), review.user.get("username"));
    let (namespace, name) = (review.home_namespace(), metadata.get("name").text());
    match may(
        review,
        Attributes { verb: "delete", group: review.group, plural: &plural, subresource: "", namespace, name },
    ) {
        Ok(true) => return true,
        Ok(false) => {
            let message = format!("{user} may not delete this object, and so may not change its owners");
            review.report.add(
                &PERMISSION,
                path,
                message,
                format!("leave the references as they are, or get delete on {plural}"),
            );
        }
        Err(why) => review.unchecked(&PERMISSION, path, format_args!("whether {user} may delete this object"), why),
    }
    false
}

fn check_blocking(review: &Review<'_>, reference: Json<'_>) {
    const ANY_FINALIZERS: Attributes<'_> =
        Attributes { verb: "update", group: "*", plural: "*", subresource: "finalizers", namespace: "", name: "*" };
    let [api_version, kind, name] = ["apiVersion", "kind", "name"].map(|field| reference.get(field).text());
    let (group, version) = split_api_version(api_version);
    let resource = review.facts.resource(kind, |resource| resource.serves(group, version, kind));
    let specific = resource.as_ref().map_err(|why| *why).and_then(|resource| match resource {
        Some(owner) => may(
            review,
            Attributes {
                group,
                plural: &owner.plural,
                namespace: owner.namespace_for(review.home_namespace()),
                name,
                ..ANY_FINALIZERS
            },
        ),
        None => Ok(false),
    });
    if matches!(specific, Ok(true) | Err(Unknown::Pending)) {
        return;
    }
    let (path, user) = (reference.path_to("blockOwnerDeletion"), review.user.get("username"));
    match (may(review, ANY_FINALIZERS), specific) {
        (Ok(true), _) => {}
        (Err(why), _) | (_, Err(why)) => review.unchecked(
            &PERMISSION,
            path,
            format_args!("whether {user} may block the deletion of {kind} {name}"),
            why,
        ),
        (Ok(false), Ok(_)) => {
            let needed = resource
                .ok()
                .flatten()
                .map_or(format!("name a kind that is served, which {api_version} {kind} is not"), |owner| {
                    format!("get update on {}/finalizers", owner.plural)
                });
            review.report.add(
                &PERMISSION,
                path,
                format!("{user} may not block the deletion of {kind} {name:?}"),
                format!("leave blockOwnerDeletion out, or {needed}"),
            );
        }
    }
}

/// Whether a loaded binding grants it. RBAC only ever adds rights, so a yes holds for a partial snapshot too.
fn is_granted(objects: &Objects, user: &str, groups: &[String], attributes: Attributes<'_>) -> bool {
    let grants = |object: &Object| {
        let Body::Binding(binding) = &object.body else { return false };
        let (kind, namespace) =
            if binding.is_to_cluster_role { ("ClusterRole", "") } else { ("Role", &*object.namespace) };
        let role = || objects.get(rbac::GROUP, kind, namespace, &binding.role).map(|role| &role.body);
        binding.applies_to(user, groups)
            && matches!(role(), Some(Body::Role(rules)) if rules.iter().any(|rule| rule.covers(attributes)))
    };
    let in_namespace = objects.in_namespace(rbac::GROUP, "RoleBinding", attributes.namespace);
    let mut bindings = objects.of_kind(rbac::GROUP, "ClusterRoleBinding").chain(in_namespace);
    groups.iter().any(|group| group == "system:masters") || bindings.any(|binding| grants(binding))
}
