//! Seeded random patches and random damage.
#![cfg(test)]

use fastrand::Rng;
use serde_json::{Value, json};
use usher_manifest::{Manifest, Severity, apply_patch, to_json, to_yaml};

const SAMPLES: &[&str] = &[
    "# c\nkind: A\nspec:\n  env:\n  - name: a # one\n    value: 'x'\n\n  - name: b\n  none:\n  text: |\n    a\n\n  keep: >+\n    b\n\n    # c\n  l:\n    - - 1\n      - 2\n    -\n    - []\n---\nkind: B\nspec:\n    a: two\n      lines",
    "kind: A\r\nspec:\r\n  a: &a\r\n    k: &s v\r\n    l: &l\r\n    - 1\r\n  b: *a\r\n  c:\r\n    k: 0\r\n    <<: [*a, {z: *l}]\r\n    *s : !!str 1\r\n  ? d\r\n  : [*s, *l]\r\n  b: &b {<<: *a}\r\n  e: *b\r\n",
    "---\n{\n  kind: \"A\",\n  spec: {\n    # c\n    a: [{b: \"x\",}, c: d], # d\n    e: {f, g: },\n    h: 1 # e\n  },\n}\n",
    "{\n  \"kind\": \"A\",\n  \"spec\": {\n    \"a\": [\n      1,\n      {}\n    ],\n    \"b\": null\n  }\n}\n{\"kind\":\"B\",\"spec\":{\"a\":[1,2]}}",
    "apiVersion: v1\nitems:\n- spec:\n    a: 1\n# c\n- kind: B\n  spec: {a: [1]}\n-\n  spec:\n    t: |-\n      x\nkind: PodList\n",
    "---\n{\n  items: [{\n    kind: \"A\", # ]\n    spec: {a: 'it''s }', b: it's, c: \"\\\"{\"},\n  }, {kind: B, spec: [x#]},],\n  kind: List,\n}\n",
    " kind: List\n \"items\": [ # c\n  {kind: A, spec: {a: , b, c: [ # d\n ]}}, # e\n  {kind: B, spec: two\n   lines}]\n",
    "kind: List\nitems:\n  - &o\n    kind: A\n    spec: &s\n      a: [1]\n  - *o\n  - {kind: B, spec: *s}\n",
    "{\"kind\": \"AList\", \"items\": [{\"spec\": {\"a\": 1}}, {\"kind\": \"B\", \"spec\": [[], 2]}]}\n---\n---\n\u{feff}kind: C\nspec: x\n",
];

#[rustfmt::skip]
const STRINGS: &[&str] = &[
    "a", "b", "k", "name", "no", "0644", "1e3", "", " x", "x ", "a: b", "a #b", "-", "- a", "---", "...", "<<", "~", "?",
    "a\nb", "a\n\n", "\n a", "a\n b\n", "'", "\"", "\\", "\t", "\r", "\u{85}\u{2028}\u{7f}\u{feff}", "é🚀", "{{ x }}", "a,b",
    "*a", "a/b~", "x!,y", "\0",
];

fn string(rng: &mut Rng) -> String {
    if rng.u8(..100) == 0 { "k".repeat(1100) } else { rng.choice(STRINGS).copied().unwrap_or_default().to_owned() }
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 8 }) {
        0 => json!([null, true, -1, 0.5, 1e30])[rng.usize(..5)].clone(),
        1..5 => string(rng).into(),
        5 => (0..rng.u8(..3)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..3)).map(|_| (string(rng), value(rng, depth - 1))).collect(),
    }
}

/// An operation at or below `path`, which leads to `node`.
fn operation(rng: &mut Rng, node: &Value, path: &str) -> Value {
    let below = |key: &str| format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
    let (children, fresh): (Vec<_>, _) = match node {
        Value::Object(map) => (map.iter().map(|(key, child)| (below(key), child)).collect(), below(&string(rng))),
        Value::Array(items) => {
            let children = items.iter().enumerate().map(|(index, child)| (below(&index.to_string()), child));
            (children.collect(), below(&rng.usize(..=items.len()).to_string()))
        }
        _ => (Vec::new(), path.to_owned()),
    };
    match (rng.u8(..10), rng.choice(children)) {
        (0..5, Some((path, child))) => operation(rng, child, &path),
        (5 | 6, Some((path, _))) => json!({"op": "remove", "path": path}),
        (7, _) => json!({"op": "replace", "path": path, "value": value(rng, 2)}),
        _ => json!({"op": "add", "path": fresh, "value": value(rng, 2)}),
    }
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).expect("valid JSON")
}

