//! A real etcd and kube-apiserver on loopback, with the scheduler and controllers on request.

use std::sync::Mutex;

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};

use super::cli::{Run, Scratch, as_list, run, tool};
use super::https::Authority;
use super::webhook::{Process, Webhook, eventually, free_port};

pub struct ControlPlane {
    /// The API server is the last.
    processes: Mutex<Vec<Process>>,
    client: kube::Client,
    executor: tokio::runtime::Runtime,
    pub scratch: Scratch,
    program: String,
    server_flags: Vec<String>,
    pub port: u16,
}

/// The HTTP status and the message of a refusal.
pub type Refusal = (u16, String);

impl ControlPlane {
    pub fn start(more_flags: &[&str]) -> Self {
        Self::start_from("kube-apiserver", more_flags)
    }

    /// With the API server at this path, whatever USHER_KUBERNETES says.
    pub fn start_from(program: &str, more_flags: &[&str]) -> Self {
        let (scratch, authority, [port, etcd, peer]) =
            (Scratch::new(), Authority::new(), [(); 3].map(|()| free_port()));
        let [certificate, key] = authority.issue();
        let [admin, tenant] = [(); 2].map(|()| format!("{:032x}", fastrand::u128(..)));
        scratch.write("ca.pem", authority.pem()).write("tls.crt", certificate).write("tls.key", key);
        scratch.write("tokens.csv", format!("{admin},admin,1,system:masters\n{tenant},tenant,2,tenants\n"));
        write_kubeconfig(&scratch, "admin", port, &admin);
        write_kubeconfig(&scratch, "tenant", port, &tenant);
        let [etcd, peer] = [etcd, peer].map(|port| format!("http://127.0.0.1:{port}"));
        let store = format!(
            "--data-dir=etcd --listen-client-urls={etcd} --advertise-client-urls={etcd} --listen-peer-urls={peer} \
             --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        );
        // Without a controller manager nothing makes service accounts or lifts the not-ready taint.
        let server = format!(
            "--etcd-servers={etcd} --secure-port={port} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
             --endpoint-reconciler-type=none --tls-cert-file=tls.crt --tls-private-key-file=tls.key --token-auth-file=tokens.csv \
             --authorization-mode=RBAC --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key \
             --service-account-issuer=https://127.0.0.1 --service-cluster-ip-range=10.96.0.0/16 --allow-privileged \
             --disable-admission-plugins=ServiceAccount,TaintNodesByCondition"
        );
        let executor = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let client = executor.block_on(async {
            let file = Kubeconfig::read_from(scratch.path("admin")).unwrap();
            let mut config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await.unwrap();
            // A refused eviction is a 429, and the tests want to see it.
            config.default_retry = false;
            kube::Client::try_from(config).unwrap()
        });
        let processes = Mutex::new(vec![Process::start(tool("etcd").args(store.split(' ')), &scratch, "etcd.log")]);
        let server_flags = server.split(' ').chain(more_flags.iter().copied()).map(String::from).collect();
        let plane = Self { processes, client, executor, scratch, program: program.into(), server_flags, port };
        plane.start_server();
        plane
    }

    pub fn start_server(&self) {
        let mut server = Process::start(tool(&self.program).args(&self.server_flags), &self.scratch, "server.log");
        eventually("the API server is ready", || {
            assert!(server.0.try_wait().unwrap().is_none(), "{}", self.scratch.read("server.log"));
            self.text("GET", "/readyz", String::new())
                .and(self.text("GET", "/api/v1/namespaces/default", String::new()))
                .ok()
        });
        self.processes.lock().unwrap().push(server);
    }

    pub fn kill_server(&self) {
        self.processes.lock().unwrap().pop();
    }

    /// Starts `kube-scheduler` or `kube-controller-manager`.
    pub fn run(&self, program: &str, flags: &[&str]) {
        let usual = [
            "--kubeconfig=admin",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=1000",
            "--kube-api-burst=1000",
        ];
        let process = Process::start(tool(program).args(usual).args(flags), &self.scratch, &format!("{program}.log"));
        self.processes.lock().unwrap().insert(0, process);
    }

    pub fn text(&self, method: &str, path: &str, body: String) -> Result<String, Refusal> {
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("content-type", content_type)
            .body(body.into_bytes())
            .unwrap();
        self.executor.block_on(self.client.request_text(request)).map_err(|error| match error {
            kube::Error::Api(status) => (status.code, status.message),
            other => (0, other.to_string()),
        })
    }

    pub fn call(&self, method: &str, path: &str, body: &Value) -> Result<Value, Refusal> {
        let text = self.text(method, path, if body.is_null() { String::new() } else { body.to_string() })?;
        Ok(serde_json::from_str(&text).unwrap())
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, &Value::Null).unwrap()
    }

