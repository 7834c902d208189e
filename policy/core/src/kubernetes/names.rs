//! The syntax of names and labels, as `k8s.io/apimachinery/pkg/util/validation` has it.

pub(crate) const LABEL_KEY_FORM: &str = "use up to 63 letters, digits, '-', '_' or '.', with a letter or digit at both \
    ends, after an optional lower-case DNS prefix and '/'";
pub(crate) const LABEL_VALUE_FORM: &str =
    "use up to 63 letters, digits, '-', '_' or '.', with a letter or digit at both ends";
pub(crate) const DNS_LABEL_FORM: &str =
    "use up to 63 lower-case letters, digits or '-', with a letter or digit at both ends";
pub(crate) const DNS_SUBDOMAIN_FORM: &str =
    "use up to 253 lower-case letters, digits, '-' or '.', with a letter or digit at both ends of each part";

#[inline(always)]
fn is_word(text: &[u8], at_ends: impl Fn(&u8) -> bool, inside: &[u8]) -> bool {
    text.first().is_some_and(&at_ends)
        && text.last().is_some_and(&at_ends)
        && text.iter().all(|byte| at_ends(byte) || inside.contains(byte))
}

fn is_dns_part(text: &[u8]) -> bool {
    is_word(text, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-")
}

pub(crate) fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_part(text.as_bytes())
}

pub(crate) fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.as_bytes().split(|&byte| byte == b'.').all(is_dns_part)
}

pub(crate) fn is_label_value(text: &str) -> bool {
    text.is_empty() || (text.len() <= 63 && is_word(text.as_bytes(), u8::is_ascii_alphanumeric, b"-_."))
}

pub(crate) fn is_label_key(text: &str) -> bool {
    let (prefix, name) = split_at_slash(text).map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_dns_subdomain) && !name.is_empty() && is_label_value(name)
}

/// The group and version of an `apiVersion`.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    split_at_slash(api_version).unwrap_or(("", api_version))
}

/// `split_once('/')` without the set-up of a searcher, which costs more than a short name does.
#[inline(always)]
pub(crate) fn split_at_slash(text: &str) -> Option<(&str, &str)> {
    let slash = crate::json::position_of(text, b'/')?;
    text.get(..slash).zip(text.get(slash + 1..))
}
