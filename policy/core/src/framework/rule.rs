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
        match self.run {
            Run::Object(run) => run(review),
            Run::Pod(run) => review.pods.iter().for_each(|&pod| run(review, pod)),
            Run::NewPod(run) => review.pods.iter().filter(|&&pod| review.is_new(pod)).for_each(|&pod| run(review, pod)),
        }
    }
}
