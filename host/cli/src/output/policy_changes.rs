//! What another bundle would change for each workload: as text, as JSON, and as Markdown for a pull request.

use anyhow::Result;
use serde_json::{Value, json};
use usher_runtime::Finding;

use super::json as json_output;
use crate::session::inventory::Owner;
use crate::terminal::{self, BOLD, ERROR, Escaped, GOOD, Printer, WARNING, counted, listed};

/// A comment on a pull request holds 65,536 characters.
const MAX_ROWS: usize = 100;
const MAX_DIFFS: usize = 10;

const PATCH_CHANGES: &str = "patch changes";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Deny,
    Warn,
    Allow,
}

impl Outcome {
    pub(crate) fn of(findings: &[&Finding]) -> Self {
        findings
            .iter()
            .map(|finding| if finding.denies() { Self::Deny } else { Self::Warn })
            .min()
            .unwrap_or(Self::Allow)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Warn => "warn",
            Self::Allow => "allow",
        }
    }
}

pub(crate) struct Change {
    pub(crate) owner: Owner,
    pub(crate) before: Outcome,
    pub(crate) after: Outcome,
    /// Those that come, go or change their severity.
    pub(crate) rules: Vec<String>,
    /// What those rules say under the new bundle.
    pub(crate) findings: Vec<Finding>,
    /// A pod under the old and the new bundle, as JSON, if they differ.
    pub(crate) pods: Option<[String; 2]>,
}

impl Change {
    fn name(&self) -> String {
        format!("{} {}/{}", self.owner.kind, self.owner.namespace, self.owner.name)
    }

    /// A denied pod is never created, so its fields do not matter to a reader.
    fn has_diff_to_show(&self) -> bool {
        self.pods.is_some() && self.after != Outcome::Deny
    }

    fn verdicts(&self) -> String {
        if self.rules.is_empty() {
            PATCH_CHANGES.into()
        } else if self.before == self.after {
            format!("stays {}", self.after.name())
        } else {
            format!("{} -> {}", self.before.name(), self.after.name())
        }
    }

    /// The rules to list, and a remark on those that have gone, if they could be mistaken for the others.
    fn rules_and_remark(&self) -> (Vec<&String>, Option<String>) {
        let is_listed =
            |rule: &&String| self.findings.is_empty() || self.findings.iter().any(|found| found.rule == **rule);
        let (rules, gone): (_, Vec<_>) = self.rules.iter().partition(is_listed);
        (rules, (!gone.is_empty()).then(|| format!("no longer reported: {}", listed(gone, 8))))
    }

    /// Without line numbers or the presets' versions, so that workloads with the same change have the same diff.
    fn diff(&self) -> Result<Option<String>> {
        let Some(pods) = &self.pods else { return Ok(None) };
        let [old, new] =
            pods.each_ref().map(|pod| json_output::to_yaml(&serde_json::from_str::<Value>(pod)?.to_string()));
        let diff = similar::TextDiff::from_lines(&old?, &new?).unified_diff().context_radius(2).to_string();
        Ok(Some(diff.lines().map(|line| format!("{}\n", if line.starts_with("@@") { "@@" } else { line })).collect()))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub(crate) workloads: usize,
    /// The workloads for which a rule lacked an object.
    pub(crate) unchecked: usize,
}

pub(crate) fn print(changes: &[Change], Counts { workloads, unchecked }: Counts, format: Format) -> Result<()> {
    let mut changes: Vec<_> = changes.iter().collect();
    changes.sort_by_key(|change| (change.before == change.after, change.after));
    let turning = |before: &[Outcome], after: &[Outcome]| {
        changes.iter().filter(|change| before.contains(&change.before) && after.contains(&change.after)).count()
    };
    let [deny, warn, allow] = [Outcome::Deny, Outcome::Warn, Outcome::Allow];
    let (denied, warned) = (turning(&[warn, allow], &[deny]), turning(&[allow], &[warn]));
    let (admitted, cleared) = (turning(&[deny], &[warn, allow]), turning(&[warn], &[allow]));
    let patched = changes.iter().filter(|change| change.before == change.after && change.has_diff_to_show()).count();
    let mut summary = match changes.len() {
        0 if unchecked > 0 => "No change found.".into(),
        0 => format!("No workload is affected ({workloads} checked)."),
        count => {
            let outcomes = [
                (denied, "newly denied"),
                (warned, "newly warned about"),
                (admitted, "no longer denied"),
                (cleared, "no longer reported"),
                (patched, "with a different patch"),
                (count - denied - warned - admitted - cleared - patched, "with different findings"),
            ];
            let outcomes = outcomes.iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!("{count} {how}"));
            format!(
                "The change affects {count} of {}: {}. Running pods stay as they are.",
                counted(workloads, "workload"),
                listed(outcomes, 6)
            )
        }
    };
    if unchecked > 0 {
        summary +=
            &format!(" {} could not be fully checked, so changes may be missing.", counted(unchecked, "workload"));
    }
    match format {
        Format::Text => text(&changes, &summary),
        Format::Markdown => markdown(&changes, &summary),
        Format::Json => json_output::print(&json!({
            "changes": changes.iter().map(|change| as_json(change)).collect::<Result<Value>>()?,
            "workloads": workloads, "notFullyChecked": unchecked,
        })),
    }
}

