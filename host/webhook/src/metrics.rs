//! Prometheus metrics.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use usher_runtime::{Error, Finding, Verdict};

use crate::routes::Route;
use crate::{Readiness, lock};

type Label = (&'static str, &'static str);

/// Keeps the number of series bounded, however many namespaces come and go.
const MAX_NAMESPACES: usize = 200;

/// What was loaded anew.
#[derive(Clone, Copy)]
pub(crate) enum Reload {
    Bundle,
    Certificate,
    Object,
    Registration,
    Status,
    Watch,
}

impl Reload {
    fn label(self) -> &'static str {
        match self {
            Self::Bundle => "bundle",
            Self::Certificate => "certificate",
            Self::Object => "object",
            Self::Registration => "registration",
            Self::Status => "status",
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
    by_namespace: Family<[(&'static str, String); 3], Counter>,
    /// The namespaces that `by_namespace` names.
    namespaces: Mutex<HashSet<String>>,
    exemption_expiry: Family<[(&'static str, String); 1], Gauge>,
    reloads: Family<[Label; 2], Counter>,
    traps: Family<[Label; 1], Counter>,
    rejected: Family<[Label; 1], Counter>,
    withheld_patches: Counter,
    refused_objects: Gauge,
    certificate_expiry: Gauge,
    /// Set from `stale_since` at each scrape.
    staleness: Family<[(&'static str, String); 1], Gauge>,
    /// By resource. None while its watch works.
    stale_since: Mutex<BTreeMap<String, Option<Instant>>>,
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
            by_namespace: Family::default(),
            namespaces: Mutex::default(),
            exemption_expiry: Family::default(),
            reloads: Family::default(),
            traps: Family::default(),
            rejected: Family::default(),
            withheld_patches: Counter::default(),
            refused_objects: Gauge::default(),
            certificate_expiry: Gauge::default(),
            staleness: Family::default(),
            stale_since: Mutex::default(),
            ready: Gauge::default(),
            readiness,
        };
        let Self {
            registry,
            latency,
            reviews,
            findings,
            by_namespace,
            exemption_expiry,
            reloads,
            traps,
            rejected,
            ready,
            withheld_patches,
            refused_objects,
            certificate_expiry,
            staleness,
            ..
        } = &mut metrics;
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
        registry.register("namespace_findings", "Findings by namespace, rule and severity", by_namespace.clone());
        registry.register(
            "exemption_expiry_timestamp_seconds",
            "When the next exemption of a Policy expires",
            exemption_expiry.clone(),
        );
        registry.register("traps", "Calls that the module did not finish, by cause", traps.clone());
        registry.register("rejected_requests", "Requests that got no review, by reason", rejected.clone());
        registry.register("ready", "1 while reviews are answered", ready.clone());
        registry.register("withheld_patches", "Patches that were only reported", withheld_patches.clone());
        registry.register(
            "refused_objects",
            "Stored Policies and presets whose latest spec is refused",
            refused_objects.clone(),
        );
        registry.register(
            "certificate_expiry_timestamp_seconds",
            "When the serving certificate expires",
            certificate_expiry.clone(),
        );
        registry.register(
            "watch_staleness_seconds",
            "For how long the watch of a resource has been failing; 0 while it works",
            staleness.clone(),
        );
        registry.register("build", "The version of usher", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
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
            let [rule, severity] = [("rule", label_value(&finding.rule)), ("severity", severity.into())];
            self.by_namespace
                .get_or_create(&[
                    ("namespace", self.namespace_label(&verdict.namespace)),
                    rule.clone(),
                    severity.clone(),
                ])
                .inc();
            self.findings.get_or_create(&[rule, severity]).inc();
        };
        verdict.findings.iter().for_each(|finding| count(finding, if finding.denies() { "deny" } else { "warn" }));
        verdict.exempted.iter().for_each(|waived| count(&waived.finding, "exempted"));
    }

    /// The first namespaces with a finding keep their names, and the rest share one that no namespace can have.
    fn namespace_label(&self, namespace: &str) -> String {
        let (name, mut known) = (label_value(namespace), lock(&self.namespaces));
        if known.len() < MAX_NAMESPACES {
            known.insert(name.clone());
        }
        if known.contains(&name) { name } else { "(other)".into() }
    }

    pub(crate) fn allowed_validations(&self) -> u64 {
        self.reviews
            .get(&[("route", Route::Validate.label()), ("verdict", "allowed")])
            .map_or(0, |counter| counter.get())
    }

    /// By the name of its Policy.
    pub(crate) fn set_exemption_expiry(&self, next: &BTreeMap<String, jiff::Timestamp>) {
        self.exemption_expiry.clear();
        next.iter().for_each(|(policy, end)| {
            _ = self.exemption_expiry.get_or_create(&[("policy", label_value(policy))]).set(end.as_second())
        });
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

    pub(crate) fn count_withheld_patch(&self) {
        self.withheld_patches.inc();
    }

    pub(crate) fn set_refused_objects(&self, count: usize) {
        self.refused_objects.set(count.try_into().unwrap_or(i64::MAX));
    }

    pub(crate) fn set_certificate_expiry(&self, time: jiff::Timestamp) {
        self.certificate_expiry.set(time.as_second());
    }

    pub(crate) fn set_stale_since(&self, resource: &str, since: Option<Instant>) {
        lock(&self.stale_since).insert(label_value(resource), since);
    }

    pub(crate) fn encode(&self) -> String {
        for (resource, since) in &*lock(&self.stale_since) {
            // Rounded up, so that 0 always means that the watch works.
            let seconds = since.map_or(0, |since| since.elapsed().as_secs_f64().ceil() as i64);
            self.staleness.get_or_create(&[("resource", resource.clone())]).set(seconds);
        }
        self.ready.set(self.readiness.is_ready().into());
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}

/// The encoder escapes nothing, and another module could call its rules and resources anything.
fn label_value(text: &str) -> String {
    text.chars().filter(|letter| letter.is_ascii_alphanumeric() || "-.".contains(*letter)).take(64).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixtures::denying;

    #[test]
    fn only_so_many_namespaces_get_series_of_their_own() {
        let metrics = Metrics::default();
        for index in (0..MAX_NAMESPACES + 50).chain([0]) {
            metrics.count_review(
                Route::Validate,
                &Verdict { namespace: format!("n{index}"), ..denying() },
                Duration::ZERO,
            );
        }
        let text = metrics.encode();
        assert_eq!(text.matches("usher_namespace_findings_total{").count(), MAX_NAMESPACES + 1);
        assert!(
            text.contains(r#"{namespace="n0",rule="some-rule",severity="deny"} 2"#)
                && text.contains(r#"{namespace="(other)",rule="some-rule",severity="deny"} 50"#)
        );
    }
}