    /// Creates an object in the namespace that it names, if any.
    pub fn try_create(&self, object: &Value) -> Result<Value, Refusal> {
        self.call("POST", &collection_of(object), object)
    }

    #[track_caller]
    pub fn create(&self, object: &Value) -> Value {
        self.try_create(object).unwrap()
    }

    /// A shell with `kubectl` and `usher` pointed at this cluster, as its admin.
    pub fn sh(&self, script: &str) -> Run {
        self.sh_with(script, "")
    }

    pub fn sh_with(&self, script: &str, stdin: impl AsRef<[u8]>) -> Run {
        self.scratch
            .sh_with(&format!("set -o pipefail; export KUBECONFIG=$PWD/admin KUBECACHEDIR=$PWD/cache; {script}"), stdin)
    }

    pub fn apply(&self, objects: &[Value]) -> Run {
        self.sh_with("kubectl apply -f -", as_list(objects))
    }

    /// Installs from `usher manifests`, and runs the server as its own service account.
    pub fn install(&self, webhook: &mut Webhook, bundle: &[&str]) {
        let mut manifests = tool("usher");
        manifests
            .args(["manifests", "--url", &format!("https://127.0.0.1:{}", webhook.port), "--ca=ca.pem"])
            .args(bundle);
        let objects = run(manifests.current_dir(webhook.scratch.path("")), "").exits(0).stdout;
        self.sh_with("kubectl apply -f - && kubectl wait --for=condition=Established crd --all", objects).exits(0);
        let token = self.sh("kubectl create token usher -n usher-system").exits(0).stdout;
        write_kubeconfig(&self.scratch, "usher", self.port, token.trim());
        let kubeconfig = format!("--kubeconfig={}", self.scratch.path("usher").display());
        webhook.start(&[&["--live", &kubeconfig, "--excluded-namespace=kube-system"], bundle].concat());
        // The API server learns of a registration by a watch of its own.
        eventually("the API server calls both routes", || {
            let canary = super::objects::pod(json!({"metadata": {"namespace": "default"}}));
            drop(self.call("POST", &format!("{}?dryRun=All", collection_of(&canary)), &canary));
            (webhook.metric(r#"usher_review_duration_seconds_count{route="mutate"}"#) > 0.0
                && webhook.metric(r#"usher_review_duration_seconds_count{route="validate"}"#) > 0.0)
                .then_some(())
        });
    }
}

fn write_kubeconfig(scratch: &Scratch, name: &str, port: u16, token: &str) {
    let cluster =
        json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority": scratch.path("ca.pem")});
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "local",
        "clusters": [{"name": "local", "cluster": cluster}],
        "users": [{"name": name, "user": {"token": token}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": name}}],
    });
    scratch.write(name, config.to_string());
}

pub fn collection_of(object: &Value) -> String {
    let (api_version, kind) = (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
    let root = if api_version == "v1" { "api" } else { "apis" };
    let within = object["metadata"]["namespace"]
        .as_str()
        .map(|namespace| format!("/namespaces/{namespace}"))
        .unwrap_or_default();
    format!("/{root}/{api_version}{within}/{}", super::recorded::plural(kind))
}

pub fn path_of(object: &Value) -> String {
    format!("{}/{}", collection_of(object), object["metadata"]["name"].as_str().unwrap())
}
