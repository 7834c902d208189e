//! Kubewarden's operations.

use usher_core::kubewarden::{self, Host};

const METADATA_JSON: &[u8] = include_bytes!("../kubewarden.json");

/// With this section in place the module needs no `kwctl annotate`.
#[unsafe(link_section = "io.kubewarden.metadata")]
#[used]
static METADATA: [u8; METADATA_JSON.len()] = *include_bytes!("../kubewarden.json");

struct Kubewarden;

impl Host for Kubewarden {
    fn call(&self, operation: &str, payload: &str) -> Result<Vec<u8>, String> {
        wapc_guest::host_call("kubewarden", "kubernetes", operation, payload.as_bytes())
            .map_err(|error| error.to_string())
    }
}

#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    wapc_guest::register_function("protocol_version", |_| Ok(kubewarden::PROTOCOL_VERSION.into()));
    wapc_guest::register_function("validate_settings", |payload| Ok(kubewarden::validate_settings(payload).into()));
    wapc_guest::register_function("validate", |payload| Ok(kubewarden::validate(payload, &Kubewarden).into()));
}
