//! The changes that can get a pod past one filter.

use std::cmp::Reverse;
use std::fmt;

use super::counts::Purpose;
use super::filter::{FilterFailure, Filters};
use super::reasons::in_one_unit;
use crate::collections::Order;
use crate::json::{Editor, Json, quoted};
use crate::kubernetes::affinity::{REQUIRED, TermKind, node_affinity};
use crate::kubernetes::node::{Taint, UNSCHEDULABLE};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::resources::{self, Side};
use crate::kubernetes::selector::Labels;

/// In the order of how much they give up.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remedy {
    RemoveGates,
    /// `percent` is the share of the request that goes.
    AskForLess {
        percent: i64,
        resource: String,
        by: i64,
        to: i64,
    },
    Uncordon(String),
    Tolerate {
        key: String,
        value: String,
        effect: String,
    },
    SoftenSpread(String),
    DropSelector(String),
    DropNodeAffinity,
    DropAntiAffinity(String),
    DropAffinity,
    DropHostPorts,
}

impl Remedy {
    /// What gets the pod past a failure on a node. None if no change to the pod or the node's spec does.
    pub(super) fn all_for(filters: &Filters<'_>, node: usize, failure: FilterFailure) -> Option<Vec<Self>> {
        let (pod, host) = (&filters.pod.demands, &filters.cluster.nodes[node]);
        let uncordon = || Self::Uncordon(host.object.name.to_string());
        // Kubernetes' own taints say that the node is unwell or going.
        let for_taint = |Taint { key, value, effect }: &Taint| match &**key {
            UNSCHEDULABLE => Some(uncordon()),
            key if key.starts_with("node.kubernetes.io/") || key.starts_with("node.cloudprovider.") => None,
            key => Some(Self::Tolerate { key: key.into(), value: value.to_string(), effect: effect.to_string() }),
        };
        let remedy = match failure {
            FilterFailure::Cordoned => uncordon(),
            FilterFailure::Taint(_) => {
                return host.taints.iter().filter(|taint| !pod.tolerates(taint)).map(for_taint).collect();
            }
            FilterFailure::NodeSelector => {
                let unmet =
                    pod.node_selector.0.iter().filter(|label| !label.test.passes(host.object.labels.value(&label.key)));
                return Some(unmet.map(|label| Self::DropSelector(label.key.to_string())).collect());
            }
            FilterFailure::NodeAffinity => Self::DropNodeAffinity,
            FilterFailure::Port => Self::DropHostPorts,
            FilterFailure::Resource(index @ 1..) => {
                let request = &filters.requests[index];
                let free = request.free_on(node);
                // Whole mebibytes read better than bytes.
                let is_in_bytes = matches!(request.resource, "memory" | "ephemeral-storage");
                let kept = Some(if is_in_bytes { free >> 20 << 20 } else { free }).filter(|&kept| kept > 0)?;
                let by = request.amount - kept;
                Self::AskForLess {
                    percent: by.saturating_mul(100) / request.amount,
                    resource: request.resource.into(),
                    by,
                    to: kept,
                }
            }
            FilterFailure::TooManyPods(index) | FilterFailure::Unresolvable(index) => {
                match &filters.pod_counts[index] {
                    counted if matches!(counted.purpose, Purpose::Spread(..)) => Self::SoftenSpread(counted.key.into()),
                    counted if matches!(counted.purpose, Purpose::AntiAffinity(_)) => {
                        Self::DropAntiAffinity(counted.key.into())
                    }
                    counted if matches!(counted.purpose, Purpose::Affinity(_)) => Self::DropAffinity,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(vec![remedy])
    }

    /// For a change that only removes fields: makes it, and tells whether the pod had any.
    pub(super) fn removes_anything<'a>(&self, editor: &Editor<'a>, pod: Pod<'a>) -> bool {
        if matches!(self, Self::AskForLess { .. } | Self::Tolerate { .. } | Self::SoftenSpread(_)) {
            return false;
        }
        let before = pod.spec.canonical();
        self.edit(editor, pod);
        pod.spec.canonical() != before
    }

    /// Makes the part of the change that is the pod's.
    pub(crate) fn edit<'a>(&self, editor: &Editor<'a>, pod: Pod<'a>) {
        let required = |kind: TermKind| pod.spec.at(&["affinity", kind.field(), REQUIRED]);
        let with_key = |list: Json<'a>, key: &str| {
            list.items().filter(|item| item.get("topologyKey").text() == key).collect::<Vec<_>>()
        };
        match self {
            Self::Uncordon(_) => {}
            Self::RemoveGates => editor.remove(pod.spec.get("schedulingGates")),
            Self::AskForLess { resource, by, .. } => ask_for_less(editor, pod, resource, *by),
            Self::Tolerate { key, value, effect } => {
                let [key, value, effect] = [key, value, effect].map(|text| quoted(text));
                let toleration = format!(r#"{{"key":{key},"operator":"Equal","value":{value},"effect":{effect}}}"#);
                editor.push(editor.array(pod.spec, "tolerations"), editor.value(&toleration));
            }
            Self::SoftenSpread(key) => {
                let constraints = with_key(pod.spec.get("topologySpreadConstraints"), key);
                for &constraint in
                    constraints.iter().filter(|json| json.get("whenUnsatisfiable").text() == "DoNotSchedule")
                {
                    // The server allows one constraint of each kind for a key.
                    if constraints.len() > 1 {
                        editor.remove(constraint);
                    } else {
                        editor.set_text(constraint, "whenUnsatisfiable", "ScheduleAnyway");
                        editor.remove(constraint.get("minDomains"));
                    }
                }
            }
            Self::DropSelector(key) => editor.remove(pod.spec.get("nodeSelector").get(key)),
            Self::DropNodeAffinity => editor.remove(node_affinity(pod).get(REQUIRED)),
            Self::DropAntiAffinity(key) => {
                with_key(required(TermKind::AntiAffinity), key).into_iter().for_each(|term| editor.remove(term))
            }
            Self::DropAffinity => editor.remove(required(TermKind::Affinity)),
            Self::DropHostPorts => {
                pod.containers()
                    .flat_map(|container| container.get("ports").items())
                    .for_each(|port| editor.remove(port.get("hostPort")));
            }
        }
    }
}

/// Lowers a pod-level request, or else the largest requests of the containers, until the total is `by` less.
fn ask_for_less<'a>(editor: &Editor<'a>, pod: Pod<'a>, resource: &str, by: i64) {
    let total = || resources::total(pod, Side::Requests).get(resource).map_or(0, |amount| amount.in_units_of(resource));
    let stated = |holder: &Json<'_>| {
        Quantity::of(resources::stated(*holder, Side::Requests, resource))
            .map_or(0, |amount| amount.in_units_of(resource))
    };
    let (goal, mut holders) = (total() - by, pod.containers().collect::<Vec<_>>());
    holders.order_by_key(|holder| Reverse(stated(holder)));
    if stated(&pod.spec) > 0 {
        holders = vec![pod.spec];
    }
    for holder in holders {
        let excess = total() - goal;
        if excess > 0 && stated(&holder) > 0 {
            let amount = Quantity::from_units_of(resource, (stated(&holder) - excess).max(0)).to_string();
            // The server wants the limit of any other resource to equal its request.
            let sides = if matches!(resource, "cpu" | "memory" | "ephemeral-storage") {
                &[Side::Requests][..]
            } else {
                &Side::BOTH
            };
            sides.iter().for_each(|side| {
                editor.set_text(editor.object(editor.object(holder, "resources"), side.field()), resource, &amount)
            });
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RemoveGates => write!(formatter, "remove its scheduling gates"),
            Self::AskForLess { resource, by, to, .. } => {
                // The total includes sidecars that presets add, so only the difference carries over to a manifest.
                let [by, to] = in_one_unit(resource, [*by, *to]);
                write!(formatter, "lower its {resource} request by {by}, so that the whole pod requests {to}")
            }
            Self::Uncordon(node) => write!(formatter, "uncordon {node}"),
            Self::Tolerate { key, value, effect } => {
                write!(formatter, "tolerate {key}{}{value}:{effect}", if value.is_empty() { "" } else { "=" })
            }
            Self::SoftenSpread(key) => write!(formatter, "use ScheduleAnyway in its spread constraint on {key}"),
            Self::DropSelector(key) => write!(formatter, "remove {key} from its nodeSelector"),
            Self::DropNodeAffinity => write!(formatter, "remove its required node affinity"),
            Self::DropAntiAffinity(key) => write!(formatter, "remove its required anti-affinity over {key}"),
            Self::DropAffinity => write!(formatter, "remove its required pod affinity"),
            Self::DropHostPorts => write!(formatter, "remove its host ports"),
        }
    }
}
