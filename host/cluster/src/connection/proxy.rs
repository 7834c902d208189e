//! Which proxy a request takes, by the rules of Go's `httpproxy`, which kubectl uses.

use std::net::IpAddr;

use http::Uri;
use ipnet::IpNet;

use crate::Error;

/// A proxy without a scheme is an HTTP proxy. The URL can hold a password, so an error names its `setting` only.
pub(super) fn parse(url: &str, setting: &str) -> Result<Uri, Error> {
    let url = url.trim();
    let parsed = if url.contains("://") { url.parse::<Uri>() } else { format!("http://{url}").parse() };
    let parsed = parsed.map_err(|cause| Error::Configuration(format!("{setting} is not a URL: {cause}")))?;
    match parsed.scheme_str().unwrap_or_default() {
        "http" | "https" | "socks5" | "socks5h" => Ok(parsed),
        other => Err(Error::Configuration(format!("{setting} has the scheme {other:?}; use http, https or socks5"))),
    }
}

pub(super) fn from_environment(target: &Uri) -> Result<Option<Uri>, Error> {
    let variable = |name: &str| {
        [name.into(), name.to_lowercase()]
            .iter()
            .find_map(|name| std::env::var(name).ok().filter(|set| !set.is_empty()))
    };
    let name = if target.scheme_str() == Some("http") { "HTTP_PROXY" } else { "HTTPS_PROXY" };
    let url = variable(name).filter(|_| !is_exempt(target, &variable("NO_PROXY").unwrap_or_default()));
    url.map(|url| parse(&url, name)).transpose()
}

/// The opposite of `useProxy`. An entry that makes no sense matches nothing.
fn is_exempt(target: &Uri, no_proxy: &str) -> bool {
    let host = target.host().unwrap_or_default().trim_matches(['[', ']']).to_lowercase();
    let port = target.port_u16().unwrap_or(if target.scheme_str() == Some("http") { 80 } else { 443 });
    let address = host.parse::<IpAddr>().ok();
    let matches = |entry: &str| {
        if let Ok(network) = entry.parse::<IpNet>() {
            return address.is_some_and(|address| network.contains(&address));
        }
        let (name, is_port) = match entry.rsplit_once(':') {
            Some((name, only)) if entry.parse::<IpAddr>().is_err() => (name, only.parse() == Ok(port)),
            _ => (entry, true),
        };
        let is_host = match (address, name.strip_prefix("*.").or(name.strip_prefix('.'))) {
            (Some(address), _) => name.trim_matches(['[', ']']).parse() == Ok(address),
            (None, Some(domain)) => host.ends_with(&format!(".{domain}")),
            (None, None) => !name.is_empty() && (host == name || host.ends_with(&format!(".{name}"))),
        };
        entry == "*" || (is_host && is_port)
    };
    host == "localhost"
        || address.is_some_and(|address| address.is_loopback())
        || no_proxy.to_lowercase().split(',').map(str::trim).any(matches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        let exempt = |target: &str, list: &str| is_exempt(&format!("https://{target}").parse().unwrap(), list);
        for list in ["*", "a,, Example.COM ,", ".example.com", "*.example.com", "api.example.com:443", "<local>,com"] {
            assert!(exempt("api.example.com", list), "{list}");
        }
        for list in ["", ",", "ample.com", ".api.example.com", "api.example.com:6443", "192.0.2.0/24", "api"] {
            assert!(!exempt("api.example.com", list), "{list}");
        }
        for list in ["*", "192.0.2.0/24", "192.0.2.7", "192.0.2.7:6443"] {
            assert!(exempt("192.0.2.7:6443", list), "{list}");
        }
        assert!(!exempt("192.0.2.7:6443", "2.7,192.0.2.7:443,192.0.3.0/24"));
        assert!(exempt("[2001:db8::1]", "2001:db8::1") && exempt("[2001:db8::1]", "[2001:db8::1]:443"));
        assert!(["localhost:6443", "127.0.0.2", "[::1]"].iter().all(|target| exempt(target, "")));
    }
}
