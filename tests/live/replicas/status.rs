//! An object shows as in force only once its requests reach usher, and usher has the rights for them.

use serde_json::{Value, json};

use super::{await_reason, delete, launch};
use crate::support::cli::objects_in;
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::*;
use crate::support::webhook::{Webhook, eventually};

pub(super) fn it_tells_what_an_object_waits_for(plane: &ControlPlane) {
    let mut webhook = Webhook::new();
    launch(plane, &mut webhook, &["--excluded-namespace=kube-system"], "/readyz");
    let zone = within("shop", preset("zone", json!({"env": [{"name": "TZ", "value": "UTC"}]})));
    let excluded = within("kube-system", zone.clone());
    let protect = policy(json!({"protect": [{"kinds": ["PersistentVolumeClaim"]}]}));
    let unknown = named("unknown", policy(json!({"protect": [{"kinds": ["Widget"]}]})));
    // kubectl changes the two webhook configurations in turn, so a reason can come first with another message.
    let says = |object: &Value, reason: &str, text: &str| {
        let condition = eventually(&format!("{} says {text}", path_of(object)), || {
            Some(await_reason(plane, object, reason)).filter(|found| found["message"].to_string().contains(text))
        });
        assert_eq!(condition["status"], "False", "{condition}");
    };
    for object in [&zone, &excluded, &protect, &unknown] {
        plane.create(object);
    }
    says(&zone, "NotRegistered", "missing or empty");
    says(&excluded, "NamespaceExcluded", "kube-system");
    says(&protect, "MissingRights", "list persistentvolumeclaims");
    says(&unknown, "UnknownKind", "Widget");
    delete(plane, &unknown);

    // The install objects without the Policy, and with it.
    webhook.scratch.write_list("protect.json", std::slice::from_ref(&protect));
    let apply = |bundle: &str, kind: &str| {
        let command = format!("usher manifests --url https://127.0.0.1:{} --ca ca.pem {bundle}", webhook.port);
        let mut objects = objects_in(webhook.scratch.sh(&command).exits(0).stdout);
        objects.retain(|object| object["kind"].as_str().unwrap().ends_with(kind));
        plane.apply(&objects).exits(0);
    };
    apply("", "WebhookConfiguration");
    apply("-b protect.json", "ClusterRole");
    assert_eq!(await_reason(plane, &zone, "Enforced")["status"], "True");
    says(&protect, "NotRegistered", "DELETE of");
    let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = plane.create(&within("shop", object("v1", "PersistentVolumeClaim", "data", json!({"spec": claim}))));
    apply("-b protect.json", "WebhookConfiguration");
    plane.sh("kubectl wait --for=condition=InForce policy/platform --timeout=180s").exits(0);
    let (_, refusal) = plane.call("DELETE", &path_of(&claim), &Value::Null).unwrap_err();
    assert!(refusal.contains("denied the request"), "{refusal}");
    let table = plane.sh("kubectl get policy | tr -s ' '").exits(0);
    table.says("NAME IN FORCE REASON AGE MESSAGE").says("platform True Enforced");

    // With the status in it, an object can still be edited, and applying it again changes nothing.
    plane.sh("kubectl get policy,podpreset -A -o yaml | kubectl replace -f -").exits(0);
    let before = plane.get(&path_of(&protect))["metadata"]["resourceVersion"].take();
    launch(plane, &mut webhook, &["--excluded-namespace=kube-system"], "/readyz");
    let added = named("added", zone.clone());
    plane.create(&added);
    await_reason(plane, &added, "Enforced");
    assert_eq!(plane.get(&path_of(&protect))["metadata"]["resourceVersion"], before);

    launch(plane, &mut webhook, &["--report-only"], "/readyz");
    says(&zone, "ReportOnly", "--report-only");
    let stored = plane.create(&within("shop", pod(json!({}))));
    assert_eq!(stored["spec"]["containers"][0].get("env"), None);
    plane.sh("kubectl delete pvc data -n shop --wait=false").exits(0).says("Warning: would be denied");

    plane.sh("kubectl delete mutatingwebhookconfiguration,validatingwebhookconfiguration usher").exits(0);
    says(&zone, "NotRegistered", "missing or empty");
    [&zone, &excluded, &protect, &added].into_iter().for_each(|object| delete(plane, object));
}
