//! Why a request gave no answer.

/// Why the cluster could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no usable kubeconfig or service account.
    #[error("cannot find the cluster: {0}")]
    Configuration(String),
    /// The kubeconfig's user cannot be logged in.
    #[error("cannot log in to the cluster: {0}")]
    Credentials(String),
    /// The server answered with an error.
    #[error("{message}")]
    Refused {
        /// The HTTP status.
        code: u16,
        /// The server's own words.
        message: String,
    },
    /// The server could not be reached, or its answer not be read.
    #[error("cannot reach the API server: {0}")]
    Unreachable(String),
    /// The module asked for something that cannot be put to the server.
    #[error("cannot ask the API server: {0}")]
    InvalidQuestion(String),
}

impl Error {
    pub(crate) fn configuration(cause: impl std::error::Error) -> Self {
        Self::Configuration(cause.to_string())
    }

    /// It has no cause, since serde's own message could quote a value.
    pub(crate) fn unreadable() -> Self {
        Self::Unreachable("its answer is not JSON that usher can read".into())
    }
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) if status.code == 401 => {
                Self::Credentials(format!("the API server does not accept the user's credentials ({})", status.message))
            }
            kube::Error::Api(status) => Self::Refused { code: status.code, message: status.message },
            kube::Error::SerdeError(_) => Self::unreadable(),
            kube::Error::Auth(cause) => Self::Credentials(cause.to_string()),
            other => Self::Unreachable(root_cause(&other)),
        }
    }
}

/// The layers above it only say that a request failed.
pub(crate) fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
