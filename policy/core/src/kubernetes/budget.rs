//! PodDisruptionBudget objects, and the counts that may be given as percentages.

use super::selector::{Selector, Values};
use crate::json::Json;

/// A number of pods, or a percentage of them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Share {
    Count(i64),
    Percent(i64),
}

impl Share {
    pub(crate) fn of(json: Json<'_>) -> Option<Self> {
        let bounded = |number: i64| number.clamp(0, i32::MAX.into());
        let percent = || json.as_str()?.strip_suffix('%')?.parse().ok().map(bounded).map(Self::Percent);
        json.as_i64().map(bounded).map(Self::Count).or_else(percent)
    }

    /// Mirrors `GetScaledValueFromIntOrPercent`, as does [`Self::rounded_down`].
    pub(crate) fn rounded_up(self, total: i64) -> i64 {
        self.scaled(total, 99)
    }

    pub(crate) fn rounded_down(self, total: i64) -> i64 {
        self.scaled(total, 0)
    }

    fn scaled(self, total: i64, bias: i64) -> i64 {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => percent.saturating_mul(total).saturating_add(bias) / 100,
        }
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Count(count) => write!(formatter, "{count}"),
            Self::Percent(percent) => write!(formatter, "{percent}%"),
        }
    }
}

pub(crate) struct Budget {
    /// None covers no pod, and an empty one all of its namespace.
    pub(crate) selector: Option<Selector>,
    pub(crate) min_available: Option<Share>,
    pub(crate) max_unavailable: Option<Share>,
    /// Whether its `unhealthyPodEvictionPolicy` is AlwaysAllow.
    pub(crate) lets_unready_pods_go: bool,
    pub(crate) disruptions_allowed: i64,
    /// Pods whose eviction has been counted already.
    pub(crate) disrupted: Values,
}

impl Budget {
    pub(crate) fn new(json: Json<'_>) -> Self {
        let (spec, status) = (json.get("spec"), json.get("status"));
        Self {
            selector: Selector::if_set(spec.get("selector")),
            min_available: Share::of(spec.get("minAvailable")),
            max_unavailable: Share::of(spec.get("maxUnavailable")),
            lets_unready_pods_go: spec.get("unhealthyPodEvictionPolicy").text() == "AlwaysAllow",
            disruptions_allowed: status.get("disruptionsAllowed").as_i64().unwrap_or(0),
            disrupted: status.get("disruptedPods").members().map(Json::key).collect(),
        }
    }
}
