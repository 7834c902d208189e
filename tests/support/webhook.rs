//! A running `usher serve`, and the handling of child processes.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use usher_runtime::Verdict;
use usher_webhook::{Settings, TlsFiles};

use super::cli::{Scratch, USHER};
use super::https::{Authority, Connection, Reply};
use super::recorded::patched;

/// Waits for something that must come about. The limit only ends a hang, and is no measure of speed.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let give_up = Instant::now() + Duration::from_secs(180);
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(Instant::now() < give_up, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Below the range that the kernel hands out, so that it stays free across a restart.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || (20_000 + (std::process::id() * 97 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 12_000) as u16;
    std::iter::repeat_with(next).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

/// A child that ends with the test.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command, scratch: &Scratch, log: &str) -> Self {
        let log = std::fs::File::options().create(true).append(true).open(scratch.path(log)).unwrap();
        Self(
            command
                .current_dir(scratch.path(""))
                .stdin(Stdio::null())
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
        )
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success());
    }

    /// For a process that only wraps another, and passes no signal on.
    pub fn signal_child(&self, name: &str) {
        let script = format!("kill -{name} $(cat /proc/{0}/task/{0}/children)", self.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// A line of its status in /proc, in bytes.
    pub fn memory(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        status
            .lines()
            .find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse::<f64>().ok())
            .unwrap()
            * 1024.0
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Webhook {
    /// Declared first, so that it stops before its folder goes.
    pub process: Option<Process>,
    pub scratch: Scratch,
    pub authority: Authority,
    pub port: u16,
}

impl Webhook {
    /// Has a port and a certificate, and does not run yet.
    pub fn new() -> Self {
        let (scratch, authority) = (Scratch::new(), Authority::new());
        let [certificate, key] = authority.issue();
        scratch.write("ca.pem", authority.pem()).write("tls.crt", certificate).write("tls.key", key);
        Self { process: None, scratch, authority, port: free_port() }
    }

    /// Starts it anew, and waits until a route answers.
    pub fn launch(&mut self, flags: &[&str], route: &str) {
        self.process = None;
        let mut command = Command::new(USHER);
        command
            .args(["serve", "--tls-cert=tls.crt", "--tls-key=tls.key", &format!("--listen=127.0.0.1:{}", self.port)])
            .args(flags);
        let mut process = Process::start(&mut command, &self.scratch, "log");
        eventually("usher serves", || {
            assert!(process.0.try_wait().unwrap().is_none(), "{}", self.scratch.read("log"));
            self.try_connect().ok()?.request("GET", route, b"").ok().filter(|reply| reply.status == 200)
        });
        self.process = Some(process);
    }

    pub fn start(&mut self, flags: &[&str]) {
        self.launch(flags, "/readyz");
    }

    /// For a server of this crate's own making in its place.
    pub fn settings(&self) -> Settings {
        let tls =
            TlsFiles { certificate: self.scratch.path("tls.crt"), key: self.scratch.path("tls.key"), client_ca: None };
        let listen = format!("127.0.0.1:{}", self.port);
        Settings {
            listen,
            tls,
            audit: false,
            most_reviews: 256,
            shutdown_delay: Duration::ZERO,
            excluded_namespaces: Vec::new(),
        }
    }

    pub fn try_connect(&self) -> std::io::Result<Connection> {
        Connection::open(self.port, self.authority.trusted_by(None))
    }

    pub fn request(&self, method: &str, path: &str, body: &[u8]) -> Reply {
        self.try_connect().unwrap().request(method, path, body).unwrap()
    }

    /// The `response` to an AdmissionRequest.
    pub fn review(&self, route: &str, request: &Value) -> Value {
        response_in(&self.request("POST", route, envelope(request).as_bytes()))
    }

    /// The value of the series that is written so, or 0.
    pub fn metric(&self, series: &str) -> f64 {
        let text = String::from_utf8(self.request("GET", "/metrics", b"").body).unwrap();
        text.lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok()).unwrap_or(0.0)
    }
}

pub fn envelope(request: &Value) -> String {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string()
}

pub fn response_in(reply: &Reply) -> Value {
    assert_eq!(reply.status, 200, "{}", String::from_utf8_lossy(&reply.body));
    serde_json::from_slice::<Value>(&reply.body).unwrap()["response"].take()
}

pub fn admitted(request: &Value, response: &Value) -> Value {
    let patch =
        response["patch"].as_str().map(|patch| String::from_utf8(BASE64_STANDARD.decode(patch).unwrap()).unwrap());
    patched(&request["object"], patch.as_deref())
}

pub fn allowing(uid: String, patch: String) -> Verdict {
    let (findings, exempted, notes, warnings, audit_annotations) = Default::default();
    Verdict {
        uid,
        namespace: String::new(),
        allowed: true,
        patch: Some(patch),
        findings,
        exempted,
        notes,
        message: None,
        warnings,
        audit_annotations,
    }
}
