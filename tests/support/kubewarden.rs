//! A policy, hosted with the crates that Kubewarden hosts it with.

use std::sync::{Arc, OnceLock};

use kubewarden_policy_sdk::response::ValidationResponse;
use serde_json::Value;
use wapc::WapcHost;
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre, wasmtime};

use super::cli::KUBEWARDEN_MODULE;

/// Answers a host call, given its operation and payload.
pub type Lookup = Arc<dyn Fn(&str, Value) -> Result<Value, String> + Send + Sync>;

pub fn nothing_granted() -> Lookup {
    Arc::new(|operation, _| {
        Err(format!(
            "Policy has not been granted access to the 'kubernetes/{operation}' host capability. The violation has been reported."
        ))
    })
}

pub struct Policy(WasmtimeEngineProviderPre);

impl Policy {
    pub fn new(wasm: &[u8]) -> Self {
        let engine = wasmtime::Engine::default();
        let module = wasmtime::Module::new(&engine, wasm).unwrap();
        Self(WasmtimeEngineProviderBuilder::new().engine(engine).module(module).build_pre().unwrap())
    }

    pub fn usher() -> &'static Self {
        static USHER: OnceLock<Policy> = OnceLock::new();
        USHER.get_or_init(|| Self::new(KUBEWARDEN_MODULE))
    }

    /// On a fresh instance, as each request gets one.
    pub fn call(&self, operation: &str, payload: &[u8], lookup: Lookup) -> Vec<u8> {
        self.try_call(operation, payload, lookup).unwrap()
    }

    pub fn try_call(&self, operation: &str, payload: &[u8], lookup: Lookup) -> Result<Vec<u8>, wapc::errors::Error> {
        let callback = move |_, binding: &str, namespace: &str, operation: &str, payload: &[u8]| {
            assert_eq!((binding, namespace), ("kubewarden", "kubernetes"));
            Ok(lookup(operation, serde_json::from_slice(payload)?)?.to_string().into_bytes())
        };
        WapcHost::new(Box::new(self.0.rehydrate(None).unwrap()), Some(Box::new(callback)))
            .unwrap()
            .call(operation, payload)
    }

    pub fn validate(&self, payload: &Value, lookup: Lookup) -> ValidationResponse {
        serde_json::from_slice(&self.call("validate", payload.to_string().as_bytes(), lookup)).unwrap()
    }
}
