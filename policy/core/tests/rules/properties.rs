//! What holds for any pod and any bundle. Seeded, so that a failure repeats.

use fastrand::Rng;
use serde_json::{Value, json};
use usher_core::{Engine, Options, Origin, Phase, kubewarden};

use crate::fixtures::*;
use crate::recorded::{self, ADMISSION_SETS, bytes, patched};

fn some<T>(random: &mut Rng, most: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..random.usize(..=most)).map(|_| make(random)).collect()
}

fn env(random: &mut Rng) -> Value {
    json!({"name": format!("VAR_{}", random.u8(..12)), "value": if random.u8(..10) == 0 { "other" } else { "usual" }})
}

fn bundle(random: &mut Rng) -> Vec<Value> {
    let max = random.choice([Some(20), Some(50_000), None]).unwrap();
    let spec = json!({"priority": {"namespaces": [{"names": ["shop"], "default": "low"}]}, "numericLabels": [{"key": "tier", "max": max}]});
    let mut bundle =
        vec![policy(spec), class("low", 1), merged(class("usual", 5), json!({"globalDefault": random.bool()}))];
    for index in 0..random.usize(..6) {
        let volume = format!("volume-{}", random.u8(..3));
        let spec = json!({
            "selector": {"matchLabels": random.choice([json!({}), json!({"app": "web"}), json!({"app": "db"})]).unwrap()},
            "env": some(random, 3, env),
            "envFrom": some(random, 2, |random| json!({"configMapRef": {"name": format!("map-{}", random.u8(..3))}})),
            "volumes": [{"name": volume}],
            "volumeMounts": [{"name": volume, "mountPath": format!("/{volume}")}],
        });
        let scope = if random.bool() {
            json!({})
        } else {
            json!({"apiVersion": "usher.dev/v1alpha1", "kind": "ClusterPodPreset"})
        };
        bundle.push(merged(preset(&format!("preset-{index}"), spec), scope));
    }
    bundle
}

fn workload(random: &mut Rng) -> Value {
    let container = |random: &mut Rng| json!({"name": "c", "env": if random.bool() { json!(some(random, 3, env)) } else { Value::Null }});
    let comparison = |random: &mut Rng| json!({"key": "tier", "operator": random.choice(["Gt", "Lt"]), "values": [random.i32(-2..3000).to_string()]});
    let term = |random: &mut Rng| json!({"topologyKey": "zone", "labelSelector": {"matchExpressions": some(random, 2, comparison)}});
    let mode = random.choice([None, Some("no"), Some("anti"), Some("soft-pro")]).unwrap();
    let pod = pod(json!({
        "metadata": {"labels": {"tier": random.u8(..20).to_string()}, "annotations": mode.map(|mode| json!({"usher.dev/affinity": mode}))},
        "spec": {
            "containers": [container(random), container(random)],
            "initContainers": some(random, 2, container),
            "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": some(random, 2, term)}},
        },
    }));
    if random.bool() { pod } else { deployment(&pod) }
}

#[test]
fn a_second_pass_gives_an_empty_patch() {
    let (mut random, mut changed) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let (mut usher, object) = (Usher::new(&bundle(&mut random)), workload(&mut random));
        let once = usher.mutate(&object);
        assert_eq!(usher.check(&once).patch, None, "{object}");
        for phase in [Phase::Both, Phase::Mutate] {
            let once = usher.admit(&create(&object), phase);
            assert_eq!(usher.review(&create(&once), phase).patch, None, "{object}");
        }
        changed += usize::from(once != object);
    }
    assert_eq!(changed, 400);
}

#[test]
fn shuffling_a_bundle_changes_no_byte() {
    let mut random = Rng::with_seed(2);
    for _ in 0..300 {
        let (mut objects, object) = (bundle(&mut random), workload(&mut random));
        let mut usher = Usher::new(&objects);
        random.shuffle(&mut objects);
        let mut shuffled = Usher::new(&objects);
        (usher.options.explain, shuffled.options.explain) = (true, true);
        assert_eq!(usher.check(&object), shuffled.check(&object));
    }
}

