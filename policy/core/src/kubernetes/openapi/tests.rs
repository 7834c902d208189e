use super::*;
use crate::json::{Arena, parse_text};

fn assert_finds_its_fields(holder: &Type) {
    for field in holder.fields {
        assert!(holder.field(field.name).is_some_and(|found| std::ptr::eq(found, field)), "{}", field.name);
        assert!(holder.field(&field.name.to_uppercase()).is_none(), "{}", field.name);
        field.shape.object_type().into_iter().for_each(assert_finds_its_fields);
    }
    assert!(holder.field("").is_none());
}

#[test]
fn every_field_is_found_by_its_exact_name() {
    types::KINDS.iter().for_each(|(_, of_kind)| assert_finds_its_fields(of_kind));
}

#[test]
fn lists_say_how_they_merge() {
    let ports = types::CONTAINER.field("ports").map(|field| (field.merge_key, field.list_type));
    assert_eq!(ports, Some((Some("containerPort"), ListType::Keyed(&["containerPort", "protocol"]))));
    assert!(types::POD_SPEC.field("volumes").is_some_and(|field| field.retains_keys));
    assert!(types::POD_SPEC.field("nodeSelector").is_some_and(|field| field.is_atomic_map));
    assert!(types::LABEL_SELECTOR.is_atomic);
}

#[test]
fn unknown_fields_are_found_at_any_depth() {
    let arena = Arena::new();
    let text = r#"{"spec": {"gang": {"size": 2}, "unset": null, "nodeSelector": {"any": "key"},
        "containers": [{"name": "a", "resources": {"limits": {"cpu": 1}, "burst": true}}]}}"#;
    let pod = parse_text(&arena, text).ok().and_then(Pod::of_object);
    let paths: Vec<_> = pod.into_iter().flat_map(unknown_fields).map(|json| json.path().dotted).collect();
    assert_eq!(paths, ["spec.gang", "spec.containers[0].resources.burst"]);
}
