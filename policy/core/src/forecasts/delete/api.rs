//! What the preview of a delete takes and returns. Each type mirrors the one of its name in `wit/policy.wit`.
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

    pub struct Preview { pub policy: Propagation, pub objects: Vec<Affected>, pub racy: bool, pub notes: Vec<String> }
}
