//! Kubewarden's operations, over waPC.
//!
//! The crate `wapc-guest` would have each fresh instance fill a registry of operations before its one request.

use usher_core::kubewarden::{self, Host};

const METADATA_JSON: &[u8] = include_bytes!("../kubewarden.json");

/// With this section in place the module needs no `kwctl annotate`.
#[unsafe(link_section = "io.kubewarden.metadata")]
#[used]
static METADATA: [u8; METADATA_JSON.len()] = *include_bytes!("../kubewarden.json");

#[link(wasm_import_module = "wapc")]
unsafe extern "C" {
    fn __guest_request(operation: *mut u8, payload: *mut u8);
    fn __guest_response(reply: *const u8, length: usize);
    fn __guest_error(message: *const u8, length: usize);
    fn __host_call(
        binding: *const u8,
        binding_length: usize,
        namespace: *const u8,
        namespace_length: usize,
        operation: *const u8,
        operation_length: usize,
        payload: *const u8,
        payload_length: usize,
    ) -> u32;
    safe fn __host_response_len() -> usize;
    fn __host_response(reply: *mut u8);
    safe fn __host_error_len() -> usize;
    fn __host_error(message: *mut u8);
}

struct Kubewarden;

impl Host for Kubewarden {
    fn call(&self, operation: &str, payload: &str) -> Result<Vec<u8>, String> {
        let (binding, namespace) = ("kubewarden", "kubernetes");
        // SAFETY: the host reads each text for its length, and writes as many bytes as it has announced.
        unsafe {
            let status = __host_call(
                binding.as_ptr(),
                binding.len(),
                namespace.as_ptr(),
                namespace.len(),
                operation.as_ptr(),
                operation.len(),
                payload.as_ptr(),
                payload.len(),
            );
            if status == 1 {
                let mut reply = vec![0; __host_response_len()];
                __host_response(reply.as_mut_ptr());
                Ok(reply)
            } else {
                let mut message = vec![0; __host_error_len()];
                __host_error(message.as_mut_ptr());
                Err(String::from_utf8_lossy(&message).into_owned())
            }
        }
    }
}

/// Gives whether the operation is known.
#[unsafe(no_mangle)]
extern "C" fn __guest_call(operation_length: usize, payload_length: usize) -> u32 {
    let (mut operation, mut payload) = (vec![0; operation_length], vec![0; payload_length]);
    // SAFETY: the host writes as many bytes as it has announced.
    unsafe { __guest_request(operation.as_mut_ptr(), payload.as_mut_ptr()) };
    let reply = match &operation[..] {
        b"validate" => kubewarden::validate(&payload, &Kubewarden),
        b"validate_settings" => kubewarden::validate_settings(&payload),
        b"protocol_version" => kubewarden::PROTOCOL_VERSION.into(),
        unknown => {
            let message = [b"No handler registered for function ", unknown].concat();
            // SAFETY: the host copies that many bytes.
            unsafe { __guest_error(message.as_ptr(), message.len()) };
            return 0;
        }
    };
    // SAFETY: as above.
    unsafe { __guest_response(reply.as_ptr(), reply.len()) };
    1
}
