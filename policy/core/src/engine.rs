//! The functions of the WIT interface.

use crate::api::{
    Failure, Footprint, LoadReport, ObjectKey, Options, Origin, Outcome, Phase, PlaceOptions, Placements, Preview,
    Propagation, RuleInfo,
};
use crate::json::{self, Arena, FieldPath};
use crate::ownership::preview;
use crate::review::{Request, decide};
use crate::rule::Report;
use crate::sort::sort_by;
use crate::store::facts::Facts;
use crate::store::{BUNDLE_INVALID, Store};
use crate::{footprint, placement, registry, selector};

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
        (0..).zip(objects.iter().map(AsRef::as_ref)).filter_map(load).collect()
    }

    /// Forgets one object.
    pub fn remove(&mut self, origin: Origin, key: &ObjectKey) {
        self.store.remove(origin, key);
    }

    /// Judges an AdmissionReview, or its bare `request`.
    pub fn review(&mut self, request: &[u8], phase: Phase, options: &Options) -> Result<Outcome, Failure> {
        self.arena.reset();
        let request = Request::from_admission(json::parse(&self.arena, request)?, phase)?;
        Ok(decide(request, &Facts::new(&self.store, &self.arena, options), options))
    }

    /// Judges a manifest as if it were created.
    pub fn check(&mut self, object: &[u8], namespace: &str, options: &Options) -> Result<Outcome, Failure> {
        self.arena.reset();
        let request =
            Request::from_manifest(json::parse(&self.arena, object)?, namespace, options.fragment, &self.store)?;
        Ok(decide(request, &Facts::new(&self.store, &self.arena, options), options))
    }

    /// The positions of the objects whose labels match a query.
    pub fn select(&mut self, query: &str, objects: &[impl AsRef<[u8]>]) -> Result<Vec<u32>, Failure> {
        let selector =
            selector::query::parse(query).map_err(|error| Failure::input(format!("bad query {query:?}: {error}")))?;
        let mut matches = Vec::new();
        for (index, bytes) in (0..).zip(objects) {
            self.arena.reset();
            if selector.matches(&json::parse(&self.arena, bytes.as_ref())?.at(&["metadata", "labels"])) {
                matches.push(index);
            }
        }
        Ok(matches)
    }

    /// Tells where the pods of some manifests can land.
    pub fn place(&mut self, manifests: &[impl AsRef<[u8]>], options: &PlaceOptions) -> Result<Placements, Failure> {
        self.arena.reset();
        let manifests =
            manifests.iter().map(|bytes| json::parse(&self.arena, bytes.as_ref())).collect::<Result<Vec<_>, _>>()?;
        placement::place(
            &Facts::new(&self.store, &self.arena, &Options::offline(options.complete)),
            &manifests,
            options,
        )
    }

    /// Foretells a delete of `KIND/NAME` among the loaded objects.
    pub fn preview_delete(
        &self,
        target: &str,
        namespace: &str,
        policy: Option<Propagation>,
        complete: bool,
    ) -> Result<Preview, Failure> {
        preview::preview_delete(
            &Facts::new(&self.store, &self.arena, &Options::offline(complete)),
            target,
            namespace,
            policy,
        )
    }

    /// Foretells the end of a delete that is under way.
    pub fn explain_terminating(&self, target: &str, namespace: &str, complete: bool) -> Result<Preview, Failure> {
        preview::explain_terminating(
            &Facts::new(&self.store, &self.arena, &Options::offline(complete)),
            target,
            namespace,
        )
    }

    /// What to register a webhook for.
    pub fn webhook_footprint(&self, excluded: &[String]) -> Result<Footprint, Failure> {
        footprint::of(&self.store, excluded)
    }

    /// Every rule, in the order of their ids.
    pub fn rules() -> Vec<RuleInfo> {
        let mut rules: Vec<_> = registry::rules().map(|rule| rule.info()).collect();
        sort_by(&mut rules, |a, b| a.id.cmp(&b.id));
        rules.dedup();
        rules
    }
}