fn has_errors(manifest: &Manifest) -> bool {
    manifest.diagnostics().iter().any(|found| found.severity == Severity::Error)
}

fn check_random_rewrite(rng: &mut Rng, manifest: &Manifest) {
    let mut expected: Vec<_> = manifest.objects().iter().map(|object| object.json.clone()).collect();
    let mut patches = Vec::new();
    for _ in 0..rng.u8(1..6) {
        let index = rng.usize(..expected.len());
        if let Some(spec) = parsed(&expected[index]).get("spec") {
            let patch = json!([operation(rng, spec, "/spec")]).to_string();
            expected[index] = apply_patch(&expected[index], &patch).expect("a fitting patch");
            patches.push((index, patch));
        }
    }
    let patches: Vec<_> = patches.iter().map(|(index, patch)| (*index, patch.as_str())).collect();
    let context = format!("{:?} {patches:?}", manifest.rewrite(&[]).expect("no patches").text());
    let reread = Manifest::read(manifest.rewrite(&patches).expect(&context).into_bytes());
    assert!(!has_errors(&reread), "{context}");
    let got: Vec<_> = reread.objects().iter().map(|object| parsed(&object.json)).collect();
    assert_eq!(got, expected.iter().map(|json| parsed(json)).collect::<Vec<_>>(), "{context}");
}

fn damaged(rng: &mut Rng, sample: &str) -> Vec<u8> {
    const DAMAGE: &[u8] = b" \n\r\t-:,#&*!|>'\"\\[]{}?%.0\xff\xc2\0";
    let mut bytes = sample.as_bytes().to_vec();
    for _ in 0..rng.u8(1..4) {
        let at = rng.usize(..=bytes.len());
        match rng.u8(..8) {
            0 => bytes.truncate(at),
            1 | 2 => drop(bytes.drain(at..bytes.len().min(at + rng.usize(..6)))),
            3 => drop(bytes.splice(at..at, rng.choice(STRINGS).unwrap().bytes())),
            _ => bytes.insert(at, *rng.choice(DAMAGE).unwrap()),
        }
    }
    bytes
}

const ROUNDS: usize = 500;

#[test]
fn a_rewritten_file_reads_as_the_patched_objects() {
    let mut rng = Rng::with_seed(1);
    for sample in SAMPLES {
        let manifest = Manifest::read((*sample).into());
        assert!(!has_errors(&manifest), "{:?}", manifest.diagnostics());
        (0..ROUNDS).for_each(|_| check_random_rewrite(&mut rng, &manifest));
    }
}

#[test]
fn yaml_output_reads_as_its_input() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..ROUNDS * 10 {
        let value = value(&mut rng, 4);
        let yaml = to_yaml(&value.to_string()).unwrap();
        assert_eq!(parsed(&to_json(yaml.as_bytes()).expect(&yaml)), value, "{yaml}");
    }
}

#[test]
fn damaged_files_are_refused_or_still_rewritten_faithfully() {
    let mut rng = Rng::with_seed(3);
    for sample in SAMPLES.iter().cycle().take(ROUNDS * 10) {
        let bytes = damaged(&mut rng, sample);
        _ = to_json(&bytes);
        let manifest = Manifest::read(bytes.clone());
        assert_eq!(manifest.rewrite(&[]).unwrap().into_bytes(), bytes);
        assert!(manifest.diagnostics().iter().all(|found| manifest.line_text(found.line).is_some()));
        if !manifest.objects().is_empty() && !has_errors(&manifest) {
            assert!(manifest.line_text(manifest.line_of(0, "/spec/a/0")).is_some());
            check_random_rewrite(&mut rng, &manifest);
        }
    }
}

#[test]
fn a_list_read_item_by_item_equals_the_list_read_whole() {
    let mut rng = Rng::with_seed(4);
    let mut compared = 0;
    for sample in SAMPLES.iter().filter(|sample| sample.contains("items")).cycle().take(ROUNDS * 20) {
        let bytes = damaged(&mut rng, sample);
        let manifest = Manifest::read(bytes.clone());
        if has_errors(&manifest) || manifest.text().trim_start_matches("---").contains("---") {
            continue;
        }
        let text = manifest.text();
        let whole = parsed(&to_json(&bytes).expect(text));
        if let Some(items) = whole["items"].as_array() {
            let specs: Vec<_> = manifest.objects().iter().map(|object| parsed(&object.json)["spec"].take()).collect();
            assert_eq!(specs, items.iter().map(|item| item["spec"].clone()).collect::<Vec<_>>(), "{text}");
            compared += 1;
        }
    }
    assert!(compared > ROUNDS, "only {compared} Lists were readable");
}
