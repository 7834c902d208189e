//! Loads the usher WebAssembly component, limits it and calls it.
//!
//! This crate holds no rule. Compile a [`Component`] from the `usher.wasm` that `usher export`
//! writes, make a [`Runtime`] of it, load a bundle, and call it from as many threads as you like.
//!
//! ```no_run
//! use usher_runtime::{Component, Limits, Options, Origin, Outcome, Runtime};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let runtime = Runtime::new(Component::compile(&std::fs::read("usher.wasm")?)?, Limits::default());
//! runtime.load(Origin::Bundle, "default", vec![std::fs::read("preset.json")?])?;
//! if let Outcome::Decided(verdict) = runtime.check(&std::fs::read("pod.json")?, "default", &Options::default())? {
//!     println!("{} {:?}", verdict.allowed, verdict.patch);
//! }
//! # Ok(()) }
//! ```

pub mod audit;
mod bindings;
mod catalog;
mod component;
pub mod disruption;
mod error;
pub mod first_release;
mod instance;
mod interface;
mod layout;
pub mod requirements;
mod runtime;
pub mod scheduling;
mod static_code;

pub use bindings::types::*;
pub use component::Component;
pub use error::Error;
pub use instance::Limits;
pub use layout::Layout;
pub use runtime::{Edit, Runtime};
pub use static_code::PageAligned;
