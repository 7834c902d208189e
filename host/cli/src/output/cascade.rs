//! The preview of a delete for people: a tree, or a Mermaid picture.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use anstyle::Style;
use anyhow::{Context, Result};
use usher_runtime::disruption::{DeletePreview, LostVolume};
use usher_runtime::{Affected, Fate, Preview, Propagation};

use crate::terminal::{BOLD, ERROR, Escaped, GOOD, MARGIN, Printer, WARNING, listed};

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

/// Which delete a preview is of.
#[derive(Clone, Copy)]
pub(crate) enum Deletion {
    Planned,
    UnderWay,
}

/// Such as "2 deleted, 1 stuck".
fn totals(preview: &Preview) -> String {
    let mut totals = Vec::new();
    for fate in [Fate::Deleted, Fate::Stuck, Fate::Orphaned, Fate::Survives] {
        let count = preview.objects.iter().filter(|object| object.fate == fate).count();
        if count > 0 {
            totals.push(format!("{count} {}", if fate == Fate::Survives { "surviving" } else { fate_name(fate) }));
        }
    }
    totals.join(", ")
}

/// A line of the tree that is still to be printed.
struct Row {
    position: usize,
    depth: usize,
    is_last_child: bool,
}

fn tree(printer: &mut Printer, preview: &Preview, targets: usize) {
    let mut children: HashMap<usize, Vec<usize>> = HashMap::new();
    for (position, object) in involved(preview) {
        if let Some(parent) = object.parent {
            children.entry(parent as usize).or_default().push(position);
        }
    }
    let mut pending =
        Vec::from_iter((0..targets).rev().map(|position| Row { position, depth: 0, is_last_child: true }));
    let mut indents = Vec::new();
    while let Some(Row { position, depth, is_last_child }) = pending.pop() {
        let object = &preview.objects[position];
        let mut prefix = String::new();
        if depth > 0 {
            indents.truncate(depth - 1);
            prefix.extend(indents.iter().take(MAX_INDENT).copied());
            prefix.push_str(if is_last_child { "└─ " } else { "├─ " });
            indents.push(if is_last_child { "   " } else { "│  " });
        }
        let style = style_of(object.fate);
        let reason = if object.reason.is_empty() { String::new() } else { format!(": {}", object.reason) };
        let (name, outcome) = (Escaped(&object.key), outcome(object));
        printer.line(format_args!("{prefix}{name}  {style}{outcome}{style:#}{}", Escaped(reason)));
        for (from_end, position) in children.remove(&position).into_iter().flatten().rev().enumerate() {
            pending.push(Row { position, depth: depth + 1, is_last_child: from_end == 0 });
        }
    }
}

/// Such as "3 Pod, 1 ReplicaSet", the most numerous first.
fn kinds(preview: &Preview, fate: Fate) -> String {
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    preview
        .objects
        .iter()
        .filter(|object| object.fate == fate)
        .for_each(|object| *counts.entry(&object.key.kind).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    listed(counts.into_iter().map(|(kind, count)| format!("{count} {kind}")), 12)
}

pub(crate) fn print_tree(
    DeletePreview { preview, targets, lost_volumes, refusal, .. }: &DeletePreview,
    deletion: Deletion,
) -> Result<()> {
    let targets = preview.objects.get(..*targets as usize).context("the module's preview lacks its targets")?;
    let mut printer = Printer::stdout();
    let heading = match deletion {
        Deletion::Planned => format!("A delete with --cascade={}", policy_name(preview.policy)),
        Deletion::UnderWay => "The delete that is under way".into(),
    };
    printer.line(format_args!("{BOLD}{heading}: {}{BOLD:#}", totals(preview)));
    refusal.iter().for_each(|refusal| printer.line(format_args!("{ERROR}refused{ERROR:#}: {}", Escaped(refusal))));
    for fate in [Fate::Deleted, Fate::Stuck]
        .into_iter()
        .filter(|&fate| preview.objects.iter().any(|object| object.fate == fate))
    {
        printer.line(format_args!("{}: {}", fate_name(fate), Escaped(kinds(preview, fate))));
    }
    for LostVolume { name, claim, size } in lost_volumes {
        printer.line(format_args!(
            "{ERROR}data lost{ERROR:#}: {}",
            Escaped(format_args!("PersistentVolume {name} ({size}), of claim {claim}"))
        ));
    }
    printer.line("");
    tree(&mut printer, preview, targets.len());
    for (target, _) in (0..).zip(targets).filter(|(_, target)| target.fate == Fate::Stuck) {
        let cause = Escaped(chain(preview, target));
        printer.line(format_args!("\n{WARNING}The delete never completes{WARNING:#}: {cause}"));
    }
    if preview.racy {
        printer
            .line(format_args!("\n{WARNING}racy{WARNING:#}: the result depends on timing, so the real one may differ"));
    }
    preview
        .notes
        .iter()
        .filter(|&note| Some(note) != refusal.as_ref())
        .for_each(|note| printer.line(format_args!("{MARGIN}note{MARGIN:#}: {}", Escaped(note))));
    printer.finish()
}

/// From the target down to the finalizer or the cycle that holds it.
fn chain(preview: &Preview, target: u32) -> String {
    let (mut seen, mut names, mut position) = (HashSet::new(), Vec::new(), Some(target));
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
        writeln!(out, "    racy[\"racy: the result depends on timing\"]:::stuck")?;
    }
    let colours = [("deleted", "#fdd"), ("stuck", "#fec"), ("orphaned", "#def"), ("survives", "#dfd")];
    colours.iter().try_for_each(|(class, fill)| writeln!(out, "    classDef {class} fill:{fill},color:#000"))
}
