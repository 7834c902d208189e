//! The core's table of Kubernetes' types, against what the real server publishes.

mod render;

pub(crate) use render::KINDS;
use serde_json::Map;

use crate::support::control_plane::ControlPlane;
use crate::support::recorded::repository;
use crate::support::webhook::eventually;

#[test]
fn the_table_of_types_is_what_the_server_publishes() {
    // The table is that of one release.
    let plane = ControlPlane::start_from(
        repository().join("target/tools/kubernetes/bin/kube-apiserver").to_str().unwrap(),
        &[],
    );
    let mut schemas = Map::new();
    for (api_version, _) in KINDS {
        let root = if *api_version == "v1" { "api" } else { "apis" };
        let document = eventually("the server publishes its schemas", || {
            plane.call("GET", &format!("/openapi/v3/{root}/{api_version}"), &serde_json::Value::Null).ok()
        });
        schemas.extend(document["components"]["schemas"].as_object().unwrap().clone());
    }
    let server = plane.get("/version");
    let version = format!("{}.{}", server["major"].as_str().unwrap(), server["minor"].as_str().unwrap());
    let expected = render::render(&version, &schemas);
    let file = repository().join("policy/core/src/kubernetes/openapi/types.rs");
    if std::env::var_os("USHER_UPDATE").is_some() {
        std::fs::write(&file, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(&file).unwrap() == expected, "{file:?} is out of date: run with USHER_UPDATE=1");
}
