//! Names the likely cause of a YAML error.

use libyaml_safer::Error;

use crate::lines::{line_end, line_start, skip_comments};
use crate::problem::{Fault, Problem};

/// Explains an error of libyaml, whose offsets are short by `skipped`.
pub(super) fn syntax_error(text: &str, error: &Error, skipped: usize) -> Fault {
    let offset = |mark: libyaml_safer::Mark| text.floor_char_boundary(mark.index as usize + skipped);
    let noticed = error.problem_mark().map_or(0, offset);
    let cause = error.problem();
    // These are noticed long after the mistake, which is where the unfinished thing starts.
    let unfinished = cause == "could not find expected ':'"
        || (error.context() == Some("while scanning a quoted scalar"))
        || (noticed == text.len() && cause.starts_with("did not find expected ','"));
    let at = if unfinished { error.context_mark().map_or(noticed, offset) } else { noticed };

    let start = skip_comments(text, skipped);
    if text[start..].starts_with('%') {
        return Problem::Directive.at(start);
    }
    if text[noticed..].starts_with('\t') {
        return Problem::Tab.at(noticed);
    }
    let template = template_at(text, at).or_else(|| template_above(text, at));
    let advice = advice_for_pasted(text, start, at).unwrap_or_else(|| advice(cause));
    template.unwrap_or_else(|| Problem::Yaml(format!("{cause}; {advice}")).at(at))
}

/// Blames a template for a refusal that one can cause: `{{ x }}` is a mapping whose key is a mapping.
pub(super) fn refusal(text: &str, fault: Fault) -> Fault {
    match *fault.problem {
        Problem::InvalidKey(_) | Problem::IgnoredContent => template_at(text, fault.offset).unwrap_or(fault),
        _ => fault,
    }
}

/// Recognises what comes along from a web page, in a document whose content is at `start`.
fn advice_for_pasted(text: &str, start: usize, error: usize) -> Option<&'static str> {
    let line = line_start(text, error);
    let with_line_above = &text[line_start(text, line.saturating_sub(1))..line_end(text, error)];
    if text[line..].starts_with("```") {
        Some("remove the Markdown fence")
    } else if text[start..].starts_with("//") {
        Some("comments start with `#`, not `//`")
    } else if with_line_above.contains('\u{a0}') {
        Some("replace the non-breaking space on this line or the one above")
    } else {
        None
    }
}

fn advice(cause: &str) -> &'static str {
    match cause {
        "mapping values are not allowed in this context" => "check the indentation, or quote a value with `: ` in it",
        "could not find expected ':'" => "write `key: value`, with a space after the colon",
        "found unknown escape character" => "double the backslash, or use single quotes",
        "found unexpected end of stream" | "found unexpected document indicator" => "close the quote",
        "found character that cannot start any token"
        | "found unexpected ':'"
        | "did not find expected alphabetic or numeric character" => "quote the value",
        _ if cause.starts_with("did not find expected ','") => "look for a missing comma or bracket",
        _ => "check the indentation and the quotes here",
    }
}

/// Looks only where the error is: a broken manifest may well hold `{{ }}` in a string elsewhere.
fn template_at(text: &str, offset: usize) -> Option<Fault> {
    let start = line_start(text, offset);
    if has_action(&text[start..line_end(text, offset)]) { Some(Problem::Template.at(start)) } else { None }
}

/// A line such as `{{ if x }}` can pass as the rest of a value, so that the colon of the next key is the error.
fn template_above(text: &str, offset: usize) -> Option<Fault> {
    let line = line_start(text, offset);
    let above = text[..line].trim_end();
    let start = line_start(above, above.len());
    let at_key = text[line..].find(':') == Some(offset - line);
    if at_key && above[start..].trim_start().starts_with("{{") { Some(Problem::Template.at(start)) } else { None }
}

fn has_action(line: &str) -> bool {
    let Some((before, after)) = line.split_once("{{") else { return false };
    let starts_node = before.trim().is_empty() || before.trim_end().ends_with([':', '-', '[', ',']);
    let is_helm = after.starts_with('-') || [".Values", ".Release", ".Chart"].iter().any(|name| after.contains(name));
    is_helm || (starts_node && !before.contains(['"', '\'', '#']))
}
