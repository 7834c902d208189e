//! The ResourceQuotas, while pods and claims come and go.

use std::rc::Rc;

use super::cluster::Cluster;
use crate::collections::Map;
use crate::framework::objects::Objects;
use crate::kubernetes::interner::Name;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::quota::{Counted, Limit, Quota, claim_usage};
use crate::kubernetes::storage::Terms;

#[derive(Default)]
pub(super) struct Quotas {
    by_namespace: Map<Name, Vec<Rc<Object>>>,
    /// What has been added to each line since its status was written.
    added: Map<*const Limit, Quantity>,
}

/// What something takes of one line of one quota.
struct Charge {
    line: *const Limit,
    amount: Quantity,
    /// Why the quota would not let it in.
    refusal: Option<String>,
}

impl Quotas {
    pub(super) fn new(objects: &Objects) -> Self {
        let mut quotas = Self::default();
        for quota in objects.of_kind("", "ResourceQuota") {
            quotas.by_namespace.entry(quota.namespace.clone()).or_default().push(quota.clone());
        }
        quotas
    }

    pub(super) fn in_namespace(&self, namespace: &str) -> impl Iterator<Item = (&Object, &Quota)> {
        self.by_namespace.get(namespace).into_iter().flatten().filter_map(|object| match &object.body {
            Body::Quota(quota) => Some((&**object, &**quota)),
            _ => None,
        })
    }

    fn charge(&self, quota: &Object, limit: &Limit, amount: Quantity) -> Charge {
        let line = std::ptr::from_ref(limit);
        let shortfall = limit.shortfall(amount, self.added.get(&line).copied().unwrap_or_default());
        Charge { line, amount, refusal: shortfall.map(|shortfall| format!("{quota} {shortfall}")) }
    }

    fn for_pod(&self, pod: &Object) -> Vec<Charge> {
        let Some(facts) = pod.pod().filter(|facts| !facts.is_finished) else { return Vec::new() };
        let mut charges = Vec::new();
        for (object, quota) in self.in_namespace(&pod.namespace) {
            for limit in quota.limits.iter().flatten().filter(|_| quota.covers(facts.class.as_deref(), &facts.usage)) {
                let Some(counted) = Counted::by(&limit.resource) else { continue };
                let mut charge = self.charge(object, limit, facts.usage.of_line(&counted));
                if facts.usage.leaves_out(&counted) {
                    charge.refusal = Some(format!("{object} requires every container to set {}", limit.resource));
                }
                charges.push(charge);
            }
        }
        charges
    }

    fn for_claim(&self, namespace: &str, claim: &Terms) -> Vec<Charge> {
        let quotas = self.in_namespace(namespace).filter(|(_, quota)| !quota.has_scopes());
        let lines = quotas.flat_map(|(object, quota)| quota.limits.iter().flatten().map(move |limit| (object, limit)));
        lines.map(|(object, limit)| self.charge(object, limit, claim_usage(claim, &limit.resource))).collect()
    }
}

impl Cluster {
    /// Counts a new pod, or says which quota refuses it.
    pub(super) fn charge_pod(&mut self, pod: &Object) -> Result<(), String> {
        self.take(self.quotas.for_pod(pod))
    }

    pub(super) fn charge_claim(&mut self, namespace: &str, claim: &Terms) -> Result<(), String> {
        self.take(self.quotas.for_claim(namespace, claim))
    }

    pub(super) fn release_quota(&mut self, pod: &Object) {
        self.quotas
            .for_pod(pod)
            .iter()
            .for_each(|charge| self.add_to_line(charge.line, Quantity::ZERO.minus(charge.amount)));
    }

    fn take(&mut self, charges: Vec<Charge>) -> Result<(), String> {
        if let Some(refusal) = charges.iter().find_map(|charge| charge.refusal.clone()) {
            return Err(refusal);
        }
        charges.iter().for_each(|charge| self.add_to_line(charge.line, charge.amount));
        Ok(())
    }

    fn add_to_line(&mut self, line: *const Limit, amount: Quantity) {
        let added = self.quotas.added.entry(line).or_default();
        let before = std::mem::replace(added, added.plus(amount));
        self.on_undo(move |cluster| *cluster.quotas.added.entry(line).or_default() = before);
    }
}
