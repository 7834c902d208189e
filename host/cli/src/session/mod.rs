//! The component, loaded with the bundle and the cluster that the flags name.

mod bundled_classes;
mod flags;
mod installed;
pub(crate) mod inventory;
pub(crate) mod judge;
pub(crate) mod live;
mod load;
pub(crate) mod registration;
pub(crate) mod scheduler_configuration;
pub(crate) mod unread;
pub(crate) mod version;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use usher_runtime::{
    Error, Failure, FailureCode, Knowledge, Limits, Options, Origin, Outcome, Phase, Runtime, Verdict,
};

use bundled_classes::BundledClasses;
pub(crate) use flags::SharedFlags;
use live::Live;
use unread::MissingRules;
use usher_runtime::requirements::Purpose;

use crate::embedded;
use crate::input::{self, Inputs, Located, Problem};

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

/// glibc keeps what the reading threads have freed, where the module's growing memory cannot use it.
#[allow(unsafe_code)]
fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no precondition.
    unsafe {
        libc::malloc_trim(0);
    }
}

pub(crate) struct Session {
    pub(crate) runtime: Runtime,
    pub(crate) namespace: String,
    pub(crate) options: Options,
    /// The one that the user has named.
    pub(crate) kubernetes_version: Option<String>,
    /// The time that the user has named.
    pub(crate) now: Option<String>,
    /// Those that the usher which runs in the cluster leaves out.
    pub(crate) excluded_namespaces: Vec<String>,
    /// What keeps that usher from denying or patching.
    restraint: Option<&'static str>,
    /// Where the webhook runs, if that is outside the cluster.
    pub(crate) outside_url: Option<String>,
    /// The files of `--bundle`.
    bundle: Inputs,
    /// Those of `--bundle`, or of the bundle that usher is installed with.
    bundled_classes: BundledClasses,
    /// What loading the files of `--bundle` has warned of.
    bundle_warnings: Vec<Problem>,
    /// Set if the cluster's objects are kept, to be judged.
    inventory: Option<Vec<Inputs>>,
    /// Where questions go, if they are to be asked.
    live: Option<Live>,
    /// Whether some kinds of the cluster could not be read.
    has_gaps: bool,
    /// Whether the webhook may have a bundle that could not be read.
    pub(crate) lacks_installed_bundle: bool,
    /// Whether the cluster goes into a single instance of the module, which takes less memory.
    is_for_one_question: bool,
    missing_rules: Vec<MissingRules>,
}

pub(crate) struct WithSnapshot {
    pub(crate) session: Session,
    /// What was read with `--live`.
    pub(crate) live_objects: Option<Inputs>,
}

impl Session {
    /// For judging single objects. With `--live`, what is not loaded is looked up.
    pub(crate) fn open(shared: &SharedFlags) -> Result<Self> {
        Self::with_files(shared)?.with_installed_rules()?.with_admission_inputs()
    }

    fn with_admission_inputs(mut self) -> Result<Self> {
        if let Some(live) = self.live.take() {
            self.load_live(&live, Purpose::Admission)?;
            self.live = Some(live);
        }
        self.ensure_has_rules("").map(|()| self)
    }

    fn with_installed_rules(mut self) -> Result<Self> {
        if let Some(live) = self.live.take() {
            self.follow_installation(&live)?;
            self.live = Some(live);
        }
        Ok(self)
    }

    /// For commands that put the bundle into what they write.
    pub(crate) fn open_for_install(shared: &SharedFlags) -> Result<Self> {
        ensure!(
            !shared.bundle.iter().any(|path| input::is_standard_input(path)),
            "this command needs the bundle in files, not on standard input"
        );
        Self::with_files(shared)?.with_admission_inputs()
    }

    /// For jobs that need a picture of the cluster. With `--live` it is read now.
    pub(crate) fn with_snapshot(shared: &SharedFlags, purpose: Purpose) -> Result<WithSnapshot> {
        Self::with_files(shared)?.with_live_objects(shared, purpose)
    }

    /// As [`Session::with_snapshot`], for a command that calls the module once.
    pub(crate) fn for_one_question(shared: &SharedFlags, purpose: Purpose) -> Result<Self> {
        let session = Self { is_for_one_question: true, ..Self::new(runtime(shared, LIMITS)?, shared) };
        let session = session.connect_and_load(shared)?.with_live_objects(shared, purpose)?.session;
        release_freed_memory();
        Ok(session)
    }

