//! The calls that foretell: scheduling, drains, rollouts and deletes.

use serde::Deserialize;
use serde_json::Value;
use usher_core::{ApplyOptions, DeleteOptions, Detail, DrainOptions, Replicas, ScheduleOptions};
use wasm_bindgen::prelude::*;

use crate::Usher;
use crate::convert::{Thrown, from_js, json_of_each, plain};
use crate::options::{Cascade, Namespace};

fn bytes_of(object: Value) -> Vec<u8> {
    object.to_string().into_bytes()
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "replicas is a count, or \"max\"")]
enum ReplicaCount {
    Exactly(u32),
    Most(Max),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Max {
    Max,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct ScheduleArguments {
    namespace: Option<String>,
    complete: bool,
    independent: bool,
    replicas: Option<ReplicaCount>,
    scheduler_config: Option<Value>,
}

impl ScheduleArguments {
    fn for_engine(self, default_namespace: &str) -> ScheduleOptions {
        ScheduleOptions {
            namespace: self.namespace.unwrap_or_else(|| default_namespace.into()),
            complete: self.complete,
            independent: self.independent,
            detail: Detail::Reasons,
            replicas: match self.replicas {
                None => Replicas::AsWritten,
                Some(ReplicaCount::Exactly(count)) => Replicas::Exactly(count),
                Some(ReplicaCount::Most(Max::Max)) => Replicas::Most,
            },
            suggest: true,
            configuration: self.scheduler_config.map(bytes_of),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct DrainArguments {
    nodes: Vec<String>,
    selector: String,
    pod_selector: String,
    ignore_daemonsets: bool,
    delete_emptydir_data: bool,
    force: bool,
    disable_eviction: bool,
    each: bool,
    complete: bool,
    scheduler_config: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct ApplyArguments {
    namespace: Namespace,
    complete: bool,
    scheduler_config: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DeleteArguments {
    targets: Vec<String>,
    manifests: Vec<Value>,
    namespace: Namespace,
    cascade: Option<Cascade>,
    why: bool,
    complete: bool,
}

#[wasm_bindgen]
impl Usher {
    /// The scheduler's whole decision on the pods of some manifests: filters, scores and preemption.
    #[wasm_bindgen(unchecked_return_type = "Forecast")]
    pub fn schedule(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "KubernetesObject[]")] manifests: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "ScheduleOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let options = from_js::<ScheduleArguments>(options)?.for_engine("default");
        plain(&self.current().schedule(&json_of_each(manifests)?, &options)?)
    }

    /// Why loaded pods wait. Each target is `pod/NAME`; without any, all pods that have no node are tried.
    #[wasm_bindgen(js_name = explainPending, unchecked_return_type = "Forecast")]
    pub fn explain_pending(
        &mut self,
        #[wasm_bindgen(unchecked_optional_param_type = "string[]")] targets: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "ScheduleOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let targets: Vec<String> = from_js(targets)?;
        let options =
            from_js::<ScheduleArguments>(options)?.for_engine(if targets.is_empty() { "" } else { "default" });
        plain(&self.current().explain_pending(&targets, &options)?)
    }

    /// Plays a drain to its end: one preview, or with `each` one for each node.
    #[wasm_bindgen(js_name = previewDrain, unchecked_return_type = "DrainPreview[]")]
    pub fn preview_drain(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "DrainOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let DrainArguments {
            nodes,
            selector,
            pod_selector,
            ignore_daemonsets,
            delete_emptydir_data,
            force,
            disable_eviction,
            each,
            complete,
            scheduler_config,
        } = from_js(options)?;
        let configuration = scheduler_config.map(bytes_of);
        let options = DrainOptions {
            nodes,
            selector,
            pod_selector,
            ignore_daemonsets,
            delete_emptydir_data,
            force,
            disable_eviction,
            each,
            complete,
            configuration,
        };
        plain(&self.current().preview_drain(&options)?)
    }

    /// Plays the rollouts of some manifests to their end.
    #[wasm_bindgen(js_name = previewApply, unchecked_return_type = "ApplyPreview")]
    pub fn preview_apply(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "KubernetesObject[]")] manifests: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "ApplyOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let ApplyArguments { namespace, complete, scheduler_config } = from_js(options)?;
        let options = ApplyOptions { namespace: namespace.0, complete, configuration: scheduler_config.map(bytes_of) };
        plain(&self.current().preview_apply(&json_of_each(manifests)?, &options)?)
    }

    /// Foretells several deletes at once, with the data that is lost and what admission refuses.
    #[wasm_bindgen(js_name = previewDeletes, unchecked_return_type = "DeletePreview")]
    pub fn preview_deletes(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "DeleteOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let DeleteArguments { targets, manifests, namespace, cascade, why, complete } = from_js(options)?;
        let manifests = manifests.into_iter().map(bytes_of).collect();
        let options = DeleteOptions {
            targets,
            manifests,
            namespace: namespace.0,
            policy: cascade.map(Into::into),
            why,
            complete,
        };
        plain(&self.current().preview_deletes(&options)?)
    }
}
