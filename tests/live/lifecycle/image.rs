//! Runs a container from the image as a runtime would: pulled from a registry, as its user, on a read-only root.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::cli::{Scratch, tool};
use crate::support::recorded::{list, repository};
use crate::support::registry::Registry;

pub(super) const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub(super) struct Image {
    root: PathBuf,
    config: Value,
}

impl Image {
    pub(super) fn pull(scratch: &Scratch) -> Self {
        let archive = repository().join("target/image/usher.oci.tar");
        assert!(archive.is_file(), "this test needs the image: run .ci/image");
        let (registry, version) = (Registry::start(), env!("CARGO_PKG_VERSION"));
        let name = format!("{}/usher:{version}", registry.address);
        let push = format!("oras cp --to-plain-http --from-oci-layout {}:{version} {name}", archive.display());
        let pulled = scratch.sh(&format!(
            "set -eo pipefail; {push} >&2; mkdir root; crane export {name} - | tar -xC root; crane config {name}"
        ));
        Self { root: scratch.path("root"), config: pulled.exits(0).json()["config"].take() }
    }

    /// `files` holds each volume of the pod under its mount path. The container's arguments are still to be added.
    pub(super) fn command(&self, spec: &Value, files: &Path, api_server_port: u16) -> Command {
        let (container, security) = (&spec["containers"][0], &spec["securityContext"]);
        assert_eq!(container["securityContext"]["readOnlyRootFilesystem"], true);
        let mut command = tool("bwrap");
        command.args([
            "--die-with-parent",
            "--unshare-user",
            "--cap-drop",
            "ALL",
            "--clearenv",
            "--proc",
            "/proc",
            "--dev",
            "/dev",
        ]);
        command.args(["--uid", &security["runAsUser"].to_string(), "--gid", &security["runAsGroup"].to_string()]);
        for path in ["usr", "etc/nsswitch.conf"] {
            command.arg("--ro-bind").arg(self.root.join(path)).arg(format!("/{path}"));
        }
        let mounts = list(&container["volumeMounts"]).iter().map(|mount| mount["mountPath"].as_str().unwrap());
        for path in mounts.chain([SERVICE_ACCOUNT]) {
            command.arg("--ro-bind").arg(files.join(&path[1..])).arg(path);
        }
        command.args(["--remount-ro", "/", "--chdir", "/"]);

        let port = api_server_port.to_string();
        let of_image = list(&self.config["Env"]).iter().map(|entry| entry.as_str().unwrap().split_once('=').unwrap());
        let of_pod = list(&container["env"])
            .iter()
            .map(|entry| (entry["name"].as_str().unwrap(), entry["value"].as_str().unwrap()));
        for (name, value) in of_image
            .chain([("KUBERNETES_SERVICE_HOST", "127.0.0.1"), ("KUBERNETES_SERVICE_PORT", &*port)])
            .chain(of_pod)
        {
            command.args(["--setenv", name, value]);
        }
        command.args(list(&self.config["Entrypoint"]).iter().map(|word| word.as_str().unwrap()));
        command
    }
}
