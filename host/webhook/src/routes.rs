//! From an HTTP request to its response.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use bytes::Bytes;
use http::header::{CONNECTION, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::Full;
use hyper::body::Incoming;
use tokio::sync::Semaphore;
use usher_runtime::{Error, Phase, Verdict};

use crate::body::BodyReader;
use crate::denial_log::{WarningLog, log_denial, log_withheld_patch};
use crate::rejection::Rejection;
use crate::report_only::{judge_as_if_patched, withhold_patch};
use crate::{Judge, Metrics, Readiness, Settings, admission_review};

/// A route that takes reviews.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    Mutate,
    Validate,
}

impl Route {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Mutate => "mutate",
            Self::Validate => "validate",
        }
    }

    fn phase(self) -> Phase {
        match self {
            Self::Mutate => Phase::Mutate,
            Self::Validate => Phase::Validate,
        }
    }
}

/// Whether the peer showed a certificate from the client authority.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Client {
    Authenticated,
    Anonymous,
}

pub(crate) struct Routes<J> {
    pub(crate) settings: Settings,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) is_report_only: bool,
    readiness: Readiness,
    judge: J,
    review_slots: Semaphore,
    bodies: BodyReader,
    warnings: WarningLog,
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
        Self {
            review_slots: Semaphore::new(settings.most_reviews.min(Semaphore::MAX_PERMITS)),
            readiness: metrics.readiness().clone(),
            settings,
            metrics,
            is_report_only: false,
            judge,
            bodies: BodyReader::new(),
            warnings: WarningLog::default(),
            is_draining: AtomicBool::new(false),
        }
    }

    pub(crate) fn start_draining(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Relaxed)
    }

    pub(crate) async fn respond(&self, request: Request<Incoming>, client: Client) -> Response<Full<Bytes>> {
        let mut response = match (request.method(), request.uri().path()) {
            (&Method::POST, "/mutate") => self.review(request, Route::Mutate, client).await,
            (&Method::POST, "/validate") => self.review(request, Route::Validate, client).await,
            (&Method::GET, "/readyz") => self.readiness_probe(),
            (&Method::GET, "/healthz") => plain(StatusCode::OK, "ok\n"),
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
        if self.is_draining() {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    fn readiness_probe(&self) -> Response<Full<Bytes>> {
        match if self.is_draining() { Some("it is shutting down".into()) } else { self.readiness.obstacle() } {
            Some(reason) => plain(StatusCode::SERVICE_UNAVAILABLE, format!("not ready: {reason}\n")),
            None => plain(StatusCode::OK, "ok\n"),
        }
    }

    async fn review(&self, request: Request<Incoming>, route: Route, client: Client) -> Response<Full<Bytes>> {
        match self.verdict(request.into_body(), route, client).await {
            Ok(verdict) => response(StatusCode::OK, "application/json", admission_review(&verdict)),
            Err(rejection) => {
                self.metrics.count_rejection(rejection.reason());
                let mut response = plain(rejection.status(), format!("{rejection}\n"));
                if let Rejection::Overloaded = rejection {
                    response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
                }
                response
            }
        }
    }

    async fn verdict(&self, body: Incoming, route: Route, client: Client) -> Result<Verdict, Rejection> {
        if self.settings.tls.client_ca.is_some() && client == Client::Anonymous {
            return Err(Rejection::NoClientCertificate);
        }
        let review = self.bodies.read(body).await?;
        if let Some(reason) = self.readiness.obstacle() {
            return Err(Rejection::NotReady(reason));
        }
        // Taken only now, so that slow senders cannot use up the slots.
        let _slot = self.review_slots.try_acquire().map_err(|_| Rejection::Overloaded)?;
        let started = Instant::now();
        let judged = if self.is_report_only {
            // Boxed, so that the future of every other review stays small.
            Box::pin(judge_as_if_patched(&self.judge, &review.bytes, route.phase())).await
        } else {
            self.judge.judge(&review.bytes, route.phase()).await
        };
        let mut verdict = judged.map_err(|error| self.reject(error))?;
        self.metrics.count_review(route, &verdict, started.elapsed());
        if !verdict.allowed {
            log_denial(&review.bytes, &verdict, &self.settings);
        } else if !verdict.findings.is_empty() {
            self.warnings.log(&review.bytes, &verdict);
        }
        if self.settings.audit
            && let Some(denials) = verdict.message.take()
        {
            verdict.allowed = true;
            verdict.warnings.extend(denials.lines().map(|line| format!("would be denied: {line}")));
        }
        if self.is_report_only {
            let changes = withhold_patch(&mut verdict);
            if !changes.is_empty() {
                self.metrics.count_withheld_patch();
                log_withheld_patch(&review.bytes, &verdict, &changes);
            }
        }
        // From these namespaces only presets are sent here.
        if route == Route::Validate && self.settings.excluded_namespaces.contains(&verdict.namespace) {
            verdict.warnings.push(format!(
                "the webhook leaves out the pods of namespace {}, so no preset reaches them",
                verdict.namespace
            ));
        }
        Ok(verdict)
    }

    fn reject(&self, error: Error) -> Rejection {
        if let Error::Failed(failure) = error {
            return Rejection::Malformed(failure.message);
        }
        self.metrics.count_trap(&error);
        tracing::error!(cause = %error, "the module gave no verdict");
        Rejection::NoVerdict(error)
    }
}
