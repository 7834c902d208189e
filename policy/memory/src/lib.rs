//! The module's allocator and `memcmp`. Linking this crate installs both.
//!
//! It is a crate of its own so that it is compiled for speed, where the module's exports are compiled for size.
#![allow(unsafe_code)]

#[cfg(target_arch = "wasm32")]
mod memcmp;
#[cfg(any(target_arch = "wasm32", test))]
mod recycling;
#[cfg(any(target_arch = "wasm32", test))]
mod starter;
#[cfg(test)]
mod tests;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: recycling::Recycling<starter::Starter<talc::wasm::WasmDynamicTalc>> =
    recycling::Recycling::new(starter::Starter::new(talc::wasm::new_wasm_dynamic_allocator()));
