//! The certificates of a kubeconfig.

use std::fmt::Display;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::Config;
use kube::client::ConfigExt;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, InconsistentKeys};
use secrecy::ExposeSecret;

use crate::Error;

const AUTHORITY: &str = "certificate-authority";
const CERTIFICATE: &str = "client-certificate";
const KEY: &str = "client-key";

/// None stands for the system's.
pub(super) fn authorities(data: Option<&str>, file: Option<&str>) -> Result<Option<Vec<Vec<u8>>>, Error> {
    let Some(pem) = read(AUTHORITY, data, file)? else { return Ok(None) };
    Ok(Some(certificates(AUTHORITY, &pem)?.iter().map(|der| der.to_vec()).collect()))
}

/// kube's, but for the client certificate. rustls would refuse one of X.509 version 1, as `openssl x509 -req`
/// makes them, although it only has to pass it on.
pub(super) fn client_config(config: &Config) -> Result<ClientConfig, Error> {
    let mut config = config.clone();
    let user = &mut config.auth_info;
    let chain =
        read(CERTIFICATE, user.client_certificate_data.take().as_deref(), user.client_certificate.take().as_deref())?;
    let key_data = user.client_key_data.take();
    let key = read(KEY, key_data.as_ref().map(ExposeSecret::expose_secret), user.client_key.take().as_deref())?;
    let mut tls = config.rustls_client_config().map_err(Error::configuration)?;
    let Some(chain) = chain else { return Ok(tls) };

    let key = key.ok_or_else(|| unusable(CERTIFICATE, "the user has no client-key"))?;
    let key = PrivateKeyDer::from_pem_slice(&key).map_err(|_| unusable(KEY, "it holds no unencrypted key in PEM"))?;
    let key = tls
        .crypto_provider()
        .key_provider
        .load_private_key(key)
        .map_err(|_| unusable(KEY, "usher takes RSA of 2048 to 4096 bits, ECDSA on P-256 or P-384, and Ed25519"))?;
    let identity = CertifiedKey::new(certificates(CERTIFICATE, &chain)?, key);
    if identity.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
        return Err(unusable(KEY, "it does not belong to the client-certificate"));
    }
    tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
    Ok(tls)
}

/// A field that is given in base64 or as a file.
fn read(field: &str, data: Option<&str>, file: Option<&str>) -> Result<Option<Vec<u8>>, Error> {
    match (data.filter(|data| !data.is_empty()), file.filter(|file| !file.is_empty())) {
        // Go's decoder passes over line ends.
        (Some(data), _) => match BASE64_STANDARD.decode(data.replace(['\r', '\n'], "")) {
            Ok(pem) => Ok(Some(pem)),
            Err(_) => Err(unusable(field, "its data is not base64")),
        },
        (None, Some(file)) => {
            std::fs::read(file).map(Some).map_err(|cause| unusable(field, format!("{file}: {cause}")))
        }
        (None, None) => Ok(None),
    }
}

fn certificates(field: &str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Error> {
    let all = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
    all.ok().filter(|all| !all.is_empty()).ok_or_else(|| unusable(field, "it holds no certificate in PEM"))
}

fn unusable(field: &str, cause: impl Display) -> Error {
    Error::Configuration(format!("the kubeconfig's {field} cannot be used: {cause}"))
}
