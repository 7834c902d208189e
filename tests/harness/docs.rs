//! The manual says what the product does.

use std::path::PathBuf;

use crate::support::cli::{Scratch, runtime};
use crate::support::recorded::repository;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "bundles/README.md"].map(|page| repository().join(page)));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

/// A `yaml` block that starts with a file name in a comment is a file that the reader saves.
fn save_files(page: &str, scratch: &Scratch) {
    for block in blocks(page, "yaml") {
        if let Some(name) =
            block.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|name| name.ends_with(".yaml"))
        {
            scratch.write(name, block);
        }
    }
}

/// A `console` block is run. A `sh` block needs a cluster or another program, so `tests/live/manual.rs` runs it.
#[test]
fn each_command_prints_what_its_page_shows() {
    let mut commands = 0;
    for (path, text) in pages() {
        let scratch = Scratch::new();
        scratch.sh("cp -r $REPOSITORY/bundles .").exits(0);
        save_files(&text, &scratch);
        for session in blocks(&text, "console") {
            for step in format!("\n{session}").split("\n$ ").skip(1) {
                let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                let printed = scratch.sh(&format!("{{ {}; }} 2>&1", command.replace(".ci/usher", "usher"))).stdout;
                assert_eq!(printed.trim_end(), shown.trim_end(), "{path:?}: {command}");
                commands += 1;
            }
        }
    }
    let prompts: usize = pages().iter().map(|(_, text)| text.matches("\n$ ").count()).sum();
    assert!(commands > 0 && commands == prompts, "{commands} of {prompts} commands were run");
}

#[test]
fn each_object_on_a_page_is_valid() {
    for (path, text) in pages() {
        for object in blocks(&text, "yaml")
            .into_iter()
            .filter(|block| block.starts_with("apiVersion") && !block.contains("kind: Suite"))
        {
            let done = Scratch::new().sh_with("usher check -", object);
            assert_eq!(done.status, 0, "{path:?}: {}{}", done.stdout, done.stderr);
        }
    }
}

#[test]
fn the_rule_reference_is_the_registry_and_other_pages_name_only_its_rules() {
    let generated = Scratch::new().sh("usher explain -o markdown").exits(0).stdout;
    assert!(
        page("docs/rules.md").ends_with(&generated),
        "end docs/rules.md with the output of `usher explain -o markdown`"
    );
    let rules = runtime(&[], &[]).rules().unwrap();
    for (path, text) in pages() {
        for id in text.split("rules.md#").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            assert!(rules.iter().any(|rule| rule.id == id), "{path:?} links to the rule {id}");
        }
    }
}

/// An unknown field is answered with the known ones, and so tells what the Policy has.
#[test]
fn the_policy_reference_and_the_definition_have_every_field() {
    let (reference, definitions) = (page("docs/policy.md"), page("host/install/src/definitions.yaml"));
    let probe = "apiVersion: usher.dev/v1alpha1\nkind: Policy\nmetadata: {name: p}\nspec: {zz: 1, priority: {zz: 1, namespaces: [zz: 1], qos: [zz: 1]}, \
        numericLabels: [zz: 1], cloudstack: {zz: 1}, protect: [zz: 1], exemptions: [zz: 1]}";
    let report = Scratch::new().sh_with("usher check -", probe).exits(1).stdout;
    let fields: Vec<_> = report
        .lines()
        .filter_map(|line| line.split_once("use one of: "))
        .flat_map(|(_, fields)| fields.split(", "))
        .collect();
    assert!(fields.len() > 25, "{report}");
    for field in fields {
        assert!(reference.contains(&format!("{field}`")) && definitions.contains(&format!("{field}:")), "{field}");
    }
}

/// As GitHub makes it from a heading. Empty for any other line.
fn anchor_of(line: &str) -> String {
    let title = line.strip_prefix("##").unwrap_or_default().trim_start_matches(['#', ' ']);
    title.to_lowercase().replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
}

#[test]
fn links_lead_somewhere() {
    for (path, text) in pages() {
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            assert!(target.exists(), "{path:?} links to {link}");
            let has_anchor = || std::fs::read_to_string(&target).unwrap().lines().any(|line| anchor_of(line) == anchor);
            assert!(anchor.is_empty() || has_anchor(), "{path:?} links to {link}");
        }
    }
}

#[test]
fn the_command_reference_is_the_help() {
    let generated = Scratch::new().sh("usher man --markdown").exits(0).stdout;
    assert!(page("docs/commands.md") == generated, "write the output of `usher man --markdown` to docs/commands.md");
}
