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

use crate::metrics::Reload;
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

    /// The current configuration. It follows the files for as long as the receiver lives.
    pub(crate) fn follow(self, metrics: Arc<Metrics>) -> Result<watch::Receiver<Arc<ServerConfig>>, Error> {
        let first = self.read()?;
        let (sender, receiver) = watch::channel(self.configure(&first)?);
        let mut seen = Ok(first);
        tokio::spawn(async move {
            while !sender.is_closed() {
                tokio::time::sleep(POLL_INTERVAL).await;
                let now = self.read().map_err(|error| error.to_string());
                if now == seen {
                    continue;
                }
                let config = match &now {
                    Ok(pem) => self.configure(pem).map_err(|error| error.to_string()),
                    Err(cause) => Err(cause.clone()),
                };
                match config {
                    Ok(config) => {
                        sender.send_replace(config);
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
