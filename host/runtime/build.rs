//! Writes the call of `bindgen!`, on a copy of the WIT in which the enum `host` is `host-kind`.
//!
//! wasmtime 48 defines a type of that name as `Host_` and refers to it as `Host`, which does not compile.
//! A component is matched by the shape of its types, so the other name changes nothing for it.

use std::path::PathBuf;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=wit");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let wit = out.join("wit");
    if wit.exists() {
        fs::remove_dir_all(&wit)?;
    }
    fs::create_dir(&wit)?;
    for file in fs::read_dir("wit")? {
        let file = file?;
        let text = fs::read_to_string(file.path())?;
        let renamed = text.replace("enum host {", "enum host-kind {").replace(": host,", ": host-kind,");
        fs::write(wit.join(file.file_name()), renamed)?;
    }
    let call = format!(
        r#"wasmtime::component::bindgen!({{
            path: {wit:?},
            world: "full-policy",
            additional_derives: [Clone, PartialEq, Eq, Hash, serde::Serialize],
        }});"#
    );
    Ok(fs::write(out.join("bindgen.rs"), call)?)
}
