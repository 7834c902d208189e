//! Renews the token of the `oidc` auth provider, as client-go's plugin does.
//!
//! kube would not trust `idp-certificate-authority`, and would not save the new refresh token. Most issuers take each
//! one only once, so the user's kubectl would be logged out.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, Uri, request};
use kube::Config;
use kube::config::AuthInfo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::transport::Login;
use super::{proxy, tls, transport, with_timeout};
use crate::Error;

const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";

/// A token has to outlast the command.
const MARGIN: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Claims {
    exp: f64,
}

#[derive(Deserialize)]
struct Metadata {
    token_endpoint: String,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    refresh_token: Option<String>,
}

pub(super) async fn refresh_if_expired(user: &mut AuthInfo, kubeconfigs: &[PathBuf]) -> Result<(), Error> {
    let Some(provider) = user.auth_provider.as_mut().filter(|provider| provider.name == "oidc") else { return Ok(()) };
    let settings = Settings(&provider.config);
    let margin = if settings.get(REFRESH_TOKEN).is_some() { MARGIN } else { Duration::ZERO };
    if settings.get(ID_TOKEN).and_then(expiry).is_some_and(|expiry| SystemTime::now() + margin < expiry) {
        return Ok(());
    }
    let failed = |error| match error {
        Error::Configuration(cause) | Error::Credentials(cause) | Error::Unreachable(cause) => cause,
        other => other.to_string(),
    };
    let renewed = settings.renew(kubeconfigs).await.map_err(|error| {
        Error::Credentials(format!("the oidc id-token has expired, and cannot be renewed: {}", failed(error)))
    })?;
    provider.config.insert(ID_TOKEN.into(), renewed.id_token);
    provider.config.extend(renewed.refresh_token.map(|token| (REFRESH_TOKEN.into(), token)));
    Ok(())
}

fn expiry(token: &str) -> Option<SystemTime> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    let Claims { exp } = serde_json::from_slice(&claims).ok()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(exp).ok()?)
}

/// The `config` of the auth provider.
struct Settings<'c>(&'c HashMap<String, String>);

impl Settings<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn require(&self, key: &str) -> Result<&str, Error> {
        self.get(key).ok_or_else(|| Error::Credentials(format!("the kubeconfig has no {key}")))
    }

    /// Only the tokens change in the file, so its comments and layout stay.
    async fn renew(&self, kubeconfigs: &[PathBuf]) -> Result<Tokens, Error> {
        let refresh_token = self.require(REFRESH_TOKEN)?;
        let holds_token =
            |path: &&PathBuf| std::fs::read_to_string(path).is_ok_and(|text| text.contains(refresh_token));
        let path = kubeconfigs.iter().find(holds_token);
        let path = path.ok_or_else(|| Error::Credentials("its refresh-token cannot be replaced in the file".into()))?;
        let unwritable = |cause| Error::Credentials(format!("cannot write {}: {cause}", path.display()));
        // Opened first, so that no token is spent whose successor cannot be saved.
        let mut file = std::fs::File::options().read(true).write(true).open(path).map_err(unwritable)?;

        let tokens = self.exchange(refresh_token).await?;
        let mut text = std::io::read_to_string(&file).map_err(unwritable)?;
        for (old, new) in
            [(self.get(ID_TOKEN), Some(&tokens.id_token)), (Some(refresh_token), tokens.refresh_token.as_ref())]
        {
            if let (Some(old), Some(new)) = (old, new.filter(|new| !new.is_empty())) {
                text = replace_value(&text, old, new);
            }
        }
        file.rewind()
            .and_then(|()| file.write_all(text.as_bytes()))
            .and_then(|()| file.set_len(text.len() as u64))
            .map_err(unwritable)?;
        Ok(tokens)
    }

    /// As Go's `oauth2`: the client's secret goes into the header, and into the form if the issuer refuses that.
    async fn exchange(&self, refresh_token: &str) -> Result<Tokens, Error> {
        let issuer = self.require("idp-issuer-url")?.trim_end_matches('/');
        let metadata = format!("{issuer}/.well-known/openid-configuration");
        let Metadata { token_endpoint } = self.send(Request::get(metadata), String::new()).await?;
        let escape = |text: &str| utf8_percent_encode(text, FORM).to_string();
        let client = Login {
            user: escape(self.require("client-id")?),
            password: escape(self.get("client-secret").unwrap_or_default()),
        };
        let form = format!("grant_type=refresh_token&refresh_token={}", escape(refresh_token));
        let post = || Request::post(&token_endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        match self.send(post().header(AUTHORIZATION, client.basic()?), form.clone()).await {
            Err(Error::Refused { .. }) => {
                let secret = if client.password.is_empty() { "" } else { "&client_secret=" };
                self.send(post(), format!("{form}&client_id={}{secret}{}", client.user, client.password)).await
            }
            answer => answer,
        }
    }

    async fn send<T: DeserializeOwned>(&self, request: request::Builder, body: String) -> Result<T, Error> {
        let request = request.body(body.into_bytes()).map_err(Error::configuration)?;
        let url = request.uri().clone();
        let mut origin = url.clone().into_parts();
        origin.path_and_query = Some(http::uri::PathAndQuery::from_static("/"));
        let mut config = Config::new(Uri::from_parts(origin).map_err(Error::configuration)?);
        config.proxy_url = proxy::from_environment(&url)?;
        config.root_cert =
            tls::authorities(self.get("idp-certificate-authority-data"), self.get("idp-certificate-authority"))?;
        let client = transport::client(&config)?;
        let (status, body) = with_timeout(async {
            let response = client.send(request.map(Into::into)).await?;
            Ok((response.status(), response.into_body().collect_bytes().await?))
        })
        .await?;
        if !status.is_success() {
            // The rest of the answer may repeat the token.
            let answer = serde_json::from_slice::<serde_json::Value>(&body).unwrap_or_default();
            let error = answer["error"].as_str().map(|error| format!(" ({error})")).unwrap_or_default();
            return Err(Error::Refused { code: status.as_u16(), message: format!("{url} answers {status}{error}") });
        }
        serde_json::from_slice(&body)
            .map_err(|_| Error::Credentials(format!("the answer of {url} is not that of an OpenID Connect issuer")))
    }
}

/// As Go's `QueryEscape`.
const FORM: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Replaces `old` where it is the whole value of a key that ends in `-token`, in YAML or JSON.
fn replace_value(text: &str, old: &str, new: &str) -> String {
    let (mut replaced, mut copied) = (String::new(), 0);
    let is_padding = |character: char| character.is_whitespace() || "\"':>|-".contains(character);
    for (start, _) in text.match_indices(old) {
        let (before, after) = (&text[..start], &text[start + old.len()..]);
        let ends = after.chars().next().is_none_or(|next| next.is_whitespace() || "\"',}".contains(next));
        if ends && before.trim_end_matches(is_padding).ends_with("-token") {
            replaced.extend([&text[copied..start], new]);
            copied = start + old.len();
        }
    }
    replaced + &text[copied..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_token_is_replaced_only_where_it_is_one() {
        let text = "# r1\nname: r1\nrefresh-token: r1\r\nid-token: r12\nx: {\"refresh-token\": \"r1\"}";
        let expected = "# r1\nname: r1\nrefresh-token: new\r\nid-token: r12\nx: {\"refresh-token\": \"new\"}";
        assert_eq!(super::replace_value(text, "r1", "new"), expected);
    }
}
