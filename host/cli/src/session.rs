//! The component, loaded with the bundle and the cluster that the flags name.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use usher_cluster::Extent;
use usher_manifest::Manifest;
use usher_runtime::{Error, Knowledge, Limits, LoadReport, Options, Origin, Outcome, Phase, Runtime, Verdict};

use crate::args::Shared;
use crate::input::{self, Inputs, Purpose};
use crate::live::Live;
use crate::output::json;
use crate::output::text::Printer;
use crate::{embedded, output};

/// Room for Kubernetes' own limit of 150,000 pods, and for a slow machine.
pub(crate) const LIMITS: Limits = Limits { memory: 2 << 30, time: Duration::from_secs(30) };

pub(crate) struct Session {
    pub(crate) runtime: Runtime,
    pub(crate) namespace: String,
    pub(crate) options: Options,
    /// Where questions go, if they are to be asked.
    live: Option<Live>,
}

impl Session {
    /// For judging single objects. With `--live`, what is not loaded is looked up.
    pub(crate) fn open(shared: &Shared) -> Result<Self> {
        let mut session = Self::with_files(shared, LIMITS)?;
        if shared.live {
            let live = Live::connect(shared)?;
            session.load_live(&live, Extent::Admission)?;
            session.live = Some(live);
        }
        Ok(session)
    }

    /// For jobs that need a picture of the cluster. With `--live` it is read now, and given too.
    pub(crate) fn with_snapshot(shared: &Shared, extent: Extent) -> Result<(Self, Inputs)> {
        let mut session = Self::with_files(shared, LIMITS)?;
        if !shared.live {
            return Ok((session, Inputs::default()));
        }
        let (objects, is_whole) = session.load_live(&Live::connect(shared)?, extent)?;
        if is_whole {
            session.options.knowledge = Knowledge::Complete;
        }
        Ok((session, objects))
    }

    pub(crate) fn with_files(shared: &Shared, limits: Limits) -> Result<Self> {
        let session = Self::new(Runtime::new(embedded::component(shared.module.as_deref())?, limits), shared);
        session.load_files(Origin::Bundle, &shared.bundle)?;
        session.load_files(Origin::Cluster, &shared.cluster)?;
        Ok(session)
    }

    pub(crate) fn new(runtime: Runtime, shared: &Shared) -> Self {
        let knowledge = if shared.complete { Knowledge::Complete } else { Knowledge::Partial };
        let options = Options { knowledge, explain: shared.verbose, ..Options::default() };
        Self { runtime, namespace: shared.namespace().into(), options, live: None }
    }

    /// Prints what is wrong with the files, and fails if anything in them could not be loaded.
    pub(crate) fn load_files(&self, origin: Origin, paths: &[PathBuf]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let (purpose, what) =
            if origin == Origin::Bundle { (Purpose::Bundle, "bundle") } else { (Purpose::Cluster, "cluster") };
        let inputs = input::read(paths, purpose);
        if self.load(origin, &inputs)?.iter().any(LoadReport::refused) || inputs.has_errors() {
            bail!("the {what} could not be loaded");
        }
        if origin == Origin::Bundle && inputs.objects().next().is_none() {
            bail!("the bundle holds no objects: {}", output::paths(paths));
        }
        Ok(())
    }

    /// An invalid object that got into the cluster is reported and left out, as the webhook does.
    fn load_live(&self, live: &Live, extent: Extent) -> Result<(Inputs, bool)> {
        let mut objects = Vec::new();
        let is_whole = live.read(extent, |json| objects.push(json))?;
        let inputs = Inputs::of(input::LIVE_CLUSTER, Manifest::read(json::list(objects).into_bytes()));
        self.load(Origin::Cluster, &inputs)?;
        let is_whole = is_whole && !inputs.has_errors();
        Ok((inputs, is_whole))
    }

    fn load(&self, origin: Origin, inputs: &Inputs) -> Result<Vec<LoadReport>> {
        let mut printer = Printer::stderr();
        printer.problems(&inputs.problems);
        let reports = self.runtime.load(origin, &self.namespace, inputs.json())?;
        let located: Vec<_> = if reports.is_empty() { Vec::new() } else { inputs.objects().collect() };
        for (report, object) in reports.iter().filter_map(|report| Some((report, located.get(report.index as usize)?)))
        {
            report.findings.iter().for_each(|finding| printer.finding(object, finding));
        }
        printer.finish().map(|()| reports)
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

    pub(crate) fn is_complete(&self) -> bool {
        self.options.knowledge == Knowledge::Complete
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
        if let Some(live) = &self.live {
            return live.decide(options, call);
        }
        match call(&options)? {
            Outcome::Decided(verdict) => Ok(verdict),
            Outcome::Asks(_) => Err(Error::Trapped("it asks questions although there is no cluster to ask".into())),
        }
    }
}
