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

/// Faster than the standard library's allocator, for 13 KB more.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
