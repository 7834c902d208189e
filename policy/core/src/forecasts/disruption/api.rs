//! What the previews of a drain and a rollout take and return. Each type mirrors the one of its name in
//! `wit/disruption.wit`.

#![allow(missing_docs)]

use crate::framework::api::data;

data! {
    #[derive(Default)]
    pub struct DrainOptions {
        pub nodes: Vec<String>,
        pub selector: String,
        pub pod_selector: String,
        pub ignore_daemonsets: bool,
        pub delete_emptydir_data: bool,
        pub force: bool,
        pub disable_eviction: bool,
        pub each: bool,
        pub complete: bool,
        pub configuration: Option<Vec<u8>>,
    }

    pub struct HeldPods { pub workload: String, pub pods: u32, pub reason: String }

    #[derive(Copy)]
    pub enum PodChange { Stays, Goes, Starts, Waits }

    pub struct PodOutcome { pub name: String, pub workload: String, pub node: Option<String>, pub change: PodChange }

    pub struct Course {
        pub timeline: Vec<String>,
        pub pods: Vec<PodOutcome>,
        pub preempted: Vec<String>,
        pub racy: bool,
        pub notes: Vec<String>,
    }

    pub struct DrainPreview {
        pub nodes: Vec<String>,
        pub completes: bool,
        pub refused: bool,
        pub blocked: Vec<HeldPods>,
        pub pending: Vec<HeldPods>,
        pub not_created: Vec<HeldPods>,
        pub lost: Vec<String>,
        pub course: Course,
    }

    #[derive(Default)]
    pub struct ApplyOptions { pub namespace: String, pub complete: bool, pub configuration: Option<Vec<u8>> }

    pub struct RolloutOutcome {
        pub workload: String,
        pub completes: bool,
        pub updated: u32,
        pub old: u32,
        pub pending: u32,
        pub reason: Option<String>,
        pub suggestions: Vec<String>,
    }

    pub struct ApplyPreview { pub completes: bool, pub workloads: Vec<RolloutOutcome>, pub course: Course }
}
