//! Why a request gets no review.

use http::StatusCode;
use usher_runtime::Error;

use crate::body::MAX_BODY_BYTES;

/// An HTTP error and not a denial, so that the webhook's failurePolicy decides.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("a client certificate is required")]
    NoClientCertificate,
    #[error("usher is not ready: {0}; retry")]
    NotReady(String),
    #[error("usher is overloaded; retry")]
    Overloaded,
    #[error("a review may have up to {} MiB", MAX_BODY_BYTES >> 20)]
    TooLarge,
    #[error("the request did not arrive in time")]
    TimedOut,
    #[error("the body broke off")]
    BrokenBody,
    /// The module's words for what is wrong with the review.
    #[error("{0}")]
    Malformed(String),
    #[error("{0}")]
    NoVerdict(Error),
}

impl Rejection {
    pub(crate) fn status(&self) -> StatusCode {
        match self {
            Self::NoClientCertificate => StatusCode::FORBIDDEN,
            Self::NotReady(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Overloaded => StatusCode::TOO_MANY_REQUESTS,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TimedOut => StatusCode::REQUEST_TIMEOUT,
            Self::BrokenBody | Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::NoVerdict(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    /// The label in `usher_rejected_requests_total`.
    pub(crate) fn reason(&self) -> &'static str {
        match self {
            Self::NoClientCertificate => "certificate",
            Self::NotReady(_) => "not-ready",
            Self::Overloaded => "overload",
            Self::TooLarge => "size",
            Self::TimedOut => "slow",
            Self::BrokenBody => "broken",
            Self::Malformed(_) => "malformed",
            Self::NoVerdict(_) => "module",
        }
    }
}
