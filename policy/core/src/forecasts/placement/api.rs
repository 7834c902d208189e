//! What `place` takes and returns. Each type mirrors the one of its name in `wit/policy.wit`.
#![allow(missing_docs)]

use crate::framework::api::data;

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
