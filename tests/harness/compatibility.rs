//! What a release promised, held against what is built now. Files in tests/compatibility only ever grow.

use serde_json::Value;
use wit_parser::Resolve;

use crate::support::cli::{Scratch, runtime};
use crate::support::recorded::repository;

fn frozen(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/compatibility").join(name)).unwrap()
}

/// A host built against the released WIT must find each of its functions, with the same types.
#[test]
fn the_component_still_targets_the_released_wit() {
    let mut resolve = Resolve::new();
    let package = resolve.push_str("policy.wit", &frozen("policy.wit")).unwrap();
    let world = resolve.select_world(&[package], None).unwrap();
    wit_component::targets(&resolve, world, crate::support::cli::COMPONENT).unwrap();
}

#[test]
fn every_released_rule_id_remains_with_its_default_level() {
    let rules: Vec<_> = runtime(&[], &[])
        .rules()
        .unwrap()
        .iter()
        .map(|rule| format!("{} {:?}", rule.id, rule.level).to_lowercase().replace("level::", ""))
        .collect();
    for released in frozen("rules.txt").lines() {
        assert!(rules.iter().any(|rule| rule == released), "{released}");
    }
}

#[test]
fn every_released_command_flag_and_value_remains() {
    for help in frozen("help.txt").split("$ ").skip(1) {
        let (command, released) = help.split_once('\n').unwrap();
        let now = Scratch::new().sh(command).exits(0).stdout;
        let words = |text: &str| {
            text.split(|character: char| !character.is_alphanumeric() && character != '-')
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let values =
            released.split("[possible values: ").skip(1).flat_map(|rest| words(rest.split(']').next().unwrap()));
        for promised in words(released).into_iter().filter(|word| word.starts_with('-')).chain(values) {
            assert!(words(&now).contains(&promised), "`{command}` has lost {promised}");
        }
    }
}

/// Fields may be added, and prose reworded.
fn assert_keeps(now: &Value, released: &Value, at: &str) {
    let is_prose = ["message", "reason", "notes", "rejected", "warnings"].iter().any(|field| at.contains(field));
    match (now, released) {
        (Value::Object(now), Value::Object(released)) => released.iter().for_each(|(key, value)| match now.get(key) {
            Some(kept) => assert_keeps(kept, value, &format!("{at}.{key}")),
            None => panic!("{at}.{key} is gone"),
        }),
        (Value::Array(now), Value::Array(released)) if now.len() == released.len() => {
            now.iter().zip(released).for_each(|(now, released)| assert_keeps(now, released, &format!("{at}[]")));
        }
        (Value::String(_), Value::String(_)) if is_prose => {}
        _ => assert_eq!(now, released, "{at}"),
    }
}

/// A released output, with the answers that were wrong put right.
fn corrected(command: &str, output: &Value) -> Value {
    let corrections = frozen("corrections.jsonl");
    let corrections = corrections.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    corrections.filter(|correction| correction["command"] == command).fold(output.clone(), |output, correction| {
        crate::support::recorded::patched(&output, Some(&correction["patch"].to_string()))
    })
}

/// This also opens the released bundle, suite and snapshot, and the annotations stored in that.
#[test]
fn released_files_give_the_released_outputs_and_exit_codes() {
    for line in frozen("outputs.jsonl").lines() {
        let released: Value = serde_json::from_str(line).unwrap();
        let command = released["command"].as_str().unwrap();
        let done = Scratch::new()
            .sh(&format!("cd $REPOSITORY/tests/compatibility && {command}"))
            .exits(released["status"].as_i64().unwrap() as i32);
        assert_keeps(&done.json(), &corrected(command, &released["output"]), command);
    }
    Scratch::new().sh("usher test $REPOSITORY/tests/compatibility/suite.yaml").exits(0);
}
