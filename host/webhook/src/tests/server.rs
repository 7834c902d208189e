//! The routes, readiness, limits, certificates and shutdown.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::{Semaphore, oneshot};
use usher_runtime::{Error, Phase, Verdict};

use super::fixtures::{allowing, denying, settings};
use super::https::{Authority, Connection, Reply, der};
use crate::{Judge, Metrics, Readiness, Server, Settings, TlsFiles};

struct ByPhase(fn(Phase) -> Result<Verdict, Error>);

impl Judge for ByPhase {
    async fn judge(&self, _: &[u8], phase: Phase) -> Result<Verdict, Error> {
        self.0(phase)
    }
}

/// Tells when a review has begun, and allows it once the test adds a permit.
struct Held {
    begun: mpsc::Sender<()>,
    permits: Arc<Semaphore>,
}

impl Judge for Held {
    async fn judge(&self, _: &[u8], _: Phase) -> Result<Verdict, Error> {
        self.begun.send(()).unwrap();
        self.permits.acquire().await.unwrap().forget();
        Ok(allowing())
    }
}

struct Running {
    _executor: tokio::runtime::Runtime,
    folder: TempDir,
    authority: Authority,
    port: u16,
    readiness: Readiness,
    /// Dropping it stops the server.
    stop: Option<oneshot::Sender<()>>,
}

impl Running {
    fn unready(settings: Settings, judge: impl Judge) -> Self {
        let (folder, authority) = (TempDir::new().unwrap(), Authority::new());
        let tls = TlsFiles { certificate: folder.path().join("crt"), key: folder.path().join("key"), client_ca: None };
        let [certificate, key] = authority.issue();
        std::fs::write(&tls.certificate, certificate).unwrap();
        std::fs::write(&tls.key, key).unwrap();

        let readiness = Readiness::default();
        let metrics = Arc::new(Metrics::new(readiness.clone()));
        let executor = tokio::runtime::Runtime::new().unwrap();
        let server = executor.block_on(Server::bind(Settings { tls, ..settings }, judge, metrics)).unwrap();
        let port = server.address().unwrap().port();
        let (stop, stopped) = oneshot::channel();
        executor.spawn(server.run(async { stopped.await.unwrap_or(()) }));
        Self { _executor: executor, folder, authority, port, readiness, stop: Some(stop) }
    }

    fn ready(settings: Settings, judge: impl Judge) -> Self {
        let server = Self::unready(settings, judge);
        server.readiness.set_ready();
        server
    }

    fn connect(&self) -> Connection {
        Connection::open(self.port, self.authority.trusted_by(None)).unwrap()
    }

    fn get(&self, path: &str) -> Reply {
        self.connect().request("GET", path, b"").unwrap()
    }

    fn post(&self, path: &str) -> Reply {
        self.connect().request("POST", path, REVIEW).unwrap()
    }

    fn response(&self, path: &str) -> Value {
        serde_json::from_slice::<Value>(&self.post(path).body).unwrap()["response"].take()
    }

    fn exports(&self, sample: &str) -> bool {
        String::from_utf8(self.get("/metrics").body).unwrap().lines().any(|line| line == sample)
    }
}

const REVIEW: &[u8] = br#"{"request": {}}"#;

/// The limit only ends a hang.
#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    for _ in 0..1200 {
        if is_so() {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("gave up waiting");
}

#[test]
fn reviews_and_the_readiness_probe_wait_for_readiness() {
    let server = Running::unready(settings(), ByPhase(|_| Ok(allowing())));
    let statuses = || [server.get("/healthz"), server.get("/readyz"), server.post("/mutate")].map(|reply| reply.status);
    assert_eq!(statuses(), [200, 503, 503]);
    assert!(server.exports("usher_ready 0"));
    assert!(server.exports(r#"usher_rejected_requests_total{reason="not-ready"} 1"#));
    server.readiness.set_ready();
    assert_eq!(statuses(), [200, 200, 200]);
    assert!(server.exports("usher_ready 1"));
}

#[test]
fn each_route_asks_for_its_phase_and_a_denial_carries_no_patch() {
    let judge = ByPhase(|phase| Ok(if phase == Phase::Mutate { allowing() } else { denying() }));
    let server = Running::ready(settings(), judge);
    assert_eq!(
        server.response("/mutate"),
        json!({"uid": "u", "allowed": true, "patchType": "JSONPatch", "patch": "W10="})
    );
    let status = json!({"code": 403, "reason": "Forbidden", "message": "hunter2 is weak"});
    assert_eq!(server.response("/validate"), json!({"uid": "u", "allowed": false, "status": status}));
}

#[test]
fn a_call_that_fails_is_left_to_the_failure_policy_also_in_audit_mode() {
    let server = Running::ready(Settings { audit: true, ..settings() }, ByPhase(|_| Err(Error::OutOfMemory(1 << 20))));
    let reply = server.post("/validate");
    assert_eq!((reply.status, &*reply.body), (500, &b"the module needed more than 1 MiB of memory\n"[..]));
    assert!(server.exports(r#"usher_traps_total{cause="memory"} 1"#));
}

#[test]
fn a_review_under_way_holds_its_slot_and_is_answered_after_the_signal_to_stop() {
    let (begun, has_begun) = mpsc::channel();
    let permits = Arc::new(Semaphore::new(0));
    let settings = Settings { most_reviews: 1, shutdown_delay: Duration::from_secs(600), ..settings() };
    let mut server = Running::ready(settings, Held { begun, permits: permits.clone() });
    let mut connection = server.connect();
    let first = std::thread::spawn(move || connection.request("POST", "/mutate", REVIEW).unwrap());
    has_begun.recv().unwrap();
    assert_eq!(server.post("/mutate").status, 429);

    drop(server.stop.take());
    wait_until(|| server.get("/readyz").status == 503);
    permits.add_permits(2);
    let first = first.join().unwrap();
    assert_eq!((first.status, first.closes), (200, true));
    assert_eq!(server.post("/mutate").status, 200);
}

#[test]
fn half_a_new_key_pair_keeps_the_old_certificate() {
    let server = Running::ready(settings(), ByPhase(|_| Ok(allowing())));
    let served = || {
        let mut connection = server.connect();
        connection.request("GET", "/healthz", b"").unwrap();
        connection.served_certificate()
    };
    let replace = |name: &str, pem: &str| {
        std::fs::write(server.folder.path().join("next"), pem).unwrap();
        std::fs::rename(server.folder.path().join("next"), server.folder.path().join(name)).unwrap();
    };
    let old = served();
    let [certificate, key] = server.authority.issue();
    replace("crt", &certificate);
    wait_until(|| server.exports(r#"usher_reloads_total{what="certificate",result="failed"} 1"#));
    assert_eq!(served(), old);
    replace("key", &key);
    wait_until(|| served() == der(&certificate));
}
