//! Suites for `usher test`: finding them and reading them strictly.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::input::{self, Gitignore, SUITE_API_VERSION as API_VERSION, SUITE_KIND as KIND, is_suite};

/// An object written in place, or the path of a file beside the suite.
pub(super) type Source = Box<RawValue>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct SuiteFile {
    api_version: String,
    kind: String,
    kubernetes_version: Option<Version>,
    bundle: Option<Vec<Source>>,
    #[serde(default)]
    cluster: Vec<Source>,
    cases: Option<Vec<Box<RawValue>>>,
}

pub(crate) struct Suite {
    pub(super) folder: PathBuf,
    pub(super) kubernetes_version: Option<Version>,
    /// None for the folder that the suite is kept in or beside.
    pub(super) bundle: Option<Vec<Source>>,
    pub(super) cluster: Vec<Source>,
    pub(crate) cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(super) object: Source,
    pub(super) old_object: Option<Source>,
    pub(super) operation: Option<Operation>,
    pub(super) cascade: Option<Cascade>,
    pub(super) phase: Option<Phase>,
    pub(super) namespace: Option<String>,
    pub(super) user: Option<User>,
    #[serde(default)]
    pub(super) bundle: Vec<Source>,
    #[serde(default)]
    pub(super) cluster: Vec<Source>,
    pub(super) kubernetes_version: Option<Version>,
    pub(super) complete: Option<bool>,
    pub(super) now: Option<String>,
    pub(super) expect: Expectation,
}

/// A Kubernetes version. It has to be a string, since YAML reads 1.30 as 1.3.
#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(super) struct Version(pub(super) String);

impl TryFrom<serde_json::Value> for Version {
    type Error = &'static str;

    fn try_from(written: serde_json::Value) -> Result<Self, Self::Error> {
        let text = written.as_str().filter(|text| !text.is_empty());
        text.map(|text| Self(text.into())).ok_or("kubernetesVersion needs quotes, as in \"1.30\"")
    }
}

#[derive(Clone, Copy, Deserialize, serde::Serialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Operation {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Copy, Deserialize, serde::Serialize)]
pub(super) enum Cascade {
    Foreground,
    Background,
    Orphan,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Phase {
    Mutate,
    Validate,
}

#[derive(Deserialize, serde::Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct User {
    pub(super) username: String,
    #[serde(default)]
    pub(super) groups: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Expectation {
    pub(super) allowed: bool,
    pub(super) rules: Option<BTreeSet<String>>,
    pub(super) exempted: Option<BTreeSet<String>>,
    pub(super) object: Option<Source>,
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
        for file in input::files_under(path, Gitignore::Honour) {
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
    let SuiteFile { api_version, kind, kubernetes_version, bundle, cluster, cases } = decode(&only.json)?;
    ensure!(api_version == API_VERSION, "the suite's apiVersion is {api_version:?}; write {API_VERSION}");
    ensure!(kind == KIND, "the suite's kind is {kind:?}; write {KIND}");
    let mut names = HashSet::new();
    let read_case = |(index, json): (usize, Box<RawValue>)| {
        let case = decode::<Case>(json.get()).and_then(|case| {
            ensure!(names.insert(case.name.clone()), "another case is named {:?} too", case.name);
            ensure!(
                case.old_object.is_some() == (case.operation == Some(Operation::Update)),
                "give both oldObject and `operation: UPDATE`, or neither"
            );
            ensure!(
                case.cascade.is_none() || case.operation == Some(Operation::Delete),
                "cascade needs `operation: DELETE`"
            );
            ensure!(case.expect.allowed || case.expect.object.is_none(), "expect.object needs `allowed: true`");
            Ok(case)
        });
        case.with_context(|| format!("line {}", manifest.line_of(0, &format!("/cases/{index}"))))
    };
    let cases = cases.into_iter().flatten().enumerate().map(read_case).collect::<Result<Vec<_>>>()?;
    ensure!(!cases.is_empty(), "the suite has no cases");
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    Ok(Suite { folder: folder.into(), kubernetes_version, bundle, cluster, cases })
}
