//! Points in time, as Kubernetes writes them.

use jiff::civil::Date;
use jiff::tz::Offset;
pub(crate) use jiff::{SignedDuration, Timestamp};

pub(crate) const TIME_FORM: &str =
    "write a date as 2031-03-01, which is its start in UTC, or a time with its zone as 2031-03-01T17:00:00Z";

/// RFC 3339, or a date alone. A time without a zone would be ambiguous, and is refused.
pub(crate) fn parse(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    if text.len() > "2031-03-01".len() {
        return text.parse().ok();
    }
    Offset::UTC.to_timestamp(text.parse::<Date>().ok()?.into()).ok()
}
