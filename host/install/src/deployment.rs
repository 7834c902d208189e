//! The Deployment that runs `usher serve`, with its Service and PodDisruptionBudget.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment};
use k8s_openapi::api::core::v1::{
    Capabilities, ConfigMapProjection, ConfigMapVolumeSource, Container, ContainerPort, HTTPGetAction,
    PodSecurityContext, PodSpec, PodTemplateSpec, Probe, ProjectedVolumeSource, ResourceRequirements, SeccompProfile,
    SecretVolumeSource, SecurityContext, Service, ServicePort, ServiceSpec, TopologySpreadConstraint, Volume,
    VolumeMount, VolumeProjection,
};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::certificate::{CA_NAME, TLS_SECRET};
use crate::metadata::{NAME, labels, namespaced, selector_labels};
use crate::namespace::PRIORITY_CLASS;
use crate::server_arguments::{BUNDLE_VOLUME, CA_VOLUME, MOUNT_ROOT, TLS_VOLUME, arguments};
use crate::{Certificate, Installation};

pub(crate) const SERVICE_PORT: i32 = 443;
const PORT_NAME: &str = "https";

/// The user and the group, as in the image.
const NON_ROOT_ID: i64 = 65532;

/// `bundle` names the ConfigMaps that hold it.
pub(crate) fn deployment(installation: &Installation, bundle: &[String]) -> Deployment {
    // On the host's network a new pod needs a node of its own, and there may be none until an old one goes.
    let may_be_down = i32::from(installation.host_network && installation.replicas > 1);
    let rolling_update = RollingUpdateDeployment {
        max_unavailable: Some(IntOrString::Int(may_be_down)),
        max_surge: Some(IntOrString::Int(1)),
    };
    let spec = DeploymentSpec {
        replicas: Some(installation.replicas.into()),
        selector: selector(),
        strategy: Some(DeploymentStrategy { rolling_update: Some(rolling_update), ..Default::default() }),
        template: PodTemplateSpec {
            metadata: Some(ObjectMeta { labels: Some(labels()), ..Default::default() }),
            spec: Some(pod_spec(installation, bundle)),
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

fn pod_spec(installation: &Installation, bundle: &[String]) -> PodSpec {
    let volumes = volumes(installation, bundle);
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
        priority_class_name: Some(PRIORITY_CLASS.into()),
        host_network: installation.host_network.then_some(true),
        dns_policy: installation.host_network.then(|| "ClusterFirstWithHostNet".into()),
        security_context: Some(security_context),
        topology_spread_constraints: Some(vec![spread_over_nodes]),
        containers: vec![container(installation, &volumes)],
        volumes: unless_empty(volumes),
        ..Default::default()
    }
}

/// The API server drops an empty list, and some tools show that as drift.
fn unless_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}

fn volumes(installation: &Installation, bundle: &[String]) -> Vec<Volume> {
    let config_map = |volume: &str, name: &str| Volume {
        name: volume.into(),
        config_map: Some(ConfigMapVolumeSource { name: name.into(), ..Default::default() }),
        ..Default::default()
    };
    let mut volumes = Vec::new();
    if !matches!(installation.certificate, Certificate::SelfManaged) {
        let secret = SecretVolumeSource { secret_name: Some(TLS_SECRET.into()), ..Default::default() };
        volumes.push(Volume { name: TLS_VOLUME.into(), secret: Some(secret), ..Default::default() });
    }
    if installation.mounted_ca().is_some() {
        volumes.push(config_map(CA_VOLUME, CA_NAME));
    }
    match bundle {
        [] => {}
        [whole] => volumes.push(config_map(BUNDLE_VOLUME, whole)),
        parts => {
            let source = |name: &String| VolumeProjection {
                config_map: Some(ConfigMapProjection { name: name.clone(), ..Default::default() }),
                ..Default::default()
            };
            let projected =
                ProjectedVolumeSource { sources: Some(parts.iter().map(source).collect()), default_mode: None };
            volumes.push(Volume { name: BUNDLE_VOLUME.into(), projected: Some(projected), ..Default::default() });
        }
    }
    volumes
}

fn container(installation: &Installation, volumes: &[Volume]) -> Container {
    let port =
        ContainerPort { name: Some(PORT_NAME.into()), container_port: installation.port.into(), ..Default::default() };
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
        // The server listens once it has a certificate that the API server trusts.
        startup_probe: Some(Probe { period_seconds: Some(1), failure_threshold: Some(300), ..probe("/healthz") }),
        readiness_probe: Some(probe("/readyz")),
        liveness_probe: Some(probe("/healthz")),
        resources: Some(resources),
        security_context: Some(security_context),
        volume_mounts: unless_empty(volumes.iter().map(mount).collect()),
        ..Default::default()
    }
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
