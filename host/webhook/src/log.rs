//! JSON lines on standard error. Callers pass names, rule ids and field paths, and never a value.

use std::io::Write;

use serde_json::{Value, json};

/// Writes one line, with the members of `fields` beside the time, level and message.
pub fn log(level: &str, message: &str, fields: Value) {
    let mut line = json!({"time": jiff::Timestamp::now().to_string(), "level": level, "message": message});
    if let (Value::Object(line), Value::Object(fields)) = (&mut line, fields) {
        line.extend(fields);
    }
    // A webhook must go on answering even if nobody reads its log.
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
