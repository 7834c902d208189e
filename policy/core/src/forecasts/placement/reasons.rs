//! A filter's failure in words.

use std::borrow::Cow;

use super::counts::{PodCounts, Purpose};
use super::filter::{FilterFailure, Filters};
use crate::kubernetes::node::shortfall;
use crate::kubernetes::object::Object;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::selector::Labels;
use crate::text::{counted, listed};

pub(super) const UNTOLERATED: &str = "untolerated taint ";

/// Two amounts to be read side by side: `1000m` and `500m`, where Kubernetes would write the first as `1`.
pub(super) fn in_one_unit(resource: &str, amounts: [i64; 2]) -> [String; 2] {
    amounts.map(|units| match resource {
        "cpu" => format!("{units}m"),
        _ => Quantity::from_units_of(resource, units).to_string(),
    })
}

impl Filters<'_> {
    /// The reason in words that many nodes share.
    pub(super) fn cause(&self, node: usize, failure: FilterFailure) -> Cow<'static, str> {
        Cow::Borrowed(match failure {
            FilterFailure::UnusableClaim => return self.claims.obstacle.clone().unwrap_or_default().into(),
            FilterFailure::Cordoned => "cordoned",
            FilterFailure::NodeName => "not the node that the pod names",
            FilterFailure::Taint(taint) => {
                return [UNTOLERATED, &self.cluster.nodes[node].taints[taint].key].concat().into();
            }
            FilterFailure::NodeSelector => "nodeSelector does not match",
            FilterFailure::NodeAffinity => "node affinity does not match",
            FilterFailure::Port => "host port in use",
            FilterFailure::Resource(0) => "too many pods",
            FilterFailure::Resource(index) => return ["not enough ", self.requests[index].resource].concat().into(),
            FilterFailure::Disk => "disk in use",
            FilterFailure::ExclusiveClaim => "its ReadWriteOncePod claim is in use",
            FilterFailure::AttachLimit => "too many attached volumes",
            FilterFailure::Claim(failure) => failure.cause(),
            FilterFailure::Nominees => "room is held for a nominated pod",
            FilterFailure::TooManyPods(index) | FilterFailure::Unresolvable(index) => {
                match self.pod_counts[index].purpose {
                    Purpose::Spread(..) => "topology spread",
                    Purpose::Affinity(_) => "its own pod affinity",
                    Purpose::AntiAffinity(_) => "its own anti-affinity",
                    Purpose::Repelled => "another pod's anti-affinity",
                }
            }
        })
    }

    /// The term, pod, taint or shortfall on this node.
    pub(super) fn detail(&self, node: usize, failure: FilterFailure) -> String {
        let (pod, object, as_it_is) = (&*self.pod.demands, &*self.cluster.nodes[node].object, &self.no_change);
        let found = match failure {
            FilterFailure::UnusableClaim => Some("this rules out every node".into()),
            FilterFailure::Cordoned => Some("spec.unschedulable is set".into()),
            FilterFailure::NodeName => pod.node_name.map(|name| ["the pod names ", name].concat()),
            FilterFailure::Taint(taint) => Some(self.cluster.nodes[node].taints[taint].to_string()),
            FilterFailure::NodeSelector => {
                pod.node_selector.first_unmet(&object.labels).map(|unmet| format!("it {}", shortfall(unmet, object)))
            }
            FilterFailure::NodeAffinity => {
                let terms = pod.required.iter().flatten().enumerate().take(4);
                Some(
                    terms
                        .map(|(index, term)| format!("term {index} {}", term.unmet_on(object)))
                        .collect::<Vec<_>>()
                        .join("; "),
                )
            }
            FilterFailure::Port => self
                .sharing
                .port_holder(node, as_it_is)
                .map(|(other, port)| format!("{} holds {port}", other.qualified_name())),
            FilterFailure::Resource(0) => {
                Some(format!("it holds {}, its limit", counted(self.cluster.nodes[node].pods.len(), "pod")))
            }
            FilterFailure::Resource(index) => {
                let request = &self.requests[index];
                let [wanted, free] = in_one_unit(request.resource, [request.amount, request.free_on(node).max(0)]);
                Some(format!("the pod needs {wanted}, and {free} is free"))
            }
            FilterFailure::Disk => self
                .sharing
                .disk_holder(node, as_it_is)
                .map(|(other, disk)| format!("{} uses {}", other.qualified_name(), disk.id)),
            FilterFailure::ExclusiveClaim => {
                self.sharing.claim_holder(as_it_is).map(|other| format!("{} mounts it", other.qualified_name()))
            }
            FilterFailure::AttachLimit => self
                .sharing
                .full_driver(node, as_it_is)
                .map(|(driver, limit)| format!("{driver} attaches at most {limit} here")),
            FilterFailure::Claim(failure) => Some(self.claims.detail(failure, object)),
            FilterFailure::Nominees => {
                Some(format!("it does not fit beside {}", listed(self.nominees(node).map(Object::qualified_name), 3)))
            }
            FilterFailure::TooManyPods(index) | FilterFailure::Unresolvable(index) => {
                Some(self.count_detail(node, &self.pod_counts[index]))
            }
        };
        found.unwrap_or_default()
    }

    fn count_detail(&self, node: usize, counted: &PodCounts<'_>) -> String {
        let (cluster, key) = (self.cluster, counted.key);
        let Some(domain) = counted.domains.of_node[node] else { return ["the node has no label ", key].concat() };
        let (count, value) =
            (counted.counts[domain as usize], cluster.nodes[node].object.labels.value(key).unwrap_or_default());
        let example = || {
            let pods = cluster.nodes.get(counted.first_nodes[domain as usize]).into_iter().flat_map(|node| &node.pods);
            let found = pods.map(|&pod| &cluster.pods[pod].object).find(|other| counted.share_of(cluster, other) > 0);
            found.map(|other| other.qualified_name()).unwrap_or_default()
        };
        match &counted.purpose {
            Purpose::Spread(spread, counts) => {
                let (most, least) = (count + counts.own, counts.minimum(domain, count));
                format!(
                    "{key}={value} would have {most} matching pods, the emptiest domain has {least}, and maxSkew is {}",
                    spread.max_skew
                )
            }
            Purpose::Affinity(term) => format!("no pod in {key}={value} matches {term} and every other required term"),
            Purpose::AntiAffinity(term) => format!("{} in {key}={value} matches {term}", example()),
            Purpose::Repelled => [&example(), " in ", key, "=", value, " keeps such pods away"].concat(),
        }
    }
}
