//! The npm package of usher, for Node and browsers. `package/types.d.ts` describes what crosses.
#![cfg(target_arch = "wasm32")]

mod audit;
mod convert;
mod forecasts;
mod options;
mod text;

pub use audit::diff;
use convert::{Thrown, from_js, json_of, json_of_each, plain, value_to_js};
use options::{CheckOptions, LoadOptions, PlaceOptions, PreviewOptions, ReviewOptions, UsherOptions};
use usher_core::{Engine, ObjectKey, Origin, Outcome, Verdict};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = concat!(include_str!("../package/types.d.ts"), include_str!("../package/forecasts.d.ts"));

/// A bundle and a cluster, and the calls that judge by them.
#[wasm_bindgen]
#[derive(Default)]
pub struct Usher {
    engine: Engine,
    /// What `load` was given with the origin `manifest`, to put back after `checkText` has had its own.
    manifests: Vec<Batch>,
    /// When the engine was last told the time, in seconds. Absent while `now` fixes it.
    told_at: Option<i64>,
}

struct Batch {
    namespace: String,
    objects: Vec<String>,
}

fn own_object(kind: &str, name: &str, (field, value): (&str, &str)) -> String {
    serde_json::json!({"apiVersion": "usher.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, field: value})
        .to_string()
}

fn clock(now: &str) -> String {
    own_object("Clock", "host", ("now", now))
}

fn decided(outcome: Outcome) -> Result<Verdict, Thrown> {
    match outcome {
        Outcome::Decided(verdict) => Ok(verdict),
        Outcome::Asks(_) => Err(Thrown::input("the rules asked for a live cluster")),
    }
}

/// The verdict, with its patch as an array and with the object that results if it is allowed.
fn with_object(verdict: &Verdict, object: Option<&str>) -> Result<JsValue, Thrown> {
    let patch = verdict.patch.as_deref().filter(|_| verdict.allowed).unwrap_or("[]");
    let patched = object
        .filter(|_| verdict.allowed)
        .map(|object| usher_manifest::apply_patch(object, patch))
        .transpose()
        .map_err(Thrown::input)?;
    let mut answer = serde_json::to_value(verdict)?;
    answer["patch"] = serde_json::from_str(patch)?;
    answer["object"] = serde_json::from_str(patched.as_deref().unwrap_or("null"))?;
    answer["auditAnnotations"] = verdict.audit_annotations.iter().cloned().collect();
    Ok(value_to_js(&answer))
}

#[wasm_bindgen]
impl Usher {
    /// Knows no objects yet. It throws for a Kubernetes version that it does not know.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_optional_param_type = "UsherOptions")] options: JsValue,
    ) -> Result<Usher, Thrown> {
        let UsherOptions { kubernetes_version, now } = from_js(options)?;
        let mut usher = Self { told_at: now.is_none().then_some(i64::MIN), ..Self::default() };
        let info = kubernetes_version
            .map(|version| own_object("ClusterInfo", "kubernetes-version", ("kubernetesVersion", &version)));
        for (origin, object) in [(Origin::Bundle, info), (Origin::Cluster, now.as_deref().map(clock))] {
            if let Some(finding) =
                usher.engine.load(origin, "", object.as_slice()).iter().flat_map(|report| &report.findings).next()
            {
                return Err(Thrown::input(finding.line()));
            }
        }
        Ok(usher)
    }

    /// Adds objects, and gives the warnings about them. It throws if one is refused; the others are then loaded.
    #[wasm_bindgen(unchecked_return_type = "Finding[]")]
    pub fn load(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "KubernetesObject[]")] objects: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "LoadOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let options: LoadOptions = from_js(options)?;
        let (origin, namespace, objects) = (options.origin.into(), options.namespace.0, json_of_each(objects)?);
        let reports = self.engine.load(origin, &namespace, &objects);
        if origin == Origin::Manifest {
            self.manifests.push(Batch { namespace, objects });
        }
        let refusal = |report: &usher_core::LoadReport| {
            format!(
                "objects[{}]: {}",
                report.index,
                report.findings.iter().map(|finding| finding.line()).collect::<Vec<_>>().join("\n")
            )
        };
        match reports.iter().filter(|report| report.refused()).map(refusal).collect::<Vec<_>>().join("\n") {
            none if none.is_empty() => plain(&reports.iter().flat_map(|report| &report.findings).collect::<Vec<_>>()),
            refusals => Err(Thrown::input(refusals)),
        }
    }

    /// Judges a manifest as if it were created.
    #[wasm_bindgen(unchecked_return_type = "Verdict")]
    pub fn check(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "KubernetesObject")] object: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "CheckOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let json = json_of(object)?;
        with_object(&self.judge(&json, &from_js(options)?)?, Some(&json))
    }

    /// The manifest with presets, default classes and affinity applied. It throws if that is denied.
    #[wasm_bindgen(unchecked_return_type = "KubernetesObject")]
    pub fn mutate(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "KubernetesObject")] object: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "CheckOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let json = json_of(object)?;
        let Verdict { message, patch, .. } = self.judge(&json, &from_js(options)?)?;
        message.map_or(Ok(()), |message| Err(Thrown::denied(message)))?;
        let patched = usher_manifest::apply_patch(&json, patch.as_deref().unwrap_or("[]")).map_err(Thrown::input)?;
        Ok(value_to_js(&serde_json::from_str(&patched)?))
    }

    /// Judges an AdmissionReview, or its bare `request`.
    #[wasm_bindgen(unchecked_return_type = "Verdict")]
    pub fn review(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "{ request: AdmissionRequest } | AdmissionRequest")] review: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "ReviewOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let (review, options) = (convert::value_of(review)?, from_js::<ReviewOptions>(options)?);
        let verdict =
            decided(self.current().review(review.to_string().as_bytes(), options.phase(), &options.for_engine())?)?;
        let object = review.get("request").unwrap_or(&review).get("object").filter(|object| object.is_object());
        with_object(&verdict, object.map(ToString::to_string).as_deref())
    }

    /// Those of the objects whose labels match a query written as for `kubectl -l`.
    #[wasm_bindgen(unchecked_return_type = "KubernetesObject[]")]
    pub fn select(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "string")] query: JsValue,
        #[wasm_bindgen(unchecked_param_type = "KubernetesObject[]")] objects: JsValue,
    ) -> Result<js_sys::Array, Thrown> {
        let matches = self.engine.select(&convert::string_of(&query, "query")?, &json_of_each(objects.clone())?)?;
        let objects = js_sys::Array::from(&objects);
        Ok(matches.into_iter().map(|index| objects.get(index)).collect())
    }

    /// Tells where the pods of some manifests can land among the loaded nodes.
    #[wasm_bindgen(unchecked_return_type = "Placements")]
    pub fn place(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "KubernetesObject[]")] manifests: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "PlaceOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        plain(&self.current().place(&json_of_each(manifests)?, &from_js::<PlaceOptions>(options)?.into())?)
    }

    /// Foretells a delete of `KIND/NAME` among the loaded objects.
    #[wasm_bindgen(js_name = previewDelete, unchecked_return_type = "Preview")]
    pub fn preview_delete(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] target: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "PreviewOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let (target, PreviewOptions { namespace, cascade, complete, why }) =
            (convert::string_of(&target, "target")?, from_js(options)?);
        plain(&match why {
            true => self.engine.explain_terminating(&target, &namespace.0, complete)?,
            false => self.engine.preview_delete(&target, &namespace.0, cascade.map(Into::into), complete)?,
        })
    }

    /// Judges the text of a file as `usher check` does, and shows what `usher mutate` would change.
    #[wasm_bindgen(js_name = checkText, unchecked_return_type = "TextReport")]
    pub fn check_text(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "string")] text: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "CheckOptions")] options: JsValue,
    ) -> Result<JsValue, Thrown> {
        let (text, options) = (convert::string_of(&text, "text")?, from_js::<CheckOptions>(options)?);
        let manifest = text::read(&text)?;
        let kinds = Engine::manifest_kinds();
        let learnt: Vec<_> =
            manifest.objects().iter().filter(|object| kinds.iter().any(|wanted| wanted.kind == object.kind)).collect();
        // One that is refused here is denied below.
        let json: Vec<_> = learnt.iter().map(|object| &object.json).collect();
        self.engine.load(Origin::Manifest, &options.namespace.0, &json);
        let report = text::check(&text, &manifest, |json| self.judge(json, &options));
        self.forget(&learnt, &options.namespace.0);
        report
    }

    /// The engine, which knows the time to the second.
    fn current(&mut self) -> &mut Engine {
        let second = (js_sys::Date::now() / 1000.0) as i64;
        if self.told_at.is_some_and(|told_at| told_at != second) {
            self.told_at = Some(second);
            self.engine.load(Origin::Cluster, "", &[clock(&String::from(js_sys::Date::new_0().to_iso_string()))]);
        }
        &mut self.engine
    }

    /// One text has no bearing on later calls.
    fn forget(&mut self, learnt: &[&usher_manifest::Object], default_namespace: &str) {
        for object in learnt {
            // The second is for a kind of cluster scope.
            for namespace in [object.namespace.as_deref().unwrap_or(default_namespace), ""] {
                let (api_version, kind) = (object.api_version.clone(), object.kind.clone());
                let name = object.name.clone().unwrap_or_default();
                self.engine
                    .remove(Origin::Manifest, &ObjectKey { api_version, kind, namespace: namespace.into(), name });
            }
        }
        for Batch { namespace, objects } in self.manifests.iter().filter(|_| !learnt.is_empty()) {
            self.engine.load(Origin::Manifest, namespace, objects);
        }
    }

    fn judge(&mut self, json: &str, options: &CheckOptions) -> Result<Verdict, Thrown> {
        decided(self.current().check(json.as_bytes(), &options.namespace.0, &options.for_engine())?)
    }
}

/// The objects in YAML or JSON text, read as kubectl reads it. It throws with the line of an error.
#[wasm_bindgen(unchecked_return_type = "KubernetesObject[]")]
pub fn parse(#[wasm_bindgen(unchecked_param_type = "string")] text: JsValue) -> Result<js_sys::Array, Thrown> {
    text::read(&convert::string_of(&text, "text")?)?
        .objects()
        .iter()
        .map(|object| Ok(value_to_js(&serde_json::from_str(&object.json)?)))
        .collect()
}

/// Every rule, in the order of their ids.
#[wasm_bindgen(unchecked_return_type = "Rule[]")]
pub fn rules() -> Result<JsValue, Thrown> {
    plain(&Engine::rules())
}
