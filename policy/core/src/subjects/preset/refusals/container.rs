//! A container's name, probes, ports, variables and mounts.

use super::{Checker, is_touched, named};
use crate::json::Json;
use crate::kubernetes::pod::is_sidecar;
use crate::kubernetes::version::Feature;
use crate::subjects::preset::containers::is_init;
use crate::subjects::preset::entries::is_strict_env_name;
use crate::subjects::preset::lists::claim_template_names;
use crate::subjects::preset::merge::HANDLERS;

impl<'a> Checker<'a> {
    pub(super) fn check_container(&mut self, container: Json<'a>) {
        if container.is_new() {
            if container.get("image").non_empty().is_none() {
                self.refuse_alone(container, "the pod has no container of this name, and a new one needs an image");
            }
            let name = container.get("name").text();
            for other in self.pod.containers().filter(|other| !other.is(container) && other.get("name").text() == name)
            {
                self.refuse(container, other.get("name"), "no two containers may have one name");
            }
        }
        self.check_lifecycle(container);
        self.check_variables(container);
        self.check_mounts(container);
        let ports = container.get("ports");
        for (position, port) in
            ports.items().enumerate().filter(|(_, port)| port.get("name").non_empty().is_some() && is_touched(ports))
        {
            let earlier = ports.items().take(position).find(|other| other.get("name").same_as(port.get("name")));
            earlier
                .into_iter()
                .for_each(|earlier| self.refuse(port, earlier, "no two ports of a container may have one name"));
        }
    }

    fn check_lifecycle(&mut self, container: Json<'a>) {
        let (spec, restart) = (self.pod.spec, container.get("restartPolicy"));
        let runs_to_completion = is_init(container) && !is_sidecar(container);
        for field in ["livenessProbe", "readinessProbe", "startupProbe", "lifecycle"] {
            let Some(value) = container.get(field).if_set() else { continue };
            if runs_to_completion {
                self.refuse_alone(value, "an init container has no probes and no lifecycle, unless it is a sidecar");
            } else if field != "lifecycle"
                && value.is_new()
                && HANDLERS.iter().all(|handler| !value.get(handler).is_set())
            {
                self.refuse_alone(value, "a probe needs a handler, such as httpGet");
            }
        }
        for hook in container.get("lifecycle").members() {
            let grace = spec.get("terminationGracePeriodSeconds");
            if hook.at(&["sleep", "seconds"]).as_i64() > grace.as_i64().or(Some(30)) {
                self.refuse(hook, grace, "a hook may not sleep for longer than terminationGracePeriodSeconds");
            }
            if hook.key() == "stopSignal" && !spec.get("os").is_set() {
                self.refuse_alone(hook, "stopSignal needs os.name");
            }
        }
        if restart.is_set()
            && !(is_init(container) && is_sidecar(container))
            && !self.version.has(Feature::ContainerRestartRules)
        {
            self.refuse_alone(restart, "only an init container can have a restartPolicy, and only Always");
        }
        if !restart.is_set() {
            self.refuse_alone(container.get("restartPolicyRules"), "restartPolicyRules need a restartPolicy");
        }
        let resize = container.get("resizePolicy");
        if resize.items().any(|entry| entry.get("restartPolicy").text() == "RestartContainer") {
            if spec.get("restartPolicy").text() == "Never" {
                self.refuse(resize, spec.get("restartPolicy"), "a pod that never restarts cannot do so for a resize");
            } else if runs_to_completion {
                self.refuse_alone(resize, "an init container cannot restart for a resize, unless it is a sidecar");
            }
        }
    }

    fn check_variables(&mut self, container: Json<'a>) {
        let is_strict = !self.version.has(Feature::RelaxedEnvironmentVariableValidation);
        for (list, field) in [("env", "name"), ("envFrom", "prefix")] {
            let list = container.get(list);
            for entry in list.items().filter(|_| is_touched(list)) {
                if is_strict && !is_strict_env_name(entry.get(field).text()) {
                    self.refuse_alone(entry, "before Kubernetes 1.32 a name has only letters, digits, '-', '_' or '.'");
                }
                if let Some(name) = entry.get("valueFrom").get("fileKeyRef").get("volumeName").if_set() {
                    let volume = named(self.pod.spec.get("volumes"), name);
                    if !volume.is_set() || volume.members().any(|source| !matches!(source.key(), "name" | "emptyDir")) {
                        self.refuse_alone(entry, "fileKeyRef needs an emptyDir volume of that name");
                    }
                }
            }
        }
    }

