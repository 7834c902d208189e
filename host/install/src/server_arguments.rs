//! The command line of the Deployment's `usher serve`.

use crate::certificate::CA_KEY;
use crate::{Certificate, Installation, Mode, Registrar};

/// Each volume is mounted below it, under the volume's name.
pub(crate) const MOUNT_ROOT: &str = "/etc/usher";
pub(crate) const TLS_VOLUME: &str = "tls";
pub(crate) const CA_VOLUME: &str = "ca";
pub(crate) const BUNDLE_VOLUME: &str = "bundle";

pub(crate) fn arguments(installation: &Installation) -> Vec<String> {
    let mut arguments = vec![
        "serve".into(),
        "--live".into(),
        "--shutdown-delay=5".into(),
        format!("--listen=0.0.0.0:{}", installation.port),
    ];
    if !matches!(installation.certificate, Certificate::SelfManaged) {
        arguments.push(format!("--tls-cert={MOUNT_ROOT}/{TLS_VOLUME}/tls.crt"));
        arguments.push(format!("--tls-key={MOUNT_ROOT}/{TLS_VOLUME}/tls.key"));
    }
    if installation.registrar == Registrar::Server {
        arguments.push(format!("--register={}", installation.namespace));
        let volume = volume_with_ca(&installation.certificate);
        arguments.extend(volume.map(|volume| format!("--register-ca={MOUNT_ROOT}/{volume}/{CA_KEY}")));
        let policy = installation.failure_policy;
        arguments.extend(policy.map(|policy| format!("--failure-policy={}", policy.as_str())));
    }
    for namespace in &installation.excluded_namespaces {
        arguments.push(format!("--excluded-namespace={namespace}"));
    }
    match installation.mode {
        Mode::Enforce => {}
        Mode::Audit => arguments.push("--audit".into()),
        Mode::ReportOnly => arguments.push("--report-only".into()),
    }
    if let Some(bundle) = &installation.bundle {
        arguments.push(format!("--bundle={MOUNT_ROOT}/{BUNDLE_VOLUME}"));
        arguments.push(format!("--namespace={}", bundle.default_namespace));
    }
    arguments
}

fn volume_with_ca(certificate: &Certificate) -> Option<&'static str> {
    match certificate {
        Certificate::SelfManaged | Certificate::Provided { ca: None } => None,
        Certificate::Generated | Certificate::CertManager => Some(TLS_VOLUME),
        Certificate::Provided { ca: Some(_) } => Some(CA_VOLUME),
    }
}
