//! What a pod holds on its node: its requests during a resize, and the stand-ins that scoring gives for missing ones.

use super::pod::{Pod, is_sidecar};
use super::quantity::Quantity;
use super::resources::{self, Amounts, Side, amounts, merge};
use crate::json::Json;

/// Cpu in thousandths, then memory in bytes.
pub(crate) type CpuAndMemory = [i64; 2];

pub(crate) const SCORED: [&str; 2] = ["cpu", "memory"];
/// `DefaultMilliCPURequest` and `DefaultMemoryRequest`.
const STAND_INS: CpuAndMemory = [100, 200 << 20];

/// A container's requests. During a resize it holds the larger of the old and the new (`determineContainerReqs`).
pub(super) fn held_by<'a>(pod: Pod<'a>, container: Json<'a>) -> Amounts<'a> {
    let (status, mut held) = (pod.top.get("status"), resources::of_container(container, Side::Requests));
    let statuses = match container.parent().key() {
        "containers" => status.get("containerStatuses"),
        _ if is_sidecar(container) => status.get("initContainerStatuses"),
        _ => return held,
    };
    let own = statuses.items().find(|own| own.get("name").text() == container.get("name").text());
    let Some(own) = own.filter(|own| own.get("resources").is_set()) else { return held };
    let is_infeasible =
        |json: Json<'_>| ["type", "reason"].map(|key| json.get(key).text()) == ["PodResizePending", "Infeasible"];
    if status.get("conditions").items().any(is_infeasible) {
        held.clear();
    }
    for list in [own.at(&["resources", "requests"]), own.get("allocatedResources")] {
        merge(&mut held, &amounts(list).collect(), Quantity::max);
    }
    held
}

/// What NodeResourcesFit's score counts for the pod that is being placed, whose pod-level requests it ignores.
pub(crate) fn with_stand_ins(pod: Pod<'_>) -> CpuAndMemory {
    let mut total = resources::over_containers(pod, |container| {
        let mut held = held_by(pod, container);
        for (name, units) in SCORED.into_iter().zip(STAND_INS) {
            held.entry(name).or_insert(Quantity::from_units_of(name, units));
        }
        held
    });
    merge(&mut total, &amounts(pod.spec.get("overhead")).collect(), Quantity::plus);
    SCORED.map(|name| total.get(name).map_or(0, |amount| amount.in_units_of(name)))
}

/// The same for a bound pod (`getNonMissingContainerRequests`).
pub(crate) fn scored_when_bound(pod: Pod<'_>) -> CpuAndMemory {
    let mut scored = with_stand_ins(pod);
    if resources::has_pod_level_resources(pod) {
        let total = resources::total(pod, Side::Requests);
        for (name, scored) in SCORED.into_iter().zip(&mut scored) {
            *scored = total.get(name).map_or(*scored, |amount| amount.in_units_of(name));
        }
    }
    scored
}
