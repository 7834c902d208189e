//! What is missing from usher's picture of a cluster, and when that leaves no verdict to give.

use anyhow::{Result, bail};
use usher_cluster::{ClusterInfo, Gap};
use usher_runtime::requirements::{GroupKind, Reading};

use crate::input::{Inputs, Located};
use crate::terminal::{Printer, WARNING, listed};

/// The kinds that hold rules. The module can say that it lacks a Namespace or a class that a pod names, but it
/// cannot know what a Policy that it never saw would have said.
const RULE_KINDS: [&str; 3] = ["Policy", "ClusterPodPreset", "PodPreset"];

/// Without `--verbose`.
const MAX_NAMED: usize = 8;

/// Rules of the cluster that the module does not have.
pub(super) struct MissingRules {
    reach: Reach,
    cause: String,
}

enum Reach {
    Everywhere,
    Except(Vec<String>),
}

impl MissingRules {
    pub(super) fn in_gap(gap: &Gap, reading: &Reading) -> Option<Self> {
        let reach = match &gap.except_namespaces[..] {
            [] => Reach::Everywhere,
            read => Reach::Except(read.into()),
        };
        let cause =
            format!("{gap}; ask for the ClusterRole usher-reader, or give the rules with --bundle and no --live");
        rule_kinds(reading).any(|kind| gap.hides(kind)).then_some(Self { reach, cause })
    }

    /// One namespace's invalid preset is only reported, or any tenant could stop every pipeline.
    pub(super) fn in_refused(object: &Located<'_>, reading: &Reading) -> Option<Self> {
        let kind = GroupKind::of(&object.api_version, &object.kind);
        let cause = format!("{object} in the cluster is invalid; correct or delete it");
        (object.namespace.is_none() && rule_kinds(reading).any(|known| *known == kind))
            .then_some(Self { reach: Reach::Everywhere, cause })
    }

    /// The namespace is empty at cluster scope, and before any object is at hand.
    pub(super) fn ensure_none_apply(all: &[Self], namespace: &str) -> Result<()> {
        let applies = |missing: &&Self| match &missing.reach {
            Reach::Everywhere => true,
            Reach::Except(read) => !namespace.is_empty() && !read.iter().any(|own| own == namespace),
        };
        // A Policy, which the reading names last, says most.
        match all.iter().rfind(applies) {
            Some(missing) => bail!("usher lacks some of the cluster's rules: {}", missing.cause),
            None => Ok(()),
        }
    }
}

fn rule_kinds(reading: &Reading) -> impl Iterator<Item = &GroupKind> {
    reading.kinds.iter().map(|fields| &fields.kind).filter(|kind| RULE_KINDS.contains(&&*kind.kind))
}

pub(crate) fn is_cluster_info(object: &Located<'_>) -> bool {
    ClusterInfo::is_kind(&object.api_version, &object.kind)
}

/// One that cannot be decoded is refused by the module, with its line.
pub(super) fn gaps_in(inputs: &Inputs) -> Vec<Gap> {
    let infos = inputs.objects().filter(is_cluster_info);
    infos
        .filter_map(|object| serde_json::from_str::<ClusterInfo>(&object.json).ok())
        .flat_map(|info| info.unknown)
        .collect()
}

/// A line for each reason, however many kinds share it.
pub(crate) fn warn_of_gaps(printer: &mut Printer, gaps: &[Gap], verbose: bool) {
    let mut rest: Vec<_> = gaps.iter().collect();
    while let Some(&first) = rest.first() {
        let is_alike = |gap: &&Gap| gap.reason == first.reason && gap.except_namespaces == first.except_namespaces;
        let alike: Vec<_>;
        (alike, rest) = rest.into_iter().partition(is_alike);
        let names = listed(alike.iter().map(|gap| gap.name()), if verbose { usize::MAX } else { MAX_NAMED });
        printer.headline(WARNING, "warning", &first.describe(&names));
    }
}
