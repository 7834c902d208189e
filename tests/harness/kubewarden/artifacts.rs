//! The release's OCI artifacts, through a real registry.

use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

use crate::support::cli::{COMPONENT, KUBEWARDEN_MODULE, Scratch};
use crate::support::registry::Registry;

const VERSION: &str = env!("CARGO_PKG_VERSION");

struct Pulled {
    manifest: Value,
    config: Value,
    wasm: Vec<u8>,
}

/// Pushes with the manual's command, and pulls by digest with a second client.
fn through(registry: &Registry, scratch: &Scratch, name: &str) -> Pulled {
    let (layout, remote) = (format!("out/{name}.oci.tar:{VERSION}"), format!("{}/{name}", registry.address));
    scratch.sh(&format!("oras copy --from-oci-layout {layout} --to-plain-http {remote}:{VERSION}")).exits(0);
    let digest = scratch.sh(&format!("oras resolve --oci-layout {layout}")).exits(0).stdout;
    let pinned = format!("{remote}@{}", digest.trim());
    let manifest = scratch.sh(&format!("crane manifest {pinned}")).exits(0).json();
    let config = scratch.sh(&format!("crane config {pinned}")).exits(0).json();
    let layer = manifest["layers"][0]["digest"].as_str().unwrap();
    scratch.sh(&format!("crane blob {remote}@{layer} > pulled.wasm")).exits(0);
    Pulled { manifest, config, wasm: std::fs::read(scratch.path("pulled.wasm")).unwrap() }
}

fn media_types(Pulled { manifest, .. }: &Pulled) -> [&Value; 2] {
    assert_eq!(manifest["layers"].as_array().unwrap().len(), 1);
    [&manifest["config"]["mediaType"], &manifest["layers"][0]["mediaType"]]
}

/// The interfaces, which are the exports with a package in their name.
fn exports_of_the_component() -> Vec<&'static str> {
    let sections = Parser::new(0).parse_all(COMPONENT).filter_map(|payload| match payload.unwrap() {
        Payload::ComponentExportSection(section) => Some(section),
        _ => None,
    });
    let mut names: Vec<_> =
        sections.flatten().map(|export| export.unwrap().name.name).filter(|name| name.contains(':')).collect();
    names.sort_unstable();
    names
}

#[test]
fn both_wasm_files_survive_a_push_and_a_pull() {
    let (registry, scratch) = (Registry::start(), Scratch::new());
    scratch.sh(&format!("usher export out && $REPOSITORY/.ci/wasm-artifacts out {VERSION}")).exits(0);

    let policy = through(&registry, &scratch, "usher-kubewarden");
    assert!(policy.wasm == KUBEWARDEN_MODULE);
    assert_eq!(
        media_types(&policy),
        ["application/vnd.wasm.config.v1+json", "application/vnd.wasm.content.layer.v1+wasm"]
    );

    let component = through(&registry, &scratch, "usher-component");
    assert!(component.wasm == COMPONENT);
    assert_eq!(media_types(&component), ["application/vnd.wasm.config.v0+json", "application/wasm"]);
    assert_eq!(component.config["layerDigests"], json!([component.manifest["layers"][0]["digest"]]));
    assert_eq!(component.config["component"], json!({"exports": exports_of_the_component(), "imports": []}));
}
