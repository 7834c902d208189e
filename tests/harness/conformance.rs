//! The answers recorded from real Kubernetes, through the component.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use usher_runtime::{Knowledge, Options, Outcome, Phase};

use crate::support::cli::{Scratch, runtime};
use crate::support::recorded::{self, ADMISSION_SETS, bytes, list, patched, sorted};

#[test]
fn admission() {
    let options = Options { knowledge: Knowledge::Complete, ..Options::default() };
    for case in ADMISSION_SETS.into_iter().flat_map(recorded::admissions) {
        let outcome =
            runtime(&case.bundle, &case.cluster).review(case.request.to_string().as_bytes(), Phase::Both, &options);
        let Ok(Outcome::Decided(verdict)) = outcome else { panic!("{}: {outcome:?}", case.name) };
        case.assert_answer(
            verdict.message.map_or_else(|| Ok(patched(&case.request["object"], verdict.patch.as_deref())), Err),
        );
    }
}

#[test]
fn label_queries() {
    let runtime = runtime(&[], &[]);
    for case in recorded::cases("label-queries") {
        let objects: Vec<_> =
            list(&case["labels"]).iter().map(|labels| json!({"metadata": {"labels": labels}})).collect();
        assert_eq!(
            json!(runtime.select(case["selector"].as_str().unwrap(), &bytes(&objects)).ok()),
            case["expect"]["matches"],
            "{}",
            case["selector"]
        );
    }
}

#[test]
fn placement() {
    let scratch = Scratch::new();
    for case in
        ["placement", "placement-version-dependent", "preemption", "numeric"].into_iter().flat_map(recorded::cases)
    {
        // Where the releases disagree, usher follows the documented meaning, as 1.33 does.
        let (expect, name) = (case.get("expectOn1.33").unwrap_or(&case["expect"]), &case["name"]);
        scratch.write_list("cluster.json", list(&case["state"]));
        let done = scratch.sh_with("usher place - -o json --complete --cluster cluster.json", case["pod"].to_string());
        let pod = done.json()["pods"][0].take();
        done.exits(list(&expect["feasible"]).is_empty().into());
        assert_eq!(sorted(&pod["feasible"]), expect["feasible"], "{name}");
        for (node, scores) in expect["scores"].as_object().into_iter().flatten() {
            for (plugin, score) in scores.as_object().unwrap() {
                assert_eq!(&pod["scores"][node][plugin], score, "{name} on {node}");
            }
        }
        if let Some(preemption) = expect.get("preemption") {
            let essence = |preemption: &Value| (preemption["node"].clone(), sorted(&preemption["victims"]));
            assert_eq!(essence(&pod["preemption"]), essence(preemption), "{name}");
        }
    }
}

#[test]
fn cascades() {
    let scratch = Scratch::new();
    recorded::assert_cascades(|case| {
        let flag = |name, field: &str| {
            case["delete"][field].as_str().map(|value| format!("--{name}={value}")).unwrap_or_default()
        };
        let target = format!("{}/{}", case["delete"]["kind"], case["delete"]["name"]);
        let command = format!(
            "usher preview-delete {target} {} {} -o json --complete --cluster cluster.json",
            flag("namespace", "namespace"),
            flag("cascade", "propagation")
        );
        scratch.write_list("cluster.json", &recorded::cascade_state(case)).sh(&command).exits(0).json()
    });
}

/// The reader's own tests hold it to each form. This is about the verdict of the whole command.
#[test]
fn forms() {
    let scratch = Scratch::new();
    for case in recorded::cases("forms") {
        let file = case["file"].as_str().unwrap();
        let done = scratch
            .write(file, BASE64_STANDARD.decode(case["base64"].as_str().unwrap()).unwrap())
            .sh(&format!("usher mutate {file} -o json"));
        if done.status == 0 {
            assert_eq!(
                (&case["expect"]["ok"], &done.json()["items"]),
                (&json!(true), &case["expect"]["objects"]),
                "{file}"
            );
        } else {
            let loses_an_object =
                ["separator-forgotten", "document-end-without", "json-concatenated-after", "cr-only", "items-on"]
                    .iter()
                    .any(|name| file.starts_with(name));
            assert!(
                case["expect"]["ok"] == false || case["server"].is_string() || loses_an_object,
                "{file}: {}",
                done.stderr
            );
            assert!(done.stdout.is_empty() && done.stderr.contains(file), "{done:?}");
        }
    }
}
