//! Which authorities the webhooks' `caBundle` lists.
//!
//! A replica adds its own at once, and is slow to remove any other. So replicas with different certificates
//! can serve side by side, as they do during an upgrade or a renewal.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use x509_parser::parse_x509_certificate;

/// Longer than a rollout takes, even one that is stuck until someone looks.
const KEEP_OTHERS: Duration = Duration::from_secs(24 * 3600);

/// An authority's certificate, as DER.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Authority(pub(super) Vec<u8>);

pub(super) type Authorities = BTreeSet<Authority>;

impl Authority {
    /// In their order. Like the API server, it passes over what is no certificate.
    pub(super) fn all_in(pem: &[u8]) -> impl Iterator<Item = Self> {
        let certificates = CertificateDer::pem_slice_iter(pem).map_while(Result::ok);
        certificates.filter(|der| parse_x509_certificate(der).is_ok()).map(|der| Self(der.to_vec()))
    }

    pub(super) fn pem(&self) -> String {
        let lines: Vec<_> = self.0.chunks(48).map(|bytes| BASE64_STANDARD.encode(bytes)).collect();
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
    }

    fn has_expired(&self, now: SystemTime) -> bool {
        parse_x509_certificate(&self.0)
            .is_ok_and(|(_, certificate)| certificate.validity().not_after.to_datetime() < now)
    }
}

/// Remembers since when each authority that is not this replica's has been listed.
#[derive(Default)]
pub(super) struct CaBundle {
    others: BTreeMap<Authority, SystemTime>,
}

impl CaBundle {
    pub(super) fn wanted(&mut self, own: &Authorities, listed: &Authorities, now: SystemTime) -> Authorities {
        let kept = listed.difference(own).filter_map(|other| {
            let since = self.others.get(other).copied().unwrap_or(now);
            (!other.has_expired(now) && now < since + KEEP_OTHERS).then(|| (other.clone(), since))
        });
        self.others = kept.collect();
        own.iter().chain(self.others.keys()).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use usher_install::{KeyPairPem, Validity};

    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    fn authority(validity: Option<Validity>) -> Authorities {
        Authority::all_in(KeyPairPem::generate("usher".into(), validity).unwrap().ca.as_bytes()).collect()
    }

    #[test]
    fn another_authority_stays_for_a_day_or_until_it_expires() {
        let now = SystemTime::now();
        let [own, endless] = [authority(None), authority(None)];
        let short = authority(Some(Validity { not_before: now, not_after: now + HOUR }));
        let mut bundle = CaBundle::default();
        let listed = bundle.wanted(&own, &(&endless | &short), now);
        assert_eq!(listed, &own | &(&endless | &short));
        let listed = bundle.wanted(&own, &listed, now + 2 * HOUR);
        assert_eq!(listed, &own | &endless);
        assert_eq!(bundle.wanted(&own, &listed, now + 25 * HOUR), own);
    }
}
