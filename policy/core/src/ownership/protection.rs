//! The `protect` section of a Policy.

use crate::json::Json;
use crate::kube::kinds::{self, Resource, Scope};
use crate::kube::names::split_api_version;
use crate::policy::read::{SELECTOR, selector};
use crate::policy::{Policies, Policy};
use crate::rule::RuleReport;
use crate::selector::Selector;
use crate::shape::Shape::{self, List};
use crate::shape::{TEXTS, closed};
use crate::store::facts::Facts;
use crate::store::object::Object;

pub(crate) const SHAPE: Shape = List(&closed(&[("kinds", TEXTS), ("ownerKinds", TEXTS), ("selector", SELECTOR)]));

/// A kind as a Policy names it: `Kind`, or `Kind.group`, or anything else that kubectl takes.
pub(crate) struct KindName(pub(crate) Box<str>);

impl KindName {
    fn read(json: Json<'_>, report: RuleReport<'_>) -> Self {
        let name = Self(json.text().into());
        let is_word = name.head().starts_with(char::is_alphabetic)
            && name.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        // A slip would pass for a custom kind, and protect nothing.
        let near =
            kinds::BUILT_IN.iter().find(|known| strsim::osa_distance(&known.kind, &name.0) <= known.kind.len() / 6);
        if !is_word {
            report.add(json.path(), format!("{json} is not a kind"), "write Kind, or Kind.group for a custom one");
        } else if let Some(near) = near.filter(|_| name.builtin().is_none()) {
            report.add(
                json.path(),
                format!("{json} is not a built-in kind"),
                format!("did you mean {:?}? A custom kind that is spelt so needs its group", near.kind),
            );
        }
        name
    }

    pub(crate) fn head(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    pub(crate) fn builtin(&self) -> Option<&'static Resource> {
        kinds::BUILT_IN.iter().find(|resource| resource.answers_to(&self.0))
    }

    pub(super) fn names(&self, facts: &Facts<'_>, api_version: &str, kind: &str) -> bool {
        let (group, version) = split_api_version(api_version);
        if let Some(builtin) = self.builtin() {
            return builtin.group == group && builtin.kind == kind;
        }
        // Only its definition knows a custom kind's short names, or a plural that cannot be guessed.
        let defined = || facts.resource(kind, |resource| resource.group == group && resource.kind == kind);
        Resource::inferred(group, version, kind, Scope::Namespaced).answers_to(&self.0)
            || defined().is_ok_and(|resource| resource.is_some_and(|resource| resource.answers_to(&self.0)))
    }
}

pub(crate) struct Protection {
    pub(crate) kinds: Vec<KindName>,
    pub(crate) owner_kinds: Vec<KindName>,
    pub(super) selector: Selector,
}

impl Protection {
    pub(crate) fn read(json: Json<'_>, report: RuleReport<'_>) -> Self {
        if json.get("kinds").is_empty() {
            report.add(json.path_to("kinds"), "the entry protects no kind", "list at least one");
        }
        let [kinds, owner_kinds] = ["kinds", "ownerKinds"]
            .map(|field| json.get(field).items().map(|kind| KindName::read(kind, report)).collect());
        Self { kinds, owner_kinds, selector: selector(json.get("selector"), report).unwrap_or(Selector(Vec::new())) }
    }

    fn covers(&self, facts: &Facts<'_>, object: &Object) -> bool {
        self.selector.matches(&object.labels)
            && self.kinds.iter().any(|kind| kind.names(facts, &object.api_version, &object.kind))
    }
}

impl Policy {
    pub(super) fn protects(&self, facts: &Facts<'_>, object: &Object) -> bool {
        // Refusing to finish what has begun would only leave it stuck.
        !object.terminating && self.protect.iter().any(|protection| protection.covers(facts, object))
    }
}

pub(super) fn is_protected(facts: &Facts<'_>, object: &Object) -> bool {
    facts.store.policies.iter().any(|policy| policy.protects(facts, object))
}

impl Policies {
    pub(crate) fn protections(&self) -> impl Iterator<Item = &Protection> + Clone {
        self.iter().flat_map(|policy| &policy.protect)
    }
}
