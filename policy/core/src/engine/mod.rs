//! The functions of the WIT interfaces, and all that is put together from the subjects' parts.

mod admit;
mod answers;
pub(crate) mod audit;
pub(crate) mod footprint;
pub mod kubewarden;
mod overridden;
mod pipeline;
mod policy;
mod presets;
mod ratcheting;
mod reading;
mod registry;
mod request;
mod requirements;
mod scheduling;
mod store;
mod unchecked;
mod verdict;

use crate::collections::Order;
use crate::engine::answers::GivenAnswers;
use crate::engine::footprint::Footprint;
use crate::engine::store::{BUNDLE_INVALID, Role, Store};
use crate::forecasts::delete;
use crate::forecasts::delete::api::{DeleteOptions, DeletePreview, Preview};
use crate::framework::api::{Failure, Knowledge, LoadReport, ObjectKey, Options, Origin, Outcome, Phase, RuleInfo};
use crate::framework::facts::Facts;
use crate::framework::report::Report;
use crate::framework::requirements::api::{AdmissionRequirements, GroupKind, HostSetup, Purpose, Reading};
use crate::json::{self, Arena, FieldPath, Json};
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::owners::Propagation;
use crate::kubernetes::selector;

/// The loaded objects, and the calls that judge by them. `wit/policy.wit` has the contract of each.
#[derive(Default)]
pub struct Engine {
    store: Store,
    /// Kept between calls, so that a warm instance does not allocate for parsing.
    arena: Arena,
}

impl Engine {
    /// Adds or replaces objects, and reports on those that have findings.
    pub fn load(&mut self, origin: Origin, namespace: &str, objects: &[impl AsRef<[u8]>]) -> Vec<LoadReport> {
        let load = |(index, bytes): (u32, &[u8])| {
            self.arena.reset();
            let report = Report::default();
            match json::parse(&self.arena, bytes) {
                Ok(object) => self.store.load(origin, namespace, object, &report),
                Err(error) => {
                    report.add(&BUNDLE_INVALID, FieldPath::default(), error.to_string(), "give each object as JSON")
                }
            }
            let findings = report.into_findings();
            (!findings.is_empty()).then_some(LoadReport { index, findings })
        };
        let reports = (0..).zip(objects.iter().map(AsRef::as_ref)).filter_map(load).collect();
        self.store.end_batch();
        reports
    }

    /// Forgets one object.
    pub fn remove(&mut self, origin: Origin, key: &ObjectKey) {
        self.store.remove(origin, key);
    }

    /// Judges an AdmissionReview, or its bare `request`.
    pub fn review(&mut self, request: &[u8], phase: Phase, options: &Options) -> Result<Outcome, Failure> {
        self.arena.reset();
        let answers = GivenAnswers::new(&options.facts);
        let facts = self.facts(options.knowledge, &answers);
        let request = request::from_admission(json::parse(&self.arena, request)?, phase)?;
        Ok(answers.outcome(pipeline::decide(request, &facts, options)))
    }

    /// Judges a manifest as if it were created.
    pub fn check(&mut self, object: &[u8], namespace: &str, options: &Options) -> Result<Outcome, Failure> {
        self.arena.reset();
        let answers = GivenAnswers::new(&options.facts);
        let facts = self.facts(options.knowledge, &answers);
        let request = request::from_manifest(json::parse(&self.arena, object)?, namespace, options, facts.objects())?;
        Ok(answers.outcome(pipeline::decide(request, &facts, options)))
    }

    /// The positions of the objects whose labels match a query.
    pub fn select(&mut self, query: &str, objects: &[impl AsRef<[u8]>]) -> Result<Vec<u32>, Failure> {
        let selector =
            selector::query::parse(query).map_err(|error| Failure::input(format!("bad query {query:?}: {error}")))?;
        let mut matches = Vec::new();
        for (index, bytes) in (0..).zip(objects) {
            self.arena.reset();
            let object = json::parse(&self.arena, bytes.as_ref())?;
            if selector.matches(&object.at(&["metadata", "labels"])) && !is_cluster_info(object) {
                matches.push(index);
            }
        }
        Ok(matches)
    }

    /// Foretells a delete of `KIND/NAME` among the loaded objects.
    pub fn preview_delete(
        &self,
        target: &str,
        namespace: &str,
        policy: Option<Propagation>,
        complete: bool,
    ) -> Result<Preview, Failure> {
        let options = DeleteOptions {
            targets: vec![target.into()],
            namespace: namespace.into(),
            policy,
            complete,
            ..DeleteOptions::default()
        };
        self.preview_deletes(&options).map(|played| played.preview)
    }

    /// Foretells the end of a delete that is under way.
    pub fn explain_terminating(&self, target: &str, namespace: &str, complete: bool) -> Result<Preview, Failure> {
        let options = DeleteOptions {
            targets: vec![target.into()],
            namespace: namespace.into(),
            why: true,
            complete,
            ..DeleteOptions::default()
        };
        self.preview_deletes(&options).map(|played| played.preview)
    }

    /// Foretells several deletes at once, and the data that they cost.
    pub fn preview_deletes(&self, options: &DeleteOptions) -> Result<DeletePreview, Failure> {
        delete::preview(&self.facts(Options::offline(options.complete).knowledge, &GivenAnswers::new(&[])), options)
    }

    /// What to register a webhook for.
    pub fn webhook_footprint(&self, excluded: &[String]) -> Result<Footprint, Failure> {
        footprint::of(&self.store.loaded, excluded)
    }

    /// What admission needs from a host under the loaded objects.
    pub fn admission_requirements(&self, setup: &HostSetup) -> Result<AdmissionRequirements, Failure> {
        requirements::admission(&self.store.loaded, setup)
    }

    /// What a host has to read from a cluster, and what it may keep of it.
    pub fn reads(&self, purpose: Purpose) -> Reading {
        reading::for_purpose(purpose, &self.store.loaded.policies)
    }

    /// The kinds that [`Engine::load`] takes from the manifests under review.
    pub fn manifest_kinds() -> Vec<GroupKind> {
        store::manifest_kinds()
    }

    /// The rule for what could not be checked, with its level in a namespace.
    pub fn unchecked_rule(&self, namespace: &str) -> RuleInfo {
        unchecked::rule_in(&self.facts(Knowledge::Partial, &GivenAnswers::new(&[])), namespace)
    }

    /// Every rule, in the order of their ids.
    pub fn rules() -> Vec<RuleInfo> {
        let mut rules: Vec<_> = registry::rules().map(|rule| rule.info()).collect();
        rules.order_by(|a, b| a.id.cmp(&b.id));
        rules.dedup();
        rules
    }

    fn facts<'a>(&'a self, knowledge: Knowledge, answers: &'a GivenAnswers<'_>) -> Facts<'a> {
        Facts { loaded: &self.store.loaded, knowledge, arena: &self.arena, answers }
    }
}

/// It describes a snapshot, and is no object of the cluster.
fn is_cluster_info(object: Json<'_>) -> bool {
    let group = split_api_version(object.get("apiVersion").text()).0;
    matches!(Role::of(group, object.get("kind").text()), Role::ClusterInfo)
}
