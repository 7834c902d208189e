//! What the loaded Policies and presets mean for what is running.

use serde_json::{Value, json};
use usher_core::NextPod;
use wasm_bindgen::prelude::*;

use crate::Usher;
use crate::convert::{Thrown, from_js, json_of, value_to_js};
use crate::options::CheckOptions;

fn with_objects(pod: &NextPod) -> Result<Value, Thrown> {
    let (written, admitted): (Value, Value) =
        (serde_json::from_str(&pod.written)?, serde_json::from_str(&pod.admitted)?);
    Ok(json!({"written": written, "admitted": admitted, "findings": pod.findings}))
}

#[wasm_bindgen]
impl Usher {
    /// Judges the pods that a workload or a stored Pod would make at a restart. Other kinds make none.
    #[wasm_bindgen(js_name = nextPods, unchecked_return_type = "NextPod[]")]
    pub fn next_pods(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "KubernetesObject")] object: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Omit<CheckOptions, \"explain\">")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let options: CheckOptions = from_js(options)?;
        let pods = self.current().next_pods(json_of(object)?.as_bytes(), &options.namespace.0, options.complete)?;
        Ok(value_to_js(&pods.iter().flatten().map(with_objects).collect::<Result<_, _>>()?))
    }
}

/// A unified diff of two objects, written as YAML. It is empty if they are equal.
#[wasm_bindgen]
pub fn diff(
    #[wasm_bindgen(unchecked_param_type = "KubernetesObject")] before: JsValue,
    #[wasm_bindgen(unchecked_param_type = "KubernetesObject")] after: JsValue,
) -> Result<String, Thrown> {
    let as_yaml = |object| {
        let mut object = crate::convert::value_of(object)?;
        object.sort_all_objects();
        usher_manifest::to_yaml(&object.to_string()).map_err(Thrown::input)
    };
    Ok(crate::text::diff(&as_yaml(before)?, &as_yaml(after)?))
}
