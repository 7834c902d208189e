//! The server over real TLS on loopback, with judges that need no module.

mod first_release;
pub(crate) mod fixtures;
#[allow(dead_code, unreachable_pub, reason = "the command line's tests use the rest")]
#[path = "../../../../tests/support/https.rs"]
mod https;
mod server;
