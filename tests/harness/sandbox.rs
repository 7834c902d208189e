//! The runtime's limits and pool, and the shape of the two Wasm files.

mod requirements;

use std::time::Duration;

use serde_json::{Value, json};
use usher_runtime::{Component, Error, Layout, Limits, ObjectKey, Options, Origin, Outcome, PageAligned, Runtime};
use wasmparser::{Parser, Payload};
use wit_component::{ComponentEncoder, StringEncoding};
use wit_parser::{ManglingAndAbi, Resolve, WorldId};

use crate::support::cli::{COMPONENT, KUBEWARDEN_MODULE, Scratch, runtime};
use crate::support::objects::{pod, preset};
use crate::support::recorded::{bytes, patched, repository};

/// A component of the real world whose `select` misbehaves by the length of its query.
pub(crate) fn misbehaving(version: &str) -> Vec<u8> {
    let wit =
        std::fs::read_to_string(repository().join("wit/policy.wit")).unwrap().replace("@0.1.0", &format!("@{version}"));
    let mut resolve = Resolve::new();
    let package = resolve.push_str("policy.wit", &wit).unwrap();
    let world = resolve.select_world(&[package], None).unwrap();
    misbehaving_as(&resolve, world)
}

/// Every other function of the world traps.
fn misbehaving_as(resolve: &Resolve, world: WorldId) -> Vec<u8> {
    let functions = resolve.interfaces.iter().flat_map(|(id, interface)| {
        interface.functions.values().map(move |function| (resolve.id_of(id).unwrap(), function))
    });
    let export = |(interface, function): (String, &wit_parser::Function)| {
        let signature = resolve.wasm_signature(ManglingAndAbi::Standard32.export_variant(), function);
        let body = match &*function.name {
            "select" => "(if (i32.eq (local.get 1) (i32.const 1)) (then (loop $ever (br $ever))))
                (if (i32.eq (local.get 1) (i32.const 2)) (then (loop $more (drop (memory.grow (i32.const 16))) (br $more))))
                (if (i32.eq (local.get 1) (i32.const 3)) (then unreachable))
                (i32.const 8)",
            _ => "unreachable",
        };
        let result = if signature.results.is_empty() { "" } else { "(result i32)" };
        format!(
            r#"(func (export "{interface}#{}") (param {}) {result} {body})"#,
            function.name,
            "i32 ".repeat(signature.params.len())
        )
    };
    let allocator = r#"(func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 1024))"#;
    let mut module = wat::parse_str(format!(
        r#"(module (memory (export "memory") 1) {allocator} {})"#,
        functions.map(export).collect::<String>()
    ))
    .unwrap();
    wit_component::embed_component_metadata(&mut module, resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}

#[test]
fn a_loop_a_glutton_and_a_trap_each_fail_one_call() {
    let component = Component::compile(&misbehaving("0.1.0")).unwrap();
    let [hasty, patient] = [50, 60_000]
        .map(|millis| Runtime::new(component.clone(), Limits { memory: 8 << 20, time: Duration::from_millis(millis) }));
    assert!(matches!(hasty.select("1", &[]), Err(Error::TimedOut(_))));
    assert!(hasty.select("", &[]).unwrap().is_empty());
    assert!(matches!(patient.select("22", &[]), Err(Error::OutOfMemory(limit)) if limit == 8 << 20));
    assert!(patient.select("", &[]).unwrap().is_empty());
    assert!(matches!(patient.select("333", &[]), Err(Error::Trapped(_))));
    assert!(patient.select("", &[]).unwrap().is_empty());
}

fn env_names(runtime: &Runtime) -> Vec<Value> {
    let Ok(Outcome::Decided(verdict)) =
        runtime.check(pod(json!({})).to_string().as_bytes(), "default", &Options::default())
    else {
        panic!()
    };
    let pod = patched(&pod(json!({})), verdict.patch.as_deref());
    pod["spec"]["containers"][0]["env"].as_array().into_iter().flatten().map(|entry| entry["name"].clone()).collect()
}

fn adding(name: &str, variable: &str) -> Value {
    preset(name, json!({"env": [{"name": variable}]}))
}

#[test]
fn the_instance_after_a_failure_knows_all_that_was_loaded() {
    let runtime =
        Runtime::new(crate::support::cli::component(), Limits { memory: 16 << 20, time: Duration::from_secs(60) });
    runtime.load(Origin::Bundle, "default", bytes(&[adding("a", "A")])).unwrap();
    let huge = pod(json!({"spec": {"args": vec![0; 1 << 20]}}));
    assert!(matches!(
        runtime.check(huge.to_string().as_bytes(), "default", &Options::default()),
        Err(Error::OutOfMemory(_))
    ));
    assert_eq!(env_names(&runtime), ["A"]);
}

#[test]
fn every_instance_catches_up_and_a_refused_change_leaves_the_last_good_version() {
    let runtime = runtime(&[adding("a", "A")], &[]);
    let key = |name: &str| ObjectKey {
        api_version: "settings.k8s.io/v1alpha1".into(),
        kind: "PodPreset".into(),
        namespace: "default".into(),
        name: name.into(),
    };
    let put = |name: &str, variable| {
        runtime.put(Origin::Cluster, key(name), adding(name, variable).to_string().into()).unwrap()
    };
    let assert_everywhere = |expected: &[&str]| {
        // Warming reverses the pool, so the two rounds reach the instance that saw the changes and one that did not.
        for _ in 0..2 {
            assert_eq!(env_names(&runtime), expected);
            runtime.warm(3).unwrap();
        }
    };
    assert_everywhere(&["A"]);
    assert_eq!(put("a", "SHADOWED").unwrap().findings[0].rule, "overridden-by-bundle");
    assert!(put("b", "B").is_none() && put("b", "a=b").unwrap().refused());
    assert_everywhere(&["A", "B"]);
    assert!(
        runtime.replace(Origin::Bundle, "default", bytes(&[adding("c", "C"), adding("d", "a=b")])).unwrap()[0]
            .refused()
    );
    assert_everywhere(&["A", "B"]);
    assert!(runtime.replace(Origin::Bundle, "default", bytes(&[adding("c", "C")])).unwrap().is_empty());
    assert_everywhere(&["SHADOWED", "B", "C"]);
    // More removals than the catalog keeps.
    (0..1100)
        .map(|index| index.to_string())
        .chain(["b".into()])
        .rev()
        .for_each(|name| runtime.remove(Origin::Cluster, key(&name)).unwrap());
    assert_everywhere(&["SHADOWED", "C"]);
}

#[test]
fn the_exported_files_hold_the_same_code_and_the_component_has_no_imports() {
    let scratch = Scratch::new();
    scratch.sh("usher export out && cd out && sha256sum --check SHA256SUMS && cmp wit/policy.wit $REPOSITORY/wit/policy.wit").exits(0);
    let [component, module] =
        ["out/usher.wasm", "out/usher.kubewarden.wasm"].map(|file| std::fs::read(scratch.path(file)).unwrap());
    assert!(component == COMPONENT && module == KUBEWARDEN_MODULE);
    let largest_code = |wasm: &[u8]| {
        let sections = Parser::new(0).parse_all(wasm).filter_map(|payload| match payload.unwrap() {
            Payload::CodeSectionStart { range, .. } => Some(wasm[range].to_vec()),
            _ => None,
        });
        sections.max_by_key(Vec::len).unwrap()
    };
    assert!(largest_code(&component) == largest_code(&module));
    let wit_component::DecodedWasm::Component(resolve, world) = wit_component::decode(&component).unwrap() else {
        panic!()
    };
    assert_eq!(
        resolve.worlds[world].imports.keys().map(|key| resolve.name_world_key(key)).collect::<Vec<_>>(),
        [""; 0]
    );
    scratch.sh("usher --version | grep -F $(sha256sum < out/usher.wasm | cut -d' ' -f1)").exits(0);
}

#[test]
fn the_module_holds_no_path_of_the_machine_that_built_it() {
    let text = String::from_utf8_lossy(KUBEWARDEN_MODULE);
    for path in [repository().display().to_string(), ".cargo/registry".into(), ".rustup".into()] {
        assert!(!text.contains(&path), "{path}");
    }
}

#[test]
fn another_module_is_run_or_refused_with_its_cause() {
    let scratch = Scratch::new();
    scratch
        .write("ours.wasm", misbehaving("0.1.0"))
        .write("next.wasm", misbehaving("0.2.0"))
        .write("core.wasm", KUBEWARDEN_MODULE)
        .write("junk.wasm", "junk");
    let select =
        |file| scratch.sh_with(&format!("usher select app - --module {file}"), pod(json!({})).to_string()).exits(2);
    select("ours.wasm").says("the module trapped");
    select("next.wasm").says("this usher needs usher:policy/engine@0.1.0, and it exports usher:policy/types@0.2.0, usher:policy/engine@0.2.0");
    select("core.wasm").says("it is a core module");
    select("junk.wasm").says("cannot load the module junk.wasm");
}

/// The binary would also start if its precompiled code were refused, but only after compiling for seconds.
#[test]
#[allow(unsafe_code)]
fn the_precompiled_code_of_each_layout_runs_copied_and_in_place() {
    static RESERVED: &PageAligned<[u8]> = &PageAligned(*include_bytes!(concat!(env!("OUT_DIR"), "/reserved.cwasm")));
    static COMPACT: &PageAligned<[u8]> = &PageAligned(*include_bytes!(concat!(env!("OUT_DIR"), "/compact.cwasm")));
    for (code, layout) in [(RESERVED, Layout::Reserved), (COMPACT, Layout::Compact)] {
        // SAFETY: the build script wrote these bytes.
        let components =
            unsafe { [Component::from_precompiled(&code.0, layout), Component::from_static(code, layout)] };
        for component in components {
            let runtime =
                Runtime::new(component.unwrap(), Limits { time: Duration::from_secs(60), ..Limits::default() });
            runtime.load(Origin::Bundle, "default", bytes(&[adding("a", "A")])).unwrap();
            assert_eq!(env_names(&runtime), ["A"]);
        }
    }
}

#[test]
fn it_runs_in_four_gigabytes_of_address_space() {
    let pods: Vec<_> = (0..600).map(|_| pod(json!({}))).collect();
    Scratch::new()
        .write_list("pods.json", &pods)
        .sh("ulimit -v 4000000 && usher check pods.json")
        .exits(0)
        .says("600 objects checked");
}

#[test]
fn objects_that_are_loaded_once_are_never_silently_missing() {
    let runtime = runtime(&[], &[]);
    let padded = |index| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("c{index}"), "namespace": "default"}, "data": {"a": "a".repeat(400_000)}});
    let mut objects: Vec<_> = (0..7).map(padded).collect();
    objects.insert(5, json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": 5}}));
    let reports = runtime.load_once("default", &bytes(&objects)).unwrap();
    assert_eq!(reports.iter().map(|report| (report.index, report.refused())).collect::<Vec<_>>(), [(5, true)]);
    for target in ["cm/c0", "cm/c6"] {
        assert_eq!(runtime.preview_delete(target, "default", None, true).unwrap().objects.len(), 1);
    }
    assert!(matches!(runtime.replace(Origin::Bundle, "default", Vec::new()), Err(Error::LoadedOnce)));
    assert!(matches!(runtime.warm(2), Err(Error::LoadedOnce)));
}

#[test]
fn the_module_has_at_most_two_megabytes() {
    assert!(COMPONENT.len() <= 2_000_000, "{} bytes", COMPONENT.len());
}
