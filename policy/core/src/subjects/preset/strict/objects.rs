//! What `ValidatePodSpec` asks of the fields of one toleration, term, probe or the like, taken together.

use crate::framework::report::RuleReport;
use crate::framework::selectors::{check_expression, check_selector, check_values};
use crate::json::Json;
use crate::kubernetes::openapi::Type;
use crate::kubernetes::selector::{Comparison, Textual};
use crate::subjects::preset::entries::{check_env, check_env_from, check_mount, check_volume};
use crate::subjects::preset::merge::HANDLERS;

pub(super) fn check(of: &Type, json: Json<'_>, report: RuleReport<'_>) {
    let text = |field| json.get(field).text();
    let has = |field| json.get(field).is_set();
    let require = |holds: bool, rule: &str| {
        if !holds {
            report.add(json.path(), format!("the API server refuses this: {rule}"), "correct the preset");
        }
    };
    match of.name {
        "EnvVar" => check_env(json, report),
        "EnvFromSource" => check_env_from(json, report),
        "Volume" => check_volume(json, report),
        "VolumeMount" => check_mount(json, report),
        "Toleration" => {
            let is_exists = text("operator") == "Exists";
            require(is_exists || !text("key").is_empty(), "a toleration without a key needs the operator Exists");
            require(!is_exists || text("value").is_empty(), "the operator Exists takes no value");
            require(
                !has("tolerationSeconds") || text("effect") == "NoExecute",
                "tolerationSeconds needs the effect NoExecute",
            );
        }
        "Probe" | "LifecycleHandler" => {
            let handlers = HANDLERS.into_iter().filter(|handler| has(handler)).count();
            // A probe may set only its timing, for the containers that have one.
            require(
                handlers == 1 || (handlers == 0 && of.name == "Probe"),
                "it needs exactly one handler, such as exec or httpGet",
            );
            if json.key() == "readinessProbe" {
                require(
                    !has("terminationGracePeriodSeconds"),
                    "a readiness probe has no terminationGracePeriodSeconds",
                );
            } else {
                require(json.get("successThreshold").as_i64() <= Some(1), "successThreshold must be 1");
            }
        }
        "ExecAction" => require(!json.get("command").is_empty(), "exec needs a command"),
        "SeccompProfile" | "AppArmorProfile" => require(
            has("localhostProfile") == (text("type") == "Localhost"),
            "localhostProfile goes with the type Localhost",
        ),
        "PodResourceClaim" => require(
            has("resourceClaimName") != has("resourceClaimTemplateName"),
            "it needs either resourceClaimName or resourceClaimTemplateName",
        ),
        "PodDNSConfigOption" => require(!text("name").is_empty(), "an option needs a name"),
        "NodeSelector" => require(!json.get("nodeSelectorTerms").is_empty(), "required node affinity needs a term"),
        "NodeSelectorRequirement" if json.parent().key() == "matchFields" => require(
            text("key") == "metadata.name"
                && matches!(text("operator"), "In" | "NotIn")
                && json.get("values").items().count() == 1,
            "matchFields takes metadata.name, In or NotIn, and one value",
        ),
        "NodeSelectorRequirement" => {
            check_expression::<Comparison>(json, report);
            check_values(json, report);
        }
        "PodAffinityTerm" | "TopologySpreadConstraint" => {
            let selector = json.get("labelSelector");
            if of.name == "PodAffinityTerm" {
                check_selector::<Comparison>(selector, report);
                check_selector::<Textual>(json.get("namespaceSelector"), report);
            } else {
                check_selector::<Textual>(selector, report);
                require(
                    !has("minDomains") || text("whenUnsatisfiable") == "DoNotSchedule",
                    "minDomains needs DoNotSchedule",
                );
            }
            require(json.get("topologyKey").as_str() != Some(""), "it needs a topologyKey");
            let is_selected = |key: &str| {
                selector.get("matchLabels").get(key).exists()
                    || selector.get("matchExpressions").items().any(|expression| expression.get("key").text() == key)
                    || json.get("mismatchLabelKeys").strings().any(|other| other == key)
            };
            require(
                !json.get("matchLabelKeys").strings().any(is_selected),
                "a key of matchLabelKeys must not be used elsewhere in the term",
            );
            require(
                selector.is_set()
                    || (json.get("matchLabelKeys").is_empty() && json.get("mismatchLabelKeys").is_empty()),
                "label keys need a labelSelector",
            );
        }
        _ => {}
    }
}
