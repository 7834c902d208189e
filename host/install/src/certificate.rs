//! The serving certificate.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};

use crate::metadata::{NAME, namespaced};

/// The Secret that the pods mount, whoever fills it.
pub(crate) const TLS_SECRET: &str = "usher-tls";

pub(crate) const CA_NAME: &str = "usher-ca";

/// Who provides the serving certificate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Certificate {
    /// A new authority and certificate, made now.
    Generated,
    /// cert-manager issues and renews it.
    CertManager,
    /// The user.
    Provided {
        /// The authority as PEM, unless the API server trusts it anyway.
        ca: Option<Vec<u8>>,
    },
}

/// The name under which the API server calls usher's Service.
pub(crate) fn dns_name(namespace: &str) -> String {
    format!("{NAME}.{namespace}.svc")
}

/// The contents of a TLS Secret, as PEM.
pub(crate) struct GeneratedCertificate {
    pub(crate) ca: String,
    certificate: String,
    key: String,
}

impl GeneratedCertificate {
    /// Neither certificate expires, and the authority's key is thrown away.
    pub(crate) fn new(dns_name: String) -> Result<Self, rcgen::Error> {
        let mut ca = CertificateParams::default();
        ca.distinguished_name.push(DnType::CommonName, CA_NAME);
        ca.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        ca.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate()?)?;

        let mut serving = CertificateParams::new([dns_name])?;
        serving.distinguished_name.push(DnType::CommonName, NAME);
        serving.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let key = KeyPair::generate()?;
        Ok(Self { ca: ca.pem(), certificate: serving.signed_by(&key, &ca)?.pem(), key: key.serialize_pem() })
    }

    pub(crate) fn secret(&self, namespace: &str) -> Secret {
        let data = [("ca.crt", &self.ca), ("tls.crt", &self.certificate), ("tls.key", &self.key)]
            .map(|(name, pem)| (name.into(), ByteString(pem.clone().into_bytes())));
        Secret {
            metadata: namespaced(namespace, TLS_SECRET),
            type_: Some("kubernetes.io/tls".into()),
            data: Some(BTreeMap::from(data)),
            ..Default::default()
        }
    }
}
