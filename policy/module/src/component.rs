//! The interfaces `engine` and `requirements`.

use std::cell::RefCell;

use crate::bindings::exports::usher::policy::engine::Guest;
use crate::bindings::exports::usher::policy::{requirements, types as wit};
use usher_core::requirements::{AdmissionRequirements, GroupKind, HostKind, HostSetup, Purpose, Reading};
use usher_core::{
    Engine, Failure, Footprint, Knowledge, LoadReport, ObjectKey, Options, Origin, Outcome, Phase, PlaceOptions,
    Placements, Preview, Propagation, RuleInfo,
};

thread_local! {
    pub(crate) static ENGINE: RefCell<Engine> = RefCell::default();
}

pub(crate) struct Usher;

crate::bindings::export!(Usher with_types_in crate::bindings);

impl Guest for Usher {
    fn load(origin: wit::Origin, namespace: String, objects: Vec<Vec<u8>>) -> Vec<LoadReport> {
        ENGINE.with_borrow_mut(|engine| engine.load(origin.into(), &namespace, &objects))
    }

    fn remove(origin: wit::Origin, key: ObjectKey) {
        ENGINE.with_borrow_mut(|engine| engine.remove(origin.into(), &key));
    }

    fn review(request: Vec<u8>, phase: wit::Phase, options: wit::Options) -> Result<Outcome, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.review(&request, phase.into(), &options.into()))
    }

    fn check(object: Vec<u8>, namespace: String, options: wit::Options) -> Result<Outcome, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.check(&object, &namespace, &options.into()))
    }

    fn select(query: String, objects: Vec<Vec<u8>>) -> Result<Vec<u32>, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.select(&query, &objects))
    }

    fn place(manifests: Vec<Vec<u8>>, options: PlaceOptions) -> Result<Placements, Failure> {
        ENGINE.with_borrow_mut(|engine| engine.place(&manifests, &options))
    }

    fn preview_delete(
        target: String,
        namespace: String,
        policy: Option<Propagation>,
        complete: bool,
    ) -> Result<Preview, Failure> {
        ENGINE.with_borrow(|engine| engine.preview_delete(&target, &namespace, policy, complete))
    }

    fn explain_terminating(target: String, namespace: String, complete: bool) -> Result<Preview, Failure> {
        ENGINE.with_borrow(|engine| engine.explain_terminating(&target, &namespace, complete))
    }

    fn webhook_footprint(excluded: Vec<String>) -> Result<Footprint, Failure> {
        ENGINE.with_borrow(|engine| engine.webhook_footprint(&excluded))
    }

    fn rules() -> Vec<RuleInfo> {
        Engine::rules()
    }
}

impl requirements::Guest for Usher {
    fn admission(setup: requirements::HostSetup) -> Result<AdmissionRequirements, Failure> {
        let host = match setup.host {
            requirements::HostKind::Webhook => HostKind::Webhook,
            requirements::HostKind::Kubewarden(kubewarden) => HostKind::Kubewarden(kubewarden),
        };
        let setup = HostSetup { host, excluded_namespaces: setup.excluded_namespaces };
        ENGINE.with_borrow(|engine| engine.admission_requirements(&setup))
    }

    fn reads(purpose: requirements::Purpose) -> Reading {
        ENGINE.with_borrow(|engine| engine.reads(purpose.into()))
    }

    fn manifest_kinds() -> Vec<GroupKind> {
        Engine::manifest_kinds()
    }

    fn unchecked_rule(namespace: String) -> RuleInfo {
        ENGINE.with_borrow(|engine| engine.unchecked_rule(&namespace))
    }
}

/// Converts a WIT enum into the core's enum of the same name and cases.
macro_rules! same_cases {
    ($($interface:ident::$name:ident { $($case:ident),* })*) => {$(
        impl From<$interface::$name> for $name {
            fn from(value: $interface::$name) -> Self {
                match value { $($interface::$name::$case => Self::$case),* }
            }
        }
    )*};
}

same_cases! {
    wit::Origin { Bundle, Cluster, Manifest }
    wit::Phase { Both, Mutate, Validate }
    wit::Knowledge { Partial, Complete, Live }
    requirements::Purpose { Watch, Lookup, Admission, Placement, Snapshot, Comparison, Audit }
}

impl From<wit::Options> for Options {
    fn from(wit::Options { knowledge, explain, fragment, facts }: wit::Options) -> Self {
        Self { knowledge: knowledge.into(), explain, fragment, facts, whole_object: false }
    }
}
