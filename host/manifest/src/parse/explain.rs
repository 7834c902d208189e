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
    template_near(text, at).unwrap_or_else(|| Problem::Yaml(format!("{cause}; {}", advice(cause))).at(at))
}

/// Blames a template for a refusal that one can cause: `{{ x }}` is a mapping whose key is a mapping.
pub(super) fn refusal(text: &str, fault: Fault) -> Fault {
    match *fault.problem {
        Problem::InvalidKey(_) | Problem::IgnoredContent => template_near(text, fault.offset).unwrap_or(fault),
        _ => fault,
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
fn template_near(text: &str, offset: usize) -> Option<Fault> {
    let start = line_start(text, offset);
    if has_action(&text[start..line_end(text, offset)]) {
        return Some(Problem::Template.at(start));
    }
    // A line such as `{{ if x }}` can pass as the rest of a value, and break the line after it.
    let above = text[..start].trim_end();
    let start = line_start(above, above.len());
    above[start..].trim_start().starts_with("{{").then(|| Problem::Template.at(start))
}

fn has_action(line: &str) -> bool {
    let Some((before, after)) = line.split_once("{{") else { return false };
    let starts_node = before.trim().is_empty() || before.trim_end().ends_with([':', '-', '[', ',']);
    let is_helm = after.starts_with('-') || [".Values", ".Release", ".Chart"].iter().any(|name| after.contains(name));
    is_helm || (starts_node && !before.contains(['"', '\'', '#']))
}
