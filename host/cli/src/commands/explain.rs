//! `usher explain`.

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use textwrap::WordSplitter;
use usher_runtime::RuleInfo;
use usher_runtime::requirements::Purpose;

use crate::exit::Exit;
use crate::input;
use crate::output::{self, in_force, json};
use crate::session::{Session, SharedFlags};
use crate::terminal::{BOLD, Escaped, Printer, print_note};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A rule id. Without one, usher lists all rules. Add -n to list a namespace's rules and presets
    rule: Option<String>,
    /// For the pods in this file, show which presets apply and which fields they set
    #[arg(long, value_name = "PATH", conflicts_with = "rule")]
    pod: Option<std::path::PathBuf>,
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
    let format = if matches!(arguments.output, Format::Json) { output::Format::Json } else { output::Format::Text };
    if let Some(path) = &arguments.pod {
        return explain_presets(path, format, shared);
    }
    if let (Some(namespace), None, Format::Text | Format::Json) = (&shared.namespace, &arguments.rule, arguments.output)
    {
        return explain_namespace(namespace, format, shared);
    }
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
    if arguments.rule.is_none() && (shared.live || !shared.bundle.is_empty() || !shared.cluster.is_empty()) {
        print_note("these are the default levels; to see the levels that your Policy sets, add -n NAMESPACE")?;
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
            json!({
                "id": id, "level": level(rule), "configurable": configurable,
                "stock": stock, "summary": summary, "explanation": explanation,
            })
        };
        json::print(&json!({"rules": rules.iter().map(entry).collect::<Value>()}))?;
    }
    printer.finish().map(|()| Exit::Done)
}

fn level(rule: &RuleInfo) -> &'static str {
    in_force::level_name(rule.level)
}

fn explain_namespace(namespace: &str, format: output::Format, shared: &SharedFlags) -> Result<Exit> {
    // The bundle's presets that name no namespace are in the one of -n, as with every command.
    let (session, _) = Session::with_inventory(shared, Purpose::Watch)?;
    let mut in_force = session.runtime.in_force(namespace, session.is_complete())?;
    in_force.notes.extend(session.why_unenforced(namespace));
    in_force.notes.extend(
        session.outside_url.iter().map(|url| format!("the webhook runs at {url}; usher has not checked that it is up")),
    );
    in_force.notes.extend(session.bundled_presets_without_namespace().filter(|_| namespace != "default").map(
        |preset| {
            format!("{preset} has no namespace, and the webhook normally assumes `default`; set metadata.namespace")
        },
    ));
    if session.lacks_installed_bundle {
        in_force.notes.push("the rules below do not include your bundle; pass it with -b".into());
    }
    let rules = session.runtime.rules()?;
    let conditions = rules.iter().filter_map(|rule| Some((&*rule.id, when_it_denies(rule)?))).collect();
    in_force::print_namespace(namespace, &in_force, &conditions, format).map(|()| Exit::Done)
}

fn explain_presets(path: &std::path::Path, format: output::Format, shared: &SharedFlags) -> Result<Exit> {
    let (session, _) = Session::with_inventory(shared, Purpose::Watch)?;
    let inputs = input::read(&[path.into()], input::Purpose::Manifests);
    input::diagnostics::print(&inputs.problems)?;
    input::diagnostics::print(&session.learn_from(&inputs)?)?;
    let mut pods = Vec::new();
    for object in inputs.objects() {
        let own = session.runtime.explain_presets(object.json.as_bytes(), &session.namespace, session.is_complete());
        pods.extend(own.with_context(|| object.to_string())?.into_iter().map(|pod| (object.to_string(), pod)));
    }
    ensure!(
        !inputs.has_errors() && !pods.is_empty(),
        "{} holds no pod and no pod template that can be read",
        path.display()
    );
    in_force::print_presets(&pods, format).map(|()| Exit::Done)
}

/// Such as "as soon as a Policy sets `protect`". The explanation of a rule that a field turns on starts with it.
fn when_it_denies(rule: &RuleInfo) -> Option<&str> {
    Some(rule.explanation.strip_prefix("This rule denies ")?.split_once(". ")?.0)
}

fn enforcement(rule: &RuleInfo) -> String {
    match (rule.stock, rule.configurable) {
        (true, _) => {
            "Kubernetes' own rule, so no Policy can change its level. In a cluster the API server enforces it.".into()
        }
        (false, false) => "No Policy can change its level.".into(),
        (false, true) if when_it_denies(rule).is_some() => {
            "This is usher's own rule. To choose its level, set it under `rules` in a Policy.".into()
        }
        (false, true) => format!(
            "This is usher's own rule. Its level is {}, unless you set another under `rules` in a Policy.",
            level(rule)
        ),
    }
}

fn wrapped(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(100).break_words(false).word_splitter(WordSplitter::NoHyphenation))
}
