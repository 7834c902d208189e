//! The flags that tell `usher serve` to keep its own registration, and what it shares with `usher manifests`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use usher_install::{FailurePolicy, Mode};
use usher_webhook::{CertificateSource, SelfRegistration};

const DAY: u64 = 24 * 3600;

#[derive(Args)]
#[command(next_help_heading = "Managing the webhook configurations")]
pub(crate) struct RegistrationFlags {
    /// Manage the webhook configurations, for a server behind the Service `usher` in this namespace. Without
    /// --tls-cert, also make and renew the certificate
    #[arg(long, value_name = "NAMESPACE", requires = "live", value_parser = namespace_name)]
    register: Option<String>,
    /// The CA certificate that signed --tls-cert, as PEM. It is read again when it changes
    #[arg(long, value_name = "FILE", requires_all = ["register", "tls_cert"])]
    register_ca: Option<PathBuf>,
    /// How long a certificate that usher makes is valid. It is renewed halfway [default: 90 days]
    #[arg(long, value_name = "SECONDS", requires = "register", conflicts_with = "tls_cert")]
    #[arg(value_parser = clap::value_parser!(u64).range(10..=3650 * DAY))]
    certificate_lifetime: Option<u64>,
    /// Refuse or admit requests while usher is down [default for pods: `fail`]
    #[arg(long, value_name = "POLICY", ignore_case = true, requires = "register")]
    failure_policy: Option<OnFailure>,
}

impl RegistrationFlags {
    /// Whether it registers a certificate from files, and is not told who signed it.
    pub(crate) fn lacks_authority(&self) -> bool {
        self.register.is_some() && self.register_ca.is_none()
    }

    pub(crate) fn settings(self, mode: Mode, excluded_namespaces: &[String]) -> Option<SelfRegistration> {
        let lifetime = Duration::from_secs(self.certificate_lifetime.unwrap_or(90 * DAY));
        let certificate =
            self.register_ca.map_or(CertificateSource::SelfManaged { lifetime }, |ca| CertificateSource::Files { ca });
        let mut settings = SelfRegistration::new(self.register?, certificate);
        settings.failure_policy = self.failure_policy.map(FailurePolicy::from);
        settings.mode = mode;
        settings.excluded_namespaces = excluded_namespaces.into();
        Some(settings)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum OnFailure {
    Fail,
    Ignore,
}

impl From<OnFailure> for FailurePolicy {
    fn from(policy: OnFailure) -> Self {
        match policy {
            OnFailure::Fail => Self::Fail,
            OnFailure::Ignore => Self::Ignore,
        }
    }
}

/// As `ValidateNamespaceName`.
pub(crate) fn namespace_name(name: &str) -> Result<String, &'static str> {
    let is_label = (1..=63).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && name.trim_matches('-') == name;
    is_label.then(|| name.into()).ok_or("a namespace's name has 1 to 63 lowercase letters, digits and inner hyphens")
}

/// From the flags `--audit` and `--report-only`.
pub(crate) fn mode(audit: bool, report_only: bool) -> Mode {
    match (audit, report_only) {
        (_, true) => Mode::ReportOnly,
        (true, _) => Mode::Audit,
        _ => Mode::Enforce,
    }
}
