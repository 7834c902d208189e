//! `usher serve`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use tokio::signal::unix::{SignalKind, signal};
use usher_runtime::{Limits, Options};
use usher_webhook::{BundleSource, Keeper, Metrics, ModuleJudge, Server, Settings, TlsFiles};

use crate::exit::Exit;
use crate::input::{self, Gitignore, Purpose, Severity};
use crate::session::{Session, SharedFlags, live};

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
    let Session { runtime, namespace, options, .. } = Session::with_files(shared, limits)?;
    let settings = Settings {
        listen: arguments.listen,
        tls: TlsFiles { certificate: arguments.tls_cert, key: arguments.tls_key, client_ca: arguments.client_ca },
        audit: arguments.audit,
        most_reviews: arguments.max_reviews,
        shutdown_delay: Duration::from_secs(arguments.shutdown_delay),
        excluded_namespaces: arguments.excluded_namespace,
    };
    live::executor()?.block_on(async {
        let keeper = Keeper { runtime: Arc::new(runtime), metrics: Arc::new(Metrics::default()) };
        let cluster = if shared.live { Some(live::connect(shared).await?) } else { None };
        let [terminate, interrupt] = [SignalKind::terminate(), SignalKind::interrupt()]
            .map(|kind| signal(kind).context("cannot wait for signals"));
        let (mut terminate, mut interrupt) = (terminate?, interrupt?);
        let judge = ModuleJudge {
            runtime: keeper.runtime.clone(),
            cluster: cluster.clone(),
            options: Options { explain: false, ..options },
        };
        let server = Server::bind(settings, judge, keeper.metrics.clone()).await?;
        if !shared.bundle.is_empty() && !shared.bundle.iter().any(|path| input::is_standard_input(path)) {
            keeper.clone().follow_bundle(bundle, fingerprint, namespace);
        }
        match &cluster {
            Some(cluster) => keeper.follow_cluster(cluster),
            None => keeper.become_ready(),
        }
        let stop = async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        };
        server.run(stop).await;
        Ok(Exit::Done)
    })
}

struct BundleFiles(Vec<PathBuf>);

impl BundleSource for BundleFiles {
    /// By the contents, which a swapped symbolic link or a restored time stamp cannot hide.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for path in &self.0 {
            let files = if path.is_dir() {
                input::files_under(path, Gitignore::Disregard).flatten().collect()
            } else {
                vec![path.clone()]
            };
            files.iter().for_each(|file| (file, std::fs::read(file).ok()).hash(&mut hasher));
        }
        hasher.finish()
    }

    fn read(&self) -> Result<Vec<(String, Vec<u8>)>, Vec<String>> {
        let inputs = input::read(&self.0, Purpose::Bundle);
        let errors = inputs.problems.iter().filter(|problem| problem.severity == Severity::Error);
        let places: Vec<_> = errors.map(|problem| format!("{}:{}", problem.file, problem.line.unwrap_or(1))).collect();
        let objects: Vec<_> = inputs
            .objects()
            .map(|object| (format!("{}:{}", object.input.name, object.line), object.json.clone().into_bytes()))
            .collect();
        match (places.is_empty(), objects.is_empty()) {
            (false, _) => Err(places),
            (true, true) => Err(vec!["it holds no objects".into()]),
            (true, false) => Ok(objects),
        }
    }
}
