//! Kubernetes releases, and the one table of what differs between them under default feature gates.

use std::fmt;

/// A minor release of Kubernetes 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub(crate) u32);

/// Behaviour that some supported releases lack. Where it has a feature gate, it is named after that.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    /// Without it the API server drops `matchLabelKeys` and `mismatchLabelKeys` from pod affinity terms.
    MatchLabelKeysInPodAffinity,
    /// The name of a variable may be any printable ASCII but `=`.
    RelaxedEnvironmentVariableValidation,
    /// NodeResourcesBalancedAllocation does not score a pod that requests nothing.
    BalancedAllocationSkipsBestEffort,
    /// Without it the API server drops `spec.resources`.
    PodLevelResources,
    /// Any container can have a `restartPolicy`.
    ContainerRestartRules,
    /// A DeviceClass can provide an extended resource.
    DraExtendedResource,
    /// A namespace's pods are deleted before its other objects.
    OrderedNamespaceDeletion,
}

impl Feature {
    /// The first release that has it.
    fn since(self) -> Version {
        Version(match self {
            Self::MatchLabelKeysInPodAffinity => 31,
            Self::RelaxedEnvironmentVariableValidation => 32,
            Self::BalancedAllocationSkipsBestEffort | Self::OrderedNamespaceDeletion => 33,
            Self::PodLevelResources => 34,
            Self::ContainerRestartRules => 35,
            Self::DraExtendedResource => 36,
        })
    }
}

impl Version {
    /// What usher answers for unless it is told another.
    pub(crate) const DEFAULT: Self = Self(34);
    pub(crate) const OLDEST: Self = Self(30);
    pub(crate) const NEWEST: Self = Self(37);

    /// From `1.34`, or a server's `v1.34.3-eks-1a2b`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let minor = text.strip_prefix(['v', 'V']).unwrap_or(text).strip_prefix("1.")?.split(['.', '-', '+']).next()?;
        minor.parse().ok().map(Self)
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        self >= feature.since()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "1.{}", self.0)
    }
}
