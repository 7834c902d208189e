//! The serving certificate: making and renewing it, and serving a new one only once it is trusted.
//!
//! Each certificate has an authority of its own, whose key is thrown away. So a renewal renews both, and no
//! key that can sign is stored anywhere.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use k8s_openapi::api::core::v1::Secret;
use kube::api::{Patch, PatchParams};
use kube::{Api, Client};
use serde_json::json;
use tokio::sync::watch;
use tracing::info;
use usher_install::{CERTIFICATE_SECRET, KeyPairPem, Validity, dns_name};
use x509_parser::extensions::GeneralName;
use x509_parser::parse_x509_certificate;

use super::authorities::{Authorities, Authority};
use super::error::request;
use super::{CertificateSource, RegistrationError};

/// A certificate is valid from this long before it was made, for API servers whose clocks are behind.
const BACKDATING: Duration = Duration::from_secs(3600);

/// How long every API server gets to learn of a new authority, while the old certificate is still served.
const OVERLAP: Duration = Duration::from_secs(60);

/// The same for a starting replica, which is sent nothing until it is also ready.
const OVERLAP_AT_START: Duration = Duration::from_secs(2);

pub(super) enum Source {
    Secret { api: Box<Api<Secret>>, dns_name: String, lifetime: Duration },
    File(PathBuf),
}

pub(super) struct Certificate {
    pub(super) source: Source,
    /// Those of the latest certificate, and of the one before.
    pub(super) authorities: Authorities,
    latest: Option<KeyPairPem>,
    /// Since when the registration has listed all of `authorities`.
    listed_since: Option<Instant>,
    pub(super) served: watch::Sender<Option<KeyPairPem>>,
    pub(super) is_trusted: watch::Sender<bool>,
}

impl Certificate {
    pub(super) fn new(source: &CertificateSource, client: &Client, namespace: &str) -> Result<Self, RegistrationError> {
        let mut authorities = Authorities::new();
        let source = match source {
            CertificateSource::SelfManaged { lifetime } => Source::Secret {
                api: Box::new(Api::namespaced(client.clone(), namespace)),
                dns_name: dns_name(namespace),
                lifetime: *lifetime,
            },
            CertificateSource::Files { ca } => {
                authorities = read_authorities(ca)?;
                Source::File(ca.clone())
            }
        };
        let (served, is_trusted) = Default::default();
        Ok(Self { source, authorities, latest: None, listed_since: None, served, is_trusted })
    }

    /// Reads the latest certificate's authorities, after renewing it if that is due.
    pub(super) async fn refresh(&mut self) -> Result<(), RegistrationError> {
        let authorities = match &self.source {
            Source::File(path) => read_authorities(path)?,
            Source::Secret { api, dns_name, lifetime } => {
                let latest = self.latest.insert(read_or_renew(api, dns_name, *lifetime).await?);
                Authority::all_in(latest.ca.as_bytes()).collect()
            }
        };
        if self.authorities != authorities {
            (self.authorities, self.listed_since) = (authorities, None);
        }
        Ok(())
    }

    /// Takes the `caBundle` of each webhook, and serves the latest certificate once all have long listed it.
    pub(super) fn note_registration(&mut self, bundles: &[Authorities]) {
        if !self.is_listed_in(bundles) {
            self.listed_since = None;
            return;
        }
        let listed_for = self.listed_since.get_or_insert_with(Instant::now).elapsed();
        let overlap = self.within_lifetime(if *self.is_trusted.borrow() { OVERLAP } else { OVERLAP_AT_START });
        if bundles.is_empty() || listed_for >= overlap {
            self.served.send_replace(self.latest.clone());
            self.is_trusted.send_replace(true);
        }
    }

    pub(super) fn is_listed_in(&self, bundles: &[Authorities]) -> bool {
        !self.authorities.is_empty() && bundles.iter().all(|bundle| bundle.is_superset(&self.authorities))
    }

    /// A wait, cut short enough for several to fit between a renewal and the old certificate's end.
    pub(super) fn within_lifetime(&self, wait: Duration) -> Duration {
        match self.source {
            Source::Secret { lifetime, .. } => wait.min(lifetime / 16),
            Source::File(_) => wait,
        }
    }
}

