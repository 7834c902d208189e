//! `usher serve`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use tokio::signal::unix::{SignalKind, signal};
use usher_runtime::{Limits, Options, Origin, requirements};
use usher_webhook::{
    Bundle, BundleObject, Metrics, ModuleJudge, Reloader, Server, Settings, TlsFiles, UnreadableBundle, Watches,
};

use crate::exit::Exit;
use crate::input::{self, Gitignore, Purpose, Severity};
use crate::session::{self, Session, SharedFlags, live};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Host and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8443")]
    listen: String,
    /// The certificate chain, as PEM. It is reloaded when it changes
    #[arg(long, value_name = "FILE")]
    tls_cert: PathBuf,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE")]
    tls_key: PathBuf,
    /// Take reviews only from clients with a certificate from this authority
    #[arg(long, value_name = "FILE")]
    client_ca: Option<PathBuf>,
    /// Log and count denials, but allow
    #[arg(long)]
    audit: bool,
    /// Turn away reviews beyond this many at once
    #[arg(long, value_name = "COUNT", default_value_t = 256)]
    max_reviews: usize,
    /// The memory of each instance of the module
    #[arg(long, value_name = "MIB", default_value_t = 256)]
    max_memory: u16,
    /// Go on accepting for this long after SIGTERM, while load balancers catch up
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    shutdown_delay: u64,
    /// A namespace that the webhooks leave out, so that a preset in it draws a warning (repeatable)
    #[arg(long, value_name = "NAME")]
    excluded_namespace: Vec<String>,
}

pub(crate) fn run(arguments: Arguments, shared: &SharedFlags) -> Result<Exit> {
    let bundle = BundleFiles(shared.bundle.clone());
    // Taken first, so that a change during the load is seen as one.
    let fingerprint = bundle.fingerprint();
    let limits = Limits { memory: usize::from(arguments.max_memory) << 20, ..Limits::default() };
    let session = Session::new(session::runtime(shared, limits)?, shared);
    let watches =
        if shared.live { Some(Watches::required_by(&session.runtime, &arguments.excluded_namespace)?) } else { None };
    session.load_files(Origin::Bundle, &shared.bundle)?;
    session.load_files(Origin::Cluster, &shared.cluster)?;
    let Session { runtime, namespace, options, .. } = session;
    let settings = Settings {
        listen: arguments.listen,
        tls: TlsFiles { certificate: arguments.tls_cert, key: arguments.tls_key, client_ca: arguments.client_ca },
        audit: arguments.audit,
        most_reviews: arguments.max_reviews,
        shutdown_delay: Duration::from_secs(arguments.shutdown_delay),
        excluded_namespaces: arguments.excluded_namespace,
    };
    live::executor()?.block_on(async {
        let cluster = if shared.live {
            Some(live::connect(shared).await?.with_lookups(runtime.reads(requirements::Purpose::Lookup)?))
        } else {
            None
        };
        let stop = stop_signal().context("cannot wait for signals")?;
        let runtime = Arc::new(runtime);
        let metrics = Arc::new(Metrics::default());
        let judge = ModuleJudge {
            runtime: runtime.clone(),
            cluster: cluster.clone(),
            options: Options { explain: false, ..options },
        };
        let server = Server::bind(settings, judge, metrics.clone()).await?;
        let reloader = Reloader::new(runtime, metrics);
        if bundle.can_be_read_again() {
            reloader.follow_bundle(bundle, fingerprint, namespace);
        }
        match cluster.zip(watches) {
            Some((cluster, watches)) => reloader.follow_cluster(&cluster, &watches),
            None => reloader.become_ready(),
        }
        server.run(stop).await;
        Ok(Exit::Done)
    })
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

/// The paths of `--bundle`.
struct BundleFiles(Vec<PathBuf>);

impl BundleFiles {
    fn can_be_read_again(&self) -> bool {
        !self.0.is_empty() && !self.0.iter().any(|path| input::is_standard_input(path))
    }
}

impl Bundle for BundleFiles {
    /// By the contents, which a swapped symbolic link or a restored time stamp cannot hide. An error
    /// counts too: when it appears `read` has to report it, and when it goes the bundle has to load.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for path in &self.0 {
            if !path.is_dir() {
                hash_file(path, &mut hasher);
                continue;
            }
            for entry in input::files_under(path, Gitignore::Disregard) {
                match entry {
                    Ok(file) => hash_file(&file, &mut hasher),
                    Err(problem) => problem.message.hash(&mut hasher),
                }
            }
        }
        hasher.finish()
    }

    fn read(&self) -> Result<Vec<BundleObject>, UnreadableBundle> {
        let inputs = input::read(&self.0, Purpose::Bundle);
        let errors = inputs.problems.iter().filter(|problem| problem.severity == Severity::Error);
        let problems: Vec<_> =
            errors.map(|problem| format!("{}:{}", problem.file, problem.line.unwrap_or(1))).collect();
        if !problems.is_empty() {
            return Err(UnreadableBundle { problems });
        }
        let objects: Vec<_> = inputs
            .objects()
            .map(|object| BundleObject {
                location: format!("{}:{}", object.input.name, object.line),
                json: object.json.clone().into_bytes(),
            })
            .collect();
        if objects.is_empty() {
            return Err(UnreadableBundle { problems: vec!["it holds no objects".into()] });
        }
        Ok(objects)
    }
}

fn hash_file(path: &Path, hasher: &mut DefaultHasher) {
    path.hash(hasher);
    std::fs::read(path).map_err(|error| error.kind()).hash(hasher);
}
