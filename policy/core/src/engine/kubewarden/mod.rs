//! Kubewarden's policy protocol: the payloads of its waPC operations.

mod audit;
mod host;
mod lookups;
mod presets;
mod reply;
pub(super) mod requirements;
mod settings;

pub use host::Host;
use lookups::Lookups;
use reply::Reply;
use settings::Settings;

use super::pipeline::decide;
use super::store::Store;
use crate::framework::api::{Failure, Knowledge, Options, Phase};
use crate::framework::facts::Facts;
use crate::framework::request::{Context, Request};
use crate::json::{self, Arena, quoted};

/// The reply to `protocol_version`.
pub const PROTOCOL_VERSION: &str = r#""v1""#;

/// The reply to `validate_settings`.
pub fn validate_settings(payload: &[u8]) -> String {
    match check_settings(payload) {
        Ok(()) => r#"{"valid":true}"#.into(),
        Err(failure) => format!(r#"{{"valid":false,"message":{}}}"#, quoted(&failure.message)),
    }
}

fn check_settings(payload: &[u8]) -> Result<(), Failure> {
    let arena = Arena::new();
    Settings::read(json::parse(&arena, payload)?)?.load(&mut Store::default(), |_| true)
}

/// The reply to `validate`.
pub fn validate(payload: &[u8], host: &dyn Host) -> String {
    judge(payload, host).unwrap_or_else(Reply::bad_request).into_json()
}

fn judge(payload: &[u8], host: &dyn Host) -> Result<Reply, Failure> {
    let arena = Arena::with_capacity(payload.len() * 4);
    let payload = json::parse(&arena, payload)?;
    let settings = Settings::read(payload.get("settings"))?;
    let request = super::request::from_admission(payload, settings.phase)?;
    let in_mode = |reply: Reply| if settings.monitor { reply.with_denial_as_warnings() } else { reply };

    let mut store = Store::default();
    // The instance ends with this request, so most presets need not be loaded.
    let loads_every_preset = presets::is_about_one(&request);
    settings.load(&mut store, |object| loads_every_preset || presets::scope_of(object).is_none())?;
    let left_out = match presets::load_selecting(&request, &settings, host, &mut store) {
        Ok(left_out) => left_out,
        Err(failed) => return Ok(in_mode(Reply::server_error(failed.to_string()))),
    };

    let lookups = Lookups::new(host, &arena, &store.loaded, &settings);
    let facts = Facts { loaded: &store.loaded, knowledge: Knowledge::Live, arena: &arena, answers: &lookups };
    if audit::is_replay(&request) {
        return Ok(audit::judge(request, &facts, &lookups));
    }
    let options = Options { knowledge: Knowledge::Live, whole_object: true, ..Options::default() };
    if settings.monitor && settings.phase == Phase::Validate {
        // Kubewarden has dropped the mutating policy's patch. This makes the same edits to the request's object.
        decide(Request { context: Context::Admission(Phase::Mutate), ..request }, &facts, &options);
    }
    let mut reply = Reply::from(decide(request, &facts, &options));
    reply.warnings.extend(left_out);
    Ok(in_mode(reply))
}
