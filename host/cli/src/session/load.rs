//! Loads the bundle and the cluster, from files or live.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use usher_manifest::Manifest;
use usher_runtime::{Origin, requirements};

use super::live::Live;
use super::unread::{self, MissingRules, is_cluster_info};
use super::{Session, SharedFlags, object_at, version};
use crate::input::{self, Input, Inputs, Located, Problem, Purpose, Severity, Source, diagnostics};
use crate::terminal::Printer;

/// What came of loading some objects.
pub(super) struct Loaded<'i> {
    pub(super) refused: Vec<Located<'i>>,
    /// About the objects of a bundle that were loaded.
    warnings: Vec<Problem>,
}

impl Session {
    /// Loads the version, `--bundle` and `--cluster`.
    pub(crate) fn load_flags(&mut self, shared: &SharedFlags) -> Result<()> {
        self.assume_version()?;
        let now = self.now.clone().unwrap_or_else(|| jiff::Timestamp::now().to_string());
        self.runtime.set_time(&now).context("cannot use that time")?;
        self.bundle = self.load_files(Origin::Bundle, &shared.bundle)?;
        let cluster = self.load_files(Origin::Cluster, &shared.cluster)?;
        self.inventory.iter_mut().zip([cluster]).for_each(|(kept, cluster)| kept.push(cluster));
        Ok(())
    }

    fn assume_version(&self) -> Result<()> {
        self.kubernetes_version.as_deref().map_or(Ok(()), |named| version::assume(&self.runtime, named))
    }

    /// Prints what is wrong with the files, and fails if anything in them could not be loaded.
    ///
    /// A snapshot is spared that: as with `--live`, an invalid object that was in the cluster is left out.
    pub(crate) fn load_files(&mut self, origin: Origin, paths: &[PathBuf]) -> Result<Inputs> {
        if paths.is_empty() {
            return Ok(Inputs::default());
        }
        let (purpose, what) =
            if origin == Origin::Bundle { (Purpose::Bundle, "bundle") } else { (Purpose::Cluster, "cluster") };
        let inputs = input::read(paths, purpose);
        let Loaded { refused, warnings } = self.load(origin, &inputs)?;
        if origin == Origin::Bundle {
            let of_files = inputs.problems.iter().filter(|problem| problem.severity == Severity::Warning);
            self.bundle_warnings.extend(of_files.cloned().chain(warnings).map(Problem::printed));
        }
        let infos: Vec<_> = inputs.objects().filter(is_cluster_info).collect();
        let was_stored = |object: &Located<'_>| {
            let is_in_snapshot = infos.iter().any(|info| info.input.source == object.input.source);
            origin == Origin::Cluster && is_in_snapshot && !is_cluster_info(object)
        };
        if !refused.iter().all(was_stored) || inputs.has_errors() {
            bail!("the {what} could not be loaded");
        }
        if origin == Origin::Bundle && inputs.objects().next().is_none() {
            bail!("the bundle holds no objects: {}", input::names_of(paths));
        }
        match origin {
            Origin::Cluster => {
                let missing = self.note_what_is_missing(&inputs, &refused)?;
                // With a bundle, the user has said which rules count.
                if self.bundle.files.is_empty() {
                    self.missing_rules.extend(missing);
                }
            }
            // The named version wins over the bundle's.
            _ if !infos.is_empty() => self.assume_version()?,
            _ => {}
        }
        Ok(inputs)
    }

    /// An invalid object that got into the cluster is reported and left out, as the webhook does.
    pub(super) fn load_live(&mut self, live: &Live, purpose: requirements::Purpose) -> Result<Inputs> {
        let snapshot = live.read(&self.runtime, purpose)?;
        let manifest = Manifest::read(input::json_list(snapshot.objects).into_bytes());
        let objects = Inputs::of(Input::new(Source::LiveCluster, manifest));
        let refused = self.load(Origin::Cluster, &objects)?.refused;
        let missing = self.note_what_is_missing(&objects, &refused)?;
        self.missing_rules.extend(missing);
        self.bundled_classes.add(&self.bundle);
        let mut printer = Printer::stderr();
        self.bundled_classes.warn_of_unapplied(&mut printer, &objects, &snapshot.gaps);
        printer.finish().map(|()| objects)
    }

    /// Warns of the gaps, and gives the rules that are missing through them or through a refusal.
    fn note_what_is_missing(&mut self, cluster: &Inputs, refused: &[Located<'_>]) -> Result<Vec<MissingRules>> {
        let gaps = unread::gaps_in(cluster);
        if gaps.is_empty() && refused.is_empty() {
            return Ok(Vec::new());
        }
        self.has_gaps |= !gaps.is_empty();
        let mut printer = Printer::stderr();
        unread::warn_of_gaps(&mut printer, &gaps, self.options.explain);
        printer.finish()?;
        let watched = self.runtime.reads(requirements::Purpose::Watch)?;
        let unread = gaps.iter().filter_map(|gap| MissingRules::in_gap(gap, &watched));
        Ok(unread.chain(refused.iter().filter_map(|object| MissingRules::in_refused(object, &watched))).collect())
    }

    /// Prints the problems and findings.
    pub(super) fn load<'i>(&self, origin: Origin, inputs: &'i Inputs) -> Result<Loaded<'i>> {
        let mut printer = Printer::stderr();
        diagnostics::problems(&mut printer, &inputs.problems);
        let mut located: Vec<_> = inputs.objects().collect();
        if origin == Origin::Cluster && self.inventory.is_some() {
            located =
                super::inventory::bearing_on_others(located, &self.runtime.reads(requirements::Purpose::Admission)?);
        }
        let json = located.iter().map(|object| object.json.as_bytes());
        let reports = match origin {
            Origin::Cluster if self.is_for_one_question => {
                self.runtime.load_once(&self.namespace, &Vec::from_iter(json))?
            }
            _ => self.runtime.load(origin, &self.namespace, json.map(Vec::from).collect())?,
        };
        let (mut refused, mut warnings) = (Vec::new(), Vec::new());
        for report in &reports {
            let object = object_at(&located, report.index)?;
            report.findings.iter().for_each(|finding| diagnostics::finding(&mut printer, object, finding));
            if report.refused() {
                refused.push(*object);
            } else if origin == Origin::Bundle {
                warnings.extend(report.findings.iter().map(|finding| object.warning(finding)));
            }
        }
        printer.finish().map(|()| Loaded { refused, warnings })
    }
}
