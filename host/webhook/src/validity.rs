//! When a serving certificate can be used.

use jiff::Timestamp;
use rustls::pki_types::CertificateDer;
use x509_parser::time::ASN1Time;

/// The times between which clients take a certificate.
#[derive(Clone, Copy)]
pub(crate) struct Validity {
    pub(crate) not_before: Timestamp,
    pub(crate) not_after: Timestamp,
}

impl Validity {
    /// Of the server's own certificate, the first of its chain. A client may have its own path to a root.
    pub(crate) fn of(certificate: &CertificateDer<'_>) -> Option<Self> {
        let (_rest, parsed) = x509_parser::parse_x509_certificate(certificate).ok()?;
        // The year 9999 stands for "no end", and its last day is beyond what a Timestamp holds.
        let time = |time: ASN1Time| Timestamp::from_second(time.timestamp()).unwrap_or(Timestamp::MAX);
        Some(Self { not_before: time(parsed.validity().not_before), not_after: time(parsed.validity().not_after) })
    }

    pub(crate) fn has_begun(self) -> bool {
        self.not_before <= Timestamp::now()
    }

    pub(crate) fn has_ended(self) -> bool {
        self.not_after < Timestamp::now()
    }
}
