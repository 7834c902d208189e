//! The rules of usher: admission, selectors, ownership and placement.
//!
//! Pure functions of the loaded objects and their arguments: no I/O, no clock. [`Engine`] is the way in.
//!
//! The modules are a stack, listed here from the bottom. Each imports only from those before it, and a
//! subject imports no other subject; `tests/layers.rs` holds them to that.
#![forbid(unsafe_code)]
#![warn(clippy::indexing_slicing)]

mod collections;
mod text;

use usher_json as json;

mod kubernetes;

mod framework;

mod subjects;

mod forecasts;

mod engine;

pub use engine::audit::api::*;
pub use engine::footprint::Footprint;
pub use engine::{Engine, kubewarden};
pub use forecasts::delete::api::*;
pub use forecasts::disruption::api::*;
pub use forecasts::placement::api::*;
pub use framework::api::*;
pub use kubernetes::owners::Propagation;
pub use subjects::preset::api::*;

/// The types of the WIT interface `requirements`.
pub mod requirements {
    pub use crate::framework::requirements::api::*;
}
