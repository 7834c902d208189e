//! Resource quantities such as `250m`, `1.5Gi` and `1e3`.

use std::fmt;

use crate::json::Json;

const NANOS: i128 = 1_000_000_000;
/// Kubernetes caps a quantity at the largest int64.
const MAX_NANOS: i128 = i64::MAX as i128 * NANOS;

pub(crate) const QUANTITY_FORM: &str = "write a number with an optional suffix, such as 500m, 2 or 128Mi";

/// An amount in billionths, which is as fine as Kubernetes counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Quantity(i128);

/// A quantity taken apart.
struct Spelling<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    power_of_ten: i32,
    power_of_two: u32,
}

impl<'a> Spelling<'a> {
    fn of(json: Json<'a>) -> Option<Self> {
        Self::parse(json.as_str().or(json.number())?)
    }

    /// Mirrors `ParseQuantity`.
    fn parse(text: &'a str) -> Option<Self> {
        let digits = |text: &'a str| text.split_at_checked(text.bytes().take_while(u8::is_ascii_digit).count());
        let text = text.trim_ascii();
        let sign = text.bytes().next().filter(|first| matches!(first, b'-' | b'+'));
        let (whole, rest) = digits(text.get(usize::from(sign.is_some())..)?)?;
        let (fraction, suffix) = if let [b'.', ..] = rest.as_bytes() { digits(rest.get(1..)?)? } else { ("", rest) };
        let (power_of_ten, power_of_two) = match suffix.as_bytes() {
            [] => (0, 0),
            [b'n'] => (-9, 0),
            [b'u'] => (-6, 0),
            [b'm'] => (-3, 0),
            [unit] => (3 + 3 * b"kMGTPE".iter().position(|known| known == unit)? as i32, 0),
            [unit, b'i'] => (0, 10 + 10 * b"KMGTPE".iter().position(|known| known == unit)? as u32),
            _ => (suffix.strip_prefix(['e', 'E'])?.parse().ok()?, 0),
        };
        let negative = sign == Some(b'-');
        (!text.is_empty()).then_some(Self { negative, whole, fraction, power_of_ten, power_of_two })
    }

    fn value(&self) -> Quantity {
        let mut exponent = i64::from(self.power_of_ten) + 9 - self.fraction.len() as i64;
        let (mut mantissa, mut inexact) = (0_u64, false);
        for digit in self.whole.bytes().chain(self.fraction.bytes()).map(|digit| u64::from(digit - b'0')) {
            if mantissa < 1_000_000_000_000_000_000 {
                mantissa = mantissa * 10 + digit;
            } else {
                exponent += 1;
                inexact |= digit != 0;
            }
        }
        let scaled = i128::from(mantissa + u64::from(inexact)) << self.power_of_two;
        let power = exponent.unsigned_abs().min(38) as u32;
        // Wasm has no multiplication of 128 bits.
        let factor = 10_u64.checked_pow(power).map_or_else(|| 10_i128.pow(power), i128::from);
        let nanos = if exponent < 0 { divide_up(scaled, factor) } else { scaled.saturating_mul(factor) }.min(MAX_NANOS);
        Quantity(if self.negative { -nanos } else { nanos })
    }
}

fn divide_up(amount: i128, by: i128) -> i128 {
    amount / by + i128::from(amount % by > 0)
}

impl Quantity {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(NANOS);

    pub(crate) fn is_valid(json: Json<'_>) -> bool {
        // Amounts such as 250m and 128Mi are told at a glance, which saves a call for each.
        let is_usual = match json.text().as_bytes() {
            [digits @ .., b'M' | b'G', b'i'] | [digits @ .., b'm'] | digits => {
                matches!(digits, [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'])
            }
        };
        is_usual || Spelling::of(json).is_some()
    }

    pub(crate) fn of(json: Json<'_>) -> Option<Self> {
        Spelling::of(json).map(|spelling| spelling.value())
    }

    /// An entry of a resource list. The API server stores one without a value as zero.
    pub(crate) fn of_entry(entry: Json<'_>) -> Option<Self> {
        if entry.exists() && !entry.is_set() { Some(Self::ZERO) } else { Self::of(entry) }
    }

    /// Rounded up to thousandths, as the API server stores a pod's resources.
    pub(crate) fn as_stored(self) -> Self {
        // Nearly all are, and Wasm has no division of 128 bits.
        if i64::try_from(self.0).is_ok_and(|nanos| nanos % 1_000_000 == 0) {
            return self;
        }
        Self(divide_up(self.0, 1_000_000) * 1_000_000)
    }

    /// The scheduler counts cpu in thousandths and everything else whole.
    fn unit_of(resource: &str) -> i128 {
        if resource == "cpu" { 1_000_000 } else { NANOS }
    }

    pub(crate) fn in_units_of(self, resource: &str) -> i64 {
        divide_up(self.0, Self::unit_of(resource)).clamp(0, i64::MAX.into()) as i64
    }

    pub(crate) fn from_units_of(resource: &str, units: i64) -> Self {
        Self(i128::from(units) * Self::unit_of(resource))
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self((self.0 + other.0).clamp(-MAX_NANOS, MAX_NANOS))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [("Ti", NANOS << 40), ("Gi", NANOS << 30), ("Mi", NANOS << 20), ("Ki", NANOS << 10), ("", NANOS)];
        let unit = units.into_iter().find(|(suffix, size)| self.0 % size == 0 && (self.0 != 0 || suffix.is_empty()));
        let (suffix, size) = unit.unwrap_or(("m", 1_000_000));
        write!(formatter, "{}{suffix}", divide_up(self.0, size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Option<String> {
        Spelling::parse(text).map(|spelling| spelling.value().to_string())
    }

    #[test]
    fn reads_every_suffix() {
        let table = [
            ("250m", "250m"),
            ("0.5", "500m"),
            (".5Gi", "512Mi"),
            ("1e3", "1000"),
            ("1E", "976562500000000Ki"),
            ("12k", "12000"),
            ("+1Ki", "1Ki"),
            ("1n", "1m"),
            ("1e-2000000000", "1m"),
            ("9e2000000000", "9223372036854775807"),
            ("99999999999999999999999Ei", "9223372036854775807"),
        ];
        for (text, expected) in table {
            assert_eq!(shown(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn refuses_what_kubernetes_refuses() {
        for text in ["", "1K", "1GB", "1mi", "1 Gi", "1e", "1.2.3", "lots", "1e1.5"] {
            assert_eq!(shown(text), None, "{text}");
        }
    }
}
