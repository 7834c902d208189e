//! Accepts connections, and drains them at the end.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::ServerConfig;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tracing::{error, info};

use crate::connections::{Connections, Slot};
use crate::routes::{Client, Routes};
use crate::timeout_stream::{REQUEST_TIMEOUT, TimeoutStream};
use crate::{Judge, Metrics, TlsFiles, logging};

/// See [`Server::set_max_connections`].
pub const DEFAULT_MAX_CONNECTIONS: usize = 4096;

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
    /// Patch pods, but warn instead of denying.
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
    routes: Routes<J>,
    max_connections: usize,
}

impl<J: Judge> Server<J> {
    /// Reads the certificate and binds the address. Reviews are answered once [`Metrics::readiness`] is ready.
    ///
    /// Logs go to standard error as JSON lines, unless the program has set its own `tracing` subscriber.
    pub async fn bind(settings: Settings, judge: J, metrics: Arc<Metrics>) -> Result<Self, Error> {
        logging::init();
        let tls = settings.tls.clone().follow(metrics.clone())?;
        Self::listen(settings, tls, judge, metrics).await
    }

    /// As [`Server::bind`], with the certificate from [`RegistrationKeeper::key_pair`](crate::RegistrationKeeper::key_pair).
    pub async fn bind_with(
        settings: Settings,
        key_pair: watch::Receiver<Option<usher_install::KeyPairPem>>,
        judge: J,
        metrics: Arc<Metrics>,
    ) -> Result<Self, Error> {
        logging::init();
        let tls = settings.tls.clone().follow_pairs(key_pair, metrics.clone())?;
        Self::listen(settings, tls, judge, metrics).await
    }

    async fn listen(
        settings: Settings,
        tls: watch::Receiver<Arc<ServerConfig>>,
        judge: J,
        metrics: Arc<Metrics>,
    ) -> Result<Self, Error> {
        let listener =
            TcpListener::bind(&settings.listen).await.map_err(|cause| Error::Listen(settings.listen.clone(), cause))?;
        let routes = Routes::new(settings, judge, metrics);
        Ok(Self { listener, tls, routes, max_connections: DEFAULT_MAX_CONNECTIONS })
    }

    /// Makes it neither patch nor deny. What it would do is logged, counted and returned as a warning.
    pub fn set_report_only(&mut self) {
        self.routes.settings.audit = true;
        self.routes.is_report_only = true;
    }

    /// Beyond this many, each new connection closes the one that was used least recently.
    pub fn set_max_connections(&mut self, count: usize) {
        self.max_connections = count;
    }

    /// Where it listens, with the port filled in.
    pub fn address(&self) -> Option<SocketAddr> {
        self.listener.local_addr().ok()
    }

    /// Serves until `stop`, then answers every request that it has accepted.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let address = self.address().map(tracing::field::display);
        let Self { listener, tls, routes, max_connections } = self;
        info!(
            address,
            audit = routes.settings.audit && !routes.is_report_only,
            reportOnly = routes.is_report_only,
            "listening"
        );
        let (routes, is_closed) = (Arc::new(routes), watch::Sender::new(false));
        let acceptor = Acceptor { tls, routes, max_connections, connections: Arc::default(), is_closed };
        acceptor.accept_until(&listener, stop).await;
        info!("draining");
        acceptor.routes.start_draining();
        // Even with no delay, this takes in the connections that the kernel has queued.
        let delay = acceptor.routes.settings.shutdown_delay.max(Duration::from_millis(50));
        acceptor.accept_until(&listener, sleep(delay)).await;
        drop(listener);
        acceptor.is_closed.send_replace(true);
        let drained = timeout(GRACE_PERIOD + 2 * REQUEST_TIMEOUT, acceptor.is_closed.closed()).await;
        info!(drained = drained.is_ok(), "stopped");
    }
}

struct Acceptor<J> {
    tls: watch::Receiver<Arc<ServerConfig>>,
    routes: Arc<Routes<J>>,
    max_connections: usize,
    connections: Arc<Connections>,
    /// Whether the listener has closed. Each connection holds a receiver to its end.
    is_closed: watch::Sender<bool>,
}

impl<J: Judge> Acceptor<J> {
    async fn accept_until(&self, listener: &TcpListener, end: impl Future<Output = ()>) {
        let mut end = pin!(end);
        loop {
            let accepted = tokio::select! {
                () = &mut end => return,
                accepted = listener.accept() => accepted,
            };
            match accepted {
                Ok((stream, _)) => self.start(stream),
                // Most likely out of file descriptors, which is a limit on connections too.
                Err(cause) => {
                    error!(%cause, "cannot accept a connection");
                    self.make_room();
                    sleep(Duration::from_millis(10)).await;
                }
            }
        }
    }

    fn make_room(&self) {
        if self.connections.evict_least_recently_used() {
            self.routes.metrics.count_rejection("connections");
        }
    }

    fn start(&self, stream: TcpStream) {
        if self.connections.count() >= self.max_connections {
            self.make_room();
        }
        let (slot, mut is_closed) = (self.connections.add(), self.is_closed.subscribe());
        let (tls, routes) = (TlsAcceptor::from(self.tls.borrow().clone()), self.routes.clone());
        tokio::spawn(async move {
            tokio::select! {
                () = serve(stream, tls, &routes, &slot, &mut is_closed) => {}
                () = slot.evicted() => {}
            }
        });
    }
}

async fn serve<J: Judge>(
    stream: TcpStream,
    tls: TlsAcceptor,
    routes: &Routes<J>,
    slot: &Slot,
    is_closed: &mut watch::Receiver<bool>,
) {
    // It fails only on a socket that is gone, and then the handshake does too.
    let _ = stream.set_nodelay(true);
    let Ok(Ok(mut stream)) = timeout(REQUEST_TIMEOUT, tls.accept(stream)).await else {
        return routes.metrics.count_rejection("handshake");
    };
    let (_socket, session) = stream.get_ref();
    let client = if session.peer_certificates().is_some() { Client::Authenticated } else { Client::Anonymous };
    let was_turned_away = AtomicBool::new(false);
    let service = service_fn(|request| async {
        slot.mark_used();
        let response = routes.respond(request, client).await;
        was_turned_away.store(response.status().is_client_error(), Ordering::Relaxed);
        Ok::<_, Infallible>(response)
    });
    {
        let io = TokioIo::new(TimeoutStream::new(&mut stream));
        let mut serving = pin!(http1::Builder::new().writev(false).serve_connection(io, service));
        let grace_period = async {
            drop(is_closed.wait_for(|is_closed| *is_closed).await);
            sleep(GRACE_PERIOD).await;
        };
        // An error of the connection means that the peer went away.
        tokio::select! {
            _ = &mut serving => {}
            () = grace_period => {
                serving.as_mut().graceful_shutdown();
                let _ = serving.await;
            }
        }
    }
    // Closing under an upload resets the connection, and the peer would never read why it was turned away.
    if was_turned_away.load(Ordering::Relaxed) {
        let (mut socket, _session) = stream.into_inner();
        let _ = timeout(REQUEST_TIMEOUT, tokio::io::copy(&mut socket, &mut tokio::io::sink())).await;
    }
}
