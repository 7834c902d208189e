//! The two webhook configurations, which tell the API server what to send to usher.

use std::collections::BTreeMap;

use k8s_openapi::api::admissionregistration::v1::{
    MatchCondition, MutatingWebhook, MutatingWebhookConfiguration, RuleWithOperations, ServiceReference,
    ValidatingWebhook, ValidatingWebhookConfiguration, WebhookClientConfig,
};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement, ObjectMeta};
use k8s_openapi::{ByteString, Resource};
use usher_runtime::requirements::{self, AdmissionRequirements, Operation, Webhook};
use usher_runtime::{Collection, Phase};

use crate::Mode;
use crate::deployment::SERVICE_PORT;
use crate::metadata::{NAME, cluster_scoped};
use crate::resources::by_group_version;

const TIMEOUT_SECONDS: i32 = 5;

/// The server fills only a configuration that has this annotation, and leaves a static one alone.
pub const MANAGED_ANNOTATION: &str = "usher.dev/managed";

/// What the API server does when usher does not answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailurePolicy {
    /// Refuse the request.
    Fail,
    /// Let it through.
    Ignore,
}

impl FailurePolicy {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Fail => "Fail",
            Self::Ignore => "Ignore",
        }
    }
}

/// Where the API server finds usher.
#[derive(Clone, Debug)]
pub enum Endpoint {
    /// Behind usher's Service.
    Service {
        /// The Service's namespace.
        namespace: String,
    },
    /// At this base URL, outside the cluster.
    Url(String),
}

/// How the API server comes to trust the serving certificate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Trust {
    /// By these authorities, as PEM.
    CaBundle(Vec<u8>),
    /// cert-manager fills in the authority of one of its Certificates.
    CertManager {
        /// As `namespace/name`.
        certificate: String,
    },
    /// By its own roots.
    SystemRoots,
}

/// What the name of [`Registration::probe`] starts with.
pub(crate) const PROBE: &str = "probe";

/// All that the webhook configurations depend on, beside the module's requirements.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Registration {
    /// Where usher is.
    pub endpoint: Endpoint,
    /// Why its certificate is trusted.
    pub trust: Trust,
    /// For every webhook. Without one, those that can mutate or deny fail closed and the rest open.
    pub failure_policy: Option<FailurePolicy>,
    /// What the server does with a denial.
    pub mode: Mode,
    /// Namespaces whose requests are not sent, except to the webhooks that ask for all namespaces.
    pub excluded_namespaces: Vec<String>,
}

impl Registration {
    /// A registration that enforces, in every namespace.
    pub fn new(endpoint: Endpoint, trust: Trust) -> Self {
        Self { endpoint, trust, failure_policy: None, mode: Mode::Enforce, excluded_namespaces: Vec::new() }
    }

    /// The configuration of the webhooks on `/mutate`.
    pub fn mutating(&self, requirements: &AdmissionRequirements) -> MutatingWebhookConfiguration {
        let webhooks = webhooks_in(requirements, Phase::Mutate).map(|webhook| self.mutating_webhook(webhook));
        MutatingWebhookConfiguration { metadata: self.metadata(), webhooks: Some(webhooks.collect()) }
    }

    /// The configuration of the webhooks on `/validate`.
    pub fn validating(&self, requirements: &AdmissionRequirements) -> ValidatingWebhookConfiguration {
        let webhooks = webhooks_in(requirements, Phase::Validate).map(|webhook| self.webhook(webhook));
        ValidatingWebhookConfiguration { metadata: self.metadata(), webhooks: Some(webhooks.collect()) }
    }

    /// A webhook that is sent only dry runs on usher's own Lease, and never fails one. That its requests
    /// arrive shows that the API server can find usher, reach it and trust it.
    pub fn probe(&self, namespace: &str) -> ValidatingWebhook {
        let leases = Collection {
            api_version: Lease::API_VERSION.into(),
            kind: Lease::KIND.into(),
            plural: Lease::URL_PATH_SEGMENT.into(),
            namespace: String::new(),
        };
        let expression = format!("request.dryRun && request.namespace == '{namespace}' && request.name == '{NAME}'");
        let webhook = Webhook {
            name: PROBE.into(),
            phase: Phase::Validate,
            operations: vec![Operation::Update],
            resources: vec![leases],
            conditions: vec![requirements::MatchCondition { name: "own-dry-run".into(), expression }],
            may_fail_open: true,
            all_namespaces: true,
            background_audit: false,
        };
        ValidatingWebhook { failure_policy: Some(FailurePolicy::Ignore.as_str().into()), ..self.webhook(&webhook) }
    }

    fn metadata(&self) -> ObjectMeta {
        let mut metadata = cluster_scoped(NAME);
        if let Trust::CertManager { certificate } = &self.trust {
            metadata.annotations =
                Some(BTreeMap::from([("cert-manager.io/inject-ca-from".into(), certificate.clone())]));
        }
        metadata
    }

