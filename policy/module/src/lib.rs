//! The WebAssembly exports of usher: WIT for component hosts, and waPC for Kubewarden.
//!
//! Both live in one core module, so both run the same code. Nothing here decides anything.
#![cfg(target_arch = "wasm32")]
// Exports and their canonical ABI are unsafe by nature; all of it is generated or an attribute.
#![allow(unsafe_code)]

mod bindings;
mod component;
mod foresight;
mod wapc;

use usher_memory as _;
