//! Creates pods without a break, and notes each that is refused for no fault of its own, or escapes usher.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::control_plane::ControlPlane;
use crate::support::objects::{class, object, pod, policy, preset, within};
use crate::support::webhook::eventually;

/// A good pod gets a variable from the preset. A bad one has a class that the Policy does not allow.
pub(super) fn bundle() -> Vec<Value> {
    let allow_calm = json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["calm"]}]}});
    vec![policy(allow_calm), within("shop", preset("tz", json!({"env": [{"name": "TZ", "value": "UTC"}]})))]
}

pub(super) fn prerequisites() -> [Value; 3] {
    [object("v1", "Namespace", "shop", json!({})), class("calm", 1), class("loud", 2)]
}

#[derive(Clone, Copy)]
enum Quality {
    Good,
    Bad,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    judged: usize,
    escaped: usize,
    /// From the first pod that usher judges, until the test removes it.
    is_guarded: bool,
}

#[derive(Default)]
pub(super) struct Traffic {
    /// By [`Quality`].
    tallies: Mutex<[Tally; 2]>,
    is_being_removed: AtomicBool,
    pub(super) faults: Mutex<Vec<String>>,
}

impl Traffic {
    pub(super) fn run(&self, plane: &ControlPlane, is_over: &AtomicBool) {
        while !is_over.load(Ordering::Relaxed) {
            self.create(plane, Quality::Good);
            self.create(plane, Quality::Bad);
            std::thread::sleep(Duration::from_millis(40));
        }
    }

    fn create(&self, plane: &ControlPlane, quality: Quality) {
        let class = ["calm", "loud"][quality as usize];
        let mut pod = pod(json!({"metadata": {"generateName": "web-"}, "spec": {"priorityClassName": class}}));
        pod["metadata"]["name"].take();
        let is_judged = match (quality, plane.try_create(&within("shop", pod))) {
            (Quality::Good, Ok(pod)) => pod["spec"]["containers"][0]["env"][0]["name"] == "TZ",
            (Quality::Bad, Ok(_)) => false,
            (Quality::Bad, Err((_, message))) if message.contains("[priority-not-allowed]") => true,
            (_, Err((_, message))) => return self.faults.lock().unwrap().push(format!("refused: {message}")),
        };
        let tally = &mut self.tallies.lock().unwrap()[quality as usize];
        if !is_judged && tally.is_guarded && !self.is_being_removed.load(Ordering::SeqCst) {
            self.faults.lock().unwrap().push(format!("a {class} pod escaped"));
        }
        tally.is_guarded = is_judged;
        *if is_judged { &mut tally.judged } else { &mut tally.escaped } += 1;
    }

    /// Waits until usher has judged some more pods of both qualities.
    pub(super) fn await_judged(&self) {
        self.await_more("usher judges pods", |tally| tally.judged);
    }

    /// Waits until some more pods of both qualities have got in without usher.
    pub(super) fn await_unguarded(&self) {
        self.await_more("pods get in without usher", |tally| tally.escaped);
    }

    /// Pods may escape from the start of `remove` until usher next judges one.
    pub(super) fn removing(&self, remove: impl FnOnce()) {
        self.is_being_removed.store(true, Ordering::SeqCst);
        remove();
        self.await_unguarded();
        self.is_being_removed.store(false, Ordering::SeqCst);
    }

    pub(super) fn summary(&self) -> String {
        format!("good and bad pods: {:?}", self.tallies.lock().unwrap())
    }

    fn await_more(&self, what: &str, count: fn(&Tally) -> usize) {
        let counts = || self.tallies.lock().unwrap().each_ref().map(count);
        let before = counts();
        eventually(what, || {
            assert_eq!(self.faults.lock().unwrap().first().cloned(), None);
            counts().iter().zip(before).all(|(now, before)| *now >= before + 5).then_some(())
        });
    }
}
