//! The custom kinds that people run, as their projects define them. To teach usher a kind, add a row.

use std::borrow::Cow;

use super::{BATCH, Controller, PLAIN, PodLabels, PodNames, Replicas, Source, Workload};
use crate::kubernetes::api_resource::Scope::Namespaced;
use crate::kubernetes::api_resource::kind;

const fn row(names: [&'static str; 4], templates: &'static str, controller: Controller) -> Workload {
    let [group, versions, name, plural] = names;
    Workload {
        resource: kind([group, versions, name, plural, ""], Namespaced),
        source: Source::Custom,
        templates: Cow::Borrowed(templates),
        controller,
    }
}

const fn counting(replicas: Replicas) -> Controller {
    Controller { replicas, ..PLAIN }
}

const ARGO: Controller = Controller { pod_labels: PodLabels::RevisionHash("rollouts-pod-template-hash"), ..PLAIN };
const KRUISE: Controller = Controller { pod_labels: PodLabels::RevisionHash("controller-revision-hash"), ..PLAIN };
const RAY: Controller = counting(Replicas::RayGroup);
const VOLCANO: Controller = Controller { hands_down_class: true, ..PLAIN };

const fn copied(controller: Controller) -> Controller {
    Controller { has_copied_template: true, ..controller }
}

#[rustfmt::skip]
pub(crate) static CUSTOM_WORKLOADS: &[Workload] = &[
    row(["argoproj.io", "v1alpha1", "Rollout", "rollouts"], "spec.template", ARGO),
    row(["argoproj.io", "v1alpha1", "Experiment", "experiments"], "spec.templates[*].template", copied(ARGO)),

    row(["apps.kruise.io", "v1alpha1 v1beta1", "CloneSet", "clonesets"], "spec.template", KRUISE),
    row(["apps.kruise.io", "v1beta1 v1alpha1", "StatefulSet", "statefulsets"], "spec.template", Controller { pod_names: PodNames::Ordinal, ..KRUISE }),
    row(["apps.kruise.io", "v1alpha1 v1beta1", "DaemonSet", "daemonsets"], "spec.template", Controller { replicas: Replicas::OnePerNode, ..KRUISE }),
    row(["apps.kruise.io", "v1alpha1 v1beta1", "BroadcastJob", "broadcastjobs"], "spec.template", counting(Replicas::OnePerNode)),
    row(["apps.kruise.io", "v1alpha1 v1beta1", "AdvancedCronJob", "advancedcronjobs"], "spec.template.jobTemplate.spec.template", BATCH),

    row(["apps.openshift.io", "v1", "DeploymentConfig", "deploymentconfigs"], "spec.template", PLAIN),

    row(["serving.knative.dev", "v1", "Service", "services"], "spec.template", PLAIN),
    row(["serving.knative.dev", "v1", "Configuration", "configurations"], "spec.template", copied(PLAIN)),

    row(["keda.sh", "v1alpha1", "ScaledJob", "scaledjobs"], "spec.jobTargetRef.template", BATCH),

    row(["jobset.x-k8s.io", "v1alpha2", "JobSet", "jobsets"], "spec.replicatedJobs[*].template.spec.template", counting(Replicas::ReplicatedJobs)),
    row(
        ["leaderworkerset.x-k8s.io", "v1", "LeaderWorkerSet", "leaderworkersets"],
        "spec.leaderWorkerTemplate.leaderTemplate spec.leaderWorkerTemplate.workerTemplate",
        counting(Replicas::LeaderAndWorkers),
    ),

    row(["kubeflow.org", "v1", "JAXJob", "jaxjobs"], "spec.jaxReplicaSpecs[*].template", PLAIN),
    row(["kubeflow.org", "v1 v2beta1", "MPIJob", "mpijobs"], "spec.mpiReplicaSpecs[*].template", PLAIN),
    row(["kubeflow.org", "v1", "PaddleJob", "paddlejobs"], "spec.paddleReplicaSpecs[*].template", PLAIN),
    row(["kubeflow.org", "v1", "PyTorchJob", "pytorchjobs"], "spec.pytorchReplicaSpecs[*].template", PLAIN),
    row(["kubeflow.org", "v1", "TFJob", "tfjobs"], "spec.tfReplicaSpecs[*].template", PLAIN),
    row(["kubeflow.org", "v1", "XGBoostJob", "xgboostjobs"], "spec.xgbReplicaSpecs[*].template", PLAIN),
    row(
        ["trainer.kubeflow.org", "v1alpha1", "TrainingRuntime", "trainingruntimes"],
        "spec.template.spec.replicatedJobs[*].template.spec.template",
        counting(Replicas::ReplicatedJobs),
    ),

    row(["ray.io", "v1 v1alpha1", "RayCluster", "rayclusters"], "spec.headGroupSpec.template spec.workerGroupSpecs[*].template", copied(RAY)),
    row(
        ["ray.io", "v1 v1alpha1", "RayJob", "rayjobs"],
        "spec.rayClusterSpec.headGroupSpec.template spec.rayClusterSpec.workerGroupSpecs[*].template spec.submitterPodTemplate",
        RAY,
    ),
    row(
        ["ray.io", "v1", "RayCronJob", "raycronjobs"],
        "spec.jobTemplate.rayClusterSpec.headGroupSpec.template spec.jobTemplate.rayClusterSpec.workerGroupSpecs[*].template \
         spec.jobTemplate.submitterPodTemplate",
        RAY,
    ),
    row(
        ["ray.io", "v1 v1alpha1", "RayService", "rayservices"],
        "spec.rayClusterConfig.headGroupSpec.template spec.rayClusterConfig.workerGroupSpecs[*].template",
        RAY,
    ),

    row(["batch.volcano.sh", "v1alpha1", "Job", "jobs"], "spec.tasks[*].template", VOLCANO),
    row(["batch.volcano.sh", "v1alpha1", "CronJob", "cronjobs"], "spec.jobTemplate.spec.tasks[*].template", VOLCANO),
];
