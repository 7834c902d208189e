//! What the preview of a delete takes and returns. Each type mirrors the one of its name in `wit/`.
#![allow(missing_docs)]

use crate::framework::api::{ObjectKey, data};
use crate::kubernetes::owners::Propagation;

data! {
    #[derive(Copy)]
    pub enum Fate { Deleted, Stuck, Orphaned, Survives, Unrelated }

    pub struct Affected {
        pub uid: String,
        pub key: ObjectKey,
        pub fate: Fate,
        pub reason: String,
        pub parent: Option<u32>,
        pub order: Option<u32>,
        pub held_by: Option<u32>,
        pub finalizers: Option<Vec<String>>,
        pub owners: Option<Vec<String>>,
    }

    #[derive(Default)]
    pub struct DeleteOptions {
        pub targets: Vec<String>,
        pub manifests: Vec<Vec<u8>>,
        pub namespace: String,
        pub policy: Option<Propagation>,
        pub why: bool,
        pub complete: bool,
    }

    pub struct LostVolume { pub name: String, pub claim: String, pub size: String }

    pub struct DeletePreview {
        pub preview: Preview,
        pub targets: u32,
        pub lost_volumes: Vec<LostVolume>,
        pub refusal: Option<String>,
        pub completes: bool,
    }

    pub struct Preview { pub policy: Propagation, pub objects: Vec<Affected>, pub racy: bool, pub notes: Vec<String> }
}
