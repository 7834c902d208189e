//! Rollouts that hard anti-affinity can stall.

use super::shorthand::MODE;
use crate::framework::api::Level;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::workloads::Rollout;

pub(crate) static STALL: Rule = Rule {
    id: "affinity-rollout",
    authority: Authority::Added(Level::Warn),
    summary: "Hard anti-affinity can stall a rolling update.",
    explanation: "With `anti`, a new pod cannot share a node or zone with an old one. If none is free and no old pod \
        may stop first, the rollout waits for ever. The default maxUnavailable of 25% rounds down to 0 below four \
        replicas. Allow one unavailable pod, or use soft-anti.",
};

pub(crate) static STEP: Step = Step { rules: &[&STALL], run: Run::Pod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let mode = pod.annotations().get(MODE);
    if mode.text() != "anti" {
        return;
    }
    let spec = pod.controller_spec();
    let replicas = spec.get("replicas").as_i64().unwrap_or(1);
    let rolling = |field| {
        Some(spec.get(field))
            .filter(|strategy| matches!(strategy.get("type").text(), "" | "RollingUpdate"))
            .map(|strategy| strategy.get("rollingUpdate"))
    };
    let keeps_old_pods = match review.controller().map(|controller| controller.rollout) {
        Some(Rollout::Replicas) => rolling("strategy").is_some_and(|update| {
            let unavailable =
                amount(update.get("maxUnavailable"), 25, |percent| replicas.saturating_mul(percent) / 100);
            // With no surge either, the controller lets one pod go.
            replicas > 0 && unavailable == 0 && amount(update.get("maxSurge"), 25, |percent| percent) > 0
        }),
        Some(Rollout::Nodes) => {
            rolling("updateStrategy").is_some_and(|update| amount(update.get("maxSurge"), 0, |percent| percent) > 0)
        }
        Some(Rollout::NoSurge) | None => false,
    };
    if keeps_old_pods {
        let message =
            "the rollout starts a new pod before it stops an old one, so it stalls when every domain is taken";
        review.report.add(
            &STALL,
            mode.path(),
            message,
            "set rollingUpdate.maxUnavailable to 1 or more, or use soft-anti",
        );
    }
}

/// A count, or a percentage as `of_percent` scales it (`GetScaledValueFromIntOrPercent`).
fn amount(value: Json<'_>, default_percent: i64, of_percent: impl Fn(i64) -> i64) -> i64 {
    let percent = value.text().strip_suffix('%').and_then(|digits| digits.parse().ok());
    value.as_i64().unwrap_or_else(|| of_percent(percent.unwrap_or(default_percent)))
}
