//! @generated from the OpenAPI v3 of Kubernetes 1.34. Do not edit; run
//! `USHER_UPDATE=1 cargo test --release --test live openapi`.

use super::Shape::{Any, Boolean, Int32, Int64, IntOrText, List, Map, Object, Quantity, Text};
use super::{Type, field};

/// Each kind's group and type.
pub(super) static KINDS: &[(&str, &Type)] = &[
    ("", &POD),
    ("", &POD_TEMPLATE),
    ("", &REPLICATION_CONTROLLER),
    ("", &SERVICE),
    ("", &NAMESPACE),
    ("", &NODE),
    ("", &LIMIT_RANGE),
    ("", &RESOURCE_QUOTA),
    ("", &PERSISTENT_VOLUME_CLAIM),
    ("apps", &DEPLOYMENT),
    ("apps", &REPLICA_SET),
    ("apps", &STATEFUL_SET),
    ("apps", &DAEMON_SET),
    ("batch", &JOB),
    ("batch", &CRON_JOB),
    ("networking.k8s.io", &NETWORK_POLICY),
    ("node.k8s.io", &RUNTIME_CLASS),
    ("policy", &POD_DISRUPTION_BUDGET),
    ("scheduling.k8s.io", &PRIORITY_CLASS),
];

pub(crate) static AFFINITY: Type = Type::new("Affinity", &[
    field("nodeAffinity", Object(&NODE_AFFINITY)),
    field("podAffinity", Object(&POD_AFFINITY)),
    field("podAntiAffinity", Object(&POD_ANTI_AFFINITY)),
]);

pub(crate) static APP_ARMOR_PROFILE: Type = Type::new("AppArmorProfile", &[
    field("localhostProfile", Text),
    field("type", Text).required().one_of(&["Localhost", "RuntimeDefault", "Unconfined"]),
]);

pub(crate) static ATTACHED_VOLUME: Type = Type::new("AttachedVolume", &[
    field("devicePath", Text).required(),
    field("name", Text).required(),
]);

pub(crate) static AWS_ELASTIC_BLOCK_STORE_VOLUME_SOURCE: Type = Type::new("AWSElasticBlockStoreVolumeSource", &[
    field("fsType", Text),
    field("partition", Int32),
    field("readOnly", Boolean),
    field("volumeID", Text).required(),
]);

pub(crate) static AZURE_DISK_VOLUME_SOURCE: Type = Type::new("AzureDiskVolumeSource", &[
    field("cachingMode", Text).one_of(&["None", "ReadOnly", "ReadWrite"]),
    field("diskName", Text).required(),
    field("diskURI", Text).required(),
    field("fsType", Text),
    field("kind", Text).one_of(&["Dedicated", "Managed", "Shared"]),
    field("readOnly", Boolean),
]);

pub(crate) static AZURE_FILE_VOLUME_SOURCE: Type = Type::new("AzureFileVolumeSource", &[
    field("readOnly", Boolean),
    field("secretName", Text).required(),
    field("shareName", Text).required(),
]);

pub(crate) static CAPABILITIES: Type = Type::new("Capabilities", &[
    field("add", List(&Text)),
    field("drop", List(&Text)),
]);

pub(crate) static CEPH_FS_VOLUME_SOURCE: Type = Type::new("CephFSVolumeSource", &[
    field("monitors", List(&Text)).required(),
    field("path", Text),
    field("readOnly", Boolean),
    field("secretFile", Text),
    field("secretRef", Object(&LOCAL_OBJECT_REFERENCE)),
    field("user", Text),
]);

pub(crate) static CINDER_VOLUME_SOURCE: Type = Type::new("CinderVolumeSource", &[
    field("fsType", Text),
    field("readOnly", Boolean),
    field("secretRef", Object(&LOCAL_OBJECT_REFERENCE)),
    field("volumeID", Text).required(),
]);

pub(crate) static CLIENT_IP_CONFIG: Type = Type::new("ClientIPConfig", &[
    field("timeoutSeconds", Int32),
]);

pub(crate) static CLUSTER_TRUST_BUNDLE_PROJECTION: Type = Type::new("ClusterTrustBundleProjection", &[
    field("labelSelector", Object(&LABEL_SELECTOR)),
    field("name", Text),
    field("optional", Boolean),
    field("path", Text).required(),
    field("signerName", Text),
]);

pub(crate) static CONDITION: Type = Type::new("Condition", &[
    field("lastTransitionTime", Text).required(),
    field("message", Text).required(),
    field("observedGeneration", Int64),
    field("reason", Text).required(),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static CONFIG_MAP_ENV_SOURCE: Type = Type::new("ConfigMapEnvSource", &[
    field("name", Text),
    field("optional", Boolean),
]);

pub(crate) static CONFIG_MAP_KEY_SELECTOR: Type = Type::new("ConfigMapKeySelector", &[
    field("key", Text).required(),
    field("name", Text),
    field("optional", Boolean),
]).atomic();

pub(crate) static CONFIG_MAP_NODE_CONFIG_SOURCE: Type = Type::new("ConfigMapNodeConfigSource", &[
    field("kubeletConfigKey", Text).required(),
    field("name", Text).required(),
    field("namespace", Text).required(),
    field("resourceVersion", Text),
    field("uid", Text),
]);

pub(crate) static CONFIG_MAP_PROJECTION: Type = Type::new("ConfigMapProjection", &[
    field("items", List(&Object(&KEY_TO_PATH))),
    field("name", Text),
    field("optional", Boolean),
]);

pub(crate) static CONFIG_MAP_VOLUME_SOURCE: Type = Type::new("ConfigMapVolumeSource", &[
    field("defaultMode", Int32),
    field("items", List(&Object(&KEY_TO_PATH))),
    field("name", Text),
    field("optional", Boolean),
]);

pub(crate) static CONTAINER: Type = Type::new("Container", &[
    field("args", List(&Text)),
    field("command", List(&Text)),
    field("env", List(&Object(&ENV_VAR))).map_keys(&["name"]).merge_key("name"),
    field("envFrom", List(&Object(&ENV_FROM_SOURCE))),
    field("image", Text),
    field("imagePullPolicy", Text).one_of(&["Always", "IfNotPresent", "Never"]),
    field("lifecycle", Object(&LIFECYCLE)),
    field("livenessProbe", Object(&PROBE)),
    field("name", Text).required(),
    field("ports", List(&Object(&CONTAINER_PORT))).map_keys(&["containerPort", "protocol"]).merge_key("containerPort"),
    field("readinessProbe", Object(&PROBE)),
    field("resizePolicy", List(&Object(&CONTAINER_RESIZE_POLICY))),
    field("resources", Object(&RESOURCE_REQUIREMENTS)),
    field("restartPolicy", Text),
    field("restartPolicyRules", List(&Object(&CONTAINER_RESTART_RULE))),
    field("securityContext", Object(&SECURITY_CONTEXT)),
    field("startupProbe", Object(&PROBE)),
    field("stdin", Boolean),
    field("stdinOnce", Boolean),
    field("terminationMessagePath", Text),
    field("terminationMessagePolicy", Text).one_of(&["FallbackToLogsOnError", "File"]),
    field("tty", Boolean),
    field("volumeDevices", List(&Object(&VOLUME_DEVICE))).map_keys(&["devicePath"]).merge_key("devicePath"),
    field("volumeMounts", List(&Object(&VOLUME_MOUNT))).map_keys(&["mountPath"]).merge_key("mountPath"),
    field("workingDir", Text),
]);

pub(crate) static CONTAINER_EXTENDED_RESOURCE_REQUEST: Type = Type::new("ContainerExtendedResourceRequest", &[
    field("containerName", Text).required(),
    field("requestName", Text).required(),
    field("resourceName", Text).required(),
]);

pub(crate) static CONTAINER_IMAGE: Type = Type::new("ContainerImage", &[
    field("names", List(&Text)),
    field("sizeBytes", Int64),
]);

pub(crate) static CONTAINER_PORT: Type = Type::new("ContainerPort", &[
    field("containerPort", Int32).required(),
    field("hostIP", Text),
    field("hostPort", Int32),
    field("name", Text),
    field("protocol", Text).one_of(&["SCTP", "TCP", "UDP"]),
]);

pub(crate) static CONTAINER_RESIZE_POLICY: Type = Type::new("ContainerResizePolicy", &[
    field("resourceName", Text).required(),
    field("restartPolicy", Text).required(),
]);

pub(crate) static CONTAINER_RESTART_RULE: Type = Type::new("ContainerRestartRule", &[
    field("action", Text).required(),
    field("exitCodes", Object(&CONTAINER_RESTART_RULE_ON_EXIT_CODES)),
]);

pub(crate) static CONTAINER_RESTART_RULE_ON_EXIT_CODES: Type = Type::new("ContainerRestartRuleOnExitCodes", &[
    field("operator", Text).required(),
    field("values", List(&Int32)).set(),
]);

pub(crate) static CONTAINER_STATE: Type = Type::new("ContainerState", &[
    field("running", Object(&CONTAINER_STATE_RUNNING)),
    field("terminated", Object(&CONTAINER_STATE_TERMINATED)),
    field("waiting", Object(&CONTAINER_STATE_WAITING)),
]);

pub(crate) static CONTAINER_STATE_RUNNING: Type = Type::new("ContainerStateRunning", &[
    field("startedAt", Text),
]);

pub(crate) static CONTAINER_STATE_TERMINATED: Type = Type::new("ContainerStateTerminated", &[
    field("containerID", Text),
    field("exitCode", Int32).required(),
    field("finishedAt", Text),
    field("message", Text),
    field("reason", Text),
    field("signal", Int32),
    field("startedAt", Text),
]);

pub(crate) static CONTAINER_STATE_WAITING: Type = Type::new("ContainerStateWaiting", &[
    field("message", Text),
    field("reason", Text),
]);

pub(crate) static CONTAINER_STATUS: Type = Type::new("ContainerStatus", &[
    field("allocatedResources", Map(&Quantity)),
    field("allocatedResourcesStatus", List(&Object(&RESOURCE_STATUS))).map_keys(&["name"]).merge_key("name"),
    field("containerID", Text),
    field("image", Text).required(),
    field("imageID", Text).required(),
    field("lastState", Object(&CONTAINER_STATE)),
    field("name", Text).required(),
    field("ready", Boolean).required(),
    field("resources", Object(&RESOURCE_REQUIREMENTS)),
    field("restartCount", Int32).required(),
    field("started", Boolean),
    field("state", Object(&CONTAINER_STATE)),
    field("stopSignal", Text).one_of(&["SIGABRT", "SIGALRM", "SIGBUS", "SIGCHLD", "SIGCLD", "SIGCONT", "SIGFPE", "SIGHUP", "SIGILL", "SIGINT", "SIGIO", "SIGIOT", "SIGKILL", "SIGPIPE", "SIGPOLL", "SIGPROF", "SIGPWR", "SIGQUIT", "SIGRTMAX", "SIGRTMAX-1", "SIGRTMAX-10", "SIGRTMAX-11", "SIGRTMAX-12", "SIGRTMAX-13", "SIGRTMAX-14", "SIGRTMAX-2", "SIGRTMAX-3", "SIGRTMAX-4", "SIGRTMAX-5", "SIGRTMAX-6", "SIGRTMAX-7", "SIGRTMAX-8", "SIGRTMAX-9", "SIGRTMIN", "SIGRTMIN+1", "SIGRTMIN+10", "SIGRTMIN+11", "SIGRTMIN+12", "SIGRTMIN+13", "SIGRTMIN+14", "SIGRTMIN+15", "SIGRTMIN+2", "SIGRTMIN+3", "SIGRTMIN+4", "SIGRTMIN+5", "SIGRTMIN+6", "SIGRTMIN+7", "SIGRTMIN+8", "SIGRTMIN+9", "SIGSEGV", "SIGSTKFLT", "SIGSTOP", "SIGSYS", "SIGTERM", "SIGTRAP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGUSR1", "SIGUSR2", "SIGVTALRM", "SIGWINCH", "SIGXCPU", "SIGXFSZ"]),
    field("user", Object(&CONTAINER_USER)),
    field("volumeMounts", List(&Object(&VOLUME_MOUNT_STATUS))).map_keys(&["mountPath"]).merge_key("mountPath"),
]);

pub(crate) static CONTAINER_USER: Type = Type::new("ContainerUser", &[
    field("linux", Object(&LINUX_CONTAINER_USER)),
]);

pub(crate) static CRON_JOB: Type = Type::new("CronJob", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&CRON_JOB_SPEC)),
    field("status", Object(&CRON_JOB_STATUS)),
]);

