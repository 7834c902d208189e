//! Findings for CI systems: SARIF, JUnit and GitHub's workflow commands.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus};

use super::text::Inert;
use super::to_stdout;

/// XML 1.0 has no way to write these, not even escaped.
fn xml_text(text: &str) -> String {
    text.lines()
        .map(|line| Inert(line).to_string().replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}"))
        .collect::<Vec<_>>()
        .join("\n")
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
