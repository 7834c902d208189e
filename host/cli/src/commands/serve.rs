//! `usher serve`.

mod bundle_files;

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use tokio::signal::unix::{SignalKind, signal};
use usher_runtime::requirements::{Host, HostSetup, Purpose};
use usher_runtime::{Limits, Options};
use usher_webhook::{
    Bundle, DEFAULT_MAX_CONNECTIONS, Metrics, ModuleJudge, Reloader, Server, Settings, StatusSettings, TlsFiles,
    Watches,
};

use self::bundle_files::BundleFiles;
use crate::exit::Exit;
use crate::session::registration::{self, RegistrationFlags};
use crate::session::{self, Session, SharedFlags, live, version};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Host and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8443")]
    listen: String,
    /// The certificate chain, as PEM. It is reloaded when it changes
    #[arg(long, value_name = "FILE", requires = "tls_key", required_unless_present = "register")]
    tls_cert: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Take reviews only from clients with a certificate from this CA
    #[arg(long, value_name = "FILE")]
    client_ca: Option<PathBuf>,
    /// Patch pods, but warn instead of denying
    #[arg(long)]
    audit: bool,
    /// Change nothing: only report what would be patched or denied
    #[arg(long, conflicts_with = "audit")]
    report_only: bool,
    /// Beyond this many connections, close the one that was used least recently
    #[arg(long, value_name = "COUNT", default_value_t = DEFAULT_MAX_CONNECTIONS)]
    max_connections: usize,
    /// Turn unready while a watch has been failing for longer than this. 0 turns the limit off
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    max_staleness: u64,
    /// Turn away reviews beyond this many at once
    #[arg(long, value_name = "COUNT", default_value_t = 256)]
    max_reviews: usize,
    /// The memory of each instance of the module
    #[arg(long, value_name = "MIB", default_value_t = 256)]
    max_memory: u16,
    /// Go on accepting for this long after SIGTERM, while load balancers catch up
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    shutdown_delay: u64,
    /// A namespace that the webhooks exclude (repeatable). usher warns about presets in it
    #[arg(long, value_name = "NAME")]
    excluded_namespace: Vec<String>,
    #[command(flatten)]
    registration: RegistrationFlags,
}

pub(crate) fn run(arguments: Arguments, shared: &SharedFlags) -> Result<Exit> {
    ensure!(arguments.max_reviews > 0, "--max-reviews 0 would turn every review away; give 1 or more");
    ensure!(arguments.max_connections > 0, "--max-connections 0 would close every connection; give 1 or more");
    ensure!(
        arguments.tls_cert.is_none() || !arguments.registration.lacks_authority(),
        "--register with --tls-cert needs --register-ca"
    );
    let bundle = BundleFiles { paths: shared.bundle.clone(), kubernetes_version: shared.kubernetes_version.clone() };
    // Taken first, so that a change during the load is seen as one.
    let fingerprint = bundle.fingerprint();
    let limits = Limits { memory: usize::from(arguments.max_memory) << 20, ..Limits::default() };
    let mut session = Session::new(session::runtime(shared, limits)?, shared);
    session
        .runtime
        .warm(1)
        .with_context(|| format!("the module cannot start with --max-memory {}", arguments.max_memory))?;
    let excluded_namespaces = arguments.excluded_namespace;
    let watches = shared.live.then(|| Watches::required_by(&session.runtime, &excluded_namespaces)).transpose()?;
    session.load_flags(shared)?;
    ensure_knows_enough(&session, shared)?;
    let Session { runtime, namespace, options, .. } = session;
    let mode = registration::mode(arguments.audit, arguments.report_only);
    let registration = arguments.registration.settings(mode, &excluded_namespaces);
    let [certificate, key] = [arguments.tls_cert, arguments.tls_key]
        .map(|file| file.unwrap_or_else(|| usher_install::CERTIFICATE_SECRET.into()));
    let settings = Settings {
        listen: arguments.listen,
        tls: TlsFiles { certificate, key, client_ca: arguments.client_ca },
        audit: arguments.audit,
        most_reviews: arguments.max_reviews,
        shutdown_delay: Duration::from_secs(arguments.shutdown_delay),
        excluded_namespaces: excluded_namespaces.clone(),
    };
    live::executor()?.block_on(async {
        let cluster = if shared.live {
            Some(live::connect(shared).await?.with_lookups(runtime.reads(Purpose::Lookup)?))
        } else {
            None
        };
        let mut stop = pin!(stop_signal().context("cannot wait for signals")?);
        let (runtime, metrics) = (Arc::new(runtime), Arc::new(Metrics::default()));
        let max_staleness = (arguments.max_staleness > 0).then(|| Duration::from_secs(arguments.max_staleness));
        let reloader = Reloader::new(runtime.clone(), metrics.clone()).with_max_staleness(max_staleness);
        let mut keeper = None;
        if let Some(cluster) = &cluster {
            version::follow(cluster.clone(), runtime.clone()).await;
            keeper = registration
                .map(|settings| settings.start(cluster, runtime.clone(), metrics.clone(), reloader.changes()))
                .transpose()?;
        }
        if let Some(keeper) = &mut keeper {
            tokio::select! {
            () = keeper.wait_until_trusted() => {}
            () = &mut stop => return Ok(Exit::Done),
            }
        }
        let judge = ModuleJudge { runtime, cluster: cluster.clone(), options: Options { explain: false, ..options } };
        let mut server = match keeper.as_ref().and_then(|keeper| keeper.key_pair()) {
            Some(key_pair) => Server::bind_with(settings, key_pair, judge, metrics).await?,
            None => Server::bind(settings, judge, metrics).await?,
        };
        server.set_max_connections(arguments.max_connections);
        if arguments.report_only {
            server.set_report_only();
        }
        if shared.now.is_none() {
            reloader.follow_clock();
        }
        if bundle.can_be_read_again() {
            reloader.follow_bundle(bundle, fingerprint, namespace);
        }
        match cluster.zip(watches) {
            Some((cluster, watches)) => {
                reloader.follow_cluster(&cluster, &watches);
                reloader.report_status(&cluster, StatusSettings { mode, excluded_namespaces })?;
            }
            None => reloader.become_ready(),
        }
        server.run(stop).await;
        Ok(Exit::Done)
    })
}

/// A server that cannot check a rule refuses the request, and would do so for every pod.
fn ensure_knows_enough(session: &Session, shared: &SharedFlags) -> Result<()> {
    if shared.bundle.is_empty() || shared.live || shared.complete || !shared.cluster.is_empty() {
        return Ok(());
    }
    let reason = match session
        .runtime
        .admission_requirements(&HostSetup { host: Host::Webhook, excluded_namespaces: Vec::new() })
    {
        Ok(requirements) => requirements.needs_cluster,
        Err(usher_runtime::Error::Failed(failure)) => Some(failure.message),
        Err(error) => return Err(error.into()),
    };
    reason.map_or(Ok(()), |reason| bail!("the bundle needs the cluster: {reason}; add --live, --cluster or --complete"))
}

/// Ends at SIGTERM or SIGINT, also at one that comes before it is first polled.
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
