//! Stands in for a kubelet and kube-proxy: runs usher's pods as processes, with their own arguments, volumes
//! and service account, probes them, and sends the Service's connections to those that are ready.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::CertificateDer;
use serde_json::{Value, json};

use super::image::{Image, SERVICE_ACCOUNT};
use super::network::Endpoints;
use super::{VALIDATING, trust};
use crate::support::cli::{Scratch, USHER};
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::https::Connection;
use crate::support::recorded::list;
use crate::support::webhook::{Process, free_port};

const NAMESPACE: &str = "/api/v1/namespaces/usher-system";

/// Between probes, and also how long endpoints lag behind the pods.
const PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Node {
    /// Without one, pods run the built binary.
    pub(super) image: Option<Image>,
    pub(crate) endpoints: Endpoints,
    /// Whether a firewall keeps the API server from the pods.
    pub(super) is_cut_off: AtomicBool,
    /// All that a ready pod has served.
    pub(super) certificates: Mutex<BTreeSet<Vec<u8>>>,
    pub(crate) faults: Mutex<Vec<String>>,
}

struct Container {
    process: Process,
    port: u16,
    is_ready: bool,
}

impl Node {
    /// The pods' logs go to the file `pods.log`.
    pub(crate) fn run(&self, plane: &ControlPlane, scratch: &Scratch, is_over: &AtomicBool) {
        let (mut running, mut stopping) = (BTreeMap::<String, Container>::new(), Vec::new());
        while !is_over.load(Ordering::Relaxed) {
            std::thread::sleep(PERIOD);
            let is_routed = |container: &&Container| container.is_ready && !self.is_cut_off.load(Ordering::Relaxed);
            self.endpoints.set(running.values().filter(is_routed).map(|container| container.port).collect());
            let mut gone = std::mem::take(&mut running);
            for pod in list(&plane.get(&format!("{NAMESPACE}/pods"))["items"]) {
                let name = pod["metadata"]["name"].as_str().unwrap();
                if let Some(mut container) =
                    gone.remove(name).or_else(|| start(plane, scratch, pod, self.image.as_ref()))
                {
                    self.probe(plane, pod, &mut container);
                    running.insert(name.into(), container);
                }
            }
            for container in gone.into_values() {
                match self.image {
                    Some(_) => container.process.signal_child("TERM"),
                    None => container.process.signal("TERM"),
                }
                stopping.push(container);
            }
        }
    }

    /// The API server keeps its connections open, and so would not notice a certificate that it cannot trust.
    fn probe(&self, plane: &ControlPlane, pod: &Value, container: &mut Container) {
        let name = &pod["metadata"]["name"];
        if let Some(status) = container.process.0.try_wait().unwrap() {
            return self.faults.lock().unwrap().push(format!("{name} ended with {status}"));
        }
        let webhook = || plane.call("GET", VALIDATING, &Value::Null).ok()?["webhooks"].get(0).cloned();
        let before = webhook();
        let certificate = certificate_if_ready(pod, container.port);
        if let Some(certificate) = &certificate {
            self.certificates.lock().unwrap().insert(certificate.to_vec());
            // On a busy machine the registration may have moved on since it was read.
            let verify =
                |webhook: Option<Value>| webhook.map_or(Ok(()), |webhook| trust::verify(&webhook, certificate));
            if let Err(cause) = verify(before).or_else(|_| verify(webhook())) {
                self.faults.lock().unwrap().push(format!("{name} is ready, and its certificate is refused: {cause}"));
            }
        }
        if std::mem::replace(&mut container.is_ready, certificate.is_some()) != container.is_ready {
            let ready = json!({"type": "Ready", "status": if container.is_ready { "True" } else { "False" }});
            let path = format!("{NAMESPACE}/pods/{}/status", name.as_str().unwrap());
            // It may have been deleted meanwhile.
            let _ = plane.call("PATCH", &path, &json!({"status": {"phase": "Running", "conditions": [ready]}}));
        }
    }
}

fn certificate_if_ready(pod: &Value, port: u16) -> Option<CertificateDer<'static>> {
    let path = pod["spec"]["containers"][0]["readinessProbe"]["httpGet"]["path"].as_str().unwrap();
    let mut connection = Connection::open(port, trust::kubelet_tls()).ok()?;
    (connection.request("GET", path, b"").ok()?.status == 200).then(|| connection.served_certificate())
}

/// `None` while a volume's source or the service account is missing.
fn start(plane: &ControlPlane, scratch: &Scratch, pod: &Value, image: Option<&Image>) -> Option<Container> {
    let (name, spec, port) = (pod["metadata"]["name"].as_str().unwrap(), &pod["spec"], free_port());
    let container = &spec["containers"][0];
    for mount in list(&container["volumeMounts"]) {
        let volume = list(&spec["volumes"]).iter().find(|volume| volume["name"] == mount["name"]).unwrap();
        for (file, contents) in files_of(plane, volume)? {
            scratch.write(&format!("{name}{}/{file}", mount["mountPath"].as_str().unwrap()), contents);
        }
    }
    let account = format!("{NAMESPACE}/serviceaccounts/{}/token", spec["serviceAccountName"].as_str().unwrap());
    let token = plane.call("POST", &account, &json!({"spec": {}})).ok()?;
    let token = token["status"]["token"].as_str().unwrap();
    let listen = format!("=0.0.0.0:{}", container["ports"][0]["containerPort"]);
    let arguments = list(&container["args"])
        .iter()
        .map(|argument| argument.as_str().unwrap().replace(&listen, &format!("=127.0.0.1:{port}")));

    let mut command;
    if let Some(image) = image {
        for (file, contents) in
            [("token", token), ("ca.crt", &plane.scratch.read("ca.pem")), ("namespace", "usher-system")]
        {
            scratch.write(&format!("{name}{SERVICE_ACCOUNT}/{file}"), contents);
        }
        command = image.command(spec, &scratch.path(name), plane.port);
        command.args(arguments);
    } else {
        let mut kubeconfig: Value = serde_json::from_str(&plane.scratch.read("admin")).unwrap();
        kubeconfig["users"][0]["user"]["token"] = token.into();
        scratch.write(&format!("{name}/kubeconfig"), kubeconfig.to_string());
        command = Command::new(USHER);
        command
            .args(arguments.map(|argument| argument.replace("=/", &format!("={name}/"))))
            .arg(format!("--kubeconfig={name}/kubeconfig"));
    }
    Some(Container { process: Process::start(&mut command, scratch, "pods.log"), port, is_ready: false })
}

fn files_of(plane: &ControlPlane, volume: &Value) -> Option<BTreeMap<String, Vec<u8>>> {
    let sources = volume["projected"]["sources"].as_array().map_or(std::slice::from_ref(volume), Vec::as_slice);
    let mut files = BTreeMap::new();
    for source in sources {
        let is_secret = source["secret"].is_object();
        let (kind, name) = if is_secret {
            ("Secret", &source["secret"]["secretName"])
        } else {
            ("ConfigMap", &source["configMap"]["name"])
        };
        let object = json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "usher-system"}});
        for (file, text) in plane.call("GET", &path_of(&object), &Value::Null).ok()?["data"].as_object()? {
            let text = text.as_str().unwrap();
            files.insert(file.clone(), if is_secret { BASE64_STANDARD.decode(text).unwrap() } else { text.into() });
        }
    }
    Some(files)
}
