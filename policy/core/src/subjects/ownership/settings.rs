//! The `protect` section of a Policy.

use super::protect::PROTECTED;
use crate::framework::facts::Facts;
use crate::framework::policy::fields::{SELECTOR, selector};
use crate::framework::policy::{InPolicy, Policies, Policy, Section};
use crate::framework::report::RuleReport;
use crate::framework::rule::Rule;
use crate::json::Json;
use crate::kubernetes::api_resource::{Resource, Scope};
use crate::kubernetes::kinds;
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::Object;
use crate::kubernetes::schema::Schema::{self, List};
use crate::kubernetes::schema::{TEXTS, closed};
use crate::kubernetes::selector::Selector;

/// The entries of one Policy.
pub(crate) struct Protections(Vec<Protection>);

impl Section for Protections {
    const FIELD: &'static str = "protect";
    const SCHEMA: Schema = List(&closed(&[("kinds", TEXTS), ("ownerKinds", TEXTS), ("selector", SELECTOR)]));

    fn read(json: Json<'_>, _: &[InPolicy<'_, Self>], report: RuleReport<'_>) -> Self {
        Self(json.items().map(|entry| Protection::read(entry, report)).collect())
    }

    fn enforced_rules(&self) -> Vec<&'static Rule> {
        if self.0.is_empty() { Vec::new() } else { vec![&PROTECTED] }
    }
}

/// A kind as a Policy names it: `Kind`, or `Kind.group`, or anything else that kubectl takes.
pub(crate) struct KindName(pub(crate) Box<str>);

impl KindName {
    fn read(json: Json<'_>, report: RuleReport<'_>) -> Self {
        let name = Self(json.text().into());
        let is_word = name.head().starts_with(char::is_alphabetic)
            && name.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        // A slip would pass for a custom kind, and protect nothing.
        let near =
            kinds::all_builtin().find(|known| strsim::osa_distance(&known.kind, &name.0) <= known.kind.len() / 6);
        if !is_word {
            report.add(json.path(), format!("{json} is not a kind"), "write Kind, or Kind.group for a custom one");
        } else if let Some(near) = near
            && name.builtin().is_none()
        {
            report.add(
                json.path(),
                format!("{json} is not a built-in kind"),
                format!("did you mean {:?}? If it is a custom kind, add its group", near.kind),
            );
        }
        name
    }

    pub(crate) fn head(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    pub(crate) fn builtin(&self) -> Option<&'static Resource> {
        kinds::all_builtin().find(|resource| resource.answers_to(&self.0))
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
        Self { kinds, owner_kinds, selector: selector(json.get("selector"), report).unwrap_or(Selector::everything()) }
    }

    fn covers(&self, facts: &Facts<'_>, object: &Object) -> bool {
        self.selector.matches(&object.labels)
            && self.kinds.iter().any(|kind| kind.names(facts, &object.api_version, &object.kind))
    }
}

/// The Policies that protect an object.
pub(super) fn protectors<'a>(facts: &Facts<'a>, object: &Object) -> impl Iterator<Item = &'a Policy> {
    // Refusing to finish what has begun would only leave it stuck.
    let covers = |protection: &Protection| !object.terminating && protection.covers(facts, object);
    facts
        .policies()
        .sections::<Protections>()
        .filter(move |found| found.section.0.iter().any(covers))
        .map(|found| found.policy)
}

pub(crate) fn is_protected(facts: &Facts<'_>, object: &Object) -> bool {
    protectors(facts, object).next().is_some()
}

pub(super) fn protections(policies: &Policies) -> impl Iterator<Item = &Protection> + Clone {
    policies.sections::<Protections>().flat_map(|found| &found.section.0)
}
