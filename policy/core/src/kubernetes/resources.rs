//! What a pod asks for in all, and its QoS class, with the API server's defaults applied.

use std::collections::BTreeMap;

use super::pod::{Pod, is_sidecar};
use super::quantity::Quantity;
use crate::json::Json;

pub(crate) type Amounts<'a> = BTreeMap<&'a str, Quantity>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Requests,
    Limits,
}

/// The field in which a container states one resource. A missing request defaults to the limit.
pub(crate) fn stated<'a>(container: Json<'a>, side: Side, resource: &str) -> Json<'a> {
    let resources = container.get("resources");
    let request = (side == Side::Requests).then(|| resources.get("requests").get(resource).if_set()).flatten();
    request.unwrap_or_else(|| resources.get("limits").get(resource))
}

fn amounts(list: Json<'_>) -> impl Iterator<Item = (&str, Quantity)> {
    list.members().filter_map(|entry| Some((entry.key(), Quantity::of(entry)?.as_stored())))
}

fn of_container(container: Json<'_>, side: Side) -> Amounts<'_> {
    let resources = container.get("resources");
    let mut found: Amounts<'_> = Amounts::new();
    found.extend(amounts(resources.get("limits")));
    if side == Side::Requests {
        found.extend(amounts(resources.get("requests")));
    }
    found
}

fn merge<'a>(into: &mut Amounts<'a>, from: &Amounts<'a>, combine: fn(Quantity, Quantity) -> Quantity) {
    for (&name, &amount) in from {
        into.entry(name).and_modify(|known| *known = combine(*known, amount)).or_insert(amount);
    }
}

/// The larger of containers plus sidecars, and each init container plus the sidecars before it.
fn of_containers(pod: Pod<'_>, side: Side) -> Amounts<'_> {
    let (mut running, mut starting) = (Amounts::new(), Amounts::new());
    for init in pod.spec.get("initContainers").items() {
        let mut own = of_container(init, side);
        if is_sidecar(init) {
            merge(&mut running, &own, Quantity::plus);
        } else {
            merge(&mut own, &running, Quantity::plus);
            merge(&mut starting, &own, Quantity::max);
        }
    }
    for container in pod.spec.get("containers").items() {
        merge(&mut running, &of_container(container, side), Quantity::plus);
    }
    merge(&mut running, &starting, Quantity::max);
    running
}

/// `spec.resources`. Under a pod-level limit, a missing request is the containers' total or else the limit.
fn pod_level(pod: Pod<'_>, side: Side) -> Amounts<'_> {
    let resources = pod.spec.get("resources");
    let mut found = Amounts::new();
    found.extend(amounts(resources.get("limits")));
    if side == Side::Requests {
        if !found.is_empty() {
            found.extend(of_containers(pod, side).into_iter().filter(|(name, _)| matches!(*name, "cpu" | "memory")));
        }
        found.extend(amounts(resources.get("requests")));
    }
    found.retain(|name, _| matches!(*name, "cpu" | "memory") || name.starts_with("hugepages-"));
    found
}

pub(crate) fn has_pod_level_resources(pod: Pod<'_>) -> bool {
    pod.spec.get("resources").is_set() && !pod_level(pod, Side::Requests).is_empty()
}

/// What the scheduler and quotas count for a pod (`PodRequests` and `PodLimits`).
pub(crate) fn total(pod: Pod<'_>, side: Side) -> Amounts<'_> {
    let mut total = of_containers(pod, side);
    total.extend(pod_level(pod, side));
    for (name, overhead) in amounts(pod.spec.get("overhead")) {
        // No limit stays no limit.
        if side == Side::Requests || total.get(name).is_some_and(|&limit| limit != Quantity::ZERO) {
            let amount = total.entry(name).or_default();
            *amount = amount.plus(overhead);
        }
    }
    total
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Qos {
    Guaranteed,
    Burstable,
    BestEffort,
}

impl Qos {
    pub(crate) const ALL: [Self; 3] = [Self::Guaranteed, Self::Burstable, Self::BestEffort];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Guaranteed => "Guaranteed",
            Self::Burstable => "Burstable",
            Self::BestEffort => "BestEffort",
        }
    }

    /// Mirrors `ComputePodQOS`.
    pub(crate) fn of(pod: Pod<'_>) -> Self {
        const COUNTED: [&str; 2] = ["cpu", "memory"];
        if has_pod_level_resources(pod) {
            let (requests, limits) = (pod_level(pod, Side::Requests), pod_level(pod, Side::Limits));
            return Self::from_pairs(COUNTED.map(|name| (requests.get(name).copied(), limits.get(name).copied())));
        }
        Self::from_pairs(pod.containers().flat_map(|container| {
            COUNTED.into_iter().map(move |name| {
                let amount = |side| Quantity::of(stated(container, side, name)).map(Quantity::as_stored);
                (amount(Side::Requests), amount(Side::Limits))
            })
        }))
    }

    /// From a request and a limit for each counted resource. Zero counts as not stated.
    fn from_pairs(pairs: impl IntoIterator<Item = (Option<Quantity>, Option<Quantity>)>) -> Self {
        let mut so_far = None;
        for (request, limit) in pairs {
            let class = match (request.unwrap_or_default(), limit.unwrap_or_default()) {
                (Quantity::ZERO, Quantity::ZERO) => Self::BestEffort,
                (request, limit) if request == limit => Self::Guaranteed,
                _ => return Self::Burstable,
            };
            if *so_far.get_or_insert(class) != class {
                return Self::Burstable;
            }
        }
        so_far.unwrap_or(Self::BestEffort)
    }
}
