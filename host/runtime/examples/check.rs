//! Judges one manifest by some bundle objects, all as JSON files.
//!
//!     check usher.wasm pod.json preset.json...

use std::{env, error::Error, fs};

use usher_runtime::{Component, Limits, Options, Origin, Outcome, Runtime};

fn main() -> Result<(), Box<dyn Error>> {
    let files = env::args().skip(1).map(fs::read).collect::<Result<Vec<_>, _>>()?;
    let [component, manifest, bundle @ ..] = &files[..] else { return Err("name usher.wasm and a manifest".into()) };

    let runtime = Runtime::new(Component::compile(component)?, Limits::default());
    if let Some(refused) =
        runtime.load(Origin::Bundle, "default", bundle.into())?.iter().find(|report| report.refused())
    {
        return Err(format!("the bundle is broken: {:?}", refused.findings).into());
    }
    // Only a call with live knowledge asks questions.
    if let Outcome::Decided(verdict) = runtime.check(manifest, "default", &Options::default())? {
        println!("{}", verdict.message.or(verdict.patch).unwrap_or_default());
    }
    Ok(())
}