pub(crate) static CRON_JOB_SPEC: Type = Type::new("CronJobSpec", &[
    field("concurrencyPolicy", Text).one_of(&["Allow", "Forbid", "Replace"]),
    field("failedJobsHistoryLimit", Int32),
    field("jobTemplate", Object(&JOB_TEMPLATE_SPEC)).required(),
    field("schedule", Text).required(),
    field("startingDeadlineSeconds", Int64),
    field("successfulJobsHistoryLimit", Int32),
    field("suspend", Boolean),
    field("timeZone", Text),
]);

pub(crate) static CRON_JOB_STATUS: Type = Type::new("CronJobStatus", &[
    field("active", List(&Object(&OBJECT_REFERENCE))),
    field("lastScheduleTime", Text),
    field("lastSuccessfulTime", Text),
]);

pub(crate) static CSI_VOLUME_SOURCE: Type = Type::new("CSIVolumeSource", &[
    field("driver", Text).required(),
    field("fsType", Text),
    field("nodePublishSecretRef", Object(&LOCAL_OBJECT_REFERENCE)),
    field("readOnly", Boolean),
    field("volumeAttributes", Map(&Text)),
]);

pub(crate) static DAEMON_ENDPOINT: Type = Type::new("DaemonEndpoint", &[
    field("Port", Int32).required(),
]);

pub(crate) static DAEMON_SET: Type = Type::new("DaemonSet", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&DAEMON_SET_SPEC)),
    field("status", Object(&DAEMON_SET_STATUS)),
]);

