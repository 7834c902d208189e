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
    /// The policies are larger than the ConfigMap that Kubewarden gives them to their server in.
    #[error(
        "the bundle is too large for Kubewarden: its {policies} policies each hold a copy and come to {kibibytes} KiB, \
         and all the policies of one server must fit into 1024 KiB; \
         take the presets out of the bundle, apply them to the cluster, and export with --stored-presets"
    )]
    TooLargeForKubewarden {
        /// How many there are.
        policies: usize,
        /// Their size together.
        kibibytes: usize,
    },
    /// One object of the bundle is larger than client-side apply allows.
    #[error("{0} is too large for the bundle's ConfigMap; take it out, and apply it with kubectl apply --server-side")]
    ObjectTooLarge(String),
    /// A static registration needs an authority that is known beforehand.
    #[error("a static registration cannot follow usher's own certificates; give your own, or use cert-manager")]
    UnknownAuthority,
    /// An object could not be written as JSON.
    #[error("cannot write an object as JSON")]
    Json(#[from] serde_json::Error),
}
