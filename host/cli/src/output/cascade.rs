//! The preview of a delete for people: a tree, or a Mermaid picture.

use std::collections::HashSet;
use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use usher_runtime::{Affected, Fate, Preview, Propagation};

use crate::terminal::{BOLD, ERROR, Escaped, GOOD, MARGIN, Printer, WARNING};

/// Deeper levels are not indented further, so that a long chain prints in linear space.
const MAX_INDENT: usize = 24;

pub(crate) fn fate_name(fate: Fate) -> &'static str {
    match fate {
        Fate::Deleted => "deleted",
        Fate::Stuck => "stuck",
        Fate::Orphaned => "orphaned",
        Fate::Survives => "survives",
        Fate::Unrelated => "unrelated",
    }
}

pub(crate) fn policy_name(policy: Propagation) -> &'static str {
    match policy {
        Propagation::Background => "background",
        Propagation::Foreground => "foreground",
        Propagation::Orphan => "orphan",
    }
}

fn style_of(fate: Fate) -> Style {
    match fate {
        Fate::Deleted => ERROR,
        Fate::Stuck => WARNING,
        Fate::Orphaned | Fate::Survives | Fate::Unrelated => GOOD,
    }
}

fn involved(preview: &Preview) -> impl Iterator<Item = (usize, &Affected)> {
    preview.objects.iter().enumerate().filter(|(_, object)| object.fate != Fate::Unrelated)
}

fn outcome(object: &Affected) -> String {
    object.order.map_or_else(|| fate_name(object.fate).into(), |order| format!("deleted #{order}"))
}

pub(crate) fn print_tree(preview: &Preview, is_under_way: bool) -> Result<()> {
    let Some(target) = preview.objects.first() else { return Ok(()) };
    let mut printer = Printer::stdout();
    let heading = if is_under_way {
        "The delete that is under way".into()
    } else {
        format!("A delete with --cascade={}", policy_name(preview.policy))
    };
    let count =
        |fate| Some(preview.objects.iter().filter(|object| object.fate == fate).count()).filter(|&count| count > 0);
    let totals = [
        (Fate::Deleted, "deleted"),
        (Fate::Stuck, "stuck"),
        (Fate::Orphaned, "orphaned"),
        (Fate::Survives, "surviving"),
    ];
    let totals: Vec<_> =
        totals.into_iter().filter_map(|(fate, word)| Some(format!("{} {word}", count(fate)?))).collect();
    printer.line(format_args!("{BOLD}{heading}: {}{BOLD:#}\n", totals.join(", ")));

    let mut children = vec![Vec::new(); preview.objects.len()];
    involved(preview).for_each(|(position, object)| {
        children
            .get_mut(object.parent.map_or(usize::MAX, |parent| parent as usize))
            .into_iter()
            .for_each(|list| list.push(position))
    });
    let (mut pending, mut rails) = (vec![(0, 0, true)], Vec::new());
    while let Some((position, depth, is_last)) = pending.pop() {
        let (Some(object), Some(below)) =
            (preview.objects.get(position), children.get_mut(position).map(std::mem::take))
        else {
            continue;
        };
        rails.truncate(depth.max(1) - 1);
        let indent: String = rails.iter().take(MAX_INDENT).copied().collect();
        let branch = if depth == 0 {
            ""
        } else if is_last {
            "└─ "
        } else {
            "├─ "
        };
        let (style, reason) = (
            style_of(object.fate),
            if object.reason.is_empty() { String::new() } else { format!(": {}", object.reason) },
        );
        printer.line(format_args!(
            "{indent}{branch}{}  {style}{}{style:#}{}",
            Escaped(&object.key),
            outcome(object),
            Escaped(reason)
        ));
        rails.extend((depth > 0).then_some(if is_last { "   " } else { "│  " }));
        pending.extend(below.iter().rev().enumerate().map(|(from_end, &child)| (child, depth + 1, from_end == 0)));
    }
    if target.fate == Fate::Stuck {
        printer.line(format_args!("\n{WARNING}It never ends{WARNING:#}: {}", Escaped(chain(preview))));
    }
    if preview.racy {
        printer.line(format_args!("\n{WARNING}racy{WARNING:#}: the real collector can end otherwise"));
    }
    preview.notes.iter().for_each(|note| printer.line(format_args!("{MARGIN}note{MARGIN:#}: {}", Escaped(note))));
    printer.finish()
}

/// From the target down to the finalizer or the cycle that holds it.
fn chain(preview: &Preview) -> String {
    let (mut seen, mut names, mut position) = (HashSet::new(), Vec::new(), Some(0));
    let mut end = "";
    while let Some((number, object)) = position.and_then(|number| Some((number, preview.objects.get(number as usize)?)))
    {
        names.push(object.key.to_string());
        if !seen.insert(number) {
            end = "a cycle";
            break;
        }
        (position, end) = (object.held_by, &object.reason);
    }
    if names.len() > 10 {
        let hidden = names.len() - 8;
        names.splice(4..4 + hidden, [format!("{hidden} more")]);
    }
    format!("{} ({end})", names.join(" -> "))
}

/// Mermaid reads `#35;` as a character, so nothing in a name can end its label.
fn mermaid_text(text: &str) -> String {
    let escape = |character: char| match character {
        'a'..='z' | 'A'..='Z' | '0'..='9' | ' ' | '-' | '.' | '/' | ',' => character.to_string(),
        _ if character.is_control() => " ".into(),
        _ => format!("#{};", u32::from(character)),
    };
    text.chars().map(escape).collect()
}

pub(crate) fn write_mermaid(out: &mut dyn Write, preview: &Preview) -> io::Result<()> {
    writeln!(out, "flowchart TD")?;
    for (position, object) in involved(preview) {
        let lines = [object.key.to_string(), outcome(object), object.reason.clone()];
        let label = lines
            .iter()
            .filter(|line| !line.is_empty())
            .map(|line| mermaid_text(line))
            .collect::<Vec<_>>()
            .join("<br>");
        writeln!(out, "    n{position}[\"{label}\"]:::{}", fate_name(object.fate))?;
        object.parent.iter().try_for_each(|parent| writeln!(out, "    n{parent} --> n{position}"))?;
        object.held_by.iter().try_for_each(|holder| writeln!(out, "    n{position} -. waits for .-> n{holder}"))?;
    }
    if preview.racy {
        writeln!(out, "    racy[\"racy: the end depends on timing\"]:::stuck")?;
    }
    let colours = [("deleted", "#fdd"), ("stuck", "#fec"), ("orphaned", "#def"), ("survives", "#dfd")];
    colours.iter().try_for_each(|(class, fill)| writeln!(out, "    classDef {class} fill:{fill},color:#000"))
}
