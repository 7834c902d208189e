//! Findings for CI systems: SARIF, JUnit and GitHub's workflow commands.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};
use usher_runtime::RuleInfo;

use crate::input::{Severity, path_in_repository};
use crate::session::judge::{Judged, Judgement};
use crate::terminal::{Escaped, to_stdout};

/// What a problem with a file is reported under, where a format wants a rule id.
const FILE_RULE: &str = "manifest";

/// A finding or a problem, as all three formats see them.
struct Annotation<'j> {
    rule: &'j str,
    is_error: bool,
    file: &'j str,
    line: usize,
    text: String,
}

fn findings_of<'j>(Judged { object, verdict }: &'j Judged<'_>) -> impl Iterator<Item = Annotation<'j>> {
    verdict.findings.iter().map(move |finding| Annotation {
        rule: &finding.rule,
        is_error: finding.denies(),
        file: &object.input.name,
        line: object.line_of(&finding.pointer),
        text: format!("{object}, {}: {}", finding.path, finding.advice()),
    })
}

fn problems_of<'j>(judgement: &'j Judgement<'_>) -> impl Iterator<Item = Annotation<'j>> {
    judgement.problems.iter().filter(|problem| problem.severity != Severity::Note).map(|problem| Annotation {
        rule: problem.rule().unwrap_or(FILE_RULE),
        is_error: problem.severity != Severity::Warning,
        file: &problem.file,
        line: problem.line.unwrap_or(1),
        text: problem.message.clone(),
    })
}

fn annotations<'j>(judgement: &'j Judgement<'_>) -> impl Iterator<Item = Annotation<'j>> {
    problems_of(judgement).chain(judgement.objects.iter().flat_map(findings_of))
}

impl Annotation<'_> {
    fn level(&self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }
}

/// The paths that code hosts match, each worked out once.
#[derive(Default)]
struct RepositoryPaths(HashMap<String, String>);

impl RepositoryPaths {
    fn of(&mut self, annotation: &Annotation<'_>) -> &str {
        self.0.entry(annotation.file.into()).or_insert_with(|| path_in_repository(annotation.file))
    }
}

pub(crate) fn sarif(judgement: &Judgement<'_>, rules: &[RuleInfo]) -> Value {
    const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let rule = |id: &str, summary: &str, explanation: &str| {
        let [summary, explanation] = [summary, explanation].map(|text| json!({"text": text}));
        json!({"id": id, "shortDescription": summary, "fullDescription": explanation, "help": explanation})
    };
    let unreadable = rule(
        FILE_RULE,
        "A file is unreadable, or a part of it would be ignored.",
        "kubectl would refuse the file, or silently drop a part of it.",
    );
    let rules: Value =
        rules.iter().map(|info| rule(&info.id, &info.summary, &info.explanation)).chain([unreadable]).collect();
    let mut paths = RepositoryPaths::default();
    let result = |annotation: Annotation<'_>| {
        let uri = utf8_percent_encode(paths.of(&annotation), NOT_IN_PATHS).to_string();
        let uri = if uri.starts_with('/') { format!("file://{uri}") } else { uri };
        // In a SARIF message, [text](target) is a link and {0} a placeholder.
        let text = annotation.text.replace("](", "\\](").replace('{', "{{").replace('}', "}}");
        let location = json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": annotation.line.max(1)}}});
        json!({"ruleId": annotation.rule, "level": annotation.level(), "message": {"text": text}, "locations": [location]})
    };
    let driver = json!({"name": "usher", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let run = json!({"tool": {"driver": driver}, "results": annotations(judgement).map(result).collect::<Value>()});
    json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
}

pub(crate) fn print_workflow_commands(judgement: &Judgement<'_>) -> Result<()> {
    // The runner also obeys the older `##[command]` anywhere in a line.
    let data = |text: &str| {
        Escaped(text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", "## [")).to_string()
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut paths = RepositoryPaths::default();
    to_stdout(|out| {
        annotations(judgement).try_for_each(|annotation| {
            let (level, file, title) = (annotation.level(), property(paths.of(&annotation)), property(annotation.rule));
            writeln!(out, "::{level} file={file},line={},title={title}::{}", annotation.line, data(&annotation.text))
        })
    })
}

/// A suite for each file. Denials fail an object's case, and its warnings are its output.
pub(crate) fn junit(judgement: &Judgement<'_>) -> Report {
    let mut suites: BTreeMap<&str, TestSuite> = BTreeMap::new();
    let problems = problems_of(judgement).map(|problem| {
        (problem.file, format!("line {}", problem.line), problem.line, NonSuccessKind::Error, vec![problem])
    });
    let objects = judgement.objects.iter().map(|judged| {
        (
            &*judged.object.input.name,
            judged.object.to_string(),
            judged.object.line,
            NonSuccessKind::Failure,
            findings_of(judged).collect(),
        )
    });
    for (file, name, line, kind, annotations) in problems.chain(objects) {
        let [errors, warnings] = [true, false].map(|is_error| {
            let wanted = annotations.iter().filter(|annotation| annotation.is_error == is_error);
            wanted
                .map(|Annotation { rule, line, text, .. }| format!("{file}:{line}: [{rule}] {text}\n"))
                .collect::<String>()
        });
        let mut case = junit_case(
            file,
            &name,
            if errors.is_empty() { TestCaseStatus::success() } else { junit_failure(kind, &errors) },
        );
        case.extra.extend([("file".into(), xml_text(file).into()), ("line".into(), line.to_string().into())]);
        if !warnings.is_empty() {
            case.set_system_out(xml_text(&warnings));
        }
        suites.entry(file).or_insert_with(|| junit_suite(file)).add_test_case(case);
    }
    let mut report = Report::new("usher check");
    report.add_test_suites(suites.into_values());
    report
}

/// XML 1.0 has no way to write these, not even escaped.
fn xml_text(text: &str) -> String {
    text.lines()
        .map(|line| Escaped(line).to_string().replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}"))
        .collect::<Vec<_>>()
        .join("\n")
}

pub(crate) fn junit_suite(name: &str) -> TestSuite {
    TestSuite::new(xml_text(name))
}

pub(crate) fn junit_failure(kind: NonSuccessKind, details: &str) -> TestCaseStatus {
    let (mut status, details) = (TestCaseStatus::non_success(kind), xml_text(details));
    status.set_message(details.lines().next().unwrap_or_default().trim()).set_description(&details);
    status
}

pub(crate) fn junit_case(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(xml_text(name), status);
    case.set_classname(xml_text(class));
    case
}

pub(crate) fn print_junit(report: &Report) -> Result<()> {
    let xml = report.to_string()?;
    to_stdout(|out| out.write_all(xml.as_bytes()))
}
