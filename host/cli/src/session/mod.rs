//! The component, loaded with the bundle and the cluster that the flags name.

mod flags;
pub(crate) mod judge;
pub(crate) mod live;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use usher_manifest::Manifest;
use usher_runtime::{Error, Knowledge, Limits, LoadReport, Options, Origin, Outcome, Phase, Runtime, Verdict};

pub(crate) use flags::SharedFlags;
use live::{Extent, Live};

use crate::embedded;
use crate::input::{self, Input, Inputs, Located, Problem, Purpose, Source, diagnostics};
use crate::terminal::Printer;

/// Room for Kubernetes' own limit of 150,000 pods, and for a slow machine.
pub(crate) const LIMITS: Limits = Limits { memory: 2 << 30, time: Duration::from_secs(30) };

/// The module of `--module`, or else the built-in one, with nothing loaded.
pub(crate) fn runtime(shared: &SharedFlags, limits: Limits) -> Result<Runtime> {
    Ok(Runtime::new(embedded::component(shared.module.as_deref())?, limits))
}

/// The object that an answer of the module names by its position among those it was given.
pub(crate) fn object_at<T>(objects: &[T], index: u32) -> Result<&T> {
    objects.get(index as usize).context("the module names an object that it was not given")
}

pub(crate) struct Session {
    pub(crate) runtime: Runtime,
    pub(crate) namespace: String,
    pub(crate) options: Options,
    /// The files of `--bundle`.
    bundle: Inputs,
    /// Where questions go, if they are to be asked.
    live: Option<Live>,
}

pub(crate) struct WithSnapshot {
    pub(crate) session: Session,
    /// What was read with `--live`.
    pub(crate) live_objects: Option<Inputs>,
}

struct LoadedCluster {
    objects: Inputs,
    is_complete: bool,
}

impl Session {
    /// For judging single objects. With `--live`, what is not loaded is looked up.
    pub(crate) fn open(shared: &SharedFlags) -> Result<Self> {
        let mut session = Self::with_files(shared, LIMITS)?;
        if shared.live {
            let live = Live::connect(shared, &session.runtime)?;
            session.load_live(&live, Extent::Admission)?;
            session.live = Some(live);
        }
        Ok(session)
    }

    /// For commands that put the bundle into what they write.
    pub(crate) fn open_for_install(shared: &SharedFlags) -> Result<Self> {
        ensure!(
            !shared.bundle.iter().any(|path| input::is_standard_input(path)),
            "this command needs the bundle in files, not on standard input"
        );
        Self::open(shared)
    }

    /// For jobs that need a picture of the cluster. With `--live` it is read now.
    pub(crate) fn with_snapshot(shared: &SharedFlags, extent: Extent) -> Result<WithSnapshot> {
        let mut session = Self::with_files(shared, LIMITS)?;
        if !shared.live {
            return Ok(WithSnapshot { session, live_objects: None });
        }
        let LoadedCluster { objects, is_complete } =
            session.load_live(&Live::connect(shared, &session.runtime)?, extent)?;
        if is_complete {
            session.options.knowledge = Knowledge::Complete;
        }
        Ok(WithSnapshot { session, live_objects: Some(objects) })
    }

    pub(crate) fn with_files(shared: &SharedFlags, limits: Limits) -> Result<Self> {
        let mut session = Self::new(runtime(shared, limits)?, shared);
        session.bundle = session.load_files(Origin::Bundle, &shared.bundle)?;
        session.load_files(Origin::Cluster, &shared.cluster)?;
        Ok(session)
    }

    pub(crate) fn new(runtime: Runtime, shared: &SharedFlags) -> Self {
        let knowledge = if shared.complete { Knowledge::Complete } else { Knowledge::Partial };
        let options = Options { knowledge, explain: shared.verbose, ..Options::default() };
        Self { runtime, namespace: shared.namespace().into(), options, bundle: Inputs::default(), live: None }
    }

