//! A query is read or refused, and a space after it changes nothing.
#![no_main]

libfuzzer_sys::fuzz_target!(|query: &str| {
    let objects = [r#"{"metadata":{"labels":{"a":"7","in":""}}}"#, "{}"];
    let mut engine = usher_core::Engine::default();
    assert_eq!(engine.select(query, &objects).ok(), engine.select(&format!("{query} "), &objects).ok());
});
