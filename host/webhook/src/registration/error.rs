//! Why a pass did not finish.

use std::path::PathBuf;
use std::time::Duration;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);

/// Why the registration or the certificate could not be kept.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RegistrationError {
    /// The module could not say which webhooks it needs.
    #[error("cannot tell which webhooks to register: {0}")]
    Requirements(String),
    /// The API server refused a request, or did not answer.
    #[error("cannot {action}: {cause}")]
    Request {
        /// What was tried.
        action: &'static str,
        /// Why it failed.
        cause: usher_cluster::Error,
    },
    /// Someone else wrote an object first.
    #[error("an object changed while it was being written")]
    Conflict,
    /// The file of authorities is missing or wrong.
    #[error("cannot use {}: {cause}", path.display())]
    Authorities {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// No certificate could be made.
    #[error("cannot make a certificate: {0}")]
    Certificate(String),
    /// A static registration does not list the certificate's authority.
    #[error("a webhook configuration without the annotation usher.dev/managed does not trust the certificate")]
    NotTrusted,
    /// No probe has arrived.
    #[error(
        "the API server's requests do not arrive; check the Service's endpoints, and that the control plane \
         may reach the pods' port"
    )]
    NotReached,
}

/// Sends a request, and names it in the error. kube itself would wait for minutes.
pub(super) async fn request<T>(
    action: &'static str,
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, RegistrationError> {
    let cause = match tokio::time::timeout(REQUEST_TIMEOUT, request).await {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(kube::Error::Api(status))) if status.code == 409 => return Err(RegistrationError::Conflict),
        Ok(Err(error)) => error.into(),
        Err(_) => usher_cluster::Error::Unreachable(format!("it did not answer within {REQUEST_TIMEOUT:?}")),
    };
    Err(RegistrationError::Request { action, cause })
}
