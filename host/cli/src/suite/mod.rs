//! Suites for `usher test`: finding them and reading them strictly.

mod run;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use usher_manifest::Object;

pub(crate) use run::{Mismatch, Runner};

use crate::input;

const API_VERSION: &str = "usher.dev/v1alpha1";
const KIND: &str = "Suite";

/// An object written in place, or the path of a file beside the suite.
type Source = Box<RawValue>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    api_version: String,
    kind: String,
    bundle: Option<Vec<Source>>,
    #[serde(default)]
    cluster: Vec<Source>,
    cases: Option<Vec<Box<RawValue>>>,
}

pub(crate) struct Suite {
    folder: PathBuf,
    /// None for the folder that the suite is kept in or beside.
    bundle: Option<Vec<Source>>,
    cluster: Vec<Source>,
    pub(crate) cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Case {
    pub(crate) name: String,
    object: Source,
    old_object: Option<Source>,
    operation: Option<Operation>,
    cascade: Option<Cascade>,
    phase: Option<Phase>,
    namespace: Option<String>,
    user: Option<User>,
    #[serde(default)]
    bundle: Vec<Source>,
    #[serde(default)]
    cluster: Vec<Source>,
    complete: Option<bool>,
    expect: Expectation,
}

#[derive(Clone, Copy, Deserialize, serde::Serialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
enum Operation {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Copy, Deserialize, serde::Serialize)]
enum Cascade {
    Foreground,
    Background,
    Orphan,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Phase {
    Mutate,
    Validate,
}

#[derive(Deserialize, serde::Serialize)]
#[serde(deny_unknown_fields)]
struct User {
    username: String,
    #[serde(default)]
    groups: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expectation {
    allowed: bool,
    rules: Option<BTreeSet<String>>,
    exempted: Option<BTreeSet<String>>,
    object: Option<Source>,
}

pub(crate) fn is_suite(object: &Object) -> bool {
    object.kind == KIND && object.api_version == API_VERSION
}

/// Named files, and in folders whatever is named or reads as a suite.
///
/// The name counts too, so that a suite with a broken header fails instead of dropping out.
pub(crate) fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut suites = Vec::new();
    for path in paths {
        if !path.is_dir() {
            suites.push(path.clone());
            continue;
        }
        for file in input::files_under(path, true) {
            let file = file.map_err(|problem| anyhow!("{}: {}", problem.file, problem.message))?;
            let is_named_so = file
                .file_stem()
                .and_then(|stem| stem.to_str())
                .is_some_and(|stem| stem == "suite" || stem.ends_with(".suite"));
            let manifest = input::manifest_at(&file).with_context(|| format!("cannot read {}", file.display()))?;
            let says_so = || manifest.text().lines().any(|line| line.trim_ascii_end() == "kind: Suite");
            if is_named_so || says_so() || manifest.objects().iter().any(is_suite) {
                suites.push(file);
            }
        }
    }
    Ok(suites)
}

/// The position in serde's message is in JSON that the user never saw.
fn decode<'j, T: Deserialize<'j>>(json: &'j str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|error| anyhow!("{}", error.to_string().split(" at line ").next().unwrap_or_default()))
}

pub(crate) fn read(file: &Path) -> Result<Suite> {
    let manifest = input::manifest_at(file).context("cannot read it")?;
    // A duplicate key would silently drop an expectation, so a warning fails too.
    if let Some(diagnostic) = manifest.diagnostics().first() {
        bail!("line {}: {}", diagnostic.line, diagnostic.problem);
    }
    let [only] = manifest.objects() else { bail!("a suite is one document of kind {KIND}, with at least one case") };
    let Written { api_version, kind, bundle, cluster, cases } = decode(&only.json)?;
    ensure!(api_version == API_VERSION && kind == KIND, "a suite has apiVersion {API_VERSION} and kind {KIND}");
    let mut names = HashSet::new();
    let read_case = |(index, json): (usize, Box<RawValue>)| {
        let case = decode::<Case>(json.get()).and_then(|case| {
            ensure!(names.insert(case.name.clone()), "another case is named {:?} too", case.name);
            ensure!(
                case.old_object.is_some() == (case.operation == Some(Operation::Update)),
                "oldObject and `operation: UPDATE` go together"
            );
            ensure!(
                case.cascade.is_none() || case.operation == Some(Operation::Delete),
                "cascade needs `operation: DELETE`"
            );
            ensure!(case.expect.allowed || case.expect.object.is_none(), "a denied case has no object to expect");
            Ok(case)
        });
        case.with_context(|| format!("line {}", manifest.line_of(0, &format!("/cases/{index}"))))
    };
    let cases = cases.into_iter().flatten().enumerate().map(read_case).collect::<Result<Vec<_>>>()?;
    ensure!(!cases.is_empty(), "the suite has no cases");
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    Ok(Suite { folder: folder.into(), bundle, cluster, cases })
}
