//! Why the objects could not be made.

/// Why the objects could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No key or certificate could be generated.
    #[error("cannot generate a certificate")]
    Certificate(#[from] rcgen::Error),
    /// The built-in CustomResourceDefinitions are not YAML.
    #[error("cannot read the built-in definitions: {0}")]
    Definitions(String),
    /// The bundle is larger than a ConfigMap can be.
    #[error("the bundle is too large for a ConfigMap; install without it, and apply its objects to the cluster")]
    BundleTooLarge,
    /// An object could not be written as JSON.
    #[error("cannot write an object as JSON")]
    Json(#[from] serde_json::Error),
}
