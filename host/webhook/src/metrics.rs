//! Prometheus metrics.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use usher_runtime::{Error, Finding, Verdict};

use crate::Readiness;
use crate::routes::Route;

type Label = (&'static str, &'static str);

/// What was loaded anew.
#[derive(Clone, Copy)]
pub(crate) enum Reload {
    Bundle,
    Certificate,
    Object,
    Watch,
}

impl Reload {
    fn label(self) -> &'static str {
        match self {
            Self::Bundle => "bundle",
            Self::Certificate => "certificate",
            Self::Object => "object",
            Self::Watch => "watch",
        }
    }
}

/// What the server and the reloader count.
pub struct Metrics {
    registry: Registry,
    latency: Family<[Label; 1], Histogram, fn() -> Histogram>,
    reviews: Family<[Label; 2], Counter>,
    findings: Family<[(&'static str, String); 2], Counter>,
    reloads: Family<[Label; 2], Counter>,
    traps: Family<[Label; 1], Counter>,
    rejected: Family<[Label; 1], Counter>,
    /// Set from `readiness` at each scrape.
    ready: Gauge,
    readiness: Readiness,
}

impl Default for Metrics {
    fn default() -> Self {
        Self::new(Readiness::default())
    }
}

impl Metrics {
    /// The metrics of a replica with this readiness.
    pub fn new(readiness: Readiness) -> Self {
        let buckets: fn() -> Histogram = || Histogram::new(exponential_buckets(0.000_025, 2.0, 18));
        let mut metrics = Self {
            registry: Registry::with_prefix("usher"),
            latency: Family::new_with_constructor(buckets),
            reviews: Family::default(),
            findings: Family::default(),
            reloads: Family::default(),
            traps: Family::default(),
            rejected: Family::default(),
            ready: Gauge::default(),
            readiness,
        };
        let Self { registry, latency, reviews, findings, reloads, traps, rejected, ready, .. } = &mut metrics;
        registry.register("review_duration_seconds", "From a whole request to its answer, by route", latency.clone());
        registry.register(
            "reviews",
            "Reviews by route and verdict; in audit mode a denial counts as one",
            reviews.clone(),
        );
        registry.register("findings", "Findings by rule and severity", findings.clone());
        registry.register(
            "reloads",
            "Reloads of the bundle, the certificate and watched objects, by result",
            reloads.clone(),
        );
        registry.register("traps", "Calls that the module did not finish, by cause", traps.clone());
        registry.register("rejected_requests", "Requests that got no review, by reason", rejected.clone());
        registry.register("ready", "1 once everything is loaded", ready.clone());
        metrics
    }

    /// The readiness that `usher_ready` reports.
    pub fn readiness(&self) -> &Readiness {
        &self.readiness
    }

    /// Short for [`Readiness::set_ready`] on [`Metrics::readiness`].
    pub fn set_ready(&self) {
        self.readiness.set_ready();
    }

    pub(crate) fn count_review(&self, route: Route, verdict: &Verdict, took: Duration) {
        let route = route.label();
        self.latency.get_or_create(&[("route", route)]).observe(took.as_secs_f64());
        self.reviews
            .get_or_create(&[("route", route), ("verdict", if verdict.allowed { "allowed" } else { "denied" })])
            .inc();
        let count = |finding: &Finding, severity: &str| {
            // The encoder escapes nothing, and another module could call its rules anything.
            let rule = finding
                .rule
                .chars()
                .filter(|letter| letter.is_ascii_alphanumeric() || *letter == '-')
                .take(64)
                .collect();
            self.findings.get_or_create(&[("rule", rule), ("severity", severity.into())]).inc();
        };
        verdict.findings.iter().for_each(|finding| count(finding, if finding.denies() { "deny" } else { "warn" }));
        verdict.exempted.iter().for_each(|waived| count(&waived.finding, "exempted"));
    }

    pub(crate) fn count_trap(&self, error: &Error) {
        let cause = match error {
            Error::TimedOut(_) => "time",
            Error::OutOfMemory(_) => "memory",
            _ => "trap",
        };
        self.traps.get_or_create(&[("cause", cause)]).inc();
    }

    pub(crate) fn count_reload(&self, what: Reload) {
        self.reloads.get_or_create(&[("what", what.label()), ("result", "ok")]).inc();
    }

    pub(crate) fn count_failed_reload(&self, what: Reload) {
        self.reloads.get_or_create(&[("what", what.label()), ("result", "failed")]).inc();
    }

    pub(crate) fn count_rejection(&self, reason: &'static str) {
        self.rejected.get_or_create(&[("reason", reason)]).inc();
    }

    pub(crate) fn encode(&self) -> String {
        self.ready.set(self.readiness.is_ready().into());
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
