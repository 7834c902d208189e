//! Deletes that Kubernetes makes without an owner reference, and those that it refuses.

use serde_json::{Value, json};
use usher_core::{Fate, Origin, Phase, Propagation};

use crate::fixtures::*;

fn stored(kind: &str, name: &str, more: Value) -> Value {
    merged(object("v1", kind, name, json!({"metadata": {"uid": format!("{kind}/{name}")}})), more)
}

fn deleted(cluster: &[Value], target: &str) -> Vec<String> {
    let usher = Usher::new(&[]).with(Origin::Cluster, cluster);
    let preview = usher.engine.preview_delete(target, "shop", Some(Propagation::Orphan), true).unwrap();
    preview.objects.into_iter().filter(|object| object.fate == Fate::Deleted).map(|object| object.uid).collect()
}

#[test]
fn some_objects_follow_another_even_when_it_orphans_its_dependents() {
    let parent = json!({"spec": {"parentRef": {"resource": "services", "namespace": "shop", "name": "web"}}});
    let cluster = [
        stored("Service", "web", json!({})),
        stored("Endpoints", "web", json!({})),
        stored("Endpoints", "other", json!({})),
        merged(stored("IPAddress", "10.0.0.9", parent), json!({"apiVersion": "networking.k8s.io/v1"})),
        stored("ServiceAccount", "ci", json!({})),
        stored("Secret", "token", json!({"metadata": {"annotations": {"kubernetes.io/service-account.name": "ci"}}})),
        stored("Node", "n1", json!({})),
        stored("Pod", "bound", json!({"spec": {"nodeName": "n1"}})),
    ];
    assert_eq!(deleted(&cluster, "svc/web"), ["Service/web", "Endpoints/web", "IPAddress/10.0.0.9"]);
    assert_eq!(deleted(&cluster, "sa/ci"), ["ServiceAccount/ci", "Secret/token"]);
    assert_eq!(deleted(&cluster, "node/n1"), ["Node/n1", "Pod/bound"]);
}

#[test]
fn protected_endpoints_keep_their_service() {
    let (service, endpoints) = (stored("Service", "web", json!({})), stored("Endpoints", "web", json!({})));
    let mut usher = Usher::new(&[policy(json!({"protect": [{"kinds": ["Endpoints"]}]}))])
        .with(Origin::Cluster, &[service.clone(), endpoints]);
    let request = json!({"operation": "DELETE", "namespace": "shop", "oldObject": service, "options": {"propagationPolicy": "Orphan"}});
    let verdict = usher.review(&request, Phase::Validate);
    assert_eq!(found(&verdict), ["Deny delete-protected"]);
    assert!(!verdict.findings[0].help.contains("orphan"));
}

#[test]
fn what_the_server_never_deletes_takes_nothing_along() {
    let content = |namespace| stored("ConfigMap", "a", json!({"metadata": {"namespace": namespace}}));
    for name in ["default", "kube-system", "kube-public"] {
        assert_eq!(deleted(&[stored("Namespace", name, json!({})), content(name)], &format!("ns/{name}")), [""; 0]);
    }
    assert_eq!(deleted(&[stored("Namespace", "shop", json!({})), content("shop")], "ns/shop").len(), 2);
    assert_eq!(deleted(&[class("system-node-critical", 2_000_001_000)], "pc/system-node-critical"), [""; 0]);
}
