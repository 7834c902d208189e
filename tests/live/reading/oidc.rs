//! The `oidc` auth provider. The issuer is a stand-in, which real kubectl has to accept too. Its id-tokens are a
//! service account's, so that the real API server judges them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::connection::both_reach;
use super::write_kubeconfig;
use crate::support::control_plane::ControlPlane;
use crate::support::https::{Authority, der};

/// As RFC 6749 says for a confidential client, and with each refresh token good for one use.
struct Issuer {
    url: String,
    id_token: String,
    renewals: usize,
}

impl Issuer {
    fn answer(&mut self, head: &str, form: &str) -> Result<Value, &'static str> {
        if head.starts_with("GET /realm/.well-known/openid-configuration ") {
            return Ok(json!({"issuer": self.url, "token_endpoint": format!("{}/token", self.url)}));
        }
        let has = |field: &str| form.split('&').any(|given| given == field);
        if !head.starts_with("POST /realm/token ") || !head.contains("application/x-www-form-urlencoded") {
            Err("invalid_request")
        } else if !head.contains(&format!("Basic {}", BASE64_STANDARD.encode("kubectl:s%2Fcret"))) {
            Err(if has("client_id=kubectl") && has("client_secret=s%2Fcret") {
                "invalid_grant"
            } else {
                "invalid_client"
            })
        } else if !has("grant_type=refresh_token") || !has(&format!("refresh_token=refresh-{}", self.renewals)) {
            Err("invalid_grant")
        } else {
            self.renewals += 1;
            let next = format!("refresh-{}", self.renewals);
            Ok(json!({"access_token": "a", "token_type": "Bearer", "id_token": self.id_token, "refresh_token": next}))
        }
    }

    fn serve(&mut self, mut stream: BufReader<impl Read + Write>) -> std::io::Result<()> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head)? > 0 {}
        let length = head.to_lowercase().lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let form = std::io::read_to_string(stream.by_ref().take(length.unwrap_or(0)))?;
        let (status, body) = match self.answer(&head, &form) {
            Ok(body) => ("200 OK", body.to_string()),
            Err(error) => ("400 Bad Request", json!({"error": error}).to_string()),
        };
        let headers = format!("content-type: application/json\r\nconnection: close\r\ncontent-length: {}", body.len());
        write!(stream.get_mut(), "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}")?;
        stream.get_mut().flush()
    }
}

/// Gives its URL.
fn start_issuer(authority: &Authority, id_token: String) -> String {
    let [certificate, key] = authority.issue();
    #[allow(deprecated, reason = "the provider that the server uses")]
    let tls = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![der(&certificate)], PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap());
    let (tls, listener) = (Arc::new(tls.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}/realm", listener.local_addr().unwrap());
    let mut issuer = Issuer { url: url.clone(), id_token, renewals: 0 };
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            drop(issuer.serve(BufReader::new(StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket))));
        }
    });
    url
}

pub(super) fn an_expired_token_is_renewed_and_saved(plane: &ControlPlane) {
    let account = "kubectl create serviceaccount sso >&2 \
        && kubectl create clusterrolebinding sso --clusterrole=cluster-admin --serviceaccount=default:sso >&2";
    let valid = plane.sh(&format!("{account} && kubectl create token sso")).exits(0).stdout.trim().to_owned();
    let expired = format!("e30.{}.e30", BASE64_URL_SAFE_NO_PAD.encode(r#"{"exp":1}"#));
    let authority = Authority::new();
    let config = json!({
        "idp-issuer-url": start_issuer(&authority, valid.clone()),
        "idp-certificate-authority-data": BASE64_STANDARD.encode(authority.pem()),
        "client-id": "kubectl",
        "client-secret": "s/cret",
        "id-token": expired,
        "refresh-token": "refresh-0",
    });
    let user = json!({"user": {"token": null, "auth-provider": {"name": "oidc", "config": config}}});
    write_kubeconfig(plane, "sso", user.clone());
    let before = plane.scratch.read("sso");
    both_reach(plane, "KUBECONFIG=sso");
    let saved = plane.scratch.read("sso");
    assert_eq!(saved, before.replace(&expired, &valid).replace("refresh-0", "refresh-1"));

    // kubectl can renew with what usher saved, and usher with what kubectl saved.
    plane.scratch.write("sso", saved.replace(&valid, &expired));
    plane.sh("KUBECONFIG=sso kubectl get --raw /api/v1/namespaces/shop").exits(0);
    plane.scratch.write("sso", plane.scratch.read("sso").replace(&valid, &expired));
    both_reach(plane, "KUBECONFIG=sso");
    assert!(plane.scratch.read("sso").contains("refresh-token: refresh-3"));

    write_kubeconfig(plane, "spent", user);
    plane.sh("KUBECONFIG=spent usher check --live pod.json").exits(2).says("cannot be renewed").says("invalid_grant");
}
