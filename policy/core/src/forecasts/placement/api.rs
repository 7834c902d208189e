//! What `place` and `schedule` take and return. Each type mirrors the one of its name in `wit/`.
#![allow(missing_docs)]

use crate::framework::api::{ObjectKey, data};

data! {
    pub struct Candidate { pub node: u32, pub inter_pod_affinity: Option<u8>, pub node_affinity: Option<u8> }

    pub struct Rejection { pub node: u32, pub cause: u32, pub detail: String }

    pub struct Preemption { pub node: u32, pub victims: Vec<String> }

    pub struct Placement {
        pub manifest: u32,
        pub namespace: String,
        pub name: String,
        pub priority: i32,
        pub feasible: Vec<Candidate>,
        pub rejected: Vec<Rejection>,
        pub preemption: Option<Preemption>,
        pub assumed: Option<u32>,
        pub notes: Vec<String>,
    }

    pub struct Placements { pub nodes: Vec<String>, pub causes: Vec<String>, pub pods: Vec<Placement> }

    pub struct PlaceOptions { pub namespace: String, pub complete: bool, pub independent: bool, pub details: bool }
}

data! {
    #[derive(Copy, Default)]
    pub enum Detail { #[default] Summary, Nodes, Reasons }

    #[derive(Copy, Default)]
    pub enum Replicas { #[default] AsWritten, Exactly(u32), Most }

    #[derive(Default)]
    pub struct ScheduleOptions {
        pub namespace: String,
        pub complete: bool,
        pub independent: bool,
        pub detail: Detail,
        pub replicas: Replicas,
        pub suggest: bool,
        pub configuration: Option<Vec<u8>>,
    }

    pub struct PluginScores { pub plugin: String, pub weight: u32, pub scores: Vec<u8> }

    pub struct ObjectChange { pub key: ObjectKey, pub patch: String }

    pub struct Suggestion { pub message: String, pub nodes: Vec<u32>, pub changes: Vec<ObjectChange> }

    #[derive(Default)]
    pub struct PodForecast {
        pub name: String,
        pub priority: i32,
        pub qos: String,
        pub refusal: Option<String>,
        pub tried: u32,
        pub feasible_count: u32,
        pub feasible: Vec<u32>,
        pub scores: Vec<PluginScores>,
        pub totals: Vec<u32>,
        pub best: Vec<u32>,
        pub rejected: Vec<Rejection>,
        pub preemption: Option<Preemption>,
        pub assumed: Option<u32>,
        pub diagnosis: Option<String>,
        pub suggestions: Vec<Suggestion>,
        pub notes: Vec<String>,
    }

    #[derive(Copy)]
    pub struct Capacity { pub running: u32, pub more: u32, pub is_exhausted: bool }

    pub struct WorkloadForecast {
        pub manifest: u32,
        pub key: ObjectKey,
        pub pods: Vec<PodForecast>,
        pub capacity: Option<Capacity>,
        pub why_no_pods: Option<String>,
        pub notes: Vec<String>,
    }

    pub struct Forecast { pub nodes: Vec<String>, pub causes: Vec<String>, pub workloads: Vec<WorkloadForecast> }
}
