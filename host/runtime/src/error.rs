//! Why a call gave no answer.

use std::time::Duration;

use crate::Failure;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A failure of one call. The next call gets a healthy instance.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not a component that can run here.
    #[error("not a WebAssembly component that usher can run")]
    Invalid(#[source] Cause),
    /// The component does not export the interface that this host speaks.
    #[error("the component is incompatible: this usher needs {needed}, and it exports {found}")]
    Incompatible {
        /// The interface and its version.
        needed: &'static str,
        /// What it exports instead.
        found: String,
        /// What exactly did not fit.
        #[source]
        cause: Cause,
    },
    /// The call belongs to an optional interface that the module does not export.
    #[error("the module does not export {interface}; use one from a later release")]
    MissingInterface {
        /// The interface and its version.
        interface: &'static str,
    },
    /// The call ran past its time limit.
    #[error("the module did not answer within {0:?}")]
    TimedOut(Duration),
    /// The call needed more memory than its limit, in bytes.
    #[error("the module needed more than {} MiB of memory", .0 >> 20)]
    OutOfMemory(usize),
    /// The module trapped, or could not be started.
    #[error("the module trapped")]
    Trapped(#[source] Cause),
    /// The call needs another instance, and [`Runtime::load_once`](crate::Runtime::load_once) kept no copy for one.
    #[error("the objects were loaded for one instance of the module, which is in use or has failed")]
    LoadedOnce,
    /// The module ran, and cannot answer for this input.
    #[error("{}", .0.message)]
    Failed(Failure),
}
