//! Tells a manifest, even a broken one, from the other files of a repository.

use std::path::Path;

use usher_manifest::{Manifest, Object, Severity};

use super::kustomization;
use super::paths::folder_as_argument;
use super::problem::Problem;
use super::walk::Purpose;

pub(crate) const SUITE_API_VERSION: &str = "usher.dev/v1alpha1";
pub(crate) const SUITE_KIND: &str = "Suite";

const API_VERSION: &str = "apiVersion";
const CHART_FILE: &str = "Chart.yaml";

/// What a file's name and place alone say, if it is to be left out.
pub(super) fn skipped_by_name(file: &Path, purpose: Purpose) -> Option<Problem> {
    let name = file.file_name()?.to_str()?;
    let mut folders = file.ancestors().skip(1);
    let why = if kustomization::is_named_so(file) {
        match purpose {
            Purpose::Cluster => "--cluster ignores a kustomization's namespace and patches; pass its output instead",
            _ => "it is a kustomization",
        }
    } else if purpose == Purpose::Bundle {
        return None;
    } else if name == CHART_FILE {
        if purpose.is_for_checking() && renders_on_its_own(file) {
            let command =
                format!("helm template {} -n NAMESPACE | usher check -n NAMESPACE -", folder_as_argument(file));
            let message = format!("usher does not render charts. Run `{command}`, and add your bundle with -b");
            return Some(Problem::unread(file.display(), None, message));
        }
        "it describes a Helm chart"
    } else if name.contains("values") && file.with_file_name(CHART_FILE).exists() {
        "it holds a chart's values"
    } else if folders.any(|folder| is_in_chart_as(folder, "templates")) {
        "it is a chart's template; check the output of `helm template`"
    } else {
        return None;
    };
    Some(Problem::skipped(file, why))
}

fn is_in_chart_as(folder: &Path, name: &str) -> bool {
    folder.ends_with(name) && folder.with_file_name(CHART_FILE).exists()
}

/// A subchart is rendered with its parent, and a library chart not at all.
fn renders_on_its_own(chart_file: &Path) -> bool {
    let json = std::fs::read(chart_file).ok().and_then(|bytes| usher_manifest::to_json(&bytes).ok());
    let chart: serde_json::Value = json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    let is_subchart = chart_file.ancestors().nth(2).is_some_and(|folder| is_in_chart_as(folder, "charts"));
    let has_objects = chart_file.with_file_name("templates").is_dir() || chart["dependencies"].is_array();
    has_objects && !is_subchart && chart["type"] != "library"
}

pub(crate) fn is_suite(object: &Object) -> bool {
    object.kind == SUITE_KIND && object.api_version == SUITE_API_VERSION
}

/// What a file's contents say. A file that is meant as a manifest and fails is an error instead.
pub(super) fn why_no_manifest(manifest: &Manifest, purpose: Purpose) -> Option<&'static str> {
    // A bundle that lost a broken file would be a gate that is silently open.
    let is_meant_as_one = || purpose == Purpose::Bundle || looks_like_a_manifest(manifest.text());
    let has_errors = manifest.diagnostics().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    // Other tools have a `kind` too, in lower case.
    let is_foreign = |object: &Object| object.api_version.is_empty() && !object.kind.starts_with(char::is_uppercase);
    match manifest.objects() {
        [] if !has_errors => Some("it holds no objects"),
        [only] if is_suite(only) && !has_errors => Some("it is a suite for `usher test`"),
        objects if objects.iter().all(is_foreign) && !is_meant_as_one() => Some("it is no Kubernetes manifest"),
        _ => None,
    }
}

/// Whether the text holds no document at all. An empty List is one.
pub(super) fn has_only_comments(text: &str) -> bool {
    text.lines().map(|line| line.trim_start_matches("---").trim()).all(|line| line.is_empty() || line.starts_with('#'))
}

fn looks_like_a_manifest(text: &str) -> bool {
    // Without its zero bytes, UTF-16 that lacks a byte order mark reads as ASCII.
    let start = text[..text.floor_char_boundary(1 << 16)].replace(['\0', '\u{FFFD}'], "");
    has_api_version_in_braces(&start) || has_type_at_top(&start) || has_type_at_top(text)
}

/// Kubernetes' versions start with a letter, as `v1` and `apps/v1` do. Grafana has an `apiVersion: 1`.
fn is_api_version(value: &str) -> bool {
    !value.starts_with(|first: char| first.is_ascii_digit())
}

fn has_api_version_in_braces(text: &str) -> bool {
    text.match_indices("apiVersion").any(|(at, key)| {
        let before = text[..at].strip_suffix(['"', '\'']).unwrap_or(&text[..at]);
        let value = text[at + key.len()..].trim_start_matches(['"', '\'', ':', ' ']);
        (text[..at].ends_with('"') || before.trim_ascii_end().ends_with(['{', ','])) && is_api_version(value)
    })
}

/// Whether a document has `apiVersion`, or a `kind` in upper case, no deeper than its first key.
fn has_type_at_top(text: &str) -> bool {
    let mut top_column = None;
    text.split(['\n', '\r']).any(|line| {
        if line.trim_start().starts_with("---") {
            top_column = None;
        }
        // The dash makes a list of objects count, which kubectl refuses.
        let content = line.trim_start_matches(|letter: char| letter.is_whitespace() || "-\u{FEFF}".contains(letter));
        let Some((key, value)) = content.split_once(':').or_else(|| content.split_at_checked(API_VERSION.len())) else {
            return false;
        };
        let [key, value] = [key, value].map(|word| word.trim().trim_matches(['"', '\'']));
        let is_key =
            content.contains(':') && key.chars().all(|letter| letter.is_alphanumeric() || "_-./".contains(letter));
        if !is_key && key != API_VERSION {
            return false;
        }
        let column = line[..line.len() - content.len()].chars().count();
        let is_type = key.eq_ignore_ascii_case(API_VERSION) && is_api_version(value)
            || key == "kind" && value.starts_with(char::is_uppercase);
        column <= *top_column.get_or_insert(column) && is_type
    })
}
