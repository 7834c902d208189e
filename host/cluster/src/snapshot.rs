//! Reads what the offline commands need, kind by kind and page by page.

use crate::trim::{detail_for, is_policy_input, trim};
use crate::{Cluster, Error};

/// How much of the cluster a job needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Policies, presets, classes, namespaces and quotas.
    Admission,
    /// Those, and nodes, pods and disruption budgets.
    Scheduling,
    /// Every stored kind but Events.
    Everything,
}

impl Extent {
    fn covers(self, group: &str, kind: &str) -> bool {
        match self {
            Self::Admission => {
                is_policy_input(group, kind)
                    || matches!((group, kind), ("", "ResourceQuota") | ("apiextensions.k8s.io", _))
            }
            Self::Scheduling => {
                is_policy_input(group, kind)
                    || matches!((group, kind), ("", "Node" | "Pod" | "LimitRange") | ("policy", "PodDisruptionBudget"))
            }
            Self::Everything => !matches!((group, kind), ("" | "events.k8s.io", "Event")),
        }
    }
}

/// What a snapshot reports as it goes.
pub enum Progress<'p> {
    /// It starts on the kind of this name.
    Kind(&'p str),
    /// One object, as JSON on one line, without anything that could be secret.
    Object(String),
    /// Something could not be read, so the snapshot is not complete.
    Gap(String),
}

impl Cluster {
    /// Fails if the server cannot be reached. What it refuses to show is a [`Progress::Gap`].
    pub async fn snapshot(&self, extent: Extent, mut report: impl FnMut(Progress<'_>)) -> Result<(), Error> {
        let catalogue = self.catalogue(|_| false).await?;
        for group in catalogue.stale.iter().filter(|_| extent == Extent::Everything) {
            report(Progress::Gap(format!("the API {group} does not answer")));
        }
        let mut kinds: Vec<_> = catalogue
            .served
            .iter()
            .filter(|served| served.is_listable && extent.covers(&served.group, &served.kind))
            .collect();
        // Pods before nodes, so that a pod on a node that has just joined finds it.
        kinds.sort_by_key(|served| served.kind != "Pod");
        for served in kinds {
            let collection = served.collection();
            report(Progress::Kind(&collection.plural));
            let take = |mut object| {
                trim(&mut object);
                report(Progress::Object(object.to_string()));
            };
            match self.list(&collection, "", detail_for(&served.group, &served.kind), take).await {
                Err(Error::Refused { message, .. }) => {
                    report(Progress::Gap(format!("cannot list {}: {message}", collection.plural)))
                }
                other => other?,
            }
        }
        Ok(())
    }
}
