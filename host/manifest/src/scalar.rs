//! What an unquoted scalar means to kubectl, and how kubectl spells it in JSON.

/// The meaning of a plain YAML scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Plain {
    Null,
    Bool(bool),
    Integer(i64),
    /// An integer that only fits `u64`. It becomes a float as a value, and is refused as a key.
    Unsigned(u64),
    Float(f64),
    String,
}

/// Resolves a plain scalar by kubectl's dialect of YAML 1.1.
pub(crate) fn resolve(text: &str) -> Plain {
    if let Some(b'0'..=b'9' | b'+' | b'-' | b'.') = text.as_bytes().first() {
        return number(text).unwrap_or(Plain::String);
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Plain::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Plain::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Plain::Bool(false),
        _ => Plain::String,
    }
}

fn number(text: &str) -> Option<Plain> {
    match text {
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return Some(Plain::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => return Some(Plain::Float(f64::NEG_INFINITY)),
        ".nan" | ".NaN" | ".NAN" => return Some(Plain::Float(f64::NAN)),
        _ => {}
    }
    if !text.contains('_') {
        return integer(text).or_else(|| float(text));
    }
    // After a leading dot, an underscore has to stand between digits. Elsewhere it may stand anywhere.
    let digit = |char: char| char.is_ascii_digit();
    let between_digits = |(at, _): (usize, &str)| text[..at].ends_with(digit) && text[at + 1..].starts_with(digit);
    if text.starts_with('.') && !text.match_indices('_').all(between_digits) {
        return None;
    }
    let text = text.replace('_', "");
    integer(&text).or_else(|| float(&text))
}

fn integer(text: &str) -> Option<Plain> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    let value = if text.starts_with('-') { -i128::from(magnitude) } else { i128::from(magnitude) };
    match i64::try_from(value) {
        Ok(value) => Some(Plain::Integer(value)),
        Err(_) if unsigned.len() == text.len() => Some(Plain::Unsigned(magnitude)),
        Err(_) => None,
    }
}

/// A float that overflows, such as the commit hash `12e03456`, stays a string.
fn float(text: &str) -> Option<Plain> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).map(Plain::Float)
}

/// A finite float as Go's JSON encoder writes it: whole values have no fraction.
pub(crate) fn float_as_value(value: f64) -> String {
    if value == 0.0 {
        "0".to_owned()
    } else if value.abs() >= 1e21 {
        format!("{value:e}").replace('e', "e+")
    } else if value.abs() < 1e-6 {
        format!("{value:e}")
    } else {
        value.to_string()
    }
}

/// A float as a key: Go's `%g` at single precision.
pub(crate) fn float_as_key(value: f64) -> String {
    let value = value as f32;
    let scientific = format!("{value:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => value.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => scientific.to_lowercase().replace("inf", ".inf").replace("nan", ".nan"),
    }
}

/// Appends a JSON string.
pub(crate) fn push_json_string(out: &mut String, text: &str) {
    // No early exit, so that the loop is vectorised.
    let special = text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\'));
    if special {
        out.push_str(&serde_json::Value::from(text).to_string());
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}
