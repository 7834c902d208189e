//! `usher explain`.

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use textwrap::WordSplitter;
use usher_runtime::{Level, RuleInfo};

use crate::exit::Exit;
use crate::output::json;
use crate::session::{Session, SharedFlags};
use crate::terminal::{BOLD, Escaped, Printer};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A rule id; without one, every rule is listed
    rule: Option<String>,
    /// How to print the rules
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    let mut rules = Session::open(shared)?.runtime.rules()?;
    if let Some(id) = &arguments.rule {
        let nearest = rules.iter().map(|rule| (strsim::osa_distance(id, &rule.id), rule.id.clone())).min();
        match nearest {
            Some((0, _)) => rules.retain(|rule| rule.id == *id),
            Some((distance, near)) if distance <= near.len() / 2 => {
                bail!("there is no rule {id:?}; did you mean {near:?}?")
            }
            _ => bail!("there is no rule {id:?}; `usher explain` lists them"),
        }
    }
    let mut printer = Printer::stdout();
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    for rule in &rules {
        let (id, summary, explanation) = (Escaped(&rule.id), Escaped(&rule.summary), Escaped(&rule.explanation));
        match arguments.output {
            Format::Text if arguments.rule.is_none() => {
                printer.line(format_args!("{BOLD}{:width$}{BOLD:#}  {:6}  {summary}", id.to_string(), level(rule)))
            }
            Format::Text => printer.line(format_args!(
                "{BOLD}{id}: {summary}{BOLD:#}\n\n{}\n\n{}",
                wrapped(&explanation.to_string()),
                enforcement(rule)
            )),
            Format::Markdown => printer.line(format_args!(
                "## {id}\n\n{summary}\n\n{}\n\n*{}*\n",
                wrapped(&explanation.to_string()),
                enforcement(rule)
            )),
            Format::Json => {}
        }
    }
    if matches!(arguments.output, Format::Json) {
        let entry = |rule: &RuleInfo| {
            let RuleInfo { id, configurable, stock, summary, explanation, .. } = rule;
            json!({"id": id, "level": level(rule), "configurable": configurable, "stock": stock, "summary": summary, "explanation": explanation})
        };
        json::print(&json!({"rules": rules.iter().map(entry).collect::<Value>()}))?;
    }
    printer.finish().map(|()| Exit::Done)
}

fn level(rule: &RuleInfo) -> &'static str {
    match rule.level {
        Level::Ignore => "ignore",
        Level::Warn => "warn",
        Level::Deny => "deny",
    }
}

fn enforcement(rule: &RuleInfo) -> String {
    match (rule.stock, rule.configurable) {
        (true, _) => "Kubernetes' own rule: it denies, and behind an API server it is left to the server.".into(),
        (false, false) => "It always denies.".into(),
        (false, true) => format!("Added by usher: {} unless a Policy says otherwise.", level(rule)),
    }
}

fn wrapped(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(100).break_words(false).word_splitter(WordSplitter::NoHyphenation))
}
