//! The Deployment that runs `usher serve`, with its ConfigMap, Service and PodDisruptionBudget.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment};
use k8s_openapi::api::core::v1::{
    Capabilities, ConfigMap, ConfigMapVolumeSource, Container, ContainerPort, HTTPGetAction, PodSecurityContext,
    PodSpec, PodTemplateSpec, Probe, ResourceRequirements, SeccompProfile, SecretVolumeSource, SecurityContext,
    Service, ServicePort, ServiceSpec, TopologySpreadConstraint, Volume, VolumeMount,
};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::certificate::TLS_SECRET;
use crate::metadata::{NAME, namespaced, selector_labels};
use crate::{Bundle, Error, Installation, Mode};

pub(crate) const SERVICE_PORT: i32 = 443;
const CONTAINER_PORT: i32 = 8443;
const PORT_NAME: &str = "https";

/// The user and the group, as in the image.
const NON_ROOT_ID: i64 = 65532;

/// Each volume is mounted below it, under the volume's name.
const MOUNT_ROOT: &str = "/etc/usher";
const TLS_VOLUME: &str = "tls";
const BUNDLE_VOLUME: &str = "bundle";
const BUNDLE_CONFIG_MAP: &str = "usher-bundle";

/// A ConfigMap holds 1 MiB.
const MAX_BUNDLE_BYTES: usize = 1_000_000;

pub(crate) fn config_map(namespace: &str, bundle: &Bundle) -> Result<ConfigMap, Error> {
    if bundle.list.len() > MAX_BUNDLE_BYTES {
        return Err(Error::BundleTooLarge);
    }
    Ok(ConfigMap {
        metadata: namespaced(namespace, BUNDLE_CONFIG_MAP),
        data: Some(BTreeMap::from([("bundle.json".into(), bundle.list.clone())])),
        ..Default::default()
    })
}

pub(crate) fn deployment(installation: &Installation) -> Deployment {
    let rolling_update =
        RollingUpdateDeployment { max_unavailable: Some(IntOrString::Int(0)), max_surge: Some(IntOrString::Int(1)) };
    let spec = DeploymentSpec {
        replicas: Some(2),
        selector: selector(),
        strategy: Some(DeploymentStrategy { rolling_update: Some(rolling_update), ..Default::default() }),
        template: PodTemplateSpec {
            metadata: Some(ObjectMeta { labels: Some(selector_labels()), ..Default::default() }),
            spec: Some(pod_spec(installation)),
        },
        ..Default::default()
    };
    Deployment { metadata: namespaced(&installation.namespace, NAME), spec: Some(spec), status: None }
}

pub(crate) fn service(namespace: &str) -> Service {
    let port = ServicePort {
        name: Some(PORT_NAME.into()),
        port: SERVICE_PORT,
        target_port: Some(IntOrString::String(PORT_NAME.into())),
        ..Default::default()
    };
    let spec = ServiceSpec { selector: Some(selector_labels()), ports: Some(vec![port]), ..Default::default() };
    Service { metadata: namespaced(namespace, NAME), spec: Some(spec), status: None }
}

pub(crate) fn disruption_budget(namespace: &str) -> PodDisruptionBudget {
    let spec = PodDisruptionBudgetSpec {
        max_unavailable: Some(IntOrString::Int(1)),
        selector: Some(selector()),
        ..Default::default()
    };
    PodDisruptionBudget { metadata: namespaced(namespace, NAME), spec: Some(spec), status: None }
}

fn selector() -> LabelSelector {
    LabelSelector { match_labels: Some(selector_labels()), match_expressions: None }
}

