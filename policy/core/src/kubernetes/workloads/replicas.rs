//! How many pods a template becomes, and what tells them from those of the object's other templates.

use crate::json::{Json, Kind};

/// How many pods a template becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replicas {
    One,
    /// The value of this field, or one.
    Field(&'static str),
    /// `parallelism`, but no more than `completions`.
    Parallelism,
    OnePerNode,
    /// A JobSet's entry: `replicas` Jobs.
    ReplicatedJobs,
    /// `replicas` groups of `size` pods, of which one is the leader.
    LeaderAndWorkers,
    /// One head, and for a group of workers `GetWorkerGroupDesiredReplicas`.
    RayGroup,
}

/// The fields around a custom kind's templates that usher reads.
pub(crate) const FIELDS_AROUND_TEMPLATES: &[&str] = &[
    "completions",
    "groupName",
    "maxReplicas",
    "minReplicas",
    "name",
    "numOfHosts",
    "ordinals",
    "parallelism",
    "priorityClassName",
    "replicas",
    "selector",
    "size",
    "suspend",
];

impl Replicas {
    /// The pods that run at once. For `OnePerNode`, those on each node.
    pub(crate) fn count(self, template: Json<'_>) -> i64 {
        let holder = template.parent();
        let field = |holder: Json<'_>, key| holder.get(key).as_i64().map(|count| count.max(0));
        let beside = |key| field(holder, key);
        match self {
            Self::One | Self::OnePerNode => 1,
            Self::Field(key) => beside(key).unwrap_or(1),
            Self::Parallelism => beside("parallelism").unwrap_or(1).min(beside("completions").unwrap_or(i64::MAX)),
            Self::ReplicatedJobs => {
                let jobs = field(holder.parent().parent(), "replicas").unwrap_or(1);
                jobs.saturating_mul(Self::Parallelism.count(template))
            }
            Self::LeaderAndWorkers => {
                let leaders = i64::from(holder.get("leaderTemplate").is_set());
                let workers = (beside("size").unwrap_or(1) - leaders).max(0);
                let per_group = if template.key() == "leaderTemplate" { leaders } else { workers };
                per_group.saturating_mul(field(holder.parent(), "replicas").unwrap_or(1))
            }
            Self::RayGroup if holder.parent().key() != "workerGroupSpecs" => 1,
            Self::RayGroup if holder.get("suspend").is_true() => 0,
            Self::RayGroup => {
                let wanted = beside("replicas").max(beside("minReplicas")).unwrap_or(0);
                wanted.min(beside("maxReplicas").unwrap_or(i64::MAX)).saturating_mul(beside("numOfHosts").unwrap_or(1))
            }
        }
    }
}

/// A word for one of an object's several templates, such as `worker`: its entry's name, or else its key.
pub(crate) fn role_of(template: Json<'_>) -> String {
    let mut holder = template;
    while matches!(holder.key(), "template" | "spec") {
        holder = holder.parent();
    }
    if holder.parent().kind() == Kind::Array {
        let name = holder.get("name").non_empty().or(holder.get("groupName").non_empty());
        return name.map_or_else(|| holder.path().pointer.rsplit('/').take(1).collect(), str::to_lowercase);
    }
    let suffixes = ["GroupSpec", "PodTemplate", "Template"];
    suffixes.iter().find_map(|suffix| holder.key().strip_suffix(suffix)).unwrap_or(holder.key()).to_lowercase()
}
