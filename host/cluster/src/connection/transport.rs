//! A kube client, stacked from kube's own layers.
//!
//! Its ready-made stack takes no other TLS configuration, gives a SOCKS5 proxy no password, and repeats a request
//! to a dead aggregated API for minutes.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Uri};
use hyper::rt::{Read, Write};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_timeout::TimeoutConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::retry::RetryPolicy;
use kube::client::{Body, ConfigExt};
use kube::{Client, Config};
use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use tower::retry::RetryLayer;
use tower::{BoxError, Service, ServiceBuilder, ServiceExt};

use super::tls;
use crate::Error;
use crate::error::root_cause;

/// As client-go's. Each waits as long as `Retry-After` says, or else briefly.
const RETRIES: u32 = 10;
const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub(super) fn client(config: &Config) -> Result<Client, Error> {
    let tls = tls::client_config(config)?;
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    let Some(proxy) = &config.proxy_url else { return over(tcp, tls, config, address(&config.cluster_url)) };

    let route = format!("{}, through the proxy {}", address(&config.cluster_url), address(proxy));
    let login = Login::in_url(proxy);
    if matches!(proxy.scheme_str(), Some("socks5" | "socks5h")) {
        let url = format!("socks5://{}:{}", proxy.host().unwrap_or_default(), proxy.port_u16().unwrap_or(1080));
        let mut socks = SocksV5::new(url.parse().map_err(Error::configuration)?, tcp);
        if let Some(Login { user, password }) = login {
            socks = socks.with_auth(user, password);
        }
        return over(socks, tls, config, route);
    }
    // As in Go, a proxy that speaks TLS is verified with the cluster's authority.
    let to_proxy = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http().enable_http1();
    let mut tunnel = Tunnel::new(proxy.clone(), to_proxy.wrap_connector(tcp));
    if let Some(login) = login {
        tunnel = tunnel.with_auth(login.basic()?);
    }
    over(tunnel, tls, config, route)
}

/// `route` says in an error where the connection was to go.
fn over<C>(connector: C, tls: ClientConfig, config: &Config, route: String) -> Result<Client, Error>
where
    C: Service<Uri> + Clone + Send + Sync + 'static,
    C::Response: Connection + Read + Write + Send + Unpin + 'static,
    C::Future: Send + 'static,
    C::Error: Into<BoxError>,
{
    let mut https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = &config.tls_server_name {
        let name =
            name.clone().try_into().map_err(|cause| Error::Configuration(format!("tls-server-name: {cause}")))?;
        https = https.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let mut connector = TimeoutConnector::new(https.enable_http1().wrap_connector(connector));
    connector.set_connect_timeout(config.connect_timeout);
    connector.set_write_timeout(config.write_timeout);
    let connector =
        connector.map_err(move |cause: BoxError| BoxError::from(format!("{route}: {}", root_cause(&*cause))));
    let mut http = hyper_util::client::legacy::Client::builder(TokioExecutor::new());
    let retry = RetryPolicy::new(SHORTEST_PAUSE, LONGEST_PAUSE, RETRIES, true).map_err(Error::configuration)?;
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(RetryLayer::new(retry))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer().map_err(Error::configuration)?)
        .map_err(BoxError::from)
        .service(http.pool_timer(TokioTimer::new()).build::<_, Body>(connector));
    Ok(Client::new(service, &config.default_namespace))
}

/// Without the password that the URL may hold.
fn address(url: &Uri) -> String {
    let authority = url.authority().map_or("", |authority| authority.as_str());
    authority.rsplit('@').next().unwrap_or_default().into()
}

pub(super) struct Login {
    pub(super) user: String,
    pub(super) password: String,
}

impl Login {
    fn in_url(url: &Uri) -> Option<Self> {
        let (login, _host) = url.authority()?.as_str().rsplit_once('@')?;
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Self { user: decode(user), password: decode(password) })
    }

    pub(super) fn basic(&self) -> Result<HeaderValue, Error> {
        let encoded = BASE64_STANDARD.encode(format!("{}:{}", self.user, self.password));
        HeaderValue::try_from(format!("Basic {encoded}")).map_err(Error::configuration)
    }
}