    /// Prints what is wrong with the files, and fails if anything in them could not be loaded.
    pub(crate) fn load_files(&self, origin: Origin, paths: &[PathBuf]) -> Result<Inputs> {
        if paths.is_empty() {
            return Ok(Inputs::default());
        }
        let (purpose, what) =
            if origin == Origin::Bundle { (Purpose::Bundle, "bundle") } else { (Purpose::Cluster, "cluster") };
        let inputs = input::read(paths, purpose);
        if self.load(origin, &inputs)?.iter().any(LoadReport::refused) || inputs.has_errors() {
            bail!("the {what} could not be loaded");
        }
        if origin == Origin::Bundle && inputs.objects().next().is_none() {
            bail!("the bundle holds no objects: {}", input::names_of(paths));
        }
        Ok(inputs)
    }

    /// An invalid object that got into the cluster is reported and left out, as the webhook does.
    fn load_live(&self, live: &Live, extent: Extent) -> Result<LoadedCluster> {
        let snapshot = live.read(&self.runtime, extent)?;
        let manifest = Manifest::read(input::json_list(snapshot.objects).into_bytes());
        let objects = Inputs::of(Input::new(Source::LiveCluster, manifest));
        self.load(Origin::Cluster, &objects)?;
        Ok(LoadedCluster { is_complete: snapshot.is_complete && !objects.has_errors(), objects })
    }

    fn load(&self, origin: Origin, inputs: &Inputs) -> Result<Vec<LoadReport>> {
        let mut printer = Printer::stderr();
        diagnostics::problems(&mut printer, &inputs.problems);
        let reports = self.runtime.load(origin, &self.namespace, inputs.json())?;
        let located: Vec<_> = if reports.is_empty() { Vec::new() } else { inputs.objects().collect() };
        for report in &reports {
            let object = object_at(&located, report.index)?;
            report.findings.iter().for_each(|finding| diagnostics::finding(&mut printer, object, finding));
        }
        printer.finish().map(|()| reports)
    }

    /// Loads those manifests that bear on the verdicts of others, as they would once applied.
    ///
    /// Gives a warning for each that is refused, and so does not count.
    pub(crate) fn learn_from(&self, inputs: &Inputs) -> Result<Vec<Problem>> {
        // The module would pass over any other kind, but only after parsing it.
        let kinds = self.runtime.manifest_kinds()?;
        let is_wanted = |object: &Located<'_>| kinds.iter().any(|wanted| wanted.kind == object.kind);
        let objects: Vec<_> =
            inputs.objects().filter(|object| is_wanted(object) && !object.input.is_fragment).collect();
        let json = objects.iter().map(|object| object.json.clone().into_bytes()).collect();
        let mut warnings = Vec::new();
        for report in self.runtime.load(Origin::Manifest, &self.namespace, json)? {
            let object = object_at(&objects, report.index)?;
            for finding in report.findings.iter().filter(|finding| finding.denies()) {
                let message = format!("{object} is left out: {}", finding.advice());
                warnings.push(Problem::warning(&object.input.name, Some(object.line_of(&finding.pointer)), message));
            }
        }
        Ok(warnings)
    }

    /// The objects of `--bundle`, each as JSON.
    pub(crate) fn bundle_objects(&self) -> Vec<String> {
        self.bundle.objects().map(|object| object.json.clone()).collect()
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.options.knowledge == Knowledge::Complete
    }

    /// Judges a whole object that is given as JSON.
    pub(crate) fn check(&self, object: &str) -> Result<Verdict, Error> {
        self.decide(self.options.clone(), |options| self.runtime.check(object.as_bytes(), &self.namespace, options))
    }

    /// Judges a kustomize patch, which may lack what a whole object must have.
    pub(crate) fn check_fragment(&self, object: &str) -> Result<Verdict, Error> {
        let options = Options { fragment: true, ..self.options.clone() };
        self.decide(options, |options| self.runtime.check(object.as_bytes(), &self.namespace, options))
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
