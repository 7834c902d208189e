//! The values that `ValidatePodSpec` refuses together, though each is valid by itself.
//!
//! Loading has checked each value of a preset. These checks run on the pod that the presets made.

mod container;
mod resources;
mod security;

use super::entries::is_strict_env_name;
use super::lists::claim_template_names;
use crate::json::Json;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Selector, Textual};
use crate::kubernetes::version::Version;

/// Each of the two values can be taken out of the pod as a whole.
pub(super) struct Refusal<'a> {
    pub(super) value: Json<'a>,
    /// Absent where `value` needs something that is missing.
    pub(super) other: Json<'a>,
    pub(super) rule: &'static str,
}

struct Checker<'a> {
    pod: Pod<'a>,
    version: Version,
    found: Vec<Refusal<'a>>,
}

pub(super) fn of(pod: Pod<'_>, version: Version) -> Vec<Refusal<'_>> {
    let mut checker = Checker { pod, version, found: Vec::new() };
    checker.check_pod();
    checker.check_workload();
    checker.check_pod_security();
    checker.check_pod_resources();
    checker.check_host_ports();
    for container in pod.containers() {
        checker.check_container(container);
        checker.check_container_security(container);
        checker.check_resources(container);
    }
    checker.found
}

/// Whether any of these checks can refuse an entry of upstream's four lists in a pod without volumeDevices.
pub(super) fn lists_depend_on_the_pod(spec: Json<'_>) -> bool {
    let is_unusual = |name: Json<'_>| !is_strict_env_name(name.text());
    spec.get("env")
        .items()
        .any(|entry| is_unusual(entry.get("name")) || entry.get("valueFrom").get("fileKeyRef").is_set())
        || spec.get("envFrom").items().any(|entry| is_unusual(entry.get("prefix")))
        || spec.get("volumeMounts").items().any(|mount| {
            mount.get("mountPropagation").text() == "Bidirectional" || mount.get("recursiveReadOnly").is_set()
        })
}

/// Whether an edit made or changed a value, or made a value that holds it.
fn is_touched(value: Json<'_>) -> bool {
    value.has_edits() || value.is_new()
}

fn named<'a>(list: Json<'a>, name: Json<'_>) -> Json<'a> {
    list.items().find(|entry| entry.get("name").text() == name.text()).unwrap_or_default()
}

impl<'a> Checker<'a> {
    /// Does nothing if `value` is not set.
    fn refuse(&mut self, value: Json<'a>, other: Json<'a>, rule: &'static str) {
        if value.is_set() {
            self.found.push(Refusal { value, other, rule });
        }
    }

    fn refuse_alone(&mut self, value: Json<'a>, rule: &'static str) {
        self.refuse(value, Json::default(), rule);
    }

    fn check_pod(&mut self) {
        const MAX_ANNOTATION_BYTES: usize = 256 << 10;
        let (spec, annotations) = (self.pod.spec, self.pod.annotations());
        if spec.get("dnsPolicy").text() == "None" && spec.at(&["dnsConfig", "nameservers"]).is_empty() {
            self.refuse_alone(spec.get("dnsPolicy"), "dnsPolicy None needs dnsConfig.nameservers");
        }
        if !spec.get("schedulingGates").is_empty() && spec.get("nodeName").non_empty().is_some() {
            self.refuse(
                spec.get("schedulingGates"),
                spec.get("nodeName"),
                "a pod with a nodeName can have no scheduling gates",
            );
        }
        if annotations.members().map(|entry| entry.key().len() + entry.size()).sum::<usize>() > MAX_ANNOTATION_BYTES {
            let largest = annotations.members().filter(|entry| entry.is_new()).max_by_key(|entry| entry.size());
            self.refuse_alone(largest.unwrap_or_default(), "annotations may have 256 KiB in all");
        }
        if is_touched(self.pod.labels()) {
            let terms = crate::kubernetes::affinity::pod_terms(self.pod).into_iter().map(|term| term.json);
            for term in terms.chain(spec.get("topologySpreadConstraints").items()) {
                for key in term.get("matchLabelKeys").items() {
                    let selector = Selector::<Textual>::from_json(term.get("labelSelector"));
                    if selector.0.iter().any(|requirement| *requirement.key == *key.text()) {
                        let rule = "a label in matchLabelKeys may not be in the selector too";
                        self.refuse(self.pod.labels().get(key.text()), key, rule);
                    }
                }
            }
        }
    }

    /// What the server refuses in a template. A Pod is held to it too, so that it gets what its template would.
    fn check_workload(&mut self) {
        let (pod, spec) = (self.pod, self.pod.spec);
        let (deadline, restart) = (spec.get("activeDeadlineSeconds"), spec.get("restartPolicy"));
        if is_touched(deadline) || is_touched(restart) {
            let owners = pod.metadata().get("ownerReferences").items();
            let mut makers =
                owners.filter(|owner| owner.get("controller").is_true()).chain([pod.controller_spec().parent()]);
            let is_long_running = |maker: Json<'_>| {
                matches!(maker.get("apiVersion").text(), "apps/v1" | "v1") && maker.get("kind").text() != "Pod"
            };
            if makers.any(is_long_running) {
                self.refuse_alone(deadline, "the pods of this workload cannot have a deadline");
                if restart.text() != "Always" {
                    self.refuse_alone(restart, "the pods of this workload always restart");
                }
            }
        }
        if !pod.is_template {
            return;
        }
        let selector = pod.controller_spec().get("selector");
        for requirement in &Selector::<Textual>::from_json(selector).0 {
            let label = pod.labels().get(&requirement.key);
            if !requirement.test.passes(label.as_str()) {
                self.refuse(label, selector, "a workload must select its template");
            }
        }
        for claim in claim_template_names(pod) {
            self.refuse(
                named(spec.get("volumes"), claim),
                claim,
                "a claim template gives the pod a volume of this name",
            );
        }
    }
}
