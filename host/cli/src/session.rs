//! The component, loaded with the bundle and the cluster that the flags name.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use usher_runtime::{Error, Knowledge, Limits, Options, Origin, Outcome, Phase, Runtime, Verdict};

use crate::args::Shared;
use crate::input::{self, Inputs, Purpose};
use crate::output::text::Printer;
use crate::{embedded, output};

/// Room for Kubernetes' own limit of 150,000 pods, and for a slow machine.
pub(crate) const LIMITS: Limits = Limits { memory: 2 << 30, time: Duration::from_secs(20) };

pub(crate) struct Session {
    pub(crate) runtime: Runtime,
    pub(crate) namespace: String,
    pub(crate) options: Options,
}

impl Session {
    pub(crate) fn open(shared: &Shared) -> Result<Self> {
        let session = Self::new(Runtime::new(embedded::component(shared.module.as_deref())?, LIMITS), shared);
        session.load_files(Origin::Bundle, &shared.bundle)?;
        session.load_files(Origin::Cluster, &shared.cluster)?;
        Ok(session)
    }

    pub(crate) fn new(runtime: Runtime, shared: &Shared) -> Self {
        let knowledge = if shared.complete { Knowledge::Complete } else { Knowledge::Partial };
        Self {
            runtime,
            namespace: shared.namespace().into(),
            options: Options { knowledge, explain: shared.verbose, ..Options::default() },
        }
    }

    /// Prints what is wrong with the files, and fails if anything in them could not be loaded.
    pub(crate) fn load_files(&self, origin: Origin, paths: &[PathBuf]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let (purpose, what) =
            if origin == Origin::Bundle { (Purpose::Bundle, "bundle") } else { (Purpose::Cluster, "cluster") };
        let inputs = input::read(paths, purpose);
        let mut printer = Printer::stderr();
        printer.problems(&inputs.problems);
        let reports = self.runtime.load(origin, &self.namespace, inputs.json())?;
        let located: Vec<_> = if reports.is_empty() { Vec::new() } else { inputs.objects().collect() };
        for report in &reports {
            if let Some(object) = located.get(report.index as usize) {
                report.findings.iter().for_each(|finding| printer.finding(object, finding));
            }
        }
        printer.finish()?;
        if inputs.has_errors() || reports.iter().any(|report| report.refused()) {
            bail!("the {what} could not be loaded");
        }
        if origin == Origin::Bundle && inputs.objects().next().is_none() {
            bail!("the bundle holds no objects: {}", output::paths(paths));
        }
        Ok(())
    }

    /// Lets the classes, presets and namespaces among the manifests count, as they would once applied.
    pub(crate) fn learn_from(&self, inputs: &Inputs) -> Result<()> {
        // The module would pass over any other kind, but only after parsing it.
        const TELLING: [&str; 4] = ["PriorityClass", "PodPreset", "ClusterPodPreset", "Namespace"];
        let telling = inputs.objects().filter(|object| TELLING.contains(&&*object.kind) && !object.input.is_fragment);
        // One that is refused here is denied when its turn comes to be checked.
        self.runtime.load(
            Origin::Manifest,
            &self.namespace,
            telling.map(|object| object.json.clone().into_bytes()).collect(),
        )?;
        Ok(())
    }

    pub(crate) fn check(&self, object: &str, fragment: bool) -> Result<Verdict, Error> {
        self.decide(Options { fragment, ..self.options.clone() }, |options| {
            self.runtime.check(object.as_bytes(), &self.namespace, options)
        })
    }

    pub(crate) fn review(&self, request: &[u8], phase: Phase) -> Result<Verdict, Error> {
        self.decide(self.options.clone(), |options| self.runtime.review(request, phase, options))
    }

    fn decide(&self, options: Options, call: impl Fn(&Options) -> Result<Outcome, Error>) -> Result<Verdict, Error> {
        match call(&options)? {
            Outcome::Decided(verdict) => Ok(verdict),
            Outcome::Asks(_) => Err(Error::Trapped("it asked questions although it cannot be answered".into())),
        }
    }
}
