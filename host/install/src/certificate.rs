//! The serving certificate.

use std::collections::BTreeMap;
use std::time::SystemTime;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};

use crate::metadata::{NAME, namespaced};

/// The Secret that the pods mount, unless they make their own certificate.
pub(crate) const TLS_SECRET: &str = "usher-tls";

/// The Secret in which the replicas share the certificate that they make.
pub const CERTIFICATE_SECRET: &str = "usher-certificate";

pub(crate) const CA_NAME: &str = "usher-ca";
pub(crate) const CA_KEY: &str = "ca.crt";

/// Who provides the serving certificate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Certificate {
    /// The server makes and renews it. It needs [`Registrar::Server`](crate::Registrar::Server).
    SelfManaged,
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
pub fn dns_name(namespace: &str) -> String {
    format!("{NAME}.{namespace}.svc")
}

/// When a certificate is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Validity {
    /// The first moment.
    pub not_before: SystemTime,
    /// The last moment.
    pub not_after: SystemTime,
}

/// The contents of a TLS Secret.
#[derive(Clone, PartialEq, Eq)]
pub struct KeyPairPem {
    /// The authorities that a client should trust.
    pub ca: String,
    /// The serving certificate.
    pub certificate: String,
    /// Its private key.
    pub key: String,
}

impl KeyPairPem {
    /// A certificate under a new authority, whose key is thrown away. Without a validity neither expires.
    pub fn generate(dns_name: String, validity: Option<Validity>) -> Result<Self, rcgen::Error> {
        let mut ca = CertificateParams::default();
        ca.distinguished_name.push(DnType::CommonName, CA_NAME);
        ca.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        ca.key_usages = vec![KeyUsagePurpose::KeyCertSign];

        let mut serving = CertificateParams::new([dns_name])?;
        serving.distinguished_name.push(DnType::CommonName, NAME);
        serving.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        // It tells a client which of several authorities of one name to try.
        serving.use_authority_key_identifier_extension = true;

        if let Some(Validity { not_before, not_after }) = validity {
            for parameters in [&mut ca, &mut serving] {
                parameters.not_before = not_before.into();
                parameters.not_after = not_after.into();
            }
        }
        let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate()?)?;
        let key = KeyPair::generate()?;
        Ok(Self { ca: ca.pem(), certificate: serving.signed_by(&key, &ca)?.pem(), key: key.serialize_pem() })
    }

    /// What a Secret holds, if it holds all three.
    pub fn in_secret(secret: &Secret) -> Option<Self> {
        let text = |key: &str| String::from_utf8(secret.data.as_ref()?.get(key)?.0.clone()).ok();
        Some(Self { ca: text(CA_KEY)?, certificate: text("tls.crt")?, key: text("tls.key")? })
    }

    /// As the `data` of a Secret.
    pub fn secret_data(&self) -> BTreeMap<String, ByteString> {
        [(CA_KEY, &self.ca), ("tls.crt", &self.certificate), ("tls.key", &self.key)]
            .map(|(name, pem)| (name.into(), ByteString(pem.clone().into_bytes())))
            .into()
    }

    pub(crate) fn secret(&self, namespace: &str) -> Secret {
        Secret {
            metadata: namespaced(namespace, TLS_SECRET),
            type_: Some("kubernetes.io/tls".into()),
            data: Some(self.secret_data()),
            ..Default::default()
        }
    }
}

/// Installing it spares usher the right to create Secrets. Its type is Opaque, since a TLS Secret cannot be empty.
pub(crate) fn empty_secret(namespace: &str) -> Secret {
    Secret { metadata: namespaced(namespace, CERTIFICATE_SECRET), ..Default::default() }
}

/// Hands the user's authority to a server that keeps the registration.
pub(crate) fn ca_config_map(namespace: &str, pem: &[u8]) -> ConfigMap {
    ConfigMap {
        metadata: namespaced(namespace, CA_NAME),
        data: Some(BTreeMap::from([(CA_KEY.into(), String::from_utf8_lossy(pem).into())])),
        ..Default::default()
    }
}
