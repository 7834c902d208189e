//! Entries of a valid Policy that do nothing: names that match nothing, and entries that an earlier one shadows.

use super::GROUP;
use crate::framework::api::{Knowledge, Level};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule};
use crate::json::Json;
use crate::kubernetes::selector::Selector;
use crate::text::nearest;

pub(crate) static UNKNOWN_NAME: Rule = Rule {
    id: "policy-unknown-name",
    authority: Authority::Added(Level::Warn),
    summary: "A Policy names a class, a namespace or a kind that does not exist.",
    explanation: "A misspelt name switches a rule off. usher warns if it knows that nothing has the name, or if a \
        class's name is close to that of a known class. Correct the name, or create the object.",
};

pub(crate) static SHADOWED: Rule = Rule {
    id: "policy-shadowed",
    authority: Authority::Added(Level::Warn),
    summary: "An entry of a Policy never applies, because an earlier one matches first.",
    explanation: "Only the first entry that matches a namespace applies to it. Put the narrower entry first, or \
        merge the two.",
};

impl<'a> Review<'a> {
    /// The spec of the Policy under review. Absent for another kind, and for an update that leaves it as it was.
    pub(crate) fn policy_spec(&self) -> Json<'a> {
        if self.is(GROUP, "Policy") && !self.leaves_spec_alone() { self.object.get("spec") } else { Json::default() }
    }
}

/// Reports a name that nothing has. `known` are the names to suggest from.
pub(crate) fn report_unknown<'k>(
    review: &Review<'_>,
    name: Json<'_>,
    noun: &str,
    known: impl Iterator<Item = &'k str>,
) {
    let help = nearest(name.text(), known)
        .map_or("correct the name, or create the object".into(), |near| format!("did you mean {near:?}?"));
    review.report.add(&UNKNOWN_NAME, name.path(), format!("no known {noun} is named {name}"), help);
}

pub(crate) fn check_namespaces(review: &Review<'_>, names: Json<'_>) {
    let loaded = || review.facts.objects().of_kind("", "Namespace").map(|namespace| &*namespace.name);
    // Cluster files without any Namespace say nothing about them, even if they are complete.
    if review.facts.knowledge != Knowledge::Live && loaded().next().is_none() {
        return;
    }
    for name in names.items().filter(|name| matches!(review.facts.get_builtin("", "Namespace", name.text()), Ok(None)))
    {
        report_unknown(review, name, "namespace", loaded());
    }
}

/// For a list whose entries choose namespaces by `names` or `selector`, and of which the first match applies.
pub(crate) fn check_first_match(review: &Review<'_>, entries: Json<'_>) {
    let mut selectors: Vec<(usize, Selector)> = Vec::new();
    let mut listed = crate::collections::Map::default();
    for (index, entry) in entries.items().enumerate() {
        check_namespaces(review, entry.get("names"));
        let report = |at: Json<'_>, what: &str, earlier: usize| {
            let message =
                format!("this entry is ignored for {what}, because {}[{earlier}] matches first", entries.key());
            review.report.add(&SHADOWED, at.path(), message, "put the narrower entry first, or merge the two");
        };
        for name in entry.get("names").items() {
            let loaded = review.facts.objects().get("", "Namespace", "", name.text());
            let selects = |selector: &Selector| {
                selector.0.is_empty() || loaded.is_some_and(|known| selector.matches(&known.labels))
            };
            let selecting = selectors.iter().find(|(_, selector)| selects(selector)).map(|&(earlier, _)| earlier);
            let first = selecting.unwrap_or(index).min(*listed.entry(name.text()).or_insert(index));
            if first < index {
                report(name, &format!("namespace {name}"), first);
            }
        }
        let Some(selector) = Selector::if_set(entry.get("selector")) else { continue };
        match selectors.iter().find(|(_, wider)| wider.0.iter().all(|requirement| selector.0.contains(requirement))) {
            Some(&(earlier, _)) => report(entry.get("selector"), "every such namespace", earlier),
            None => selectors.push((index, selector)),
        }
    }
}
