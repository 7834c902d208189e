//! The serving certificate, which can be replaced under a running server.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::sync::watch;
use tracing::{error, info, warn};

use usher_install::KeyPairPem;

use crate::metrics::Reload;
use crate::validity::Validity;
use crate::{Error, Metrics};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Where the PEM files are.
#[derive(Clone, Debug)]
pub struct TlsFiles {
    /// The certificate chain.
    pub certificate: PathBuf,
    /// Its private key.
    pub key: PathBuf,
    /// If set, reviews are taken only from clients with a certificate that these authorities signed.
    pub client_ca: Option<PathBuf>,
}

#[derive(PartialEq)]
struct Pem {
    certificate: Vec<u8>,
    key: Vec<u8>,
    client_ca: Option<Vec<u8>>,
}

fn unusable(path: &Path, cause: impl ToString) -> Error {
    Error::Tls { path: path.into(), cause: cause.to_string() }
}

fn certificates(pem: &[u8], path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    let chain =
        CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().map_err(|cause| unusable(path, cause))?;
    if chain.is_empty() { Err(unusable(path, "it holds no PEM certificate")) } else { Ok(chain) }
}

impl TlsFiles {
    fn read(&self) -> Result<Pem, Error> {
        let read = |path: &PathBuf| std::fs::read(path).map_err(|cause| unusable(path, cause));
        Ok(Pem {
            certificate: read(&self.certificate)?,
            key: read(&self.key)?,
            client_ca: self.client_ca.as_ref().map(read).transpose()?,
        })
    }

    /// Fails if the certificate has expired.
    fn validity(&self, pem: &Pem) -> Result<Validity, Error> {
        let chain = certificates(&pem.certificate, &self.certificate)?;
        let validity = chain.first().and_then(Validity::of);
        let validity = validity.ok_or_else(|| unusable(&self.certificate, "its first certificate is malformed"))?;
        if validity.has_ended() {
            return Err(unusable(&self.certificate, format_args!("it expired at {}", validity.not_after)));
        }
        Ok(validity)
    }

    fn configure(&self, pem: &Pem) -> Result<Arc<ServerConfig>, Error> {
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but kube uses it too and it builds in seconds"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ServerConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
        let builder = builder.map_err(|cause| unusable(&self.certificate, cause))?;
        let builder = match self.client_ca.as_ref().zip(pem.client_ca.as_ref()) {
            None => builder.with_no_client_auth(),
            Some((path, pem)) => {
                let mut roots = RootCertStore::empty();
                let (_added, skipped) = roots.add_parsable_certificates(certificates(pem, path)?);
                if skipped > 0 {
                    warn!(file = %path.display(), skipped, "some client authorities are malformed, and are not trusted");
                }
                // The kubelet's probes have no certificate, so the routes ask for one and not the handshake.
                let verifier =
                    WebPkiClientVerifier::builder_with_provider(roots.into(), provider).allow_unauthenticated().build();
                builder.with_client_cert_verifier(verifier.map_err(|cause| unusable(path, cause))?)
            }
        };
        let key = PrivateKeyDer::from_pem_slice(&pem.key)
            .map_err(|_| unusable(&self.key, "it holds no whole PEM private key"))?;
        // This also refuses a key that is not the certificate's, as in a pair that is half replaced.
        let config = builder.with_single_cert(certificates(&pem.certificate, &self.certificate)?, key);
        let mut config = config.map_err(|cause| unusable(&self.certificate, cause))?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(config.into())
    }

    /// As [`TlsFiles::follow`], for a certificate that is not in files. Only `client_ca` is read, with each new pair.
    pub(crate) fn follow_pairs(
        self,
        mut pairs: watch::Receiver<Option<KeyPairPem>>,
        metrics: Arc<Metrics>,
    ) -> Result<watch::Receiver<Arc<ServerConfig>>, Error> {
        let load = move |pair: Option<KeyPairPem>| {
            let pair = pair.ok_or_else(|| unusable(&self.certificate, "there is no certificate yet"))?;
            let client_ca = self
                .client_ca
                .as_ref()
                .map(|path| std::fs::read(path).map_err(|cause| unusable(path, cause)))
                .transpose()?;
            let pem = Pem { certificate: pair.certificate.into(), key: pair.key.into(), client_ca };
            Ok::<_, Error>((self.configure(&pem)?, self.validity(&pem)?.not_after))
        };
        let mut served = pairs.borrow_and_update().clone();
        let (config, end) = load(served.clone())?;
        metrics.set_certificate_expiry(end);
        let (sender, receiver) = watch::channel(config);
        tokio::spawn(async move {
            while let Ok(pair) = pairs.wait_for(|pair| *pair != served).await.map(|pair| pair.clone()) {
                match load(pair.clone()) {
                    Ok((config, end)) => {
                        sender.send_replace(config);
                        metrics.set_certificate_expiry(end);
                        metrics.count_reload(Reload::Certificate);
                        info!("certificate reloaded");
                    }
                    Err(cause) => {
                        metrics.count_failed_reload(Reload::Certificate);
                        error!(%cause, "certificate not reloaded; the old one stays");
                    }
                }
                served = pair;
            }
        });
        Ok(receiver)
    }

    /// The current configuration. It follows the files for as long as the receiver lives.
    pub(crate) fn follow(self, metrics: Arc<Metrics>) -> Result<watch::Receiver<Arc<ServerConfig>>, Error> {
        let first = self.read()?;
        metrics.set_certificate_expiry(self.validity(&first)?.not_after);
        let (sender, receiver) = watch::channel(self.configure(&first)?);
        let mut seen = Ok(first);
        // Set while the files hold a certificate whose time has not come.
        let mut early = None;
        tokio::spawn(async move {
            while !sender.is_closed() {
                tokio::time::sleep(POLL_INTERVAL).await;
                let now = self.read().map_err(|error| error.to_string());
                if now == seen && !early.is_some_and(Validity::has_begun) {
                    continue;
                }
                early = None;
                let loaded = now.as_ref().map_err(String::clone).and_then(|pem| {
                    let validity = self.validity(pem).map_err(|error| error.to_string())?;
                    if !validity.has_begun() {
                        early = Some(validity);
                        return Err(format!("the new one is valid only from {}", validity.not_before));
                    }
                    sender.send_replace(self.configure(pem).map_err(|error| error.to_string())?);
                    Ok(validity)
                });
                match loaded {
                    Ok(validity) => {
                        metrics.set_certificate_expiry(validity.not_after);
                        metrics.count_reload(Reload::Certificate);
                        info!("certificate reloaded");
                    }
                    Err(cause) => {
                        metrics.count_failed_reload(Reload::Certificate);
                        error!(cause, "certificate not reloaded; the old one stays");
                    }
                }
                seen = now;
            }
        });
        Ok(receiver)
    }
}