fn as_json(change: &Change) -> Result<Value> {
    let Owner { kind, namespace, name, .. } = &change.owner;
    let finding = |found: &Finding| {
        json!({
            "rule": found.rule, "severity": json_output::severity(found),
            "path": found.path, "message": found.advice(),
        })
    };
    Ok(json!({
        "kind": kind, "namespace": namespace, "name": name, "before": change.before.name(), "after": change.after.name(),
        "rules": change.rules, "patchChanges": change.pods.is_some(), "findings": change.findings.iter().map(finding).collect::<Value>(),
        "diff": change.diff()?,
    }))
}

/// The diff of the first workload for each distinct change of lines, with all the workloads that have it.
fn diffs(changes: &[&Change]) -> Result<Vec<(String, Vec<String>)>> {
    let (mut diffs, mut positions) = (Vec::<(String, Vec<String>)>::new(), std::collections::HashMap::new());
    for change in changes.iter().filter(|change| change.has_diff_to_show()) {
        let Some(diff) = change.diff()? else { continue };
        let changed: String = diff.lines().filter(|line| line.starts_with(['+', '-'])).collect();
        let position = *positions.entry(changed).or_insert(diffs.len());
        match diffs.get_mut(position) {
            Some((_, names)) => names.push(change.name()),
            None => diffs.push((diff, vec![change.name()])),
        }
    }
    Ok(diffs)
}

/// The lines around the changes are those of the first workload alone.
fn diff_title(names: &[String], escape: impl Fn(&str) -> String) -> String {
    let (first, others) = names.split_at(names.len().min(1));
    let likewise =
        if others.is_empty() { String::new() } else { format!(" (the same for {})", escape(&listed(others, 3))) };
    format!("What changes for {}{likewise}:", escape(&first.concat()))
}

fn text(changes: &[&Change], summary: &str) -> Result<()> {
    let mut printer = Printer::stdout();
    for change in changes {
        let style = [ERROR, WARNING, GOOD][change.after as usize];
        let (rules, remark) = change.rules_and_remark();
        let what = if rules.is_empty() { String::new() } else { format!(": {}", listed(rules, 8)) };
        printer.line(format_args!(
            "{style}{:13}{style:#}  {}{}",
            change.verdicts(),
            Escaped(change.name()),
            Escaped(what)
        ));
        for detail in change.findings.iter().take(3).map(Finding::advice).chain(remark) {
            printer.line(format_args!("{:15}{}", "", Escaped(detail)));
        }
    }
    for (diff, names) in diffs(changes)? {
        printer.line(format_args!("\n{BOLD}{}{BOLD:#}", diff_title(&names, |names| Escaped(names).to_string())));
        diff.lines().for_each(|line| super::text::diff_line(&mut printer, line));
    }
    printer.line(format_args!("{}{BOLD}{summary}{BOLD:#}", if changes.is_empty() { "" } else { "\n" }));
    printer.finish()
}

/// As character references, so that nothing in a name or a message is markup, a link or a mention.
fn markdown_text(text: &str) -> String {
    let escape = |letter: char| {
        if letter.is_alphanumeric() || " ,;/-'\"".contains(letter) {
            letter.into()
        } else {
            format!("&#{};", u32::from(letter))
        }
    };
    format!("<code>{}</code>", Escaped(text).to_string().chars().map(escape).collect::<String>())
}

fn markdown(changes: &[&Change], summary: &str) -> Result<()> {
    let mut lines = vec![format!("**{}.**", summary.trim_end_matches('.'))];
    if !changes.is_empty() {
        lines.push("\n| workload | before | after | why |\n| --- | --- | --- | --- |".into());
    }
    for change in changes.iter().take(MAX_ROWS) {
        let (rules, remark) = change.rules_and_remark();
        let reasons = rules
            .into_iter()
            .chain(change.findings.first().map(|found| &found.message))
            .chain(&remark)
            .map(|text| markdown_text(text));
        let why: Vec<_> = reasons.chain(change.pods.iter().map(|_| PATCH_CHANGES.into())).collect();
        lines.push(format!(
            "| {} | {} | {} | {} |",
            markdown_text(&change.name()),
            change.before.name(),
            change.after.name(),
            why.join("<br>")
        ));
    }
    lines.extend((changes.len() > MAX_ROWS).then(|| format!("\nAnd {} more.", changes.len() - MAX_ROWS)));
    let diffs = diffs(changes)?;
    for (diff, names) in diffs.iter().take(MAX_DIFFS) {
        // Longer than any run of backticks inside.
        let fence = "`".repeat(diff.split(|letter| letter != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        let diff: String = diff.lines().map(|line| format!("{}\n", Escaped(line))).collect();
        lines.push(format!("\n{}\n\n{fence}diff\n{diff}{fence}", diff_title(names, markdown_text)));
    }
    lines.extend((diffs.len() > MAX_DIFFS).then(|| format!("\nAnd {} more diffs.", diffs.len() - MAX_DIFFS)));
    terminal::to_stdout(|out| writeln!(out, "{}", lines.join("\n")))
}
