//! The webhook over TLS on loopback. The load comes from this process, on the same cores.

use std::process::Command;
use std::sync::Arc;

use usher_runtime::{Error, Phase, Verdict};
use usher_webhook::{Judge, Metrics, Server, Settings, TlsFiles};

use crate::measure::{Unit, figure, median, quantile, row, seconds};
use crate::support::https::Connection;
use crate::support::webhook::{Process, Webhook, allowing, eventually};
use crate::work::{self, VARIANTS};

pub(crate) const CONSTANT_SERVER: &str = "serve-a-constant";
const CONNECTIONS: usize = 4;

struct Constant;

impl Judge for Constant {
    async fn judge(&self, _: &[u8], _: Phase) -> Result<Verdict, Error> {
        Ok(allowing("constant".into(), "[]".into()))
    }
}

/// The same server with no module behind it, as a child of the benchmark.
pub(crate) fn serve_a_constant() {
    let tls = TlsFiles { certificate: "tls.crt".into(), key: "tls.key".into(), client_ca: None };
    let settings = Settings { listen: std::env::var("LISTEN").unwrap(), tls, ..Webhook::new().settings() };
    let metrics = Arc::new(Metrics::default());
    metrics.set_ready();
    tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(async { Server::bind(settings, Constant, metrics).await.unwrap().run(std::future::pending()).await });
}

fn serving_the_bundle() -> Webhook {
    let mut webhook = Webhook::new();
    webhook.scratch.write_list("bundle.json", &work::bundle());
    webhook.start(&["--bundle=bundle.json"]);
    webhook
}

/// Clients that keep their connections, as an API server does.
struct Clients {
    connections: [Connection; CONNECTIONS],
    reviews: Vec<String>,
}

impl Clients {
    fn of(webhook: &Webhook) -> Self {
        let connections = [(); CONNECTIONS].map(|()| webhook.try_connect().unwrap());
        Self { connections, reviews: (0..VARIANTS).map(work::review).collect() }
    }

    /// The requests a second, and the seconds that each took.
    fn load(&mut self, requests: usize) -> (f64, Vec<f64>) {
        let client = |connection: &mut Connection| -> Vec<f64> {
            let send = |review: &String| {
                seconds(|| assert_eq!(connection.request("POST", "/mutate", review.as_bytes()).unwrap().status, 200))
            };
            self.reviews.iter().cycle().take(requests / CONNECTIONS).map(send).collect()
        };
        let mut latencies = Vec::new();
        let elapsed = seconds(|| {
            std::thread::scope(|threads| {
                let running = self.connections.each_mut().map(|connection| threads.spawn(move || client(connection)));
                latencies.extend(running.into_iter().flat_map(|client| client.join().unwrap()));
            })
        });
        (requests as f64 / elapsed, latencies)
    }
}

pub(crate) fn beside_a_constant() {
    let (real, constant) = (serving_the_bundle(), Webhook::new());
    let mut command = Command::new(std::env::current_exe().unwrap());
    let _server = Process::start(
        command.arg(CONSTANT_SERVER).env("LISTEN", constant.settings().listen),
        &constant.scratch,
        "log",
    );
    eventually("it listens", || constant.try_connect().ok());
    // Short turns, since a shared machine changes its speed from one second to the next.
    let mut clients = [&real, &constant].map(Clients::of);
    let rounds: Vec<_> = (0..151).map(|_| clients.each_mut().map(|clients| clients.load(2048))).collect();
    let rates = [0, 1].map(|side| median(rounds.iter().map(|round| round[side].0)));
    row("webhook requests over TLS", "the same server answering a constant", Unit::PerSecond, rates, 0.55, Some(0.8));
    let mut latencies: Vec<_> = rounds.iter().flat_map(|round| round[0].1.iter().copied()).collect();
    figure(
        "its latency, p50 and p99",
        &[0.5, 0.99].map(|share| Unit::Seconds.show(quantile(&mut latencies, share))).join(", "),
    );
    row(
        "its resident memory",
        "the limit",
        Unit::Bytes,
        [real.process.as_ref().unwrap().memory("VmRSS"), 64e6],
        1.0,
        None,
    );
}

pub(crate) fn memory_over_a_million_reviews() {
    let webhook = serving_the_bundle();
    let [early, late] = [100_000, 900_000].map(|requests| {
        Clients::of(&webhook).load(requests);
        webhook.process.as_ref().unwrap().memory("VmRSS")
    });
    row("webhook memory after a million reviews", "after 100,000", Unit::Bytes, [late, early], 1.05, None);
}