pub(crate) static DAEMON_SET_CONDITION: Type = Type::new("DaemonSetCondition", &[
    field("lastTransitionTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static DAEMON_SET_SPEC: Type = Type::new("DaemonSetSpec", &[
    field("minReadySeconds", Int32),
    field("revisionHistoryLimit", Int32),
    field("selector", Object(&LABEL_SELECTOR)).required(),
    field("template", Object(&POD_TEMPLATE_SPEC)).required(),
    field("updateStrategy", Object(&DAEMON_SET_UPDATE_STRATEGY)),
]);

pub(crate) static DAEMON_SET_STATUS: Type = Type::new("DaemonSetStatus", &[
    field("collisionCount", Int32),
    field("conditions", List(&Object(&DAEMON_SET_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("currentNumberScheduled", Int32).required(),
    field("desiredNumberScheduled", Int32).required(),
    field("numberAvailable", Int32),
    field("numberMisscheduled", Int32).required(),
    field("numberReady", Int32).required(),
    field("numberUnavailable", Int32),
    field("observedGeneration", Int64),
    field("updatedNumberScheduled", Int32),
]);

pub(crate) static DAEMON_SET_UPDATE_STRATEGY: Type = Type::new("DaemonSetUpdateStrategy", &[
    field("rollingUpdate", Object(&ROLLING_UPDATE_DAEMON_SET)),
    field("type", Text).one_of(&["OnDelete", "RollingUpdate"]),
]);

pub(crate) static DEPLOYMENT: Type = Type::new("Deployment", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&DEPLOYMENT_SPEC)),
    field("status", Object(&DEPLOYMENT_STATUS)),
]);

pub(crate) static DEPLOYMENT_CONDITION: Type = Type::new("DeploymentCondition", &[
    field("lastTransitionTime", Text),
    field("lastUpdateTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static DEPLOYMENT_SPEC: Type = Type::new("DeploymentSpec", &[
    field("minReadySeconds", Int32),
    field("paused", Boolean),
    field("progressDeadlineSeconds", Int32),
    field("replicas", Int32),
    field("revisionHistoryLimit", Int32),
    field("selector", Object(&LABEL_SELECTOR)).required(),
    field("strategy", Object(&DEPLOYMENT_STRATEGY)).retain_keys(),
    field("template", Object(&POD_TEMPLATE_SPEC)).required(),
]);

pub(crate) static DEPLOYMENT_STATUS: Type = Type::new("DeploymentStatus", &[
    field("availableReplicas", Int32),
    field("collisionCount", Int32),
    field("conditions", List(&Object(&DEPLOYMENT_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("observedGeneration", Int64),
    field("readyReplicas", Int32),
    field("replicas", Int32),
    field("terminatingReplicas", Int32),
    field("unavailableReplicas", Int32),
    field("updatedReplicas", Int32),
]);

pub(crate) static DEPLOYMENT_STRATEGY: Type = Type::new("DeploymentStrategy", &[
    field("rollingUpdate", Object(&ROLLING_UPDATE_DEPLOYMENT)),
    field("type", Text).one_of(&["Recreate", "RollingUpdate"]),
]);

pub(crate) static DOWNWARD_API_PROJECTION: Type = Type::new("DownwardAPIProjection", &[
    field("items", List(&Object(&DOWNWARD_API_VOLUME_FILE))),
]);

pub(crate) static DOWNWARD_API_VOLUME_FILE: Type = Type::new("DownwardAPIVolumeFile", &[
    field("fieldRef", Object(&OBJECT_FIELD_SELECTOR)),
    field("mode", Int32),
    field("path", Text).required(),
    field("resourceFieldRef", Object(&RESOURCE_FIELD_SELECTOR)),
]);

pub(crate) static DOWNWARD_API_VOLUME_SOURCE: Type = Type::new("DownwardAPIVolumeSource", &[
    field("defaultMode", Int32),
    field("items", List(&Object(&DOWNWARD_API_VOLUME_FILE))),
]);

pub(crate) static EMPTY_DIR_VOLUME_SOURCE: Type = Type::new("EmptyDirVolumeSource", &[
    field("medium", Text),
    field("sizeLimit", Quantity),
]);

pub(crate) static ENV_FROM_SOURCE: Type = Type::new("EnvFromSource", &[
    field("configMapRef", Object(&CONFIG_MAP_ENV_SOURCE)),
    field("prefix", Text),
    field("secretRef", Object(&SECRET_ENV_SOURCE)),
]);

pub(crate) static ENV_VAR: Type = Type::new("EnvVar", &[
    field("name", Text).required(),
    field("value", Text),
    field("valueFrom", Object(&ENV_VAR_SOURCE)),
]);

pub(crate) static ENV_VAR_SOURCE: Type = Type::new("EnvVarSource", &[
    field("configMapKeyRef", Object(&CONFIG_MAP_KEY_SELECTOR)),
    field("fieldRef", Object(&OBJECT_FIELD_SELECTOR)),
    field("fileKeyRef", Object(&FILE_KEY_SELECTOR)),
    field("resourceFieldRef", Object(&RESOURCE_FIELD_SELECTOR)),
    field("secretKeyRef", Object(&SECRET_KEY_SELECTOR)),
]);

pub(crate) static EPHEMERAL_CONTAINER: Type = Type::new("EphemeralContainer", &[
    field("args", List(&Text)),
    field("command", List(&Text)),
    field("env", List(&Object(&ENV_VAR))).map_keys(&["name"]).merge_key("name"),
    field("envFrom", List(&Object(&ENV_FROM_SOURCE))),
    field("image", Text),
    field("imagePullPolicy", Text).one_of(&["Always", "IfNotPresent", "Never"]),
    field("lifecycle", Object(&LIFECYCLE)),
    field("livenessProbe", Object(&PROBE)),
    field("name", Text).required(),
    field("ports", List(&Object(&CONTAINER_PORT))).map_keys(&["containerPort", "protocol"]).merge_key("containerPort"),
    field("readinessProbe", Object(&PROBE)),
    field("resizePolicy", List(&Object(&CONTAINER_RESIZE_POLICY))),
    field("resources", Object(&RESOURCE_REQUIREMENTS)),
    field("restartPolicy", Text),
    field("restartPolicyRules", List(&Object(&CONTAINER_RESTART_RULE))),
    field("securityContext", Object(&SECURITY_CONTEXT)),
    field("startupProbe", Object(&PROBE)),
    field("stdin", Boolean),
    field("stdinOnce", Boolean),
    field("targetContainerName", Text),
    field("terminationMessagePath", Text),
    field("terminationMessagePolicy", Text).one_of(&["FallbackToLogsOnError", "File"]),
    field("tty", Boolean),
    field("volumeDevices", List(&Object(&VOLUME_DEVICE))).map_keys(&["devicePath"]).merge_key("devicePath"),
    field("volumeMounts", List(&Object(&VOLUME_MOUNT))).map_keys(&["mountPath"]).merge_key("mountPath"),
    field("workingDir", Text),
]);

pub(crate) static EPHEMERAL_VOLUME_SOURCE: Type = Type::new("EphemeralVolumeSource", &[
    field("volumeClaimTemplate", Object(&PERSISTENT_VOLUME_CLAIM_TEMPLATE)),
]);

pub(crate) static EXEC_ACTION: Type = Type::new("ExecAction", &[
    field("command", List(&Text)),
]);

pub(crate) static FC_VOLUME_SOURCE: Type = Type::new("FCVolumeSource", &[
    field("fsType", Text),
    field("lun", Int32),
    field("readOnly", Boolean),
    field("targetWWNs", List(&Text)),
    field("wwids", List(&Text)),
]);

pub(crate) static FILE_KEY_SELECTOR: Type = Type::new("FileKeySelector", &[
    field("key", Text).required(),
    field("optional", Boolean),
    field("path", Text).required(),
    field("volumeName", Text).required(),
]).atomic();

pub(crate) static FLEX_VOLUME_SOURCE: Type = Type::new("FlexVolumeSource", &[
    field("driver", Text).required(),
    field("fsType", Text),
    field("options", Map(&Text)),
    field("readOnly", Boolean),
    field("secretRef", Object(&LOCAL_OBJECT_REFERENCE)),
]);

pub(crate) static FLOCKER_VOLUME_SOURCE: Type = Type::new("FlockerVolumeSource", &[
    field("datasetName", Text),
    field("datasetUUID", Text),
]);

pub(crate) static GCE_PERSISTENT_DISK_VOLUME_SOURCE: Type = Type::new("GCEPersistentDiskVolumeSource", &[
    field("fsType", Text),
    field("partition", Int32),
    field("pdName", Text).required(),
    field("readOnly", Boolean),
]);

pub(crate) static GIT_REPO_VOLUME_SOURCE: Type = Type::new("GitRepoVolumeSource", &[
    field("directory", Text),
    field("repository", Text).required(),
    field("revision", Text),
]);

pub(crate) static GLUSTERFS_VOLUME_SOURCE: Type = Type::new("GlusterfsVolumeSource", &[
    field("endpoints", Text).required(),
    field("path", Text).required(),
    field("readOnly", Boolean),
]);

pub(crate) static GRPC_ACTION: Type = Type::new("GRPCAction", &[
    field("port", Int32).required(),
    field("service", Text),
]);

pub(crate) static HOST_ALIAS: Type = Type::new("HostAlias", &[
    field("hostnames", List(&Text)),
    field("ip", Text).required(),
]);

pub(crate) static HOST_IP: Type = Type::new("HostIP", &[
    field("ip", Text).required(),
]);

pub(crate) static HOST_PATH_VOLUME_SOURCE: Type = Type::new("HostPathVolumeSource", &[
    field("path", Text).required(),
    field("type", Text).one_of(&["", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"]),
]);

pub(crate) static HTTP_GET_ACTION: Type = Type::new("HTTPGetAction", &[
    field("host", Text),
    field("httpHeaders", List(&Object(&HTTP_HEADER))),
    field("path", Text),
    field("port", IntOrText).required(),
    field("scheme", Text).one_of(&["HTTP", "HTTPS"]),
]);

pub(crate) static HTTP_HEADER: Type = Type::new("HTTPHeader", &[
    field("name", Text).required(),
    field("value", Text).required(),
]);

pub(crate) static IMAGE_VOLUME_SOURCE: Type = Type::new("ImageVolumeSource", &[
    field("pullPolicy", Text).one_of(&["Always", "IfNotPresent", "Never"]),
    field("reference", Text),
]);

pub(crate) static IP_BLOCK: Type = Type::new("IPBlock", &[
    field("cidr", Text).required(),
    field("except", List(&Text)),
]);

pub(crate) static ISCSI_VOLUME_SOURCE: Type = Type::new("ISCSIVolumeSource", &[
    field("chapAuthDiscovery", Boolean),
    field("chapAuthSession", Boolean),
    field("fsType", Text),
    field("initiatorName", Text),
    field("iqn", Text).required(),
    field("iscsiInterface", Text),
    field("lun", Int32).required(),
    field("portals", List(&Text)),
    field("readOnly", Boolean),
    field("secretRef", Object(&LOCAL_OBJECT_REFERENCE)),
    field("targetPortal", Text).required(),
]);

pub(crate) static JOB: Type = Type::new("Job", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&JOB_SPEC)),
    field("status", Object(&JOB_STATUS)),
]);

pub(crate) static JOB_CONDITION: Type = Type::new("JobCondition", &[
    field("lastProbeTime", Text),
    field("lastTransitionTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static JOB_SPEC: Type = Type::new("JobSpec", &[
    field("activeDeadlineSeconds", Int64),
    field("backoffLimit", Int32),
    field("backoffLimitPerIndex", Int32),
    field("completionMode", Text).one_of(&["Indexed", "NonIndexed"]),
    field("completions", Int32),
    field("managedBy", Text),
    field("manualSelector", Boolean),
    field("maxFailedIndexes", Int32),
    field("parallelism", Int32),
    field("podFailurePolicy", Object(&POD_FAILURE_POLICY)),
    field("podReplacementPolicy", Text).one_of(&["Failed", "TerminatingOrFailed"]),
    field("selector", Object(&LABEL_SELECTOR)),
    field("successPolicy", Object(&SUCCESS_POLICY)),
    field("suspend", Boolean),
    field("template", Object(&POD_TEMPLATE_SPEC)).required(),
    field("ttlSecondsAfterFinished", Int32),
]);

pub(crate) static JOB_STATUS: Type = Type::new("JobStatus", &[
    field("active", Int32),
    field("completedIndexes", Text),
    field("completionTime", Text),
    field("conditions", List(&Object(&JOB_CONDITION))).merge_key("type"),
    field("failed", Int32),
    field("failedIndexes", Text),
    field("ready", Int32),
    field("startTime", Text),
    field("succeeded", Int32),
    field("terminating", Int32),
    field("uncountedTerminatedPods", Object(&UNCOUNTED_TERMINATED_PODS)),
]);

pub(crate) static JOB_TEMPLATE_SPEC: Type = Type::new("JobTemplateSpec", &[
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&JOB_SPEC)),
]);

pub(crate) static KEY_TO_PATH: Type = Type::new("KeyToPath", &[
    field("key", Text).required(),
    field("mode", Int32),
    field("path", Text).required(),
]);

pub(crate) static LABEL_SELECTOR: Type = Type::new("LabelSelector", &[
    field("matchExpressions", List(&Object(&LABEL_SELECTOR_REQUIREMENT))),
    field("matchLabels", Map(&Text)),
]).atomic();

pub(crate) static LABEL_SELECTOR_REQUIREMENT: Type = Type::new("LabelSelectorRequirement", &[
    field("key", Text).required(),
    field("operator", Text).required(),
    field("values", List(&Text)),
]);

pub(crate) static LIFECYCLE: Type = Type::new("Lifecycle", &[
    field("postStart", Object(&LIFECYCLE_HANDLER)),
    field("preStop", Object(&LIFECYCLE_HANDLER)),
    field("stopSignal", Text).one_of(&["SIGABRT", "SIGALRM", "SIGBUS", "SIGCHLD", "SIGCLD", "SIGCONT", "SIGFPE", "SIGHUP", "SIGILL", "SIGINT", "SIGIO", "SIGIOT", "SIGKILL", "SIGPIPE", "SIGPOLL", "SIGPROF", "SIGPWR", "SIGQUIT", "SIGRTMAX", "SIGRTMAX-1", "SIGRTMAX-10", "SIGRTMAX-11", "SIGRTMAX-12", "SIGRTMAX-13", "SIGRTMAX-14", "SIGRTMAX-2", "SIGRTMAX-3", "SIGRTMAX-4", "SIGRTMAX-5", "SIGRTMAX-6", "SIGRTMAX-7", "SIGRTMAX-8", "SIGRTMAX-9", "SIGRTMIN", "SIGRTMIN+1", "SIGRTMIN+10", "SIGRTMIN+11", "SIGRTMIN+12", "SIGRTMIN+13", "SIGRTMIN+14", "SIGRTMIN+15", "SIGRTMIN+2", "SIGRTMIN+3", "SIGRTMIN+4", "SIGRTMIN+5", "SIGRTMIN+6", "SIGRTMIN+7", "SIGRTMIN+8", "SIGRTMIN+9", "SIGSEGV", "SIGSTKFLT", "SIGSTOP", "SIGSYS", "SIGTERM", "SIGTRAP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGUSR1", "SIGUSR2", "SIGVTALRM", "SIGWINCH", "SIGXCPU", "SIGXFSZ"]),
]);

pub(crate) static LIFECYCLE_HANDLER: Type = Type::new("LifecycleHandler", &[
    field("exec", Object(&EXEC_ACTION)),
    field("httpGet", Object(&HTTP_GET_ACTION)),
    field("sleep", Object(&SLEEP_ACTION)),
    field("tcpSocket", Object(&TCP_SOCKET_ACTION)),
]);

pub(crate) static LIMIT_RANGE: Type = Type::new("LimitRange", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&LIMIT_RANGE_SPEC)),
]);

