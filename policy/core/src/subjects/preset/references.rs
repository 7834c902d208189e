//! `$(VAR)` references that a preset's variable comes too late for.

use super::{Offer, Preset};
use crate::collections::{Map, Set};
use crate::framework::api::Level;
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule};
use crate::json::Json;
use crate::kubernetes::pod::Pod;

pub(super) static UNEXPANDED: Rule = Rule {
    id: "preset-reference",
    authority: Authority::Added(Level::Warn),
    summary: "An env value refers to a variable that a preset adds after it.",
    explanation: "The kubelet expands $(VAR) in an env value only from the entries above it, and presets are \
        appended. The container would see the text $(VAR) itself. Move the entry into the preset, or refer to the \
        variable from command or args, which see every entry.",
};

pub(super) fn check<'a>(review: &Review<'a>, pod: Pod<'a>, applied: &[Offer<'a>]) {
    if applied.iter().all(|offer| offer.variables().next().is_none()) {
        return;
    }
    let own_entries = |container: Json<'a>| container.get("env").items().take_while(|entry| !entry.has_edits());
    // The text of the list as it came tells at once that most pods have none.
    let has_references = |container: &Json<'a>| container.get("env").may_have_dollar();
    for container in pod.containers().filter(has_references) {
        let mut offered: Map<&str, &Preset> = Map::default();
        for offer in applied.iter().rev().filter(|offer| offer.preset.containers.selects(container)) {
            offered.extend(offer.variables().map(|entry| (entry.get("name").text(), offer.preset)));
        }
        let mut defined = Set::default();
        for entry in own_entries(container) {
            let (name, value) = (entry.get("name").text(), entry.get("value"));
            let is_injected = offered.contains_key(name);
            for variable in references(value.text()).filter(|variable| !is_injected && !defined.contains(variable)) {
                if let Some(late) = offered.get(variable) {
                    let message = format!("$({variable}) in {name} will not expand: {late} adds {variable} after it");
                    let help = format!("move {name} into the preset, or define {variable} above it");
                    review
                        .report
                        .push(Violation::new(&UNEXPANDED, value.path(), message, help).offending([name, variable]));
                }
            }
            defined.insert(name);
        }
    }
}

/// The names in `$(NAME)`; `$$` is an escaped dollar.
fn references(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            text = text.split_once('$')?.1;
            if let Some(inside) = text.strip_prefix('(') {
                let (name, rest) = inside.split_once(')')?;
                text = rest;
                return Some(name);
            }
            text = text.strip_prefix('$').unwrap_or(text);
        }
    })
}
