//! The Deployment, and what stands around it.

use serde_json::{Value, json};

use super::certificate::SECRET;
use super::{Error, Installation, NAME, labels, object};

const BUNDLE: &str = "usher-bundle";
const PORT: u16 = 8443;

/// A ConfigMap holds 1 MiB.
const LARGEST_BUNDLE: usize = 1_000_000;

pub(super) fn objects(installation: &Installation) -> Result<Vec<Value>, Error> {
    let namespace = &installation.namespace;
    let mut objects = Vec::new();
    if let Some((list, _)) = &installation.bundle {
        if list.len() > LARGEST_BUNDLE {
            return Err(Error::BundleTooLarge);
        }
        objects.push(object(["v1", "ConfigMap"], namespace, BUNDLE, json!({"data": {"bundle.json": list}})));
    }
    let selector = json!({"matchLabels": labels()});
    let template = json!({"metadata": {"labels": labels()}, "spec": pod_spec(installation)});
    let strategy = json!({"rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1}});
    objects.extend([
        object(
            ["apps/v1", "Deployment"],
            namespace,
            NAME,
            json!({"spec": {"replicas": 2, "selector": selector, "strategy": strategy, "template": template}}),
        ),
        object(
            ["v1", "Service"],
            namespace,
            NAME,
            json!({"spec": {"selector": labels(), "ports": [{"name": "https", "port": 443, "targetPort": "https"}]}}),
        ),
        object(
            ["policy/v1", "PodDisruptionBudget"],
            namespace,
            NAME,
            json!({"spec": {"maxUnavailable": 1, "selector": selector}}),
        ),
    ]);
    Ok(objects)
}

fn arguments(installation: &Installation) -> Vec<String> {
    let fixed = [
        "serve",
        "--live",
        "--tls-cert=/etc/usher/tls/tls.crt",
        "--tls-key=/etc/usher/tls/tls.key",
        "--shutdown-delay=5",
    ];
    let mut arguments: Vec<_> = fixed.map(String::from).into();
    arguments.push(format!("--listen=0.0.0.0:{PORT}"));
    arguments
        .extend(installation.excluded_namespaces.iter().map(|namespace| format!("--excluded-namespace={namespace}")));
    arguments.extend(installation.audit.then(|| "--audit".into()));
    arguments.extend(
        installation
            .bundle
            .iter()
            .flat_map(|(_, namespace)| ["--bundle=/etc/usher/bundle".into(), format!("--namespace={namespace}")]),
    );
    arguments
}

fn pod_spec(installation: &Installation) -> Value {
    let probe = |path| json!({"httpGet": {"path": path, "port": "https", "scheme": "HTTPS"}, "periodSeconds": 5, "timeoutSeconds": 3});
    let mut volumes = vec![json!({"name": "tls", "secret": {"secretName": SECRET}})];
    volumes.extend(installation.bundle.as_ref().map(|_| json!({"name": "bundle", "configMap": {"name": BUNDLE}})));
    let mount = |volume: &Value| json!({"name": volume["name"], "mountPath": format!("/etc/usher/{}", volume["name"].as_str().unwrap_or_default()), "readOnly": true});
    let spread = json!({"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {"matchLabels": labels()}});
    json!({
        "serviceAccountName": NAME,
        "priorityClassName": "system-cluster-critical",
        "securityContext": {"runAsNonRoot": true, "runAsUser": 65532, "runAsGroup": 65532, "seccompProfile": {"type": "RuntimeDefault"}},
        "topologySpreadConstraints": [spread],
        "containers": [{
            "name": NAME,
            "image": installation.image,
            "args": arguments(installation),
            "ports": [{"name": "https", "containerPort": PORT}],
            "readinessProbe": probe("/readyz"),
            "livenessProbe": probe("/healthz"),
            "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}, "limits": {"memory": "1Gi"}},
            "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}},
            "volumeMounts": volumes.iter().map(mount).collect::<Value>(),
        }],
        "volumes": volumes,
    })
}
