//! Any payload gets a reply that is JSON, whatever the host answers.
#![no_main]

use serde::de::IgnoredAny;
use usher_core::kubewarden::{Host, validate, validate_settings};

struct Parrot<'p>(&'p [u8]);

impl Host for Parrot<'_> {
    fn call(&self, _: &str, _: &str) -> Result<Vec<u8>, String> {
        if self.0.is_empty() { Err("not granted".into()) } else { Ok(self.0.into()) }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (payload, reply) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    for answer in [validate(payload, &Parrot(reply)), validate_settings(payload)] {
        serde_json::from_str::<IgnoredAny>(&answer).unwrap();
    }
});
