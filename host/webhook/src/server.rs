//! Accepts connections, and drains them at the end.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::ServerConfig;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tracing::{error, info};

use crate::routes::{Client, Routes};
use crate::timeout_stream::{REQUEST_TIMEOUT, TimeoutStream};
use crate::{Judge, Metrics, TlsFiles, logging};

const MAX_CONNECTIONS: u32 = 4096;

/// How long a connection may still start a request once the listener has closed.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

/// Why the server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The address cannot be bound.
    #[error("cannot listen on {0}")]
    Listen(String, #[source] std::io::Error),
    /// A PEM file is missing or wrong.
    #[error("cannot use {}: {cause}", path.display())]
    Tls {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// How to serve.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Host and port.
    pub listen: String,
    /// The certificate, and whom to take reviews from.
    pub tls: TlsFiles,
    /// Log and count denials, but allow.
    pub audit: bool,
    /// More reviews at once are turned away.
    pub most_reviews: usize,
    /// How long to go on accepting after the signal to stop, while load balancers catch up.
    pub shutdown_delay: Duration,
    /// Namespaces whose pods the webhooks are not registered for.
    pub excluded_namespaces: Vec<String>,
}

/// A bound HTTPS server.
pub struct Server<J> {
    listener: TcpListener,
    tls: watch::Receiver<Arc<ServerConfig>>,
    routes: Arc<Routes<J>>,
    connections: Arc<Semaphore>,
    is_closed: watch::Sender<bool>,
}

impl<J: Judge> Server<J> {
    /// Reads the certificate and binds the address. Reviews are answered once [`Metrics::readiness`] is ready.
    ///
    /// Logs go to standard error as JSON lines, unless the program has set its own `tracing` subscriber.
    pub async fn bind(settings: Settings, judge: J, metrics: Arc<Metrics>) -> Result<Self, Error> {
        logging::init();
        let tls = settings.tls.clone().follow(metrics.clone())?;
        let listener =
            TcpListener::bind(&settings.listen).await.map_err(|cause| Error::Listen(settings.listen.clone(), cause))?;
        let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
        Ok(Self {
            listener,
            tls,
            routes: Arc::new(Routes::new(settings, judge, metrics)),
            connections,
            is_closed: watch::Sender::new(false),
        })
    }

    /// Where it listens, with the port filled in.
    pub fn address(&self) -> Option<SocketAddr> {
        self.listener.local_addr().ok()
    }

    /// Serves until `stop`, then answers every request that it has accepted.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        info!(address = self.address().map(tracing::field::display), audit = self.routes.settings.audit, "listening");
        self.accept_until(stop).await;
        info!("draining");
        self.routes.start_draining();
        // Even with no delay, this takes in the connections that the kernel has queued.
        self.accept_until(sleep(self.routes.settings.shutdown_delay.max(Duration::from_millis(50)))).await;
        drop(self.listener);
        self.is_closed.send_replace(true);
        let drained = timeout(GRACE_PERIOD + 2 * REQUEST_TIMEOUT, self.connections.acquire_many(MAX_CONNECTIONS)).await;
        info!(drained = drained.is_ok(), "stopped");
    }

    async fn accept_until(&self, end: impl Future<Output = ()>) {
        let mut end = pin!(end);
        loop {
            let accepted = tokio::select! {
                () = &mut end => return,
                accepted = self.listener.accept() => accepted,
            };
            match (accepted, self.connections.clone().try_acquire_owned()) {
                (Ok((stream, _)), Ok(permit)) => drop(tokio::spawn(self.connection(stream, permit))),
                (Ok(_), Err(_)) => self.routes.metrics.count_rejection("connections"),
                // Most likely out of file descriptors, which only time cures.
                (Err(cause), _) => {
                    error!(%cause, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    fn connection(&self, stream: TcpStream, permit: OwnedSemaphorePermit) -> impl Future<Output = ()> + use<J> {
        let acceptor = TlsAcceptor::from(self.tls.borrow().clone());
        let routes = self.routes.clone();
        let mut is_closed = self.is_closed.subscribe();
        async move {
            let _permit = permit;
            // It fails only on a socket that is gone, and then the handshake does too.
            let _ = stream.set_nodelay(true);
            let Ok(Ok(stream)) = timeout(REQUEST_TIMEOUT, acceptor.accept(stream)).await else {
                return routes.metrics.count_rejection("handshake");
            };
            let (_socket, session) = stream.get_ref();
            let client = if session.peer_certificates().is_some() { Client::Authenticated } else { Client::Anonymous };
            let service = service_fn(|request| routes.respond(request, client));
            let mut serving = pin!(
                http1::Builder::new().writev(false).serve_connection(TokioIo::new(TimeoutStream::new(stream)), service)
            );
            let grace_period = async {
                drop(is_closed.wait_for(|is_closed| *is_closed).await);
                sleep(GRACE_PERIOD).await;
            };
            tokio::select! {
                _ = &mut serving => return,
                () = grace_period => serving.as_mut().graceful_shutdown(),
            }
            // An error here means that the peer went away.
            let _ = serving.await;
        }
    }
}