    /// A mutating webhook has the fields of a validating one, and one more.
    fn mutating_webhook(&self, webhook: &Webhook) -> MutatingWebhook {
        let common = self.webhook(webhook);
        MutatingWebhook {
            name: common.name,
            admission_review_versions: common.admission_review_versions,
            client_config: common.client_config,
            failure_policy: common.failure_policy,
            match_conditions: common.match_conditions,
            match_policy: common.match_policy,
            namespace_selector: common.namespace_selector,
            object_selector: common.object_selector,
            rules: common.rules,
            side_effects: common.side_effects,
            timeout_seconds: common.timeout_seconds,
            // Sidecars that later webhooks add get the presets too.
            reinvocation_policy: Some("IfNeeded".into()),
        }
    }

    fn webhook(&self, webhook: &Webhook) -> ValidatingWebhook {
        let route = phase_name(webhook.phase);
        let conditions = match_conditions(webhook);
        ValidatingWebhook {
            name: format!("{}.{route}.usher.dev", webhook.name),
            admission_review_versions: vec!["v1".into()],
            client_config: self.client_config(route),
            failure_policy: Some(self.failure_policy_of(webhook).as_str().into()),
            match_conditions: if conditions.is_empty() { None } else { Some(conditions) },
            match_policy: Some("Equivalent".into()),
            namespace_selector: if webhook.all_namespaces { None } else { Some(excluding(&self.excluded_namespaces)) },
            object_selector: None,
            rules: Some(rules(webhook)),
            side_effects: "None".into(),
            timeout_seconds: Some(TIMEOUT_SECONDS),
        }
    }

    fn client_config(&self, route: &str) -> WebhookClientConfig {
        let mut config = WebhookClientConfig::default();
        match &self.endpoint {
            Endpoint::Url(url) => config.url = Some(format!("{}/{route}", url.trim_end_matches('/'))),
            Endpoint::Service { namespace } => {
                config.service = Some(ServiceReference {
                    namespace: namespace.clone(),
                    name: NAME.into(),
                    path: Some(format!("/{route}")),
                    port: Some(SERVICE_PORT),
                });
            }
        }
        if let Trust::CaBundle(pem) = &self.trust {
            config.ca_bundle = Some(ByteString(pem.clone()));
        }
        config
    }

    fn failure_policy_of(&self, webhook: &Webhook) -> FailurePolicy {
        let only_warns = match self.mode {
            Mode::Enforce => webhook.may_fail_open,
            // Validation denies nothing, but mutation still patches.
            Mode::Audit => webhook.may_fail_open || webhook.phase == Phase::Validate,
            Mode::ReportOnly => true,
        };
        self.failure_policy.unwrap_or(if only_warns { FailurePolicy::Ignore } else { FailurePolicy::Fail })
    }
}

/// Of a configuration that the server fills. It has no `webhooks`, so applying it again leaves them alone.
pub(crate) fn managed_metadata() -> ObjectMeta {
    // Otherwise AKS rewrites the namespace selectors, and usher writes them back.
    let annotations = [MANAGED_ANNOTATION, "admissions.enforcer/disabled"].map(|key| (key.into(), "true".into()));
    ObjectMeta { annotations: Some(annotations.into()), ..cluster_scoped(NAME) }
}

pub(crate) fn webhooks_in(requirements: &AdmissionRequirements, phase: Phase) -> impl Iterator<Item = &Webhook> {
    requirements.webhooks.iter().filter(move |webhook| webhook.phase == phase)
}

/// As in the server's routes, and in the settings of a Kubewarden policy.
pub(crate) fn phase_name(phase: Phase) -> &'static str {
    match phase {
        Phase::Both => "both",
        Phase::Mutate => "mutate",
        Phase::Validate => "validate",
    }
}

pub(crate) fn rules(webhook: &Webhook) -> Vec<RuleWithOperations> {
    let operation_name = |operation: &Operation| match operation {
        Operation::Create => "CREATE",
        Operation::Update => "UPDATE",
        Operation::Delete => "DELETE",
    };
    by_group_version(&webhook.resources)
        .map(|resources| RuleWithOperations {
            api_groups: Some(vec![resources.group]),
            api_versions: Some(vec![resources.version]),
            resources: Some(resources.plurals),
            operations: Some(webhook.operations.iter().map(operation_name).map(String::from).collect()),
            scope: None,
        })
        .collect()
}

pub(crate) fn match_conditions(webhook: &Webhook) -> Vec<MatchCondition> {
    webhook
        .conditions
        .iter()
        .map(|condition| MatchCondition { name: condition.name.clone(), expression: condition.expression.clone() })
        .collect()
}

/// Selects every namespace but these.
pub(crate) fn excluding(namespaces: &[String]) -> LabelSelector {
    // The API server refuses a NotIn without values.
    if namespaces.is_empty() {
        return LabelSelector::default();
    }
    let requirement = LabelSelectorRequirement {
        key: "kubernetes.io/metadata.name".into(),
        operator: "NotIn".into(),
        values: Some(namespaces.into()),
    };
    LabelSelector { match_expressions: Some(vec![requirement]), match_labels: None }
}
