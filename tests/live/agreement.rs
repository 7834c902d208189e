//! What a server stores through the webhook, against what it stores from `usher mutate` without one.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::cli::objects_in;
use crate::support::control_plane::{ControlPlane, Refusal, collection_of, path_of};
use crate::support::objects::*;
use crate::support::recorded::{list, plural, repository, sorted};
use crate::support::webhook::{Webhook, eventually};

/// Creates an object and takes it away again, and for a workload then does so with its pod.
fn stored(plane: &ControlPlane, object: &Value) -> Result<Value, Refusal> {
    let mut result = plane.try_create(object)?;
    plane.call("DELETE", &path_of(&result), &json!({"gracePeriodSeconds": 0})).unwrap();
    if result["kind"] == "Deployment" {
        return stored(plane, &within(result["metadata"]["namespace"].as_str().unwrap(), pod_of(&result)));
    }
    // They are a set, and the server adds its own before a webhook runs.
    result["spec"]["tolerations"] = sorted(&result["spec"]["tolerations"]);
    // Those of presets hold a resourceVersion in one cluster and a hash in the other.
    for (_, value) in result["metadata"]["annotations"]
        .as_object_mut()
        .into_iter()
        .flatten()
        .filter(|(key, _)| key.contains("podpreset-") || key.starts_with("clusterpodpreset"))
    {
        *value = Value::Null;
    }
    Ok(
        json!({"labels": result["metadata"]["labels"], "annotations": result["metadata"]["annotations"], "spec": result["spec"]}),
    )
}

/// Enough of the provider's definitions for the server to store its kinds.
fn cloudstack_definition(kind: &str) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let (group, plural) = ("infrastructure.cluster.x-k8s.io", plural(kind));
    let spec = json!({"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [{"name": "v1beta3", "served": true, "storage": true, "schema": schema}]});
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &format!("{plural}.{group}"), json!({"spec": spec}))
}

/// The cases of a suite that create an object, each with whether it is to be allowed.
fn creations(suite: &Value, folder: &Path) -> Vec<(Value, bool)> {
    let read = |case: &Value| {
        let object = case["object"].as_str().map_or_else(
            || case["object"].clone(),
            |file| objects_in(std::fs::read(folder.join(file)).unwrap()).remove(0),
        );
        let namespace =
            object["metadata"]["namespace"].as_str().or(case["namespace"].as_str()).unwrap_or("default").to_owned();
        (within(&namespace, object), case["expect"]["allowed"] == true)
    };
    list(&suite["cases"]).iter().filter(|case| case["operation"].is_null()).map(read).collect()
}

#[test]
fn the_webhook_and_the_command_line_store_the_same_for_every_bundle_suite() {
    let [hooked, plain] = [(); 2].map(|()| ControlPlane::start(&[]));
    let mut webhook = Webhook::new();
    for plane in [&hooked, &plain] {
        plane.apply(&["CloudStackMachine", "CloudStackMachineTemplate"].map(cloudstack_definition)).exits(0);
    }
    let bundles = std::fs::read_dir(repository().join("bundles")).unwrap().map(|entry| entry.unwrap().path());
    for bundle in bundles.filter(|folder| folder.is_dir() && !folder.ends_with("examples")) {
        let suite = objects_in(std::fs::read(bundle.join("tests/suite.yaml")).unwrap()).remove(0);
        let cases = creations(&suite, &bundle.join("tests"));
        let classes = std::fs::read(bundle.join("classes.yaml")).map(objects_in).unwrap_or_default();
        let namespaces = cases
            .iter()
            .map(|(case, _)| object("v1", "Namespace", case["metadata"]["namespace"].as_str().unwrap(), json!({})));
        let setting: Vec<_> = namespaces
            .chain(list(&suite["cluster"]).iter().filter(|object| object.is_object()).cloned())
            .chain(classes.clone())
            .collect();
        for plane in [&hooked, &plain] {
            plane.apply(&setting).exits(0);
        }
        hooked.install(&mut webhook, &["--bundle", bundle.to_str().unwrap()]);
        assert!(!cases.is_empty(), "{bundle:?}");
        for (object, is_allowed) in cases {
            let offline = plain.sh_with(&format!("usher mutate - -o json --live -b {bundle:?}"), object.to_string());
            assert_eq!(offline.status, i32::from(!is_allowed), "{object}: {}", offline.stderr);
            if is_allowed {
                let expected = stored(&plain, &offline.json()["items"][0]).unwrap();
                // The registration of this bundle may still be on its way to the server's cache.
                eventually(&format!("{object} is stored as {expected}"), || {
                    (stored(&hooked, &object).unwrap() == expected).then_some(())
                });
            } else {
                let rule = offline.stderr.split_once("denied[").unwrap().1.split(']').next().unwrap();
                let (_, message) = eventually("it is denied", || {
                    hooked.call("POST", &format!("{}?dryRun=All", collection_of(&object)), &object).err()
                });
                assert!(message.contains(&format!("denied the request: [{rule}]")), "{message}");
            }
        }
        for (plane, class) in
            [&hooked, &plain].into_iter().flat_map(|plane| classes.iter().map(move |class| (plane, class)))
        {
            plane.call("DELETE", &path_of(class), &Value::Null).unwrap();
        }
    }
}