fn read_authorities(path: &Path) -> Result<Authorities, RegistrationError> {
    let unusable = |cause: String| RegistrationError::Authorities { path: path.into(), cause };
    let pem = std::fs::read(path).map_err(|cause| unusable(cause.to_string()))?;
    let authorities: Authorities = Authority::all_in(&pem).collect();
    if authorities.is_empty() { Err(unusable("it holds no PEM certificate".into())) } else { Ok(authorities) }
}

async fn read_or_renew(api: &Api<Secret>, dns_name: &str, lifetime: Duration) -> Result<KeyPairPem, RegistrationError> {
    let secret = request("read the certificate's Secret", api.get(CERTIFICATE_SECRET)).await?;
    let (stored, now) = (KeyPairPem::in_secret(&secret), SystemTime::now());
    let is_fresh = |pair: &&KeyPairPem| renewal_time(pair, dns_name, lifetime).is_some_and(|time| now < time);
    if let Some(fresh) = stored.as_ref().filter(is_fresh) {
        return Ok(fresh.clone());
    }
    let validity = Validity { not_before: now - BACKDATING, not_after: now + lifetime };
    let mut renewed = KeyPairPem::generate(dns_name.into(), Some(validity))
        .map_err(|cause| RegistrationError::Certificate(cause.to_string()))?;
    // Replicas go on serving the last one for a while, and Prometheus too reads `ca.crt`.
    let last_authority = stored.and_then(|pair| Authority::all_in(pair.ca.as_bytes()).next());
    renewed.ca.extend(last_authority.as_ref().map(Authority::pem));
    let patch =
        json!({"metadata": {"resourceVersion": secret.metadata.resource_version}, "data": renewed.secret_data()});
    request("write the certificate's Secret", api.patch(CERTIFICATE_SECRET, &write_options(), &Patch::Merge(patch)))
        .await?;
    info!(lifetime_seconds = lifetime.as_secs(), "certificate issued");
    Ok(renewed)
}

pub(super) fn write_options() -> PatchParams {
    PatchParams { field_manager: Some(usher_install::NAME.into()), ..PatchParams::default() }
}

/// Halfway through its life, or through `lifetime` if that is shorter. `None` if it is of no use at all.
fn renewal_time(pair: &KeyPairPem, dns_name: &str, lifetime: Duration) -> Option<SystemTime> {
    let [leaf, ca] = [&pair.certificate, &pair.ca].map(|pem| Authority::all_in(pem.as_bytes()).next());
    let (leaf, ca) = (leaf?, ca?);
    let ((_, leaf), (_, ca)) = (parse_x509_certificate(&leaf.0).ok()?, parse_x509_certificate(&ca.0).ok()?);
    leaf.verify_signature(Some(ca.public_key())).ok()?;
    let key = rcgen::KeyPair::from_pem(&pair.key).ok()?;
    let is_usable = *leaf.public_key().subject_public_key.data == *key.public_key_raw()
        && leaf.subject_alternative_name().ok()??.value.general_names.contains(&GeneralName::DNSName(dns_name));
    let issued = SystemTime::from(leaf.validity().not_before.to_datetime()) + BACKDATING;
    let own_lifetime = SystemTime::from(leaf.validity().not_after.to_datetime()).duration_since(issued).ok()?;
    is_usable.then(|| issued + own_lifetime.min(lifetime) / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_secs(86_400);

    #[test]
    fn a_certificate_is_renewed_halfway_and_at_once_if_it_cannot_be_served() {
        let issued = SystemTime::UNIX_EPOCH + 20_000 * DAY;
        let validity = Validity { not_before: issued - BACKDATING, not_after: issued + 90 * DAY };
        let [pair, other] = [(); 2].map(|()| KeyPairPem::generate("usher.a.svc".into(), Some(validity)).unwrap());
        assert_eq!(renewal_time(&pair, "usher.a.svc", 365 * DAY), Some(issued + 45 * DAY));
        assert_eq!(renewal_time(&pair, "usher.a.svc", 2 * DAY), Some(issued + DAY));
        assert_eq!(renewal_time(&pair, "usher.b.svc", DAY), None);
        for broken in [
            KeyPairPem { key: other.key, ..pair.clone() },
            KeyPairPem { ca: other.ca, ..pair.clone() },
            KeyPairPem { certificate: "none".into(), ..pair },
        ] {
            assert_eq!(renewal_time(&broken, "usher.a.svc", DAY), None);
        }
    }
}
