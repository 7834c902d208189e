//! One review: through the component, and on a fresh Kubewarden instance.

use std::hint::black_box;

use serde_json::{Value, json};
use usher_runtime::{Limits, Options, Origin, Outcome, Phase, Runtime};

use crate::measure::{Unit, race, row};
use crate::support::cli::{COMPONENT, component};
use crate::support::kubewarden::{Policy, nothing_granted};
use crate::support::objects::{preset, within};
use crate::support::recorded::{bytes, repository};
use crate::work::{self, VARIANTS};

/// The code that the binary runs, and not one compiled for this very CPU.
#[allow(unsafe_code)]
fn as_shipped(bundle: &[Value]) -> Runtime {
    let code = include_bytes!(concat!(env!("OUT_DIR"), "/reserved.cwasm"));
    // SAFETY: the build script wrote these bytes.
    let shipped = unsafe { usher_runtime::Component::from_precompiled(code, usher_runtime::Layout::Reserved) };
    let runtime = Runtime::new(shipped.unwrap_or_else(|_| component()), Limits::default());
    assert!(runtime.load(Origin::Bundle, "shop", bytes(bundle)).unwrap().is_empty());
    runtime
}

pub(crate) fn through_the_component() {
    let reviews: Vec<_> = (0..VARIANTS).map(work::review).collect();
    let large_reviews: Vec<_> = reviews.iter().map(|review| work::tenfold(review)).collect();
    let more = (0..9900).map(|index| {
        let spec = json!({"selector": {"matchLabels": {"app": format!("service-{index}")}}, "env": [{"name": "URL", "value": index.to_string()}]});
        within(&format!("team-{}", index % 999), preset(&format!("service-{index}"), spec))
    });
    let (standard, crowded) =
        (as_shipped(&work::bundle()), as_shipped(&work::bundle().into_iter().chain(more).collect::<Vec<_>>()));
    let judge = |runtime: &Runtime, review: &str| {
        let Ok(Outcome::Decided(verdict)) = runtime.review(review.as_bytes(), Phase::Both, &Options::default()) else {
            panic!()
        };
        assert!(verdict.allowed && verdict.patch.is_some());
    };
    let any_field = as_shipped(&work::bundle_for_any_field());
    let [usual, native, with_many, on_large, with_any_field] = race(
        101,
        VARIANTS,
        [
            &mut |call| judge(&standard, &reviews[call % VARIANTS]),
            &mut |call| {
                drop(black_box(serde_json::to_vec(
                    &serde_json::from_slice::<Value>(reviews[call % VARIANTS].as_bytes()).unwrap(),
                )))
            },
            &mut |call| judge(&crowded, &reviews[call % VARIANTS]),
            &mut |call| judge(&standard, &large_reviews[call % VARIANTS]),
            &mut |call| judge(&any_field, &reviews[call % VARIANTS]),
        ],
    );
    row(
        "one review through the component",
        "native `Value` parse and print",
        Unit::Seconds,
        [usual, native],
        0.7,
        Some(0.5),
    );
    row(
        "with 10,000 presets over 1,000 namespaces",
        "the standard bundle",
        Unit::Seconds,
        [with_many, usual],
        1.3,
        Some(1.05),
    );
    row("on a pod ten times the size", "the standard pod", Unit::Seconds, [on_large, usual], 10.0, Some(6.0));
    row(
        "with three presets that use `pod` and `container`",
        "the standard bundle",
        Unit::Seconds,
        [with_any_field, usual],
        1.3,
        None,
    );
    row("the size of `usher.wasm`", "the limit", Unit::Bytes, [COMPONENT.len() as f64, 2e6], 1.0, None);
}

pub(crate) fn in_kubewarden() {
    let build = "cargo build --quiet --locked --package usher-peer-policy --profile wasm --target wasm32-unknown-unknown --target-dir target/js";
    assert!(std::process::Command::new("sh").args(["-c", build]).current_dir(repository()).status().unwrap().success());
    let peer = Policy::new(
        &std::fs::read(repository().join("target/js/wasm32-unknown-unknown/wasm/usher_peer_policy.wasm")).unwrap(),
    );
    // Without a Policy a Gt is denied, so both get the pod with In.
    let payload = |variant| {
        let review = work::review(variant).replace(r#""Gt""#, r#""In""#);
        let request = &review[review.find(r#""request":"#).unwrap()..review.len() - 1];
        format!(r#"{{{request},"settings":{}}}"#, json!({"objects": work::matching_presets()}))
    };
    let payloads: Vec<_> = (0..VARIANTS).map(payload).collect();
    let call =
        |policy: &Policy, call: usize| policy.call("validate", payloads[call % VARIANTS].as_bytes(), nothing_granted());
    let [ours, theirs] = [Policy::usher(), &peer]
        .map(|policy| serde_json::from_slice::<Value>(&call(policy, 0)).unwrap()["mutated_object"].take());
    assert!(ours.is_object() && ours == theirs);
    let times = race(61, 64, [&mut |index| drop(call(Policy::usher(), index)), &mut |index| drop(call(&peer, index))]);
    row("a Kubewarden call on a fresh instance", "a minimal SDK policy", Unit::Seconds, times, 1.0, Some(0.5));
}
