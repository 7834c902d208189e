//! Security contexts, the host's namespaces, and the pod's operating system.

use super::Checker;
use crate::json::Json;

const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
const SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";
const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";

impl<'a> Checker<'a> {
    pub(super) fn check_pod_security(&mut self) {
        let (spec, context) = (self.pod.spec, self.pod.spec.get("securityContext"));
        let [network, pid, ipc] = ["hostNetwork", "hostPID", "hostIPC"]
            .map(|field| Some(spec.get(field)).filter(|value| value.is_true()).unwrap_or_default());
        let (users, shares) = (spec.get("hostUsers"), spec.get("shareProcessNamespace"));
        if shares.is_true() {
            self.refuse(pid, shares, "a pod shares its process namespace or uses the host's");
        }
        if users.as_bool() == Some(false) {
            let devices =
                self.pod.containers().map(|container| container.get("volumeDevices")).filter(|list| !list.is_empty());
            for value in [network, pid, ipc].into_iter().chain(devices) {
                self.refuse(value, users, "a pod with its own users has no devices and no namespace of the host");
            }
        }
        for name in context.get("sysctls").items().map(|sysctl| sysctl.get("name").text().replace('/', ".")) {
            let is_ipc =
                ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."].iter().any(|start| name.starts_with(start));
            let shared = if name.starts_with("net.") {
                network
            } else if is_ipc {
                ipc
            } else {
                continue;
            };
            self.refuse(shared, context.get("sysctls"), "a sysctl cannot be set in a namespace of the host");
        }
        self.check_operating_system(context);
        if self.operating_system() == "windows" {
            for value in [pid, ipc, users, shares, spec.get("resources")] {
                self.refuse(value, spec.get("os"), "a Windows pod cannot have this field");
            }
        }
        for annotation in self.pod.annotations().members() {
            self.check_profile_annotation(annotation);
        }
    }

    pub(super) fn check_container_security(&mut self, container: Json<'a>) {
        let (spec, context) = (self.pod.spec, container.get("securityContext"));
        self.check_host_process(container);
        if context.is_empty() {
            return;
        }
        let escalation = context.get("allowPrivilegeEscalation");
        if escalation.as_bool() == Some(false) {
            let (privileged, added) = (context.get("privileged"), context.get("capabilities").get("add"));
            if privileged.is_true() {
                self.refuse(escalation, privileged, "a privileged container can always escalate");
            }
            if added.strings().any(|capability| capability == "CAP_SYS_ADMIN") {
                self.refuse(escalation, added, "a container with CAP_SYS_ADMIN can always escalate");
            }
        }
        if context.get("procMount").text() == "Unmasked" && spec.get("hostUsers").as_bool() != Some(false) {
            self.refuse_alone(context.get("procMount"), "an unmasked /proc needs hostUsers: false");
        }
        self.check_operating_system(context);
    }

    fn operating_system(&self) -> &'a str {
        self.pod.spec.get("os").get("name").text()
    }

    /// `validateWindows` and `validateLinux`.
    fn check_operating_system(&mut self, context: Json<'a>) {
        let os = self.pod.spec.get("os");
        match self.operating_system() {
            "linux" => self.refuse(context.get("windowsOptions"), os, "a Linux pod cannot have this field"),
            "windows" => {
                for value in context.members().filter(|value| !matches!(value.key(), "runAsNonRoot" | "windowsOptions"))
                {
                    self.refuse(value, os, "a Windows pod cannot have this field");
                }
            }
            _ => {}
        }
    }

    /// `validateWindowsHostProcessPod`.
    fn check_host_process(&mut self, container: Json<'a>) {
        let stated = |holder: Json<'a>| holder.get("securityContext").get("windowsOptions").get("hostProcess");
        let (own, of_pod) = (stated(container), stated(self.pod.spec));
        if own.is_set() && of_pod.is_set() && !own.same_as(of_pod) {
            return self.refuse(own, of_pod, "a container's hostProcess must equal the pod's");
        }
        let Some(host_process) = own.if_set().or(of_pod.if_set()).filter(|value| value.is_true()) else { return };
        if !self.pod.spec.get("hostNetwork").is_true() {
            self.refuse_alone(host_process, "a host process needs hostNetwork");
        }
        for other in self.pod.containers().filter(|other| !of_pod.is_set() && !stated(*other).is_true()) {
            let other = if other.is_new() { other } else { stated(other) };
            self.refuse(host_process, other, "either all containers are host processes, or none");
        }
    }

    /// The older way to name a seccomp or AppArmor profile must agree with the field.
    fn check_profile_annotation(&mut self, annotation: Json<'a>) {
        let (key, pod) = (annotation.key(), self.pod);
        let container = |name| pod.containers().find(|container| container.get("name").text() == name);
        let profile = |holder: Json<'a>, field| holder.get("securityContext").get(field);
        let stated = if let Some(name) = key.strip_prefix(APP_ARMOR) {
            let Some(container) = container(name) else {
                return self.refuse_alone(annotation, "the pod has no container of this name");
            };
            profile(container, "appArmorProfile")
        } else if let Some(name) = key.strip_prefix(SECCOMP) {
            profile(container(name).unwrap_or_default(), "seccompProfile")
        } else if key == POD_SECCOMP {
            profile(pod.spec, "seccompProfile")
        } else {
            return;
        };
        let agrees = match stated.get("type").text() {
            "RuntimeDefault" => matches!(annotation.text(), "runtime/default" | "docker/default"),
            "Unconfined" => annotation.text() == "unconfined",
            _ => annotation.text().strip_prefix("localhost/") == stated.get("localhostProfile").as_str(),
        };
        if !agrees {
            self.refuse(stated, annotation, "a profile's field and its annotation must agree");
        }
    }
}
