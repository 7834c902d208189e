//! The serving certificate, and how the API server comes to trust it.

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use serde_json::{Value, json};

use super::{Certificate, Error, Installation, NAME, object};

pub(super) const SECRET: &str = "usher-tls";

pub(super) enum Trust {
    /// An authority's PEM, in base64.
    Bundle(String),
    /// cert-manager fills it in.
    Injected,
    /// The API server's own roots.
    System,
}

pub(super) fn objects(installation: &Installation) -> Result<(Vec<Value>, Trust), Error> {
    let (namespace, host) = (&installation.namespace, format!("{NAME}.{}.svc", installation.namespace));
    Ok(match &installation.certificate {
        Certificate::Provided(authority) => {
            (Vec::new(), authority.as_ref().map_or(Trust::System, |pem| Trust::Bundle(BASE64_STANDARD.encode(pem))))
        }
        Certificate::Generated => {
            let [authority, certificate, key] = generate(host)?.map(|pem| BASE64_STANDARD.encode(pem));
            let secret = json!({"type": "kubernetes.io/tls", "data": {"ca.crt": authority, "tls.crt": certificate, "tls.key": key}});
            (vec![object(["v1", "Secret"], namespace, SECRET, secret)], Trust::Bundle(authority))
        }
        Certificate::CertManager => {
            let resource =
                |kind, name, spec| object(["cert-manager.io/v1", kind], namespace, name, json!({"spec": spec}));
            // A long-lived authority, so that a renewal does not change what the API server trusts.
            let authority = json!({"isCA": true, "commonName": "usher-ca", "duration": "87600h", "secretName": "usher-ca", "issuerRef": {"name": "usher-root"}});
            let objects = vec![
                resource("Issuer", "usher-root", json!({"selfSigned": {}})),
                resource("Certificate", "usher-ca", authority),
                resource("Issuer", NAME, json!({"ca": {"secretName": "usher-ca"}})),
                resource(
                    "Certificate",
                    NAME,
                    json!({"dnsNames": [host], "secretName": SECRET, "issuerRef": {"name": NAME}}),
                ),
            ];
            (objects, Trust::Injected)
        }
    })
}

/// An authority, a certificate and its key. Neither expires, and the authority's key is thrown away.
fn generate(host: String) -> Result<[String; 3], rcgen::Error> {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "usher-ca");
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    let mut serving = CertificateParams::new([host])?;
    serving.distinguished_name.push(DnType::CommonName, NAME);
    serving.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    let key = KeyPair::generate()?;
    Ok([authority.pem(), serving.signed_by(&key, &authority)?.pem(), key.serialize_pem()])
}
