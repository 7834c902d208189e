//! Appends the entries of its settings to every pod, as a first Kubewarden policy would: no selector,
//! no conflicts and no validation.
#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code, reason = "the export needs its name")]

use kubewarden_policy_sdk::request::ValidationRequest;
use kubewarden_policy_sdk::wapc_guest::{CallResult, register_function};
use serde_json::Value;

#[derive(Default, serde::Deserialize)]
struct Settings {
    objects: Vec<Value>,
}

#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    register_function("validate", validate);
}

fn append(holder: &mut Value, list: &str, entries: &Value) {
    let Some(entries) = entries.as_array() else { return };
    match holder[list].as_array_mut() {
        Some(own) => own.extend_from_slice(entries),
        None => holder[list] = entries.clone().into(),
    }
}

fn validate(payload: &[u8]) -> CallResult {
    let ValidationRequest { request, settings } = ValidationRequest::<Settings>::new(payload)?;
    let mut pod = request.object;
    for preset in &settings.objects {
        for container in pod["spec"]["containers"].as_array_mut().into_iter().flatten() {
            for list in ["env", "envFrom", "volumeMounts"] {
                append(container, list, &preset["spec"][list]);
            }
        }
        append(&mut pod["spec"], "volumes", &preset["spec"]["volumes"]);
        let key = format!(
            "podpreset.admission.kubernetes.io/podpreset-{}",
            preset["metadata"]["name"].as_str().unwrap_or_default()
        );
        pod["metadata"]["annotations"][key] = preset["metadata"]["resourceVersion"].clone();
    }
    kubewarden_policy_sdk::mutate_request(pod)
}
