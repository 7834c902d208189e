//! No host names a rule id, a workload kind or a pod's field: the module tells it what it needs.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, TokenTree};
use usher_core::Engine;

use crate::source::{Source, repository, sources};

const WORKLOAD_KINDS: [&str; 8] =
    ["CronJob", "DaemonSet", "Deployment", "Job", "PodTemplate", "ReplicaSet", "ReplicationController", "StatefulSet"];

/// Those that no other object has.
const POD_FIELDS: [&str; 17] = [
    "containers",
    "ephemeralContainers",
    "hostNetwork",
    "initContainers",
    "jobTemplate",
    "nodeAffinity",
    "nodeName",
    "nodeSelector",
    "nominatedNodeName",
    "podAffinity",
    "podAntiAffinity",
    "preemptionPolicy",
    "priorityClassName",
    "schedulerName",
    "schedulingGates",
    "tolerations",
    "topologySpreadConstraints",
];

/// These count in strings only. As names they are ordinary words, or the WIT has them.
const ORDINARY_WORDS: [&str; 7] =
    ["host_network", "Deployment", "Job", "jobs", "containers", "unchecked", "node_affinity"];

/// The API group that gives away the `Deployment` of `k8s-openapi`.
const WORKLOAD_GROUP: &str = "apps";

/// What the first release's module cannot say for itself.
const FIRST_RELEASE: &str = "runtime/src/first_release";

/// Where usher builds and reads its own Deployment, and so names that kind and its pod's fields.
const OWN_WORKLOADS: [&str; 2] = ["install/src/deployment.rs", "install/src/installed.rs"];

fn rule_ids() -> Vec<String> {
    Engine::rules().into_iter().map(|rule| rule.id).collect()
}

/// As JSON has them, as resources, and as `k8s-openapi` has them.
fn kinds_and_fields() -> Vec<String> {
    let resources = WORKLOAD_KINDS.map(|kind| kind.to_lowercase() + "s");
    let written = WORKLOAD_KINDS.into_iter().chain(POD_FIELDS).chain([WORKLOAD_GROUP]).map(String::from);
    written.chain(resources).chain(POD_FIELDS.map(snake_case)).collect()
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// The names and the words in strings, apart from documentation, help and unit tests.
fn collect_words(mut tokens: &[TokenTree], words: &mut BTreeSet<String>) {
    let is_body_or_end = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => other.to_string() == ";",
    };
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        match token {
            TokenTree::Ident(name) if ORDINARY_WORDS.iter().any(|word| name == word) => {}
            TokenTree::Ident(name) => words.extend([name.to_string()]),
            TokenTree::Literal(literal) => {
                let text = literal.to_string().replace("\\n", " ");
                let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '-';
                words.extend(text.split(is_separator).map(String::from));
            }
            TokenTree::Group(group) => {
                let text = group.to_string().replace(' ', "");
                if text == "[cfg(test)]" {
                    tokens = rest.iter().position(is_body_or_end).map_or(&[], |end| &rest[end + 1..]);
                } else if !["[doc=", "[arg(", "[command("].iter().any(|help| text.starts_with(help)) {
                    collect_words(&Vec::from_iter(group.stream()), words);
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
}

fn names_in(source: &Source, forbidden: &[String]) -> Vec<String> {
    let mut words = BTreeSet::new();
    collect_words(&source.tokens(), &mut words);
    words.into_iter().filter(|word| forbidden.contains(word)).collect()
}

#[test]
fn no_host_names_a_rule_a_workload_kind_or_a_field_of_a_pod() {
    let (hosts, rule_ids) = (repository().join("host"), rule_ids());
    let everything = [rule_ids.clone(), kinds_and_fields()].concat();
    let mut violations = Vec::new();
    for host in hosts.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let src = host.join("src");
        for source in sources(&src) {
            let path = src.strip_prefix(&hosts).unwrap().join(&source.path);
            if path.starts_with(FIRST_RELEASE) || source.module().iter().any(|name| name == "tests") {
                continue;
            }
            let names = names_in(
                &source,
                if OWN_WORKLOADS.iter().any(|own| path.starts_with(own)) { &rule_ids } else { &everything },
            );
            if !names.is_empty() {
                violations.push(format!("host/{}: {}", path.display(), names.join(", ")));
            }
        }
    }
    assert!(violations.is_empty(), "these belong in the module's requirements:\n{}", violations.join("\n"));
}

#[test]
fn a_name_is_found_in_code_and_strings_but_not_in_comments_help_or_tests() {
    let forbidden = [rule_ids(), kinds_and_fields()].concat();
    let found = |code| names_in(&Source::new("lib.rs", code), &forbidden).join(" ");
    for (code, names) in [
        (r#"fn f() { rule == "delete-protected" }"#, "delete-protected"),
        (r#"const KINDS: [&str; 2] = ["Job", "apps/v1/deployments"];"#, "Job apps deployments"),
        ("use k8s_openapi::api::apps::v1::Deployment;", "apps"),
        (r#"fn f() { pod.pointer("/spec/containers/0") }"#, "containers"),
        ("fn f(set: StatefulSet) { spec.node_name }", "StatefulSet node_name"),
        (r#"#[serde(rename = "nodeName")] struct Node;"#, "nodeName"),
        (r#"#[cfg(test)] mod tests { "Job" } const KIND: &str = "CronJob";"#, "CronJob"),
        ("//! A Deployment.\n/// A DaemonSet.\nstruct Job; // delete-protected", ""),
        (r#"#[arg(help = "such as Deployment/web")] struct Target;"#, ""),
    ] {
        assert_eq!(found(code), names, "{code}");
    }
}