/// Gives every mapping but the string maps a field that says where it is, and lists those fields.
fn invent(value: &mut Value, pointer: &str, invented: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| invent(item, &format!("{pointer}/{index}"), invented))
        }
        Value::Object(members) if !pointer.ends_with("abels") && !pointer.ends_with("/annotations") => {
            members.iter_mut().for_each(|(key, member)| invent(member, &format!("{pointer}/{key}"), invented));
            // A new field in an entry makes it differ from a preset's.
            members.insert("zzInvented".into(), json!({"at": pointer, "big": u64::MAX, "odd": [null, 1.5, "\u{0}é"]}));
            invented.push(pointer.into());
        }
        _ => {}
    }
}

struct NoCluster;

impl kubewarden::Host for NoCluster {
    fn call(&self, _: &str, _: &str) -> Result<Vec<u8>, String> {
        Err("not granted".into())
    }
}

#[test]
fn invented_fields_survive_at_every_depth() {
    let mut random = Rng::with_seed(3);
    for _ in 0..200 {
        let (objects, mut object, mut invented) = (bundle(&mut random), workload(&mut random), Vec::new());
        invent(&mut object, "", &mut invented);
        let mut usher = Usher::new(&objects);
        let mut results = vec![usher.mutate(&object), usher.admit(&create(&object), Phase::Both)];
        usher.options.whole_object = true;
        results.extend(usher.check(&object).patch.map(|whole| serde_json::from_str(&whole).unwrap()));
        assert_eq!(results[0], results[2]);
        for (result, pointer) in results
            .iter()
            .flat_map(|result| invented.iter().map(move |pointer| (result, format!("{pointer}/zzInvented"))))
        {
            assert_eq!(result.pointer(&pointer), object.pointer(&pointer), "{pointer}");
        }
    }
}

/// Replaces one value, anywhere, with one of another type.
fn mangle(value: &mut Value, random: &mut Rng) {
    let child = match value {
        Value::Array(items) => random.choice(items.iter_mut()),
        Value::Object(members) => random.choice(members.values_mut()),
        _ => None,
    };
    match child.filter(|_| random.u8(..8) > 0) {
        Some(child) => mangle(child, random),
        None => {
            let others = [
                json!(null),
                json!(-1),
                json!(1e300),
                json!(""),
                json!("é/~$("),
                json!([]),
                json!([null, [], 1]),
                json!({}),
                json!(true),
            ];
            *value = random.choice(others).unwrap();
        }
    }
}

#[test]
fn no_mangled_input_panics_or_gives_a_patch_that_does_not_apply() {
    let mut random = Rng::with_seed(5);
    let recorded = ADMISSION_SETS
        .into_iter()
        .flat_map(recorded::admissions)
        .map(|case| (case.request, [case.bundle, case.cluster].concat()));
    let made: Vec<_> = (0..1500).map(|_| (create(&workload(&mut random)), bundle(&mut random))).collect();
    for (mut request, objects) in recorded.chain(made) {
        let mut objects = json!(objects);
        mangle(&mut objects, &mut random);
        (0..random.usize(1..4)).for_each(|_| mangle(&mut request["object"], &mut random));
        let mut engine = Engine::default();
        engine.load(Origin::Bundle, "shop", &bytes(recorded::list(&objects)));
        for phase in [Phase::Both, Phase::Mutate, Phase::Validate] {
            if let Ok(usher_core::Outcome::Decided(verdict)) =
                engine.review(request.to_string().as_bytes(), phase, &Options::default())
            {
                assert_eq!(
                    patched(&request["object"], verdict.patch.as_deref()) != request["object"],
                    verdict.patch.is_some(),
                    "{request}"
                );
            }
        }
        let reply = kubewarden::validate(
            json!({"request": request, "settings": {"objects": objects}}).to_string().as_bytes(),
            &NoCluster,
        );
        assert!(serde_json::from_str::<Value>(&reply).unwrap()["accepted"].is_boolean());
    }
}