    fn check_mounts(&mut self, container: Json<'a>) {
        let (volumes, mounts, devices) =
            (self.pod.spec.get("volumes"), container.get("volumeMounts"), container.get("volumeDevices"));
        if !is_touched(mounts) && !is_touched(devices) {
            return;
        }
        let pod = self.pod;
        let is_claim_template = |name: Json<'_>| claim_template_names(pod).any(|claim| claim.same_as(name));
        for mount in mounts.items().filter(|mount| is_touched(*mount)) {
            let (name, text) = (mount.get("name"), |field| mount.get(field).text());
            if !named(volumes, name).is_set() && !is_claim_template(name) {
                // A mount that the pod brought may be waiting for another webhook's volume.
                self.refuse_alone(
                    if mount.is_new() { mount } else { Json::default() },
                    "the pod has no volume of this name",
                );
            } else if text("mountPropagation") == "Bidirectional"
                && !container.at(&["securityContext", "privileged"]).is_true()
            {
                self.refuse_alone(mount, "Bidirectional propagation needs a privileged container");
            } else if !text("subPath").is_empty() && !text("subPathExpr").is_empty() {
                self.refuse_alone(mount, "a mount has either subPath or subPathExpr");
            } else if matches!(text("recursiveReadOnly"), "Enabled" | "IfPossible")
                && !(mount.get("readOnly").is_true() && matches!(text("mountPropagation"), "" | "None"))
            {
                self.refuse_alone(mount, "recursiveReadOnly needs readOnly and no propagation");
            }
        }
        for (position, device) in devices.items().enumerate() {
            let (name, path) = (device.get("name"), device.get("devicePath"));
            let clashes = |other: &Json<'_>| other.get("name").same_as(name) || other.get("mountPath").same_as(path);
            for other in mounts.items().chain(devices.items().take(position)).filter(clashes) {
                self.refuse(device, other, "a device shares its volume and its path with no mount or other device");
            }
            let volume = named(volumes, name);
            if !volume.get("persistentVolumeClaim").is_set()
                && !volume.get("ephemeral").is_set()
                && !is_claim_template(name)
            {
                self.refuse_alone(device, "a device needs a volume with a claim");
            }
        }
    }

    /// `checkHostPortConflicts`. Init containers run one at a time, so each is checked by itself.
    pub(super) fn check_host_ports(&mut self) {
        let (spec, mut taken) = (self.pod.spec, Vec::<HostPort<'a>>::new());
        let host_network = Some(spec.get("hostNetwork")).filter(|value| value.is_true());
        for container in self.pod.containers() {
            if is_init(container) {
                taken.clear();
            }
            for port in container.get("ports").items() {
                let (stated, inner) =
                    (port.get("hostPort").as_i64().filter(|&number| number != 0), port.get("containerPort").as_i64());
                if let Some(host_network) = host_network.filter(|_| stated.is_some() && stated != inner) {
                    self.refuse(port, host_network, "with hostNetwork, hostPort must equal containerPort");
                }
                let Some(number) = stated.or(host_network.and(inner)) else { continue };
                let protocol = port.get("protocol").non_empty().unwrap_or("TCP");
                let wanted = HostPort { port, number, protocol, address: port.get("hostIP").text() };
                if let Some(other) = taken.iter().find(|other| other.clashes_with(&wanted)) {
                    let is_by_network = !is_touched(port) && !is_touched(other.port);
                    let other = host_network.filter(|_| is_by_network).unwrap_or(other.port);
                    self.refuse(port, other, "no two containers may take one port of the host");
                }
                taken.push(wanted);
            }
        }
    }
}

struct HostPort<'a> {
    port: Json<'a>,
    number: i64,
    protocol: &'a str,
    address: &'a str,
}

impl HostPort<'_> {
    fn clashes_with(&self, other: &Self) -> bool {
        (self.number, self.protocol, self.address) == (other.number, other.protocol, other.address)
    }
}