pub(crate) static LIMIT_RANGE_ITEM: Type = Type::new("LimitRangeItem", &[
    field("default", Map(&Quantity)),
    field("defaultRequest", Map(&Quantity)),
    field("max", Map(&Quantity)),
    field("maxLimitRequestRatio", Map(&Quantity)),
    field("min", Map(&Quantity)),
    field("type", Text).required(),
]);

pub(crate) static LIMIT_RANGE_SPEC: Type = Type::new("LimitRangeSpec", &[
    field("limits", List(&Object(&LIMIT_RANGE_ITEM))).required(),
]);

pub(crate) static LINUX_CONTAINER_USER: Type = Type::new("LinuxContainerUser", &[
    field("gid", Int64).required(),
    field("supplementalGroups", List(&Int64)),
    field("uid", Int64).required(),
]);

pub(crate) static LOAD_BALANCER_INGRESS: Type = Type::new("LoadBalancerIngress", &[
    field("hostname", Text),
    field("ip", Text),
    field("ipMode", Text),
    field("ports", List(&Object(&PORT_STATUS))),
]);

pub(crate) static LOAD_BALANCER_STATUS: Type = Type::new("LoadBalancerStatus", &[
    field("ingress", List(&Object(&LOAD_BALANCER_INGRESS))),
]);

pub(crate) static LOCAL_OBJECT_REFERENCE: Type = Type::new("LocalObjectReference", &[
    field("name", Text),
]).atomic();

pub(crate) static MANAGED_FIELDS_ENTRY: Type = Type::new("ManagedFieldsEntry", &[
    field("apiVersion", Text),
    field("fieldsType", Text),
    field("fieldsV1", Any),
    field("manager", Text),
    field("operation", Text),
    field("subresource", Text),
    field("time", Text),
]);

pub(crate) static MODIFY_VOLUME_STATUS: Type = Type::new("ModifyVolumeStatus", &[
    field("status", Text).required().one_of(&["InProgress", "Infeasible", "Pending"]),
    field("targetVolumeAttributesClassName", Text),
]);

pub(crate) static NAMESPACE: Type = Type::new("Namespace", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&NAMESPACE_SPEC)),
    field("status", Object(&NAMESPACE_STATUS)),
]);

pub(crate) static NAMESPACE_CONDITION: Type = Type::new("NamespaceCondition", &[
    field("lastTransitionTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static NAMESPACE_SPEC: Type = Type::new("NamespaceSpec", &[
    field("finalizers", List(&Text)),
]);

pub(crate) static NAMESPACE_STATUS: Type = Type::new("NamespaceStatus", &[
    field("conditions", List(&Object(&NAMESPACE_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("phase", Text).one_of(&["Active", "Terminating"]),
]);

pub(crate) static NETWORK_POLICY: Type = Type::new("NetworkPolicy", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&NETWORK_POLICY_SPEC)),
]);

pub(crate) static NETWORK_POLICY_EGRESS_RULE: Type = Type::new("NetworkPolicyEgressRule", &[
    field("ports", List(&Object(&NETWORK_POLICY_PORT))),
    field("to", List(&Object(&NETWORK_POLICY_PEER))),
]);

pub(crate) static NETWORK_POLICY_INGRESS_RULE: Type = Type::new("NetworkPolicyIngressRule", &[
    field("from", List(&Object(&NETWORK_POLICY_PEER))),
    field("ports", List(&Object(&NETWORK_POLICY_PORT))),
]);

pub(crate) static NETWORK_POLICY_PEER: Type = Type::new("NetworkPolicyPeer", &[
    field("ipBlock", Object(&IP_BLOCK)),
    field("namespaceSelector", Object(&LABEL_SELECTOR)),
    field("podSelector", Object(&LABEL_SELECTOR)),
]);

pub(crate) static NETWORK_POLICY_PORT: Type = Type::new("NetworkPolicyPort", &[
    field("endPort", Int32),
    field("port", IntOrText),
    field("protocol", Text).one_of(&["SCTP", "TCP", "UDP"]),
]);

pub(crate) static NETWORK_POLICY_SPEC: Type = Type::new("NetworkPolicySpec", &[
    field("egress", List(&Object(&NETWORK_POLICY_EGRESS_RULE))),
    field("ingress", List(&Object(&NETWORK_POLICY_INGRESS_RULE))),
    field("podSelector", Object(&LABEL_SELECTOR)),
    field("policyTypes", List(&Text)).one_of(&["Egress", "Ingress"]),
]);

pub(crate) static NFS_VOLUME_SOURCE: Type = Type::new("NFSVolumeSource", &[
    field("path", Text).required(),
    field("readOnly", Boolean),
    field("server", Text).required(),
]);

pub(crate) static NODE: Type = Type::new("Node", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&NODE_SPEC)),
    field("status", Object(&NODE_STATUS)),
]);

