//! Runs manifests through the component.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use usher_runtime::{Finding, Severity, Verdict};

use super::Session;
use super::unread::is_cluster_info;
use crate::exit::Exit;
use crate::input::{self, Inputs, Located, Problem, Source};
use crate::terminal;

/// Below this a second instance, which has to load everything again, costs more than it saves.
const OBJECTS_PER_THREAD: usize = 256;

/// Keeps a whole cluster's results from being held twice.
const OBJECTS_PER_BATCH: usize = 16_384;

pub(crate) struct Judged<'i> {
    pub(crate) object: Located<'i>,
    pub(crate) verdict: Verdict,
}

pub(crate) struct Judgement<'i> {
    pub(crate) objects: Vec<Judged<'i>>,
    /// What could not be read or judged, and what was skipped.
    pub(crate) problems: Vec<Problem>,
}

/// Flags of the commands that judge manifests.
#[derive(clap::Args, Clone, Copy, Default)]
pub(crate) struct Strictness {
    /// Treat every warning as a denial
    #[arg(long)]
    pub(crate) deny_warnings: bool,
}

/// What to keep of each verdict.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Findings,
    Patches,
}

pub(crate) fn judge<'i>(
    session: &Session,
    inputs: &'i Inputs,
    strictness: Strictness,
    keep: Keep,
) -> Result<Judgement<'i>> {
    session.ensure_has_rules("")?;
    // One that is refused here is denied below, so the warning would say it twice.
    session.learn_from(inputs)?;
    // A snapshot's ClusterInfo is no object of the cluster, but what is printed again has to keep it.
    let located: Vec<_> = inputs.objects().filter(|object| keep == Keep::Patches || !is_cluster_info(object)).collect();
    let progress = terminal::progress("checking", Some(located.len()));
    let check = |object: &Located<'i>| {
        progress.inc(1);
        let json = &object.json;
        let verdict = if object.input.is_fragment { session.check_fragment(json) } else { session.check(json) };
        let mut verdict = verdict.map_err(|error| object.problem(error))?;
        if keep == Keep::Findings {
            // The rest repeats the findings, which adds up over a whole cluster.
            verdict =
                Verdict { patch: None, message: None, warnings: Vec::new(), audit_annotations: Vec::new(), ..verdict };
        }
        if strictness.deny_warnings {
            verdict.findings.iter_mut().for_each(|finding| finding.severity = Severity::Deny);
            verdict.allowed = verdict.findings.is_empty();
        }
        Ok(Judged { object: *object, verdict })
    };
    let mut judgement = Judgement { objects: Vec::with_capacity(located.len()), problems: inputs.problems.clone() };
    for batch in located.chunks(OBJECTS_PER_BATCH) {
        let results: Vec<_> = if batch.len() < 2 * OBJECTS_PER_THREAD {
            batch.iter().map(check).collect()
        } else {
            batch.par_iter().with_min_len(OBJECTS_PER_THREAD).map(check).collect()
        };
        for result in results {
            match result {
                Ok(judged) => judgement.objects.push(judged),
                Err(problem) => judgement.problems.push(problem),
            }
        }
    }
    // A bundle that is checked as well has had its findings.
    let is_checked = |problem: &Problem| inputs.files.iter().any(|input| input.name == problem.file);
    let mut of_bundle = session.review_bundle()?;
    of_bundle.retain(|problem| !session.bundle_warnings.iter().any(|known| known.message == problem.message));
    of_bundle.extend_from_slice(&session.bundle_warnings);
    judgement.problems.extend(of_bundle.into_iter().filter(|problem| !is_checked(problem)));
    if session.lacks_installed_bundle {
        judgement
            .problems
            .push(Problem::warning(Source::LiveCluster, None, "the webhook's bundle was not read").printed());
    }
    if strictness.deny_warnings {
        if session.has_gaps {
            judgement.problems.push(Problem::warning(Source::LiveCluster, None, "some kinds could not be read"));
        }
        judgement.problems.iter_mut().for_each(Problem::deny_if_warning);
    }
    Ok(judgement)
}

impl<'i> Judgement<'i> {
    pub(crate) fn findings(&self) -> impl Iterator<Item = (&Located<'i>, &Finding)> {
        self.objects
            .iter()
            .flat_map(|judged| judged.verdict.findings.iter().map(move |finding| (&judged.object, finding)))
    }

    /// A gate that found nothing to check has not done its job.
    pub(crate) fn require_objects(&mut self, paths: &[PathBuf]) {
        if self.objects.is_empty() && self.exit() != Exit::Trouble {
            self.problems.push(Problem::error(
                if paths.is_empty() { Source::LiveCluster.to_string() } else { input::names_of(paths) },
                None,
                "no Kubernetes objects found",
            ));
        }
    }

    pub(crate) fn exit(&self) -> Exit {
        let denied = Exit::refused_if(self.objects.iter().any(|judged| !judged.verdict.allowed));
        self.problems.iter().map(Problem::exit).fold(denied, Exit::max)
    }
}
