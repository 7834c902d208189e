//! Random slips in accepted manifests: where the server cannot decode one strictly, usher has a finding.

use std::path::PathBuf;

use fastrand::Rng;
use serde_json::{Value, json};
use usher_runtime::Runtime;

use super::{dry_run, rules_of};
use crate::support::cli::objects_in;
use crate::support::control_plane::ControlPlane;
use crate::support::objects::within;
use crate::support::recorded::repository;

/// Written down apart from the module's own list, so that a field which drops out of that is missed here.
const JUDGED: &str = "metadata spec name labels annotations finalizers template jobTemplate replicas parallelism \
    completions selector strategy maxSurge maxUnavailable minAvailable matchLabels matchExpressions matchFields key \
    operator values podSelector namespaceSelector priorityClassName nodeSelector nodeName schedulerName tolerations \
    effect affinity nodeAffinity podAffinity podAntiAffinity requiredDuringSchedulingIgnoredDuringExecution \
    preferredDuringSchedulingIgnoredDuringExecution nodeSelectorTerms preference weight podAffinityTerm labelSelector \
    topologyKey namespaces matchLabelKeys topologySpreadConstraints maxSkew whenUnsatisfiable containers \
    initContainers image resources requests limits ports hostPort containerPort restartPolicy env envFrom value \
    valueFrom volumes volumeMounts mountPath hard scopeSelector";

/// USHER_MANIFESTS names a folder of other manifests, for a longer run.
pub(super) fn assert_found(plane: &ControlPlane, usher: &Runtime) {
    let (files, trials): (Vec<PathBuf>, _) = match std::env::var_os("USHER_MANIFESTS") {
        Some(folder) => (ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path()).collect(), 3000),
        None => (vec![repository().join("tests/live/fields/manifests.yaml")], 600),
    };
    let manifests = files.iter().filter(|file| file.extension().is_some_and(|end| end == "yaml"));
    let texts = manifests.map(|file| std::fs::read_to_string(file).unwrap()).filter(|text| !text.contains("{{"));
    let accepted: Vec<_> = texts
        .flat_map(objects_in)
        .filter(|object| object["spec"].is_object() && is_judged(object))
        .map(|object| within("default", object))
        .filter(|object| dry_run(plane, object).is_ok())
        .collect();
    assert!(accepted.len() >= 6, "the server accepts {} of the manifests", accepted.len());
    for object in &accepted {
        assert!(!speaks_of_fields(usher, object), "{object}");
    }
    let places: Vec<_> = accepted.iter().flat_map(|object| judged_fields(object).map(move |at| (object, at))).collect();

    let (mut random, mut refused) = (crate::random(), 0);
    for _ in 0..trials {
        let (object, field) = random.choice(&places).unwrap();
        let slipped = with_slip(object, field, &mut random);
        match dry_run(plane, &slipped) {
            Err((400, message)) => {
                refused += 1;
                assert!(speaks_of_fields(usher, &slipped), "{message}\n{slipped}");
            }
            Ok(()) => assert!(!speaks_of_fields(usher, &slipped), "the server accepts {slipped}"),
            // It decodes, and is invalid for another reason: an image that has become a label, say.
            Err(_) => {}
        }
    }
    println!("the server could not decode {refused} of {trials} slips in {} objects", accepted.len());
    assert!(refused > trials / 2);
}

fn is_judged(object: &Value) -> bool {
    let is_kind = |kinds: &&[&str]| kinds.iter().any(|kind| object["kind"] == *kind);
    let mut versions = crate::openapi::KINDS.iter().filter(|(api_version, _)| object["apiVersion"] == *api_version);
    versions.any(|(_, kinds)| is_kind(kinds)) && object["kind"] != "Namespace" && object["kind"] != "Node"
}

fn speaks_of_fields(usher: &Runtime, object: &Value) -> bool {
    rules_of(usher, object).iter().any(|rule| rule == "field-misspelt" || rule == "field-type")
}

/// A member of the mapping at a JSON Pointer.
struct Field {
    holder: String,
    key: String,
}

fn judged_fields(object: &Value) -> impl Iterator<Item = Field> {
    mappings(object, "").into_iter().flat_map(|holder| {
        let keys = object.pointer(&holder).unwrap().as_object().unwrap().keys();
        keys.filter(|key| JUDGED.split(' ').any(|judged| judged == *key))
            .map(move |key| Field { holder: holder.clone(), key: key.clone() })
    })
}

/// The JSON Pointers of all mappings in a value.
fn mappings(value: &Value, at: &str) -> Vec<String> {
    let below = |key: String, inner| mappings(inner, &format!("{at}/{}", key.replace('~', "~0").replace('/', "~1")));
    match value {
        Value::Object(members) => {
            members.iter().flat_map(|(key, inner)| below(key.clone(), inner)).chain([at.to_owned()]).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(index, inner)| below(index.to_string(), inner)).collect()
        }
        _ => Vec::new(),
    }
}

fn with_slip(object: &Value, field: &Field, random: &mut Rng) -> Value {
    let mut slipped = object.clone();
    let value = slipped.pointer_mut(&field.holder).unwrap().as_object_mut().unwrap().remove(&field.key).unwrap();
    let (holder, key) = if random.bool() {
        (field.holder.clone(), misspelt(&field.key, random))
    } else {
        (random.choice(mappings(&slipped, "")).unwrap(), field.key.clone())
    };
    slipped.pointer_mut(&holder).unwrap()[key] = value;
    // The request's path needs the namespace.
    if slipped["metadata"].is_null() {
        slipped["metadata"] = json!({});
    }
    within("default", slipped)
}

fn misspelt(key: &str, random: &mut Rng) -> String {
    let (mut letters, at) = (key.as_bytes().to_vec(), random.usize(..key.len() - 1));
    match random.u8(..5) {
        0 => drop(letters.remove(at)),
        1 => letters.swap(at, at + 1),
        2 => letters.insert(at, letters[at]),
        3 => letters[at] = random.u8(b'a'..=b'z'),
        _ => letters[at] ^= b'a' ^ b'A',
    }
    String::from_utf8(letters).unwrap()
}
