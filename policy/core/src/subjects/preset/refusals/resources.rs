//! Requests, limits and claims, of containers and of the pod as a whole.

use super::{Checker, is_touched, named};
use crate::json::Json;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::resources::{Side, of_containers, stated};

fn amount(value: Json<'_>) -> Option<Quantity> {
    Quantity::of(value).map(Quantity::as_stored)
}

impl<'a> Checker<'a> {
    /// `validateResourceRequirements`, for a container or the pod's spec.
    pub(super) fn check_resources(&mut self, holder: Json<'a>) {
        let resources = holder.get("resources");
        if !is_touched(resources) {
            return;
        }
        let (requests, limits) = (resources.get("requests"), resources.get("limits"));
        for request in requests.members() {
            let (name, limit) = (request.key(), limits.get(request.key()));
            let is_exact = name.starts_with("hugepages-") || (name.contains('/') && !name.contains("kubernetes.io/"));
            if is_exact && amount(request) != amount(limit) {
                self.refuse(request, limit, "this resource needs a limit that equals its request");
            } else if limit.is_set() && amount(request) > amount(limit) {
                self.refuse(request, limit, "a request may not be above its limit");
            }
        }
        let has = |name| requests.get(name).is_set() || limits.get(name).is_set();
        if !has("cpu") && !has("memory") {
            for pages in
                requests.members().chain(limits.members()).filter(|entry| entry.key().starts_with("hugepages-"))
            {
                self.refuse_alone(pages, "huge pages need cpu or memory beside them");
            }
        }
        for claim in resources.get("claims").items() {
            if holder.is(self.pod.spec) || !named(self.pod.spec.get("resourceClaims"), claim.get("name")).is_set() {
                self.refuse_alone(claim, "only a container can use a claim, and only one of the pod's resourceClaims");
            }
        }
    }

    /// `validatePodResourceConsistency`.
    pub(super) fn check_pod_resources(&mut self) {
        let (pod, resources) = (self.pod, self.pod.spec.get("resources"));
        if resources.is_empty() {
            return;
        }
        self.check_resources(pod.spec);
        for (name, total) in of_containers(pod, Side::Requests) {
            let room = stated(pod.spec, Side::Requests, name);
            if amount(room).is_some_and(|room| total > room) {
                let requests = pod.containers().map(|container| stated(container, Side::Requests, name));
                let last = requests.filter(|request| request.is_set()).max_by_key(|request| request.is_new());
                self.refuse(
                    room,
                    last.unwrap_or_default(),
                    "the containers together may not request more than the pod",
                );
            }
        }
        for limit in
            pod.spec.get("containers").items().flat_map(|container| container.at(&["resources", "limits"]).members())
        {
            let of_pod = resources.get("limits").get(limit.key());
            if of_pod.is_set() && amount(limit) > amount(of_pod) {
                self.refuse(limit, of_pod, "a container's limit may not be above the pod's");
            }
        }
    }
}
