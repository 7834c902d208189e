//! The first line is a review or a manifest, and the others are the cluster. Nothing may panic.
#![no_main]

use usher_core::{Engine, Options, Origin, Outcome, Phase, PlaceOptions, Propagation};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
    let (subject, mut engine) = (lines[0], Engine::default());
    engine.load(Origin::Cluster, "default", &lines[1..]);
    let options = Options { explain: true, ..Options::offline(bytes.len().is_multiple_of(2)) };
    let reviews = [Phase::Both, Phase::Mutate, Phase::Validate].map(|phase| engine.review(subject, phase, &options));
    for outcome in reviews.into_iter().chain([engine.check(subject, "default", &options)]) {
        if let Ok(Outcome::Decided(verdict)) = outcome {
            assert!(verdict.patch.is_none_or(|patch| patch.starts_with(r#"[{"op":"#)));
        }
    }
    // Millions of replicas are refused only after a while.
    if !subject.windows(8).any(|word| word == b"replicas" || word == b"parallel") {
        drop(engine.place(
            &[subject],
            &PlaceOptions { namespace: "default".into(), complete: true, independent: false, details: true },
        ));
    }
    drop(engine.preview_delete("cm/root", "a", Some(Propagation::Foreground), true));
});