fn pod_spec(installation: &Installation) -> PodSpec {
    let volumes = volumes(installation);
    let security_context = PodSecurityContext {
        run_as_non_root: Some(true),
        run_as_user: Some(NON_ROOT_ID),
        run_as_group: Some(NON_ROOT_ID),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
        ..Default::default()
    };
    let spread_over_nodes = TopologySpreadConstraint {
        max_skew: 1,
        topology_key: "kubernetes.io/hostname".into(),
        when_unsatisfiable: "ScheduleAnyway".into(),
        label_selector: Some(selector()),
        ..Default::default()
    };
    PodSpec {
        service_account_name: Some(NAME.into()),
        priority_class_name: Some("system-cluster-critical".into()),
        security_context: Some(security_context),
        topology_spread_constraints: Some(vec![spread_over_nodes]),
        containers: vec![container(installation, &volumes)],
        volumes: Some(volumes),
        ..Default::default()
    }
}

fn volumes(installation: &Installation) -> Vec<Volume> {
    let secret = SecretVolumeSource { secret_name: Some(TLS_SECRET.into()), ..Default::default() };
    let mut volumes = vec![Volume { name: TLS_VOLUME.into(), secret: Some(secret), ..Default::default() }];
    if installation.bundle.is_some() {
        let config_map = ConfigMapVolumeSource { name: BUNDLE_CONFIG_MAP.into(), ..Default::default() };
        volumes.push(Volume { name: BUNDLE_VOLUME.into(), config_map: Some(config_map), ..Default::default() });
    }
    volumes
}

fn container(installation: &Installation, volumes: &[Volume]) -> Container {
    let port = ContainerPort { name: Some(PORT_NAME.into()), container_port: CONTAINER_PORT, ..Default::default() };
    let resources = ResourceRequirements {
        requests: Some(BTreeMap::from([
            ("cpu".into(), Quantity("100m".into())),
            ("memory".into(), Quantity("64Mi".into())),
        ])),
        limits: Some(BTreeMap::from([("memory".into(), Quantity("1Gi".into()))])),
        ..Default::default()
    };
    let security_context = SecurityContext {
        allow_privilege_escalation: Some(false),
        read_only_root_filesystem: Some(true),
        capabilities: Some(Capabilities { drop: Some(vec!["ALL".into()]), add: None }),
        ..Default::default()
    };
    Container {
        name: NAME.into(),
        image: Some(installation.image.clone()),
        args: Some(arguments(installation)),
        ports: Some(vec![port]),
        readiness_probe: Some(probe("/readyz")),
        liveness_probe: Some(probe("/healthz")),
        resources: Some(resources),
        security_context: Some(security_context),
        volume_mounts: Some(volumes.iter().map(mount).collect()),
        ..Default::default()
    }
}

fn arguments(installation: &Installation) -> Vec<String> {
    let mut arguments = vec![
        "serve".into(),
        "--live".into(),
        format!("--tls-cert={MOUNT_ROOT}/{TLS_VOLUME}/tls.crt"),
        format!("--tls-key={MOUNT_ROOT}/{TLS_VOLUME}/tls.key"),
        "--shutdown-delay=5".into(),
        format!("--listen=0.0.0.0:{CONTAINER_PORT}"),
    ];
    for namespace in &installation.excluded_namespaces {
        arguments.push(format!("--excluded-namespace={namespace}"));
    }
    if installation.mode == Mode::Audit {
        arguments.push("--audit".into());
    }
    if let Some(bundle) = &installation.bundle {
        arguments.push(format!("--bundle={MOUNT_ROOT}/{BUNDLE_VOLUME}"));
        arguments.push(format!("--namespace={}", bundle.default_namespace));
    }
    arguments
}

fn probe(path: &str) -> Probe {
    let request = HTTPGetAction {
        path: Some(path.into()),
        port: IntOrString::String(PORT_NAME.into()),
        scheme: Some("HTTPS".into()),
        ..Default::default()
    };
    Probe { http_get: Some(request), period_seconds: Some(5), timeout_seconds: Some(3), ..Default::default() }
}

fn mount(volume: &Volume) -> VolumeMount {
    VolumeMount {
        name: volume.name.clone(),
        mount_path: format!("{MOUNT_ROOT}/{}", volume.name),
        read_only: Some(true),
        ..Default::default()
    }
}
