//! The module's parser takes and refuses what serde_json does, and finds the same values.
#![no_main]

use serde_json::Value;
use usher_json::{Arena, Json, parse};

/// Go's decoder takes these, and so does usher.
const ONLY_SERDE_REFUSES: [&str; 4] = ["surrogate", "hex escape", "out of range", "recursion limit"];

fn assert_same(ours: Json<'_>, theirs: &Value) {
    match theirs {
        Value::Object(members) => {
            assert!(ours.members().all(|member| members.contains_key(member.key())));
            members.iter().for_each(|(key, member)| assert_same(ours.get(key), member));
        }
        Value::Array(items) => {
            assert_eq!(ours.items().count(), items.len());
            ours.items().zip(items).for_each(|(ours, theirs)| assert_same(ours, theirs));
        }
        scalar => assert_eq!(&serde_json::from_str::<Value>(&ours.compact()).unwrap(), scalar),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let arena = Arena::new();
    match (parse(&arena, bytes), serde_json::from_slice::<Value>(bytes)) {
        (Ok(ours), Ok(theirs)) => {
            assert_same(ours, &theirs);
            let mut copied = String::new();
            ours.write(&mut copied);
            assert_eq!(serde_json::from_str::<Value>(&copied).unwrap(), theirs);
        }
        (Ok(_), Err(error)) => assert!(ONLY_SERDE_REFUSES.iter().any(|cause| error.to_string().contains(cause))),
        (Err(_), theirs) => assert!(theirs.is_err()),
    }
});
