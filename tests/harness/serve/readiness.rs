//! A server that could not give the right answer does not start, and one that runs stays within reach.

use std::net::TcpStream;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{greedy, serving};
use crate::support::cli::Run;
use crate::support::https::{der, head};
use crate::support::webhook::{Webhook, envelope, eventually};

/// `timeout` ends a server that starts after all, with 124.
fn refused_start(webhook: &Webhook, flags: &str) -> Run {
    let serve = "timeout 30 usher serve --listen=127.0.0.1:0 --tls-cert=tls.crt --tls-key=tls.key";
    webhook.scratch.sh(&format!("{serve} {flags}")).exits(2)
}

#[test]
fn too_little_memory_for_an_instance_refuses_the_start() {
    refused_start(&Webhook::new(), "--max-memory=1").says("--max-memory 1").says("more than 1 MiB");
}

#[test]
fn a_limit_of_zero_refuses_the_start() {
    refused_start(&Webhook::new(), "--max-reviews=0").says("would turn every review away");
    refused_start(&Webhook::new(), "--max-connections=0").says("give 1 or more");
}

const DAY: Duration = Duration::from_secs(86_400);

#[test]
fn an_expired_certificate_neither_replaces_a_good_one_nor_starts_a_server() {
    let webhook = serving(&[]);
    let good = der(&webhook.scratch.read("tls.crt"));
    let now = SystemTime::now();
    let [certificate, key] = webhook.authority.issue_for(now - 2 * DAY..now - DAY);
    webhook.scratch.write("tls.key", key).write("tls.crt", certificate);
    eventually("the reload has been tried", || {
        let log = webhook.scratch.read("log");
        (log.contains("it expired at") || log.contains("certificate reloaded")).then_some(())
    });
    let mut connection = webhook.try_connect().unwrap();
    connection.request("GET", "/healthz", b"").unwrap();
    assert_eq!(connection.served_certificate(), good);
    refused_start(&webhook, "").says("tls.crt").says("it expired at");
}

#[test]
fn a_certificate_from_the_future_is_served_once_its_time_has_come() {
    let webhook = serving(&[]);
    let start = SystemTime::now() + Duration::from_secs(4);
    let [certificate, key] = webhook.authority.issue_for(start..start + DAY);
    webhook.scratch.write("tls.key", key).write("tls.crt", &certificate);
    eventually("the new certificate is served", || {
        let mut connection = webhook.try_connect().unwrap();
        // The handshake would fail under a certificate that is not valid yet.
        connection.request("GET", "/healthz", b"").unwrap();
        (connection.served_certificate() == der(&certificate)).then_some(())
    });
    let end = (start + DAY).duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs() as f64;
    eventually("its end is exported", || {
        (webhook.metric("usher_certificate_expiry_timestamp_seconds") == end).then_some(())
    });
}

#[test]
fn at_the_limit_of_connections_the_least_recently_used_makes_room() {
    let webhook = serving(&["--max-connections=8"]);
    let mut in_use = webhook.try_connect().unwrap();
    let mut silent = Vec::new();
    for _ in 0..20 {
        assert_eq!(in_use.request("POST", "/validate", envelope(&greedy()).as_bytes()).unwrap().status, 200);
        silent.push(TcpStream::connect(("127.0.0.1", webhook.port)).unwrap());
        assert_eq!(webhook.request("GET", "/healthz", b"").status, 200);
    }
    assert!(webhook.metric(r#"usher_rejected_requests_total{reason="connections"}"#) > 0.0);
}

#[test]
fn a_stalled_body_gets_408() {
    let webhook = serving(&[]);
    let mut connection = webhook.try_connect().unwrap();
    connection.send(b"POST /mutate HTTP/1.1\r\n").unwrap();
    // A pause within the head, so that the connection's deadline clearly comes before the body's own.
    std::thread::sleep(Duration::from_millis(200));
    connection.send(b"host: usher\r\ncontent-length: 100\r\n\r\n{").unwrap();
    assert_eq!(connection.reply().unwrap().status, 408);
    assert_eq!(webhook.metric(r#"usher_rejected_requests_total{reason="slow"}"#), 1.0);
}

#[test]
fn a_client_that_sends_all_of_an_oversized_body_gets_to_read_its_413() {
    let webhook = serving(&[]);
    let body = vec![b' '; 40 << 20];
    let chunked =
        format!("POST /mutate HTTP/1.1\r\nhost: usher\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n", body.len());
    for head in [head("POST", "/mutate", body.len()), chunked] {
        let mut connection = webhook.try_connect().unwrap();
        connection.send(head.as_bytes()).unwrap();
        connection.send(&body).unwrap();
        assert_eq!(connection.reply().unwrap().status, 413);
    }
}

#[test]
fn the_version_is_a_metric() {
    let series = format!("usher_build_info{{version={}}}", json!(env!("CARGO_PKG_VERSION")));
    assert_eq!(serving(&[]).metric(&series), 1.0);
}
