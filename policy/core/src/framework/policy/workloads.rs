//! The `workloads` section of a Policy: pod templates in kinds that usher does not know.

use super::{InPolicy, Policies, Section};
use crate::framework::report::RuleReport;
use crate::framework::rule::Rule;
use crate::json::Json;
use crate::kubernetes::api_resource::{Resource, Scope};
use crate::kubernetes::kinds;
use crate::kubernetes::names::{DNS_LABEL_FORM, is_dns_label, is_dns_subdomain};
use crate::kubernetes::schema::Schema::{self, List, Text};
use crate::kubernetes::schema::{TEXTS, closed};
use crate::kubernetes::workloads::{Workload, is_template_path};

/// The entries of one Policy.
pub(crate) struct Workloads(pub(crate) Vec<Entry>);

pub(crate) struct Entry {
    /// Its plural is a guess, unless `states_plural`.
    pub(crate) resource: Resource,
    pub(crate) states_plural: bool,
    templates: Vec<Box<str>>,
}

impl Section for Workloads {
    const FIELD: &'static str = "workloads";
    const SCHEMA: Schema = List(&closed(&[("kind", Text), ("plural", Text), ("templates", TEXTS)]));

    fn read(json: Json<'_>, _: &[InPolicy<'_, Self>], report: RuleReport<'_>) -> Self {
        Self(json.items().map(|entry| Entry::read(entry, report)).collect())
    }

    fn enforced_rules(&self) -> Vec<&'static Rule> {
        Vec::new()
    }
}

impl Entry {
    fn read(json: Json<'_>, report: RuleReport<'_>) -> Self {
        let (mut resource, plural) = (read_kind(json, report), json.get("plural"));
        if let Some(name) = plural.as_str() {
            if !is_dns_label(name) {
                report.add(plural.path(), format!("{plural} is not the name of a resource"), DNS_LABEL_FORM);
            }
            resource.plural = name.to_owned().into();
        }
        let templates = json.get("templates");
        if templates.is_empty() {
            report.add(json.path_to("templates"), "the entry has no template", "list a path, such as spec.template");
        }
        for path in templates.items().filter(|path| !is_template_path(path.text())) {
            let help = "join keys with dots, and write [*] for each entry of a list or map: spec.groups[*].template";
            report.add(path.path(), format!("{path} is not a path to a pod template"), help);
        }
        Self { resource, states_plural: plural.is_set(), templates: templates.strings().map(Box::from).collect() }
    }
}

fn read_kind(entry: Json<'_>, report: RuleReport<'_>) -> Resource {
    let written = entry.get("kind").text();
    let (kind, group) = written.split_once('.').unwrap_or((written, ""));
    let is_kind = kind.starts_with(|first: char| first.is_ascii_uppercase()) && is_dns_label(&kind.to_lowercase());
    if kinds::builtin(group, kind).is_some() {
        report.add(entry.path_to("kind"), format!("{written} is built into Kubernetes"), "remove the entry");
    } else if !is_kind || !is_dns_subdomain(group) || !group.contains('.') {
        let help = "write the kind as in its manifests, a dot and its group, without a version: Fleet.example.com";
        report.add(entry.path_to("kind"), format!("{written:?} is not a custom kind with its group"), help);
    }
    Resource::inferred(group, "", kind, Scope::Namespaced)
}

/// One row for each kind that the Policies name. It has the templates of all of them, and those that usher knows.
pub(super) fn combined(policies: &Policies) -> Vec<Workload> {
    let mut rows: Vec<Workload> = Vec::new();
    for Entry { resource, templates, .. } in policies.sections::<Workloads>().flat_map(|found| &found.section.0) {
        let earlier = rows.iter().position(|row| row.is(&resource.group, &resource.kind));
        let known = earlier.map(|position| rows.remove(position));
        let known = known.or_else(|| Workload::of(&resource.group, &resource.kind).cloned());
        let mut row = known.unwrap_or_else(|| Workload::without_templates(resource.clone()));
        templates.iter().for_each(|path| row.add_template(path));
        rows.push(row);
    }
    rows
}
