//! The npm package, its playground, and programs that embed the component.

use serde_json::{Value, json};

use crate::support::cli::Scratch;
use crate::support::objects::{pod, preset};
use crate::support::recorded::{self, ADMISSION_SETS, list, repository};

fn assert_npm_is_built() {
    assert!(repository().join("target/npm/playground.html").exists(), "this test needs the npm package: run .ci/test");
}

#[test]
fn the_packed_tarball_gives_the_recorded_answers_in_an_empty_folder() {
    assert_npm_is_built();
    let cases: Vec<_> = ADMISSION_SETS.into_iter().flat_map(recorded::admissions).collect();
    let inputs: Value = cases
        .iter()
        .map(|case| json!({"bundle": case.bundle, "cluster": case.cluster, "request": case.request}))
        .collect();
    let scratch = Scratch::new();
    scratch.write("cases.json", inputs.to_string()).write("package.json", "{}");
    scratch.sh("npm install --offline --no-audit $REPOSITORY/target/npm/*.tgz && cp $REPOSITORY/tests/{harness/npm.mjs,compatibility/client.mts} .").exits(0);
    scratch.sh("$REPOSITORY/policy/js/node_modules/.bin/tsc --strict --noEmit --module nodenext --lib esnext,dom client.mts").exits(0);
    let answers = scratch.sh("node npm.mjs").exits(0).json();
    assert_eq!(list(&answers).len(), cases.len());
    for (case, answer) in cases.iter().zip(list(&answers)) {
        case.assert_answer(
            answer["message"].as_str().map_or_else(|| Ok(answer["object"].clone()), |message| Err(message.into())),
        );
    }
}

#[test]
fn the_playground_works_in_chromium() {
    assert_npm_is_built();
    Scratch::new().sh("browser=$(command -v chromium) || exit 127; node $REPOSITORY/tests/harness/playground.mjs $REPOSITORY $browser").exits(0);
}

#[test]
fn the_embedding_examples_give_the_patch_of_the_command() {
    let scratch = Scratch::new();
    let (object, preset) = (pod(json!({})), preset("tz", json!({"env": [{"name": "TZ"}]})));
    scratch.write("pod.json", object.to_string()).write("preset.json", preset.to_string());
    let expected = scratch.sh("usher export . && usher mutate pod.json -b preset.json").exits(0).json();
    // `cargo test` builds the examples of the runtime crate.
    for host in ["$(dirname $(command -v usher))/examples/check", "python $REPOSITORY/tests/embedding/host.py"] {
        let patch = scratch.sh(&format!("{host} usher.wasm pod.json preset.json")).exits(0).stdout;
        assert_eq!(recorded::patched(&object, Some(&patch)), expected, "{host}");
    }
}