    fn with_live_objects(self, shared: &SharedFlags, purpose: Purpose) -> Result<WithSnapshot> {
        let mut session = self.with_installed_rules()?;
        let live_objects = session.live.take().map(|live| session.load_live(&live, purpose)).transpose()?;
        // The built-in module keeps gaps apart from what is absent. Another may be too old for that.
        if live_objects.as_ref().is_some_and(|objects| !objects.has_errors())
            && (shared.module.is_none() || !session.has_gaps)
        {
            session.options.knowledge = Knowledge::Complete;
        }
        // A pod's priority and its place depend on the rules.
        if purpose != Purpose::Snapshot {
            session.ensure_has_rules(&session.namespace)?;
        }
        Ok(WithSnapshot { session, live_objects })
    }

    /// It connects first, since objects in the files may take the context's namespace.
    fn with_files(shared: &SharedFlags) -> Result<Self> {
        Self::new(runtime(shared, LIMITS)?, shared).connect_and_load(shared)
    }

    fn connect_and_load(self, shared: &SharedFlags) -> Result<Self> {
        let mut session = self;
        if shared.live {
            let live = Live::connect(shared, &session.runtime)?;
            session.namespace.clone_from(&live.namespace);
            session.live = Some(live);
        }
        session.load_flags(shared)?;
        Ok(session)
    }

    pub(crate) fn new(runtime: Runtime, shared: &SharedFlags) -> Self {
        let knowledge = if shared.complete { Knowledge::Complete } else { Knowledge::Partial };
        Self {
            runtime,
            namespace: shared.namespace().into(),
            options: Options { knowledge, explain: shared.verbose, ..Options::default() },
            kubernetes_version: shared.kubernetes_version.clone(),
            now: shared.now.clone(),
            excluded_namespaces: Vec::new(),
            restraint: None,
            outside_url: None,
            bundle: Inputs::default(),
            bundled_classes: BundledClasses::default(),
            bundle_warnings: Vec::new(),
            inventory: None,
            live: None,
            has_gaps: false,
            lacks_installed_bundle: false,
            is_for_one_question: false,
            missing_rules: Vec::new(),
        }
    }

    /// The objects of `--bundle`, each as JSON, and one for `--kubernetes-version`.
    ///
    /// A stray Secret has drawn a warning, and is left out: many more people may read an installed bundle.
    pub(crate) fn bundle_objects(&self) -> Vec<String> {
        let version = self.kubernetes_version.as_deref().map(version::as_bundle_object);
        self.bundle
            .objects()
            .filter(|object| object.kind != "Secret")
            .map(|object| object.json.clone())
            .chain(version)
            .collect()
    }

    /// These go into the namespace of `-n`, which can differ from one command to the next.
    pub(crate) fn bundled_presets_without_namespace(&self) -> impl Iterator<Item = Located<'_>> {
        self.bundle.objects().filter(|object| object.kind == "PodPreset" && object.namespace.is_none())
    }

    pub(crate) fn bundles_a_namespace(&self) -> bool {
        self.bundle.objects().any(|object| object.kind == "Namespace")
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

    /// Warns of what only shows once everything is loaded, such as a name in a Policy that matches nothing.
    pub(crate) fn review_bundle(&self) -> Result<Vec<Problem>> {
        let (learnt, mut warnings) = (self.runtime.manifest_kinds()?, Vec::new());
        for object in self.bundle.objects().filter(|object| learnt.iter().all(|kind| kind.kind != object.kind)) {
            let findings = self.check(&object.json)?.findings;
            let of_spec = findings.iter().filter(|finding| finding.pointer.starts_with("/spec/"));
            warnings.extend(of_spec.map(|finding| object.warning(finding)));
        }
        Ok(warnings)
    }

    pub(crate) fn has_presets_in<'n>(&self, namespaces: impl IntoIterator<Item = &'n String>) -> Result<bool> {
        for namespace in namespaces {
            if !self.runtime.in_force(namespace, self.is_complete())?.presets.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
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

    /// Fails if rules for this namespace could not be read or loaded. The empty one stands for all.
    fn ensure_has_rules(&self, namespace: &str) -> Result<()> {
        MissingRules::ensure_none_apply(&self.missing_rules, namespace)
    }

    fn decide(&self, options: Options, call: impl Fn(&Options) -> Result<Outcome, Error>) -> Result<Verdict, Error> {
        let verdict = match &self.live {
            Some(live) => live.decide(options, call)?,
            None => match call(&options)? {
                Outcome::Decided(verdict) => verdict,
                Outcome::Asks(_) => {
                    return Err(Error::Trapped("it asks questions although there is no cluster to ask".into()));
                }
            },
        };
        match self.ensure_has_rules(&verdict.namespace) {
            Ok(()) => Ok(verdict),
            Err(error) => Err(Error::Failed(Failure { code: FailureCode::InvalidCluster, message: error.to_string() })),
        }
    }
}
