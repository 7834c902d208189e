//! The interfaces of `wit/`.

use std::cell::RefCell;

use bindings::exports::usher::policy::engine::Guest;
use bindings::exports::usher::policy::{requirements, types as wit};
use usher_core::requirements::{AdmissionRequirements, Deployment, GroupKind, HostKind, Purpose, Reading};
use usher_core::{
    Engine, Failure, Footprint, Knowledge, LoadReport, ObjectKey, Options, Origin, Outcome, Phase, PlaceOptions,
    Placements, Preview, Propagation, RuleInfo,
};

// Results are the core's own types. Arguments that hold an enum are converted below.
mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "full-policy",
        with: {
            "usher:policy/types@0.1.0/failure": usher_core::Failure,
            "usher:policy/types@0.1.0/failure-code": usher_core::FailureCode,
            "usher:policy/types@0.1.0/severity": usher_core::Severity,
            "usher:policy/types@0.1.0/finding": usher_core::Finding,
            "usher:policy/types@0.1.0/exempted": usher_core::Exempted,
            "usher:policy/types@0.1.0/verdict": usher_core::Verdict,
            "usher:policy/types@0.1.0/load-report": usher_core::LoadReport,
            "usher:policy/types@0.1.0/object-key": usher_core::ObjectKey,
            "usher:policy/types@0.1.0/collection": usher_core::Collection,
            "usher:policy/types@0.1.0/get-question": usher_core::GetQuestion,
            "usher:policy/types@0.1.0/list-question": usher_core::ListQuestion,
            "usher:policy/types@0.1.0/access-question": usher_core::AccessQuestion,
            "usher:policy/types@0.1.0/question": usher_core::Question,
            "usher:policy/types@0.1.0/answer": usher_core::Answer,
            "usher:policy/types@0.1.0/fact": usher_core::Fact,
            "usher:policy/types@0.1.0/outcome": usher_core::Outcome,
            "usher:policy/types@0.1.0/propagation": usher_core::Propagation,
            "usher:policy/types@0.1.0/fate": usher_core::Fate,
            "usher:policy/types@0.1.0/affected": usher_core::Affected,
            "usher:policy/types@0.1.0/preview": usher_core::Preview,
            "usher:policy/types@0.1.0/place-options": usher_core::PlaceOptions,
            "usher:policy/types@0.1.0/candidate": usher_core::Candidate,
            "usher:policy/types@0.1.0/rejection": usher_core::Rejection,
            "usher:policy/types@0.1.0/preemption": usher_core::Preemption,
            "usher:policy/types@0.1.0/placement": usher_core::Placement,
            "usher:policy/types@0.1.0/placements": usher_core::Placements,
            "usher:policy/types@0.1.0/footprint": usher_core::Footprint,
            "usher:policy/types@0.1.0/level": usher_core::Level,
            "usher:policy/types@0.1.0/rule-info": usher_core::RuleInfo,
            "usher:policy/requirements@0.1.0/operation": usher_core::requirements::Operation,
            "usher:policy/requirements@0.1.0/match-condition": usher_core::requirements::MatchCondition,
            "usher:policy/requirements@0.1.0/webhook": usher_core::requirements::Webhook,
            "usher:policy/requirements@0.1.0/admission-requirements": usher_core::requirements::AdmissionRequirements,
            "usher:policy/requirements@0.1.0/keys": usher_core::requirements::Keys,
            "usher:policy/requirements@0.1.0/field-filter": usher_core::requirements::FieldFilter,
            "usher:policy/requirements@0.1.0/group-kind": usher_core::requirements::GroupKind,
            "usher:policy/requirements@0.1.0/kind-fields": usher_core::requirements::KindFields,
            "usher:policy/requirements@0.1.0/reading": usher_core::requirements::Reading,
        },
    });
}

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::default();
}

struct Usher;

bindings::export!(Usher with_types_in bindings);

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
    fn admission(deployment: requirements::Deployment) -> Result<AdmissionRequirements, Failure> {
        let deployment =
            Deployment { host: deployment.host.into(), excluded_namespaces: deployment.excluded_namespaces };
        ENGINE.with_borrow(|engine| engine.admission_requirements(&deployment))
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
    requirements::HostKind { Webhook, Kubewarden }
    requirements::Purpose { Watch, Lookup, Admission, Placement, Snapshot }
}

impl From<wit::Options> for Options {
    fn from(wit::Options { knowledge, explain, fragment, facts }: wit::Options) -> Self {
        Self { knowledge: knowledge.into(), explain, fragment, facts, whole_object: false }
    }
}
