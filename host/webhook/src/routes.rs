//! From an HTTP request to its response.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use bytes::Bytes;
use http::header::{CONNECTION, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Incoming};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;
use usher_runtime::{Error, Phase, Verdict};

use crate::paced::REQUEST_TIME;
use crate::{Judge, Metrics, Settings, admission_review, log};

/// The API server takes 3 MiB for an object. A review holds two, and JSON can double protobuf.
const LARGEST_BODY: usize = 16 << 20;

/// For all bodies being held at once.
const BODY_BUDGET: usize = 8 * LARGEST_BODY;

/// A request that gets no review: the status, the reason in the metrics, and the text.
struct Rejection(StatusCode, &'static str, String);

fn overloaded() -> Rejection {
    Rejection(StatusCode::TOO_MANY_REQUESTS, "overload", "usher is overloaded; retry".into())
}

fn too_large() -> Rejection {
    Rejection(StatusCode::PAYLOAD_TOO_LARGE, "size", format!("a review may have up to {} MiB", LARGEST_BODY >> 20))
}

pub(crate) struct Routes<J> {
    pub(crate) settings: Settings,
    pub(crate) metrics: Arc<Metrics>,
    judge: J,
    reviews: Semaphore,
    body_bytes: Semaphore,
    is_draining: AtomicBool,
}

fn response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn plain(status: StatusCode, text: impl Into<Bytes>) -> Response<Full<Bytes>> {
    response(status, "text/plain; charset=utf-8", text)
}

impl<J: Judge> Routes<J> {
    pub(crate) fn new(settings: Settings, judge: J, metrics: Arc<Metrics>) -> Self {
        let reviews = Semaphore::new(settings.most_reviews.min(Semaphore::MAX_PERMITS));
        Self {
            settings,
            metrics,
            judge,
            reviews,
            body_bytes: Semaphore::new(BODY_BUDGET),
            is_draining: AtomicBool::new(false),
        }
    }

    pub(crate) fn start_draining(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    pub(crate) async fn respond(
        &self,
        request: Request<Incoming>,
        has_certificate: bool,
    ) -> Result<Response<Full<Bytes>>, Infallible> {
        let is_draining = || self.is_draining.load(Ordering::Relaxed);
        let mut response = match (request.method(), request.uri().path()) {
            (&Method::POST, "/mutate") => self.review(request, "mutate", Phase::Mutate, has_certificate).await,
            (&Method::POST, "/validate") => self.review(request, "validate", Phase::Validate, has_certificate).await,
            (&Method::GET, "/readyz") if is_draining() || !self.metrics.is_ready() => {
                plain(StatusCode::SERVICE_UNAVAILABLE, "not ready\n")
            }
            (&Method::GET, "/healthz" | "/readyz") => plain(StatusCode::OK, "ok\n"),
            (&Method::GET, "/metrics") => response(
                StatusCode::OK,
                "application/openmetrics-text; version=1.0.0; charset=utf-8",
                self.metrics.encode(),
            ),
            (_, "/mutate" | "/validate" | "/healthz" | "/readyz" | "/metrics") => {
                plain(StatusCode::METHOD_NOT_ALLOWED, "method not allowed\n")
            }
            _ => plain(StatusCode::NOT_FOUND, "the routes are /mutate, /validate, /healthz, /readyz and /metrics\n"),
        };
        if is_draining() {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response)
    }

    async fn review(
        &self,
        request: Request<Incoming>,
        route: &'static str,
        phase: Phase,
        has_certificate: bool,
    ) -> Response<Full<Bytes>> {
        match self.verdict(request.into_body(), route, phase, has_certificate).await {
            Ok(verdict) => response(StatusCode::OK, "application/json", admission_review(&verdict)),
            Err(Rejection(status, reason, text)) => {
                self.metrics.count_rejection(reason);
                let mut response = plain(status, text + "\n");
                if status == StatusCode::TOO_MANY_REQUESTS {
                    response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
                }
                response
            }
        }
    }

    async fn verdict(
        &self,
        body: Incoming,
        route: &'static str,
        phase: Phase,
        has_certificate: bool,
    ) -> Result<Verdict, Rejection> {
        if self.settings.tls.client_ca.is_some() && !has_certificate {
            return Err(Rejection(StatusCode::FORBIDDEN, "certificate", "a client certificate is required".into()));
        }
        if !self.metrics.is_ready() {
            return Err(Rejection(
                StatusCode::SERVICE_UNAVAILABLE,
                "not-ready",
                "usher has not read the cluster yet; retry".into(),
            ));
        }
        let slow = || Rejection(StatusCode::REQUEST_TIMEOUT, "slow", "the request did not arrive in time".into());
        let (review, _bytes) = timeout(REQUEST_TIME, self.read(body)).await.map_err(|_| slow())??;
        // Taken only now, so that slow senders cannot use up the places.
        let _place = self.reviews.try_acquire().map_err(|_| overloaded())?;
        let started = Instant::now();
        let mut verdict = self.judge.judge(&review, phase).await.map_err(|error| self.failure(&error))?;
        self.metrics.count_review(route, &verdict, started.elapsed());
        if !verdict.allowed {
            log_denial(&review, &verdict, self.settings.audit);
        }
        if let Some(denials) = verdict.message.take_if(|_| self.settings.audit) {
            verdict.allowed = true;
            verdict.warnings.extend(denials.lines().map(|line| format!("would be denied: {line}")));
        }
        // From these namespaces only presets are sent here.
        if phase == Phase::Validate && self.settings.excluded_namespaces.contains(&verdict.namespace) {
            verdict.warnings.push(format!(
                "the webhook leaves out the pods of namespace {}, so no preset reaches them",
                verdict.namespace
            ));
        }
        Ok(verdict)
    }

    /// The body, and its share of the budget.
    async fn read(&self, mut body: Incoming) -> Result<(Vec<u8>, SemaphorePermit<'_>), Rejection> {
        let announced = usize::try_from(body.size_hint().lower())
            .ok()
            .filter(|&size| size <= LARGEST_BODY)
            .ok_or_else(too_large)?;
        let (mut bytes, mut share) = (
            Vec::with_capacity(announced.min(1 << 16)),
            self.body_bytes.try_acquire_many(0).map_err(|_| overloaded())?,
        );
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| Rejection(StatusCode::BAD_REQUEST, "broken", "the body broke off".into()))?;
            let Some(data) = frame.data_ref() else { continue };
            if bytes.len() + data.len() > LARGEST_BODY {
                return Err(too_large());
            }
            share.merge(self.body_bytes.try_acquire_many(data.len() as u32).map_err(|_| overloaded())?);
            bytes.extend_from_slice(data);
        }
        Ok((bytes, share))
    }

    /// An HTTP error, not a denial, so that the webhook's failurePolicy decides.
    fn failure(&self, error: &Error) -> Rejection {
        if let Error::Failed(failure) = error {
            return Rejection(StatusCode::BAD_REQUEST, "malformed", failure.message.clone());
        }
        self.metrics.count_trap(error);
        log("error", "the module gave no verdict", json!({"cause": error.to_string()}));
        Rejection(StatusCode::INTERNAL_SERVER_ERROR, "module", error.to_string())
    }
}

fn log_denial(review: &[u8], verdict: &Verdict, is_audit: bool) {
    let review: Value = serde_json::from_slice(review).unwrap_or_default();
    let request = &review["request"];
    let denials: Value = verdict
        .findings
        .iter()
        .filter(|finding| finding.denies())
        .map(|finding| json!({"rule": finding.rule, "path": finding.path}))
        .collect();
    let fields = json!({
        "uid": verdict.uid,
        "operation": request["operation"].as_str(),
        "kind": request["kind"]["kind"].as_str(),
        "namespace": verdict.namespace,
        "name": request["name"].as_str().or(request["object"]["metadata"]["generateName"].as_str()),
        "user": request["userInfo"]["username"].as_str(),
        "dryRun": request["dryRun"] == true,
        "findings": denials,
    });
    log("warn", if is_audit { "would be denied" } else { "denied" }, fields);
}
