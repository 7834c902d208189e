//! What a pod asks for in all, and its QoS class, with the API server's defaults applied.

use std::collections::BTreeMap;

use super::interner::{Interner, Name};
use super::pod::{Pod, is_sidecar};
use super::quantity::Quantity;
use crate::json::{Editor, Json};

pub(crate) type Amounts<'a> = BTreeMap<&'a str, Quantity>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Requests,
    Limits,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Requests, Self::Limits];

    pub(crate) fn field(self) -> &'static str {
        if self == Self::Requests { "requests" } else { "limits" }
    }
}

/// The amounts above zero, as the scheduler counts them: cpu in thousandths and everything else whole.
#[derive(Clone)]
pub(crate) struct Units(Box<[(Name, i64)]>);

impl Units {
    pub(crate) fn new(amounts: Amounts<'_>, interner: &mut Interner) -> Self {
        let positive = amounts.into_iter().filter(|&(_, amount)| amount > Quantity::ZERO);
        Self(positive.map(|(name, amount)| (interner.shared(name), amount.in_units_of(name))).collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0.iter().map(|(name, amount)| (&**name, *amount))
    }

    pub(crate) fn of(&self, resource: &str) -> i64 {
        self.iter().find(|&(name, _)| name == resource).map_or(0, |(_, amount)| amount)
    }
}

/// The field in which a container states one resource. A missing request defaults to the limit.
pub(crate) fn stated<'a>(container: Json<'a>, side: Side, resource: &str) -> Json<'a> {
    let resources = container.get("resources");
    let own = resources.get(side.field()).get(resource);
    if own.exists() { own } else { resources.get("limits").get(resource) }
}

pub(super) fn amounts(list: Json<'_>) -> impl Iterator<Item = (&str, Quantity)> {
    list.members().filter_map(|entry| Some((entry.key(), Quantity::of_entry(entry)?.as_stored())))
}

pub(crate) fn of_container(container: Json<'_>, side: Side) -> Amounts<'_> {
    let resources = container.get("resources");
    let mut found: Amounts<'_> = Amounts::new();
    found.extend(amounts(resources.get("limits")));
    if side == Side::Requests {
        found.extend(amounts(resources.get("requests")));
    }
    found
}

pub(super) fn merge<'a>(into: &mut Amounts<'a>, from: &Amounts<'a>, combine: fn(Quantity, Quantity) -> Quantity) {
    for (&name, &amount) in from {
        into.entry(name).and_modify(|known| *known = combine(*known, amount)).or_insert(amount);
    }
}

pub(crate) fn of_containers(pod: Pod<'_>, side: Side) -> Amounts<'_> {
    over_containers(pod, |container| match side {
        Side::Requests => super::requests::held_by(pod, container),
        Side::Limits => of_container(container, side),
    })
}

/// The larger of containers plus sidecars, and each init container plus the sidecars before it.
pub(super) fn over_containers<'a>(pod: Pod<'a>, of: impl Fn(Json<'a>) -> Amounts<'a>) -> Amounts<'a> {
    let (mut running, mut starting) = (Amounts::new(), Amounts::new());
    for init in pod.spec.get("initContainers").items() {
        let mut own = of(init);
        if is_sidecar(init) {
            merge(&mut running, &own, Quantity::plus);
        } else {
            merge(&mut own, &running, Quantity::plus);
            merge(&mut starting, &own, Quantity::max);
        }
    }
    for container in pod.spec.get("containers").items() {
        merge(&mut running, &of(container), Quantity::plus);
    }
    merge(&mut running, &starting, Quantity::max);
    running
}

/// `spec.resources`. Under a pod-level limit, a missing request is the containers' total or else the limit.
pub(crate) fn pod_level(pod: Pod<'_>, side: Side) -> Amounts<'_> {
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

/// Writes out the pod-level requests, which the server derives before any container gets a default.
pub(crate) fn write_pod_level_requests<'a>(editor: &Editor<'a>, pod: Pod<'a>) {
    for (name, amount) in pod_level(pod, Side::Requests) {
        editor.set_text(editor.object(pod.spec.get("resources"), "requests"), name, &amount.to_string());
    }
}

pub(crate) fn without_overhead(pod: Pod<'_>, side: Side) -> Amounts<'_> {
    let mut total = of_containers(pod, side);
    total.extend(pod_level(pod, side));
    total
}

/// What the scheduler and quotas count for a pod (`PodRequests` and `PodLimits`).
pub(crate) fn total(pod: Pod<'_>, side: Side) -> Amounts<'_> {
    let mut total = without_overhead(pod, side);
    for (name, overhead) in amounts(pod.spec.get("overhead")) {
        // No limit stays no limit.
        if side == Side::Requests || total.get(name).is_some_and(|&limit| limit != Quantity::ZERO) {
            let amount = total.entry(name).or_default();
            *amount = amount.plus(overhead);
        }
    }
    total
}

/// The resources that decide a QoS class.
const COUNTED: [&str; 2] = ["cpu", "memory"];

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
        // Even `resources: {}`, which makes any pod BestEffort.
        if pod.spec.get("resources").is_set() {
            let (requests, limits) = (pod_level(pod, Side::Requests), pod_level(pod, Side::Limits));
            return Self::from_pairs(COUNTED.map(|name| (requests.get(name).copied(), limits.get(name).copied())));
        }
        Self::from_pairs(pod.containers().flat_map(|container| {
            COUNTED.into_iter().map(move |name| {
                let amount = |side| Quantity::of_entry(stated(container, side, name)).map(Quantity::as_stored);
                (amount(Side::Requests), amount(Side::Limits))
            })
        }))
    }

    /// The classes that a pod can end up in, by one LimitRange or another, or by none.
    pub(crate) fn possible_for(pod: Pod<'_>) -> Vec<Self> {
        let mut possible = vec![Self::of(pod)];
        let lacks_limit = |container: &Json<'_>, name: &str| !stated(*container, Side::Limits, name).exists();
        let is_open = pod.containers().any(|container| COUNTED.iter().any(|name| lacks_limit(&container, name)));
        if pod.spec.get("resources").is_set() || !is_open {
            return possible;
        }
        possible.push(Self::Burstable);
        let may_be_guaranteed = |name: &&str| {
            let request = |container| Quantity::of_entry(stated(container, Side::Requests, name));
            let limit = |container| Quantity::of_entry(stated(container, Side::Limits, name));
            // One default limit has to meet every request that lacks its own.
            let default = pod.containers().filter(|container| lacks_limit(container, name)).find_map(request);
            pod.containers().all(|container| {
                request(container)
                    .is_none_or(|request| request != Quantity::ZERO && Some(request) == limit(container).or(default))
            })
        };
        if COUNTED.iter().all(may_be_guaranteed) {
            possible.push(Self::Guaranteed);
        }
        possible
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