pub(crate) static NODE_ADDRESS: Type = Type::new("NodeAddress", &[
    field("address", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static NODE_AFFINITY: Type = Type::new("NodeAffinity", &[
    field("preferredDuringSchedulingIgnoredDuringExecution", List(&Object(&PREFERRED_SCHEDULING_TERM))),
    field("requiredDuringSchedulingIgnoredDuringExecution", Object(&NODE_SELECTOR)),
]);

pub(crate) static NODE_CONDITION: Type = Type::new("NodeCondition", &[
    field("lastHeartbeatTime", Text),
    field("lastTransitionTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static NODE_CONFIG_SOURCE: Type = Type::new("NodeConfigSource", &[
    field("configMap", Object(&CONFIG_MAP_NODE_CONFIG_SOURCE)),
]);

pub(crate) static NODE_CONFIG_STATUS: Type = Type::new("NodeConfigStatus", &[
    field("active", Object(&NODE_CONFIG_SOURCE)),
    field("assigned", Object(&NODE_CONFIG_SOURCE)),
    field("error", Text),
    field("lastKnownGood", Object(&NODE_CONFIG_SOURCE)),
]);

pub(crate) static NODE_DAEMON_ENDPOINTS: Type = Type::new("NodeDaemonEndpoints", &[
    field("kubeletEndpoint", Object(&DAEMON_ENDPOINT)),
]);

pub(crate) static NODE_FEATURES: Type = Type::new("NodeFeatures", &[
    field("supplementalGroupsPolicy", Boolean),
]);

pub(crate) static NODE_RUNTIME_HANDLER: Type = Type::new("NodeRuntimeHandler", &[
    field("features", Object(&NODE_RUNTIME_HANDLER_FEATURES)),
    field("name", Text),
]);

pub(crate) static NODE_RUNTIME_HANDLER_FEATURES: Type = Type::new("NodeRuntimeHandlerFeatures", &[
    field("recursiveReadOnlyMounts", Boolean),
    field("userNamespaces", Boolean),
]);

pub(crate) static NODE_SELECTOR: Type = Type::new("NodeSelector", &[
    field("nodeSelectorTerms", List(&Object(&NODE_SELECTOR_TERM))).required(),
]).atomic();

pub(crate) static NODE_SELECTOR_REQUIREMENT: Type = Type::new("NodeSelectorRequirement", &[
    field("key", Text).required(),
    field("operator", Text).required().one_of(&["DoesNotExist", "Exists", "Gt", "In", "Lt", "NotIn"]),
    field("values", List(&Text)),
]);

pub(crate) static NODE_SELECTOR_TERM: Type = Type::new("NodeSelectorTerm", &[
    field("matchExpressions", List(&Object(&NODE_SELECTOR_REQUIREMENT))),
    field("matchFields", List(&Object(&NODE_SELECTOR_REQUIREMENT))),
]).atomic();

pub(crate) static NODE_SPEC: Type = Type::new("NodeSpec", &[
    field("configSource", Object(&NODE_CONFIG_SOURCE)),
    field("externalID", Text),
    field("podCIDR", Text),
    field("podCIDRs", List(&Text)).set(),
    field("providerID", Text),
    field("taints", List(&Object(&TAINT))),
    field("unschedulable", Boolean),
]);

pub(crate) static NODE_STATUS: Type = Type::new("NodeStatus", &[
    field("addresses", List(&Object(&NODE_ADDRESS))).map_keys(&["type"]).merge_key("type"),
    field("allocatable", Map(&Quantity)),
    field("capacity", Map(&Quantity)),
    field("conditions", List(&Object(&NODE_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("config", Object(&NODE_CONFIG_STATUS)),
    field("daemonEndpoints", Object(&NODE_DAEMON_ENDPOINTS)),
    field("features", Object(&NODE_FEATURES)),
    field("images", List(&Object(&CONTAINER_IMAGE))),
    field("nodeInfo", Object(&NODE_SYSTEM_INFO)),
    field("phase", Text).one_of(&["Pending", "Running", "Terminated"]),
    field("runtimeHandlers", List(&Object(&NODE_RUNTIME_HANDLER))),
    field("volumesAttached", List(&Object(&ATTACHED_VOLUME))),
    field("volumesInUse", List(&Text)),
]);

pub(crate) static NODE_SWAP_STATUS: Type = Type::new("NodeSwapStatus", &[
    field("capacity", Int64),
]);

pub(crate) static NODE_SYSTEM_INFO: Type = Type::new("NodeSystemInfo", &[
    field("architecture", Text).required(),
    field("bootID", Text).required(),
    field("containerRuntimeVersion", Text).required(),
    field("kernelVersion", Text).required(),
    field("kubeProxyVersion", Text).required(),
    field("kubeletVersion", Text).required(),
    field("machineID", Text).required(),
    field("operatingSystem", Text).required(),
    field("osImage", Text).required(),
    field("swap", Object(&NODE_SWAP_STATUS)),
    field("systemUUID", Text).required(),
]);

pub(crate) static OBJECT_FIELD_SELECTOR: Type = Type::new("ObjectFieldSelector", &[
    field("apiVersion", Text),
    field("fieldPath", Text).required(),
]).atomic();

pub(crate) static OBJECT_META: Type = Type::new("ObjectMeta", &[
    field("annotations", Map(&Text)),
    field("creationTimestamp", Text),
    field("deletionGracePeriodSeconds", Int64),
    field("deletionTimestamp", Text),
    field("finalizers", List(&Text)).set(),
    field("generateName", Text),
    field("generation", Int64),
    field("labels", Map(&Text)),
    field("managedFields", List(&Object(&MANAGED_FIELDS_ENTRY))),
    field("name", Text),
    field("namespace", Text),
    field("ownerReferences", List(&Object(&OWNER_REFERENCE))).map_keys(&["uid"]).merge_key("uid"),
    field("resourceVersion", Text),
    field("selfLink", Text),
    field("uid", Text),
]);

pub(crate) static OBJECT_REFERENCE: Type = Type::new("ObjectReference", &[
    field("apiVersion", Text),
    field("fieldPath", Text),
    field("kind", Text),
    field("name", Text),
    field("namespace", Text),
    field("resourceVersion", Text),
    field("uid", Text),
]).atomic();

pub(crate) static OVERHEAD: Type = Type::new("Overhead", &[
    field("podFixed", Map(&Quantity)),
]);

pub(crate) static OWNER_REFERENCE: Type = Type::new("OwnerReference", &[
    field("apiVersion", Text).required(),
    field("blockOwnerDeletion", Boolean),
    field("controller", Boolean),
    field("kind", Text).required(),
    field("name", Text).required(),
    field("uid", Text).required(),
]).atomic();

pub(crate) static PERSISTENT_VOLUME_CLAIM: Type = Type::new("PersistentVolumeClaim", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&PERSISTENT_VOLUME_CLAIM_SPEC)),
    field("status", Object(&PERSISTENT_VOLUME_CLAIM_STATUS)),
]);

pub(crate) static PERSISTENT_VOLUME_CLAIM_CONDITION: Type = Type::new("PersistentVolumeClaimCondition", &[
    field("lastProbeTime", Text),
    field("lastTransitionTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static PERSISTENT_VOLUME_CLAIM_SPEC: Type = Type::new("PersistentVolumeClaimSpec", &[
    field("accessModes", List(&Text)).one_of(&["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"]),
    field("dataSource", Object(&TYPED_LOCAL_OBJECT_REFERENCE)),
    field("dataSourceRef", Object(&TYPED_OBJECT_REFERENCE)),
    field("resources", Object(&VOLUME_RESOURCE_REQUIREMENTS)),
    field("selector", Object(&LABEL_SELECTOR)),
    field("storageClassName", Text),
    field("volumeAttributesClassName", Text),
    field("volumeMode", Text).one_of(&["Block", "Filesystem"]),
    field("volumeName", Text),
]);

pub(crate) static PERSISTENT_VOLUME_CLAIM_STATUS: Type = Type::new("PersistentVolumeClaimStatus", &[
    field("accessModes", List(&Text)).one_of(&["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"]),
    field("allocatedResourceStatuses", Map(&Text)),
    field("allocatedResources", Map(&Quantity)),
    field("capacity", Map(&Quantity)),
    field("conditions", List(&Object(&PERSISTENT_VOLUME_CLAIM_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("currentVolumeAttributesClassName", Text),
    field("modifyVolumeStatus", Object(&MODIFY_VOLUME_STATUS)),
    field("phase", Text).one_of(&["Bound", "Lost", "Pending"]),
]);

pub(crate) static PERSISTENT_VOLUME_CLAIM_TEMPLATE: Type = Type::new("PersistentVolumeClaimTemplate", &[
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&PERSISTENT_VOLUME_CLAIM_SPEC)).required(),
]);

pub(crate) static PERSISTENT_VOLUME_CLAIM_VOLUME_SOURCE: Type = Type::new("PersistentVolumeClaimVolumeSource", &[
    field("claimName", Text).required(),
    field("readOnly", Boolean),
]);

pub(crate) static PHOTON_PERSISTENT_DISK_VOLUME_SOURCE: Type = Type::new("PhotonPersistentDiskVolumeSource", &[
    field("fsType", Text),
    field("pdID", Text).required(),
]);

pub(crate) static POD: Type = Type::new("Pod", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&POD_SPEC)),
    field("status", Object(&POD_STATUS)),
]);

pub(crate) static POD_AFFINITY: Type = Type::new("PodAffinity", &[
    field("preferredDuringSchedulingIgnoredDuringExecution", List(&Object(&WEIGHTED_POD_AFFINITY_TERM))),
    field("requiredDuringSchedulingIgnoredDuringExecution", List(&Object(&POD_AFFINITY_TERM))),
]);

pub(crate) static POD_AFFINITY_TERM: Type = Type::new("PodAffinityTerm", &[
    field("labelSelector", Object(&LABEL_SELECTOR)),
    field("matchLabelKeys", List(&Text)),
    field("mismatchLabelKeys", List(&Text)),
    field("namespaceSelector", Object(&LABEL_SELECTOR)),
    field("namespaces", List(&Text)),
    field("topologyKey", Text).required(),
]);

pub(crate) static POD_ANTI_AFFINITY: Type = Type::new("PodAntiAffinity", &[
    field("preferredDuringSchedulingIgnoredDuringExecution", List(&Object(&WEIGHTED_POD_AFFINITY_TERM))),
    field("requiredDuringSchedulingIgnoredDuringExecution", List(&Object(&POD_AFFINITY_TERM))),
]);

pub(crate) static POD_CERTIFICATE_PROJECTION: Type = Type::new("PodCertificateProjection", &[
    field("certificateChainPath", Text),
    field("credentialBundlePath", Text),
    field("keyPath", Text),
    field("keyType", Text).required(),
    field("maxExpirationSeconds", Int32),
    field("signerName", Text).required(),
]);

pub(crate) static POD_CONDITION: Type = Type::new("PodCondition", &[
    field("lastProbeTime", Text),
    field("lastTransitionTime", Text),
    field("message", Text),
    field("observedGeneration", Int64),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static POD_DISRUPTION_BUDGET: Type = Type::new("PodDisruptionBudget", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&POD_DISRUPTION_BUDGET_SPEC)),
    field("status", Object(&POD_DISRUPTION_BUDGET_STATUS)),
]);

pub(crate) static POD_DISRUPTION_BUDGET_SPEC: Type = Type::new("PodDisruptionBudgetSpec", &[
    field("maxUnavailable", IntOrText),
    field("minAvailable", IntOrText),
    field("selector", Object(&LABEL_SELECTOR)),
    field("unhealthyPodEvictionPolicy", Text).one_of(&["AlwaysAllow", "IfHealthyBudget"]),
]);

pub(crate) static POD_DISRUPTION_BUDGET_STATUS: Type = Type::new("PodDisruptionBudgetStatus", &[
    field("conditions", List(&Object(&CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("currentHealthy", Int32).required(),
    field("desiredHealthy", Int32).required(),
    field("disruptedPods", Map(&Text)),
    field("disruptionsAllowed", Int32).required(),
    field("expectedPods", Int32).required(),
    field("observedGeneration", Int64),
]);

pub(crate) static POD_DNS_CONFIG: Type = Type::new("PodDNSConfig", &[
    field("nameservers", List(&Text)),
    field("options", List(&Object(&POD_DNS_CONFIG_OPTION))),
    field("searches", List(&Text)),
]);

pub(crate) static POD_DNS_CONFIG_OPTION: Type = Type::new("PodDNSConfigOption", &[
    field("name", Text),
    field("value", Text),
]);

pub(crate) static POD_EXTENDED_RESOURCE_CLAIM_STATUS: Type = Type::new("PodExtendedResourceClaimStatus", &[
    field("requestMappings", List(&Object(&CONTAINER_EXTENDED_RESOURCE_REQUEST))).required(),
    field("resourceClaimName", Text).required(),
]);

pub(crate) static POD_FAILURE_POLICY: Type = Type::new("PodFailurePolicy", &[
    field("rules", List(&Object(&POD_FAILURE_POLICY_RULE))).required(),
]);

pub(crate) static POD_FAILURE_POLICY_ON_EXIT_CODES_REQUIREMENT: Type = Type::new("PodFailurePolicyOnExitCodesRequirement", &[
    field("containerName", Text),
    field("operator", Text).required().one_of(&["In", "NotIn"]),
    field("values", List(&Int32)).required().set(),
]);

pub(crate) static POD_FAILURE_POLICY_ON_POD_CONDITIONS_PATTERN: Type = Type::new("PodFailurePolicyOnPodConditionsPattern", &[
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static POD_FAILURE_POLICY_RULE: Type = Type::new("PodFailurePolicyRule", &[
    field("action", Text).required().one_of(&["Count", "FailIndex", "FailJob", "Ignore"]),
    field("onExitCodes", Object(&POD_FAILURE_POLICY_ON_EXIT_CODES_REQUIREMENT)),
    field("onPodConditions", List(&Object(&POD_FAILURE_POLICY_ON_POD_CONDITIONS_PATTERN))),
]);

pub(crate) static POD_IP: Type = Type::new("PodIP", &[
    field("ip", Text).required(),
]);

pub(crate) static POD_OS: Type = Type::new("PodOS", &[
    field("name", Text).required(),
]);

pub(crate) static POD_READINESS_GATE: Type = Type::new("PodReadinessGate", &[
    field("conditionType", Text).required(),
]);

pub(crate) static POD_RESOURCE_CLAIM: Type = Type::new("PodResourceClaim", &[
    field("name", Text).required(),
    field("resourceClaimName", Text),
    field("resourceClaimTemplateName", Text),
]);

pub(crate) static POD_RESOURCE_CLAIM_STATUS: Type = Type::new("PodResourceClaimStatus", &[
    field("name", Text).required(),
    field("resourceClaimName", Text),
]);

pub(crate) static POD_SCHEDULING_GATE: Type = Type::new("PodSchedulingGate", &[
    field("name", Text).required(),
]);

pub(crate) static POD_SECURITY_CONTEXT: Type = Type::new("PodSecurityContext", &[
    field("appArmorProfile", Object(&APP_ARMOR_PROFILE)),
    field("fsGroup", Int64),
    field("fsGroupChangePolicy", Text).one_of(&["Always", "OnRootMismatch"]),
    field("runAsGroup", Int64),
    field("runAsNonRoot", Boolean),
    field("runAsUser", Int64),
    field("seLinuxChangePolicy", Text),
    field("seLinuxOptions", Object(&SE_LINUX_OPTIONS)),
    field("seccompProfile", Object(&SECCOMP_PROFILE)),
    field("supplementalGroups", List(&Int64)),
    field("supplementalGroupsPolicy", Text).one_of(&["Merge", "Strict"]),
    field("sysctls", List(&Object(&SYSCTL))),
    field("windowsOptions", Object(&WINDOWS_SECURITY_CONTEXT_OPTIONS)),
]);

pub(crate) static POD_SPEC: Type = Type::new("PodSpec", &[
    field("activeDeadlineSeconds", Int64),
    field("affinity", Object(&AFFINITY)),
    field("automountServiceAccountToken", Boolean),
    field("containers", List(&Object(&CONTAINER))).required().map_keys(&["name"]).merge_key("name"),
    field("dnsConfig", Object(&POD_DNS_CONFIG)),
    field("dnsPolicy", Text).one_of(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]),
    field("enableServiceLinks", Boolean),
    field("ephemeralContainers", List(&Object(&EPHEMERAL_CONTAINER))).map_keys(&["name"]).merge_key("name"),
    field("hostAliases", List(&Object(&HOST_ALIAS))).map_keys(&["ip"]).merge_key("ip"),
    field("hostIPC", Boolean),
    field("hostNetwork", Boolean),
    field("hostPID", Boolean),
    field("hostUsers", Boolean),
    field("hostname", Text),
    field("hostnameOverride", Text),
    field("imagePullSecrets", List(&Object(&LOCAL_OBJECT_REFERENCE))).map_keys(&["name"]).merge_key("name"),
    field("initContainers", List(&Object(&CONTAINER))).map_keys(&["name"]).merge_key("name"),
    field("nodeName", Text),
    field("nodeSelector", Map(&Text)).atomic(),
    field("os", Object(&POD_OS)),
    field("overhead", Map(&Quantity)),
    field("preemptionPolicy", Text).one_of(&["Never", "PreemptLowerPriority"]),
    field("priority", Int32),
    field("priorityClassName", Text),
    field("readinessGates", List(&Object(&POD_READINESS_GATE))),
    field("resourceClaims", List(&Object(&POD_RESOURCE_CLAIM))).map_keys(&["name"]).merge_key("name").retain_keys(),
    field("resources", Object(&RESOURCE_REQUIREMENTS)),
    field("restartPolicy", Text).one_of(&["Always", "Never", "OnFailure"]),
    field("runtimeClassName", Text),
    field("schedulerName", Text),
    field("schedulingGates", List(&Object(&POD_SCHEDULING_GATE))).map_keys(&["name"]).merge_key("name"),
    field("securityContext", Object(&POD_SECURITY_CONTEXT)),
    field("serviceAccount", Text),
    field("serviceAccountName", Text),
    field("setHostnameAsFQDN", Boolean),
    field("shareProcessNamespace", Boolean),
    field("subdomain", Text),
    field("terminationGracePeriodSeconds", Int64),
    field("tolerations", List(&Object(&TOLERATION))),
    field("topologySpreadConstraints", List(&Object(&TOPOLOGY_SPREAD_CONSTRAINT))).map_keys(&["topologyKey", "whenUnsatisfiable"]).merge_key("topologyKey"),
    field("volumes", List(&Object(&VOLUME))).map_keys(&["name"]).merge_key("name").retain_keys(),
]);

pub(crate) static POD_STATUS: Type = Type::new("PodStatus", &[
    field("conditions", List(&Object(&POD_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("containerStatuses", List(&Object(&CONTAINER_STATUS))),
    field("ephemeralContainerStatuses", List(&Object(&CONTAINER_STATUS))),
    field("extendedResourceClaimStatus", Object(&POD_EXTENDED_RESOURCE_CLAIM_STATUS)),
    field("hostIP", Text),
    field("hostIPs", List(&Object(&HOST_IP))).merge_key("ip"),
    field("initContainerStatuses", List(&Object(&CONTAINER_STATUS))),
    field("message", Text),
    field("nominatedNodeName", Text),
    field("observedGeneration", Int64),
    field("phase", Text).one_of(&["Failed", "Pending", "Running", "Succeeded", "Unknown"]),
    field("podIP", Text),
    field("podIPs", List(&Object(&POD_IP))).map_keys(&["ip"]).merge_key("ip"),
    field("qosClass", Text).one_of(&["BestEffort", "Burstable", "Guaranteed"]),
    field("reason", Text),
    field("resize", Text),
    field("resourceClaimStatuses", List(&Object(&POD_RESOURCE_CLAIM_STATUS))).map_keys(&["name"]).merge_key("name").retain_keys(),
    field("startTime", Text),
]);

pub(crate) static POD_TEMPLATE: Type = Type::new("PodTemplate", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("template", Object(&POD_TEMPLATE_SPEC)),
]);

pub(crate) static POD_TEMPLATE_SPEC: Type = Type::new("PodTemplateSpec", &[
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&POD_SPEC)),
]);

pub(crate) static PORTWORX_VOLUME_SOURCE: Type = Type::new("PortworxVolumeSource", &[
    field("fsType", Text),
    field("readOnly", Boolean),
    field("volumeID", Text).required(),
]);

pub(crate) static PORT_STATUS: Type = Type::new("PortStatus", &[
    field("error", Text),
    field("port", Int32).required(),
    field("protocol", Text).required().one_of(&["SCTP", "TCP", "UDP"]),
]);

pub(crate) static PREFERRED_SCHEDULING_TERM: Type = Type::new("PreferredSchedulingTerm", &[
    field("preference", Object(&NODE_SELECTOR_TERM)).required(),
    field("weight", Int32).required(),
]);

pub(crate) static PRIORITY_CLASS: Type = Type::new("PriorityClass", &[
    field("apiVersion", Text),
    field("description", Text),
    field("globalDefault", Boolean),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("preemptionPolicy", Text).one_of(&["Never", "PreemptLowerPriority"]),
    field("value", Int32).required(),
]);

pub(crate) static PROBE: Type = Type::new("Probe", &[
    field("exec", Object(&EXEC_ACTION)),
    field("failureThreshold", Int32),
    field("grpc", Object(&GRPC_ACTION)),
    field("httpGet", Object(&HTTP_GET_ACTION)),
    field("initialDelaySeconds", Int32),
    field("periodSeconds", Int32),
    field("successThreshold", Int32),
    field("tcpSocket", Object(&TCP_SOCKET_ACTION)),
    field("terminationGracePeriodSeconds", Int64),
    field("timeoutSeconds", Int32),
]);

pub(crate) static PROJECTED_VOLUME_SOURCE: Type = Type::new("ProjectedVolumeSource", &[
    field("defaultMode", Int32),
    field("sources", List(&Object(&VOLUME_PROJECTION))),
]);

pub(crate) static QUOBYTE_VOLUME_SOURCE: Type = Type::new("QuobyteVolumeSource", &[
    field("group", Text),
    field("readOnly", Boolean),
    field("registry", Text).required(),
    field("tenant", Text),
    field("user", Text),
    field("volume", Text).required(),
]);

pub(crate) static RBD_VOLUME_SOURCE: Type = Type::new("RBDVolumeSource", &[
    field("fsType", Text),
    field("image", Text).required(),
    field("keyring", Text),
    field("monitors", List(&Text)).required(),
    field("pool", Text),
    field("readOnly", Boolean),
    field("secretRef", Object(&LOCAL_OBJECT_REFERENCE)),
    field("user", Text),
]);

pub(crate) static REPLICATION_CONTROLLER: Type = Type::new("ReplicationController", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&REPLICATION_CONTROLLER_SPEC)),
    field("status", Object(&REPLICATION_CONTROLLER_STATUS)),
]);

pub(crate) static REPLICATION_CONTROLLER_CONDITION: Type = Type::new("ReplicationControllerCondition", &[
    field("lastTransitionTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static REPLICATION_CONTROLLER_SPEC: Type = Type::new("ReplicationControllerSpec", &[
    field("minReadySeconds", Int32),
    field("replicas", Int32),
    field("selector", Map(&Text)).atomic(),
    field("template", Object(&POD_TEMPLATE_SPEC)),
]);

pub(crate) static REPLICATION_CONTROLLER_STATUS: Type = Type::new("ReplicationControllerStatus", &[
    field("availableReplicas", Int32),
    field("conditions", List(&Object(&REPLICATION_CONTROLLER_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("fullyLabeledReplicas", Int32),
    field("observedGeneration", Int64),
    field("readyReplicas", Int32),
    field("replicas", Int32).required(),
]);

pub(crate) static REPLICA_SET: Type = Type::new("ReplicaSet", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&REPLICA_SET_SPEC)),
    field("status", Object(&REPLICA_SET_STATUS)),
]);

pub(crate) static REPLICA_SET_CONDITION: Type = Type::new("ReplicaSetCondition", &[
    field("lastTransitionTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static REPLICA_SET_SPEC: Type = Type::new("ReplicaSetSpec", &[
    field("minReadySeconds", Int32),
    field("replicas", Int32),
    field("selector", Object(&LABEL_SELECTOR)).required(),
    field("template", Object(&POD_TEMPLATE_SPEC)),
]);

pub(crate) static REPLICA_SET_STATUS: Type = Type::new("ReplicaSetStatus", &[
    field("availableReplicas", Int32),
    field("conditions", List(&Object(&REPLICA_SET_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("fullyLabeledReplicas", Int32),
    field("observedGeneration", Int64),
    field("readyReplicas", Int32),
    field("replicas", Int32).required(),
    field("terminatingReplicas", Int32),
]);

pub(crate) static RESOURCE_CLAIM: Type = Type::new("ResourceClaim", &[
    field("name", Text).required(),
    field("request", Text),
]);

pub(crate) static RESOURCE_FIELD_SELECTOR: Type = Type::new("ResourceFieldSelector", &[
    field("containerName", Text),
    field("divisor", Quantity),
    field("resource", Text).required(),
]).atomic();

pub(crate) static RESOURCE_HEALTH: Type = Type::new("ResourceHealth", &[
    field("health", Text),
    field("resourceID", Text).required(),
]);

pub(crate) static RESOURCE_QUOTA: Type = Type::new("ResourceQuota", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&RESOURCE_QUOTA_SPEC)),
    field("status", Object(&RESOURCE_QUOTA_STATUS)),
]);

pub(crate) static RESOURCE_QUOTA_SPEC: Type = Type::new("ResourceQuotaSpec", &[
    field("hard", Map(&Quantity)),
    field("scopeSelector", Object(&SCOPE_SELECTOR)),
    field("scopes", List(&Text)).one_of(&["BestEffort", "CrossNamespacePodAffinity", "NotBestEffort", "NotTerminating", "PriorityClass", "Terminating", "VolumeAttributesClass"]),
]);

pub(crate) static RESOURCE_QUOTA_STATUS: Type = Type::new("ResourceQuotaStatus", &[
    field("hard", Map(&Quantity)),
    field("used", Map(&Quantity)),
]);

pub(crate) static RESOURCE_REQUIREMENTS: Type = Type::new("ResourceRequirements", &[
    field("claims", List(&Object(&RESOURCE_CLAIM))).map_keys(&["name"]),
    field("limits", Map(&Quantity)),
    field("requests", Map(&Quantity)),
]);

pub(crate) static RESOURCE_STATUS: Type = Type::new("ResourceStatus", &[
    field("name", Text).required(),
    field("resources", List(&Object(&RESOURCE_HEALTH))).map_keys(&["resourceID"]),
]);

pub(crate) static ROLLING_UPDATE_DAEMON_SET: Type = Type::new("RollingUpdateDaemonSet", &[
    field("maxSurge", IntOrText),
    field("maxUnavailable", IntOrText),
]);

pub(crate) static ROLLING_UPDATE_DEPLOYMENT: Type = Type::new("RollingUpdateDeployment", &[
    field("maxSurge", IntOrText),
    field("maxUnavailable", IntOrText),
]);

pub(crate) static ROLLING_UPDATE_STATEFUL_SET_STRATEGY: Type = Type::new("RollingUpdateStatefulSetStrategy", &[
    field("maxUnavailable", IntOrText),
    field("partition", Int32),
]);

pub(crate) static RUNTIME_CLASS: Type = Type::new("RuntimeClass", &[
    field("apiVersion", Text),
    field("handler", Text).required(),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("overhead", Object(&OVERHEAD)),
    field("scheduling", Object(&SCHEDULING)),
]);

pub(crate) static SCALE_IO_VOLUME_SOURCE: Type = Type::new("ScaleIOVolumeSource", &[
    field("fsType", Text),
    field("gateway", Text).required(),
    field("protectionDomain", Text),
    field("readOnly", Boolean),
    field("secretRef", Object(&LOCAL_OBJECT_REFERENCE)).required(),
    field("sslEnabled", Boolean),
    field("storageMode", Text),
    field("storagePool", Text),
    field("system", Text).required(),
    field("volumeName", Text),
]);

pub(crate) static SCHEDULING: Type = Type::new("Scheduling", &[
    field("nodeSelector", Map(&Text)).atomic(),
    field("tolerations", List(&Object(&TOLERATION))),
]);

pub(crate) static SCOPED_RESOURCE_SELECTOR_REQUIREMENT: Type = Type::new("ScopedResourceSelectorRequirement", &[
    field("operator", Text).required().one_of(&["DoesNotExist", "Exists", "In", "NotIn"]),
    field("scopeName", Text).required().one_of(&["BestEffort", "CrossNamespacePodAffinity", "NotBestEffort", "NotTerminating", "PriorityClass", "Terminating", "VolumeAttributesClass"]),
    field("values", List(&Text)),
]);

pub(crate) static SCOPE_SELECTOR: Type = Type::new("ScopeSelector", &[
    field("matchExpressions", List(&Object(&SCOPED_RESOURCE_SELECTOR_REQUIREMENT))),
]).atomic();

pub(crate) static SECCOMP_PROFILE: Type = Type::new("SeccompProfile", &[
    field("localhostProfile", Text),
    field("type", Text).required().one_of(&["Localhost", "RuntimeDefault", "Unconfined"]),
]);

pub(crate) static SECRET_ENV_SOURCE: Type = Type::new("SecretEnvSource", &[
    field("name", Text),
    field("optional", Boolean),
]);

pub(crate) static SECRET_KEY_SELECTOR: Type = Type::new("SecretKeySelector", &[
    field("key", Text).required(),
    field("name", Text),
    field("optional", Boolean),
]).atomic();

pub(crate) static SECRET_PROJECTION: Type = Type::new("SecretProjection", &[
    field("items", List(&Object(&KEY_TO_PATH))),
    field("name", Text),
    field("optional", Boolean),
]);

pub(crate) static SECRET_VOLUME_SOURCE: Type = Type::new("SecretVolumeSource", &[
    field("defaultMode", Int32),
    field("items", List(&Object(&KEY_TO_PATH))),
    field("optional", Boolean),
    field("secretName", Text),
]);

pub(crate) static SECURITY_CONTEXT: Type = Type::new("SecurityContext", &[
    field("allowPrivilegeEscalation", Boolean),
    field("appArmorProfile", Object(&APP_ARMOR_PROFILE)),
    field("capabilities", Object(&CAPABILITIES)),
    field("privileged", Boolean),
    field("procMount", Text).one_of(&["Default", "Unmasked"]),
    field("readOnlyRootFilesystem", Boolean),
    field("runAsGroup", Int64),
    field("runAsNonRoot", Boolean),
    field("runAsUser", Int64),
    field("seLinuxOptions", Object(&SE_LINUX_OPTIONS)),
    field("seccompProfile", Object(&SECCOMP_PROFILE)),
    field("windowsOptions", Object(&WINDOWS_SECURITY_CONTEXT_OPTIONS)),
]);

pub(crate) static SERVICE: Type = Type::new("Service", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&SERVICE_SPEC)),
    field("status", Object(&SERVICE_STATUS)),
]);

pub(crate) static SERVICE_ACCOUNT_TOKEN_PROJECTION: Type = Type::new("ServiceAccountTokenProjection", &[
    field("audience", Text),
    field("expirationSeconds", Int64),
    field("path", Text).required(),
]);

pub(crate) static SERVICE_PORT: Type = Type::new("ServicePort", &[
    field("appProtocol", Text),
    field("name", Text),
    field("nodePort", Int32),
    field("port", Int32).required(),
    field("protocol", Text).one_of(&["SCTP", "TCP", "UDP"]),
    field("targetPort", IntOrText),
]);

pub(crate) static SERVICE_SPEC: Type = Type::new("ServiceSpec", &[
    field("allocateLoadBalancerNodePorts", Boolean),
    field("clusterIP", Text),
    field("clusterIPs", List(&Text)),
    field("externalIPs", List(&Text)),
    field("externalName", Text),
    field("externalTrafficPolicy", Text).one_of(&["Cluster", "Local"]),
    field("healthCheckNodePort", Int32),
    field("internalTrafficPolicy", Text).one_of(&["Cluster", "Local"]),
    field("ipFamilies", List(&Text)).one_of(&["", "IPv4", "IPv6"]),
    field("ipFamilyPolicy", Text).one_of(&["PreferDualStack", "RequireDualStack", "SingleStack"]),
    field("loadBalancerClass", Text),
    field("loadBalancerIP", Text),
    field("loadBalancerSourceRanges", List(&Text)),
    field("ports", List(&Object(&SERVICE_PORT))).map_keys(&["port", "protocol"]).merge_key("port"),
    field("publishNotReadyAddresses", Boolean),
    field("selector", Map(&Text)).atomic(),
    field("sessionAffinity", Text).one_of(&["ClientIP", "None"]),
    field("sessionAffinityConfig", Object(&SESSION_AFFINITY_CONFIG)),
    field("trafficDistribution", Text),
    field("type", Text).one_of(&["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]),
]);

pub(crate) static SERVICE_STATUS: Type = Type::new("ServiceStatus", &[
    field("conditions", List(&Object(&CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("loadBalancer", Object(&LOAD_BALANCER_STATUS)),
]);

pub(crate) static SESSION_AFFINITY_CONFIG: Type = Type::new("SessionAffinityConfig", &[
    field("clientIP", Object(&CLIENT_IP_CONFIG)),
]);

pub(crate) static SE_LINUX_OPTIONS: Type = Type::new("SELinuxOptions", &[
    field("level", Text),
    field("role", Text),
    field("type", Text),
    field("user", Text),
]);

pub(crate) static SLEEP_ACTION: Type = Type::new("SleepAction", &[
    field("seconds", Int64).required(),
]);

pub(crate) static STATEFUL_SET: Type = Type::new("StatefulSet", &[
    field("apiVersion", Text),
    field("kind", Text),
    field("metadata", Object(&OBJECT_META)),
    field("spec", Object(&STATEFUL_SET_SPEC)),
    field("status", Object(&STATEFUL_SET_STATUS)),
]);

pub(crate) static STATEFUL_SET_CONDITION: Type = Type::new("StatefulSetCondition", &[
    field("lastTransitionTime", Text),
    field("message", Text),
    field("reason", Text),
    field("status", Text).required(),
    field("type", Text).required(),
]);

pub(crate) static STATEFUL_SET_ORDINALS: Type = Type::new("StatefulSetOrdinals", &[
    field("start", Int32),
]);

pub(crate) static STATEFUL_SET_PERSISTENT_VOLUME_CLAIM_RETENTION_POLICY: Type = Type::new("StatefulSetPersistentVolumeClaimRetentionPolicy", &[
    field("whenDeleted", Text),
    field("whenScaled", Text),
]);

pub(crate) static STATEFUL_SET_SPEC: Type = Type::new("StatefulSetSpec", &[
    field("minReadySeconds", Int32),
    field("ordinals", Object(&STATEFUL_SET_ORDINALS)),
    field("persistentVolumeClaimRetentionPolicy", Object(&STATEFUL_SET_PERSISTENT_VOLUME_CLAIM_RETENTION_POLICY)),
    field("podManagementPolicy", Text).one_of(&["OrderedReady", "Parallel"]),
    field("replicas", Int32),
    field("revisionHistoryLimit", Int32),
    field("selector", Object(&LABEL_SELECTOR)).required(),
    field("serviceName", Text),
    field("template", Object(&POD_TEMPLATE_SPEC)).required(),
    field("updateStrategy", Object(&STATEFUL_SET_UPDATE_STRATEGY)),
    field("volumeClaimTemplates", List(&Object(&PERSISTENT_VOLUME_CLAIM))),
]);

pub(crate) static STATEFUL_SET_STATUS: Type = Type::new("StatefulSetStatus", &[
    field("availableReplicas", Int32),
    field("collisionCount", Int32),
    field("conditions", List(&Object(&STATEFUL_SET_CONDITION))).map_keys(&["type"]).merge_key("type"),
    field("currentReplicas", Int32),
    field("currentRevision", Text),
    field("observedGeneration", Int64),
    field("readyReplicas", Int32),
    field("replicas", Int32).required(),
    field("updateRevision", Text),
    field("updatedReplicas", Int32),
]);

pub(crate) static STATEFUL_SET_UPDATE_STRATEGY: Type = Type::new("StatefulSetUpdateStrategy", &[
    field("rollingUpdate", Object(&ROLLING_UPDATE_STATEFUL_SET_STRATEGY)),
    field("type", Text).one_of(&["OnDelete", "RollingUpdate"]),
]);

pub(crate) static STORAGE_OS_VOLUME_SOURCE: Type = Type::new("StorageOSVolumeSource", &[
    field("fsType", Text),
    field("readOnly", Boolean),
    field("secretRef", Object(&LOCAL_OBJECT_REFERENCE)),
    field("volumeName", Text),
    field("volumeNamespace", Text),
]);

pub(crate) static SUCCESS_POLICY: Type = Type::new("SuccessPolicy", &[
    field("rules", List(&Object(&SUCCESS_POLICY_RULE))).required(),
]);

pub(crate) static SUCCESS_POLICY_RULE: Type = Type::new("SuccessPolicyRule", &[
    field("succeededCount", Int32),
    field("succeededIndexes", Text),
]);

pub(crate) static SYSCTL: Type = Type::new("Sysctl", &[
    field("name", Text).required(),
    field("value", Text).required(),
]);

pub(crate) static TAINT: Type = Type::new("Taint", &[
    field("effect", Text).required().one_of(&["NoExecute", "NoSchedule", "PreferNoSchedule"]),
    field("key", Text).required(),
    field("timeAdded", Text),
    field("value", Text),
]);

pub(crate) static TCP_SOCKET_ACTION: Type = Type::new("TCPSocketAction", &[
    field("host", Text),
    field("port", IntOrText).required(),
]);

pub(crate) static TOLERATION: Type = Type::new("Toleration", &[
    field("effect", Text).one_of(&["NoExecute", "NoSchedule", "PreferNoSchedule"]),
    field("key", Text),
    field("operator", Text).one_of(&["Equal", "Exists"]),
    field("tolerationSeconds", Int64),
    field("value", Text),
]);

pub(crate) static TOPOLOGY_SPREAD_CONSTRAINT: Type = Type::new("TopologySpreadConstraint", &[
    field("labelSelector", Object(&LABEL_SELECTOR)),
    field("matchLabelKeys", List(&Text)),
    field("maxSkew", Int32).required(),
    field("minDomains", Int32),
    field("nodeAffinityPolicy", Text).one_of(&["Honor", "Ignore"]),
    field("nodeTaintsPolicy", Text).one_of(&["Honor", "Ignore"]),
    field("topologyKey", Text).required(),
    field("whenUnsatisfiable", Text).required().one_of(&["DoNotSchedule", "ScheduleAnyway"]),
]);

pub(crate) static TYPED_LOCAL_OBJECT_REFERENCE: Type = Type::new("TypedLocalObjectReference", &[
    field("apiGroup", Text),
    field("kind", Text).required(),
    field("name", Text).required(),
]).atomic();

pub(crate) static TYPED_OBJECT_REFERENCE: Type = Type::new("TypedObjectReference", &[
    field("apiGroup", Text),
    field("kind", Text).required(),
    field("name", Text).required(),
    field("namespace", Text),
]);

pub(crate) static UNCOUNTED_TERMINATED_PODS: Type = Type::new("UncountedTerminatedPods", &[
    field("failed", List(&Text)).set(),
    field("succeeded", List(&Text)).set(),
]);

pub(crate) static VOLUME: Type = Type::new("Volume", &[
    field("awsElasticBlockStore", Object(&AWS_ELASTIC_BLOCK_STORE_VOLUME_SOURCE)),
    field("azureDisk", Object(&AZURE_DISK_VOLUME_SOURCE)),
    field("azureFile", Object(&AZURE_FILE_VOLUME_SOURCE)),
    field("cephfs", Object(&CEPH_FS_VOLUME_SOURCE)),
    field("cinder", Object(&CINDER_VOLUME_SOURCE)),
    field("configMap", Object(&CONFIG_MAP_VOLUME_SOURCE)),
    field("csi", Object(&CSI_VOLUME_SOURCE)),
    field("downwardAPI", Object(&DOWNWARD_API_VOLUME_SOURCE)),
    field("emptyDir", Object(&EMPTY_DIR_VOLUME_SOURCE)),
    field("ephemeral", Object(&EPHEMERAL_VOLUME_SOURCE)),
    field("fc", Object(&FC_VOLUME_SOURCE)),
    field("flexVolume", Object(&FLEX_VOLUME_SOURCE)),
    field("flocker", Object(&FLOCKER_VOLUME_SOURCE)),
    field("gcePersistentDisk", Object(&GCE_PERSISTENT_DISK_VOLUME_SOURCE)),
    field("gitRepo", Object(&GIT_REPO_VOLUME_SOURCE)),
    field("glusterfs", Object(&GLUSTERFS_VOLUME_SOURCE)),
    field("hostPath", Object(&HOST_PATH_VOLUME_SOURCE)),
    field("image", Object(&IMAGE_VOLUME_SOURCE)),
    field("iscsi", Object(&ISCSI_VOLUME_SOURCE)),
    field("name", Text).required(),
    field("nfs", Object(&NFS_VOLUME_SOURCE)),
    field("persistentVolumeClaim", Object(&PERSISTENT_VOLUME_CLAIM_VOLUME_SOURCE)),
    field("photonPersistentDisk", Object(&PHOTON_PERSISTENT_DISK_VOLUME_SOURCE)),
    field("portworxVolume", Object(&PORTWORX_VOLUME_SOURCE)),
    field("projected", Object(&PROJECTED_VOLUME_SOURCE)),
    field("quobyte", Object(&QUOBYTE_VOLUME_SOURCE)),
    field("rbd", Object(&RBD_VOLUME_SOURCE)),
    field("scaleIO", Object(&SCALE_IO_VOLUME_SOURCE)),
    field("secret", Object(&SECRET_VOLUME_SOURCE)),
    field("storageos", Object(&STORAGE_OS_VOLUME_SOURCE)),
    field("vsphereVolume", Object(&VSPHERE_VIRTUAL_DISK_VOLUME_SOURCE)),
]);

pub(crate) static VOLUME_DEVICE: Type = Type::new("VolumeDevice", &[
    field("devicePath", Text).required(),
    field("name", Text).required(),
]);

pub(crate) static VOLUME_MOUNT: Type = Type::new("VolumeMount", &[
    field("mountPath", Text).required(),
    field("mountPropagation", Text).one_of(&["Bidirectional", "HostToContainer", "None"]),
    field("name", Text).required(),
    field("readOnly", Boolean),
    field("recursiveReadOnly", Text),
    field("subPath", Text),
    field("subPathExpr", Text),
]);

pub(crate) static VOLUME_MOUNT_STATUS: Type = Type::new("VolumeMountStatus", &[
    field("mountPath", Text).required(),
    field("name", Text).required(),
    field("readOnly", Boolean),
    field("recursiveReadOnly", Text),
]);

pub(crate) static VOLUME_PROJECTION: Type = Type::new("VolumeProjection", &[
    field("clusterTrustBundle", Object(&CLUSTER_TRUST_BUNDLE_PROJECTION)),
    field("configMap", Object(&CONFIG_MAP_PROJECTION)),
    field("downwardAPI", Object(&DOWNWARD_API_PROJECTION)),
    field("podCertificate", Object(&POD_CERTIFICATE_PROJECTION)),
    field("secret", Object(&SECRET_PROJECTION)),
    field("serviceAccountToken", Object(&SERVICE_ACCOUNT_TOKEN_PROJECTION)),
]);

pub(crate) static VOLUME_RESOURCE_REQUIREMENTS: Type = Type::new("VolumeResourceRequirements", &[
    field("limits", Map(&Quantity)),
    field("requests", Map(&Quantity)),
]);

pub(crate) static VSPHERE_VIRTUAL_DISK_VOLUME_SOURCE: Type = Type::new("VsphereVirtualDiskVolumeSource", &[
    field("fsType", Text),
    field("storagePolicyID", Text),
    field("storagePolicyName", Text),
    field("volumePath", Text).required(),
]);

pub(crate) static WEIGHTED_POD_AFFINITY_TERM: Type = Type::new("WeightedPodAffinityTerm", &[
    field("podAffinityTerm", Object(&POD_AFFINITY_TERM)).required(),
    field("weight", Int32).required(),
]);

pub(crate) static WINDOWS_SECURITY_CONTEXT_OPTIONS: Type = Type::new("WindowsSecurityContextOptions", &[
    field("gmsaCredentialSpec", Text),
    field("gmsaCredentialSpecName", Text),
    field("hostProcess", Boolean),
    field("runAsUserName", Text),
]);
