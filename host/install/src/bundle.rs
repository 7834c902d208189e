//! The ConfigMaps that hold the bundle.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ConfigMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::Error;
use crate::metadata::namespaced;

pub(crate) const CONFIG_MAP: &str = "usher-bundle";
const MAX_BUNDLE_BYTES: usize = 1_000_000;

/// Client-side apply copies an object into an annotation, and those hold 256 KiB together.
const MAX_APPLIED_BYTES: usize = 255_000;

/// The objects that the server loads from its own files.
#[derive(Clone, Debug)]
pub struct Bundle {
    /// A v1 List, as JSON.
    pub list: String,
    /// The namespace of the presets that name none.
    pub default_namespace: String,
}

#[derive(Deserialize)]
struct List<'j> {
    #[serde(borrow)]
    items: Vec<&'j RawValue>,
}

impl Bundle {
    /// One ConfigMap, which running pods reload, or else several that `kubectl apply` can take.
    ///
    /// Several cannot change at once, and a pod that saw half a change would miss objects. So they are named
    /// after the content, and a change rolls out new pods.
    pub(crate) fn config_maps(&self, namespace: &str) -> Result<Vec<ConfigMap>, Error> {
        let config_map = |name: &str, file: String, list: String| ConfigMap {
            metadata: namespaced(namespace, name),
            data: Some(BTreeMap::from([(file, list)])),
            ..Default::default()
        };
        if self.list.len() > MAX_BUNDLE_BYTES {
            return Err(Error::BundleTooLarge);
        }
        if applied_size(&self.list) <= MAX_APPLIED_BYTES {
            return Ok(vec![config_map(CONFIG_MAP, "bundle.json".into(), self.list.clone())]);
        }
        let digest = format!("{:.10x}", Sha256::digest(&self.list));
        let parts = self.parts()?.into_iter().enumerate().map(|(index, items)| {
            let list = format!(r#"{{"apiVersion":"v1","kind":"List","items":[{}]}}"#, items.join(","));
            config_map(&format!("{CONFIG_MAP}-{digest}-{index}"), format!("bundle-{index:02}.json"), list)
        });
        Ok(parts.collect())
    }

    fn parts(&self) -> Result<Vec<Vec<&str>>, Error> {
        let (mut parts, mut part, mut room) = (Vec::new(), Vec::new(), MAX_APPLIED_BYTES);
        for item in serde_json::from_str::<List<'_>>(&self.list)?.items {
            let size = applied_size(item.get()) + ",".len();
            if size > MAX_APPLIED_BYTES {
                let object: Value = serde_json::from_str(item.get())?;
                let kind = object["kind"].as_str().unwrap_or("the object");
                return Err(Error::ObjectTooLarge(format!("{kind} {}", object["metadata"]["name"])));
            }
            if size > room {
                parts.push(std::mem::take(&mut part));
                room = MAX_APPLIED_BYTES;
            }
            room -= size;
            part.push(item.get());
        }
        parts.push(part);
        Ok(parts)
    }
}

/// The length of a text as a string of Go's `encoding/json`.
fn applied_size(text: &str) -> usize {
    let size = |character: char| match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        '<' | '>' | '&' | '\u{2028}' | '\u{2029}' | ..' ' => r"\u0000".len(),
        other => other.len_utf8(),
    };
    text.chars().map(size).sum()
}
