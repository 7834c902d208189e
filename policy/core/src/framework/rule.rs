//! What a rule is, and the steps that check it.

use super::api::{Level, RuleInfo};
use super::review::Review;
use crate::kubernetes::pod::Pod;

/// On whose authority a rule speaks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Authority {
    /// The API server's. It denies, and is left out behind a real server.
    Stock,
    /// Nothing could make the request work, so it denies everywhere.
    Fixed,
    /// usher's own, at this level until a Policy sets another.
    Added(Level),
}

pub(crate) struct Rule {
    pub(crate) id: &'static str,
    pub(crate) authority: Authority,
    pub(crate) summary: &'static str,
    pub(crate) explanation: &'static str,
}

impl Rule {
    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    pub(crate) fn is_added(&self) -> bool {
        matches!(self.authority, Authority::Added(_))
    }

    pub(crate) fn default_level(&self) -> Level {
        match self.authority {
            Authority::Stock | Authority::Fixed => Level::Deny,
            Authority::Added(level) => level,
        }
    }

    pub(crate) fn info(&self) -> RuleInfo {
        RuleInfo {
            id: self.id.into(),
            level: self.default_level(),
            configurable: self.is_added(),
            stock: self.authority == Authority::Stock,
            summary: self.summary.into(),
            explanation: self.explanation.into(),
        }
    }
}

/// One step of a review, with the rules that it can report.
pub(crate) struct Step {
    pub(crate) rules: &'static [&'static Rule],
    pub(crate) run: Run,
}

/// What a step is called for.
pub(crate) enum Run {
    /// Once, for any object.
    Object(for<'a> fn(&Review<'a>)),
    /// For a Pod, and for each pod template of a workload.
    Pod(for<'a> fn(&Review<'a>, Pod<'a>)),
    /// The same, but for a Pod only on CREATE: the pods that are yet to be admitted.
    NewPod(for<'a> fn(&Review<'a>, Pod<'a>)),
}

impl Step {
    #[inline(always)]
    pub(crate) fn run_on(&self, review: &Review<'_>) {
        match (&self.run, &review.pods[..]) {
            (Run::Object(run), _) => run(review),
            // The usual single pod gets a direct call, where the shared loop makes an indirect one.
            (Run::Pod(run), &[pod]) => run(review, pod),
            (Run::NewPod(run), &[pod]) if review.is_new(pod) => run(review, pod),
            _ => self.run_on_each_pod(review),
        }
    }

    #[inline(never)]
    fn run_on_each_pod(&self, review: &Review<'_>) {
        for &pod in &review.pods {
            match self.run {
                Run::Pod(run) => run(review, pod),
                Run::NewPod(run) if review.is_new(pod) => run(review, pod),
                Run::Object(_) | Run::NewPod(_) => {}
            }
        }
    }
}
