//! What happens to a webhook in its life, all under steady load.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::cli::Scratch;
use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::https::{der, head};
use crate::support::objects::*;
use crate::support::recorded::list;
use crate::support::webhook::{Webhook, admitted, envelope, eventually, response_in};

/// Replaces the bundle as the kubelet replaces a mounted ConfigMap.
fn swap_bundle(scratch: &Scratch, revision: &str, variable: &str) {
    // Two files that must change together.
    for name in ["first", "second"] {
        let preset =
            within("shop", preset(name, json!({"env": [{"name": format!("{variable}{name}"), "value": revision}]})));
        scratch.write_list(&format!("bundle/..{revision}/{name}.json"), &[preset]);
    }
    scratch.sh(&format!("cd bundle && ln -s ..{revision} ..next && mv -T ..next ..data && ln -sf ..data/first.json ..data/second.json .")).exits(0);
}

/// The values that a pod gets: two from the bundle, and then those from the cluster.
fn values(response: &Value) -> Vec<String> {
    let pod = admitted(&create(&pod(json!({}))), response);
    list(&pod["spec"]["containers"][0]["env"]).iter().map(|entry| entry["value"].as_str().unwrap().into()).collect()
}

#[derive(Default)]
struct Load {
    answered: AtomicUsize,
    is_ending: AtomicBool,
}

impl Load {
    /// Sends reviews until the server has gone. Each one that was sent must be answered, and rightly.
    fn run(&self, webhook: &Webhook) {
        let review = envelope(&create(&pod(json!({}))));
        loop {
            // Only a handshake that is refused or cut shows that the listener has closed.
            let Ok(mut connection) =
                webhook.try_connect().and_then(|mut connection| connection.send(b"").map(|()| connection))
            else {
                return assert!(self.is_ending.load(SeqCst));
            };
            for _ in 0..20 {
                let reply = connection.request("POST", "/mutate", review.as_bytes()).unwrap();
                let values = values(&response_in(&reply));
                assert!(values[0] == values[1] && values[0] != "broken" && values[2] == "watched", "{values:?}");
                self.answered.fetch_add(1, SeqCst);
                if reply.closes {
                    break;
                }
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
        }
    }

    fn goes_on(&self) {
        let before = self.answered.load(SeqCst);
        eventually("the load goes on", || (self.answered.load(SeqCst) > before + 100).then_some(()));
    }
}

/// Ends the load if the test fails, which would otherwise wait for it for ever.
struct Ending<'t>(&'t Webhook, &'t Load);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.1.is_ending.store(true, SeqCst);
        self.0.process.as_ref().unwrap().signal("TERM");
    }
}

#[test]
fn no_request_is_lost_or_answered_wrongly() {
    let (plane, mut webhook) = (ControlPlane::start(&[]), Webhook::new());
    swap_bundle(&webhook.scratch, "one", "A");
    plane.create(&object("v1", "Namespace", "shop", json!({})));
    plane.install(&mut webhook, &["--bundle=bundle"]);
    let in_cluster =
        |name: &str| within("shop", preset(&format!("z-{name}"), json!({"env": [{"name": name, "value": name}]})));
    let await_values = |webhook: &Webhook, expected: &[&str]| {
        eventually(&format!("pods get {expected:?}"), || {
            (values(&webhook.review("/mutate", &create(&pod(json!({}))))) == expected).then_some(())
        });
    };
    plane.apply(&[in_cluster("watched"), in_cluster("x")]).exits(0);
    await_values(&webhook, &["one", "one", "watched", "x"]);

    let load = Load::default();
    std::thread::scope(|threads| {
        let (webhook, load) = (&webhook, &load);
        let ending = Ending(webhook, load);
        (0..3).for_each(|_| drop(threads.spawn(|| load.run(webhook))));
        let await_reload = |series: &str| {
            eventually(series, || {
                (webhook.metric(&format!("usher_reloads_total{{{series}}}")) > 0.0).then(|| load.goes_on())
            })
        };

        let [certificate, key] = webhook.authority.issue();
        webhook.scratch.write("tls.crt", &certificate);
        await_reload(r#"what="certificate",result="failed""#);
        webhook.scratch.write("tls.key", key);
        await_reload(r#"what="certificate",result="ok""#);
        let mut fresh = webhook.try_connect().unwrap();
        fresh.request("GET", "/healthz", b"").unwrap();
        assert_eq!(fresh.served_certificate(), der(&certificate));

        swap_bundle(&webhook.scratch, "two", "A");
        await_values(webhook, &["two", "two", "watched", "x"]);
        swap_bundle(&webhook.scratch, "broken", "a=b");
        await_reload(r#"what="bundle",result="failed""#);

        // While usher is frozen out of them, changes go by that its watch can no longer be given.
        plane.kill_server();
        load.goes_on();
        let process = webhook.process.as_ref().unwrap();
        process.signal("STOP");
        plane.start_server();
        plane.call("DELETE", &path_of(&in_cluster("x")), &Value::Null).unwrap();
        plane.kill_server();
        plane.start_server();
        process.signal("CONT");
        await_values(webhook, &["two", "two", "watched"]);
        plane.apply(&[in_cluster("y")]).exits(0);
        await_values(webhook, &["two", "two", "watched", "y"]);

        let (mut half_sent, review) = (webhook.try_connect().unwrap(), envelope(&create(&pod(json!({})))));
        half_sent.send(head("POST", "/mutate", review.len()).as_bytes()).unwrap();
        drop(ending);
        eventually("the listener closes", || webhook.try_connect().err());
        half_sent.send(review.as_bytes()).unwrap();
        assert_eq!(values(&response_in(&half_sent.reply().unwrap()))[0], "two");
    });
    assert!(webhook.process.as_mut().unwrap().0.wait().unwrap().success());

    plane.kill_server();
    webhook.launch(&["--live", &format!("--kubeconfig={}", plane.scratch.path("usher").display())], "/healthz");
    assert_eq!(
        [webhook.request("GET", "/readyz", b"").status, webhook.request("POST", "/mutate", b"{}").status],
        [503; 2]
    );
    plane.start_server();
    eventually("it turns ready", || (webhook.request("GET", "/readyz", b"").status == 200).then_some(()));
}
