//! Brings what usher did not read under the module's rule for what is unchecked.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use usher_runtime::{Finding, Level};

use crate::input::{Severity, Topic};
use crate::session::Session;
use crate::session::judge::Judgement;

/// A judgement that can tell what is unchecked. It reads as the [`Judgement`].
pub(crate) struct Weighed<'i> {
    judgement: Judgement<'i>,
    pub(super) unchecked_rule: String,
}

impl<'i> Weighed<'i> {
    /// Gives overlays and charts the level that the Policies set for what is unchecked.
    pub(crate) fn new(session: &Session, mut judgement: Judgement<'i>) -> Result<Self> {
        for mut problem in std::mem::take(&mut judgement.problems) {
            if let Topic::Unread { namespace } = &problem.topic {
                let rule = session.runtime.unchecked_rule(namespace.as_deref().unwrap_or(&session.namespace))?;
                match rule.level {
                    Level::Ignore => continue,
                    Level::Warn => {}
                    Level::Deny => problem.severity = Severity::Denial,
                }
                problem.topic = Topic::Rule(rule.id);
            }
            judgement.problems.push(problem);
        }
        Ok(Self { judgement, unchecked_rule: session.runtime.unchecked_rule(&session.namespace)?.id })
    }

    pub(super) fn is_unchecked(&self, finding: &Finding) -> bool {
        finding.rule == self.unchecked_rule
    }
}

impl<'i> Deref for Weighed<'i> {
    type Target = Judgement<'i>;

    fn deref(&self) -> &Judgement<'i> {
        &self.judgement
    }
}

impl DerefMut for Weighed<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.judgement
    }
}
