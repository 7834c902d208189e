//! `tracing` events as JSON lines on standard error.
//!
//! Events carry names, rule ids and field paths, and never a value from an object.

use std::fmt;
use std::io::Write;

use serde_json::{Map, Value, json};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, MakeWriter};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use usher_runtime::Finding;

/// `tracing` has no lists or mappings. A field written as `json.errors = %value` is nested as `errors`.
const JSON_PREFIX: &str = "json.";

/// Sends usher's events to standard error, unless the program has its own subscriber.
pub(crate) fn init() {
    // The only error is that one is set already.
    let _ = tracing::subscriber::set_global_default(subscriber(std::io::stderr));
}

fn subscriber(writer: impl for<'w> MakeWriter<'w> + Send + Sync + 'static) -> impl Subscriber + Send + Sync {
    // A webhook must go on answering even if nobody reads its log, and reporting that would panic.
    let lines = tracing_subscriber::fmt::layer().log_internal_errors(false).event_format(JsonLine).with_writer(writer);
    // Other crates' events can quote objects, as kube's do when a response does not parse.
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("usher", Level::INFO))
}

/// Writes one line to standard error, with the members of `fields` beside the time, level and message.
pub fn log(level: &str, message: &str, fields: Value) {
    let mut members = Map::from_iter([("message".into(), message.into())]);
    if let Value::Object(fields) = fields {
        members.extend(fields);
    }
    // As above: nobody may be reading.
    let _ = std::io::stderr().write_all(line(level, members).as_bytes());
}

/// The rule and the field of each finding that denies. Its message could quote an env value.
pub(crate) fn denials(findings: &[Finding]) -> Value {
    let denying = findings.iter().filter(|finding| finding.denies());
    denying.map(|finding| json!({"rule": finding.rule, "path": finding.path})).collect()
}

fn line(level: &str, fields: Map<String, Value>) -> String {
    let time = jiff::Timestamp::now().to_string();
    let mut line = Map::from_iter([("time".into(), time.into()), ("level".into(), level.into())]);
    line.extend(fields);
    format!("{}\n", Value::Object(line))
}

/// The library's own JSON format has `timestamp`, levels in capitals, and no nested fields.
struct JsonLine;

impl<S, N> FormatEvent<S, N> for JsonLine
where
    S: Subscriber + for<'s> LookupSpan<'s>,
    N: for<'w> FormatFields<'w> + 'static,
{
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut writer: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let mut fields = Fields::default();
        // A field that is `None` is never visited.
        event.fields().for_each(|field| fields.set(&field, Value::Null));
        event.record(&mut fields);
        writer.write_str(&line(&event.metadata().level().as_str().to_lowercase(), fields.0))
    }
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Fields {
    fn set(&mut self, field: &Field, value: impl Into<Value>) {
        self.0.insert(field.name().trim_start_matches(JSON_PREFIX).into(), value.into());
    }
}

impl Visit for Fields {
    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field, value);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, value);
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let text = format!("{value:?}");
        if field.name().starts_with(JSON_PREFIX) {
            self.set(field, serde_json::from_str(&text).unwrap_or(Value::String(text)));
        } else {
            self.set(field, text);
        }
    }
}

/// The lines that `run` logs on this thread, without their times.
#[cfg(test)]
pub(crate) fn captured(run: impl FnOnce()) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().unwrap();
    tracing::subscriber::with_default(subscriber(file.reopen().unwrap()), run);
    let without_time = |line: &str| {
        let mut members: Map<String, Value> = serde_json::from_str(line).unwrap();
        members.remove("time").unwrap().as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
        Value::Object(members)
    };
    std::fs::read_to_string(file).unwrap().lines().map(without_time).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_keep_their_types_and_text_stays_text() {
        let errors = json!([{"rule": "r"}]);
        let lines = captured(|| {
            tracing::warn!(count = 2_usize, audit = true, user = None::<&str>, name = %"[1]\n", json.errors = %errors, "hello");
        });
        let expected = json!({
            "level": "warn", "message": "hello",
            "count": 2, "audit": true, "user": null, "name": "[1]\n", "errors": [{"rule": "r"}],
        });
        assert_eq!(lines, [expected]);
    }

    #[test]
    fn other_crates_events_are_left_out() {
        let lines = captured(|| {
            tracing::error!(target: "kube_client::client", "cannot parse hunter2");
            tracing::info!(target: "usher_cluster::watch", "ours");
        });
        assert_eq!(lines, [json!({"level": "info", "message": "ours"})]);
    }
}
