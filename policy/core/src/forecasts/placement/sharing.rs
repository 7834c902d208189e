//! What a pod cannot share with the others on a node: host ports, disks, ReadWriteOncePod claims and attach slots.

use super::claims::Claims;
use super::cluster::Cluster;
use super::filter::{Change, FilterFailure};
use super::incoming::Incoming;
use super::storage::ClaimKey;
use crate::collections::Set;
use crate::kubernetes::object::Object;
use crate::kubernetes::pod_volumes::{Attachable, Disk, PodVolume};
use crate::kubernetes::scheduling::HostPort;

pub(super) struct Sharing<'p> {
    cluster: &'p Cluster,
    ports: &'p [HostPort],
    disks: Vec<&'p Disk>,
    /// Its ReadWriteOncePod claims.
    exclusive: Vec<ClaimKey>,
    /// The bound pods that mount one of those.
    pub(super) rivals: Vec<usize>,
    /// Distinct.
    pub(super) attachables: Vec<Attachable>,
}

fn disks_of(volumes: &[PodVolume]) -> impl Iterator<Item = &Disk> {
    volumes.iter().filter_map(|volume| if let PodVolume::Disk(disk) = volume { Some(&**disk) } else { None })
}

impl<'p> Sharing<'p> {
    pub(super) fn new(cluster: &'p Cluster, pod: &'p Incoming<'p>, claims: &Claims) -> Self {
        let (storage, disks) = (&cluster.storage, disks_of(&pod.facts.volumes).collect::<Vec<_>>());
        let exclusive = claims.uses.iter().filter(|found| found.claim.terms.access_modes.contains("ReadWriteOncePod"));
        let exclusive: Vec<_> = exclusive.map(|found| found.key.clone()).collect();
        let of_claims = claims.uses.iter().filter_map(|found| storage.attachable(&found.key, &found.claim));
        let mut attachables: Vec<_> = of_claims.chain(disks.iter().filter_map(|disk| disk.attachable())).collect();
        let mut seen = Set::default();
        attachables.retain(|volume| seen.insert(volume.clone()));
        let rivals = exclusive.iter().filter_map(|key| storage.users.get(key)).flatten().copied().collect();
        Self { cluster, ports: &pod.facts.ports, disks, exclusive, rivals, attachables }
    }

    /// The pods on a node that have host ports or volumes, after a change.
    fn others<'s>(&'s self, node: usize, change: &'s Change<'_>) -> impl Iterator<Item = &'s Object> {
        let staying = self.cluster.nodes[node].holders.iter().filter(|pod| !change.removed.contains(pod));
        staying.map(|&pod| &*self.cluster.pods[pod].object).chain(change.added.iter().copied())
    }

    /// A pod that holds one of its host ports, and that port.
    pub(super) fn port_holder<'s>(&'s self, node: usize, change: &'s Change<'_>) -> Option<(&'s Object, &'s HostPort)> {
        self.ports.first()?;
        self.others(node, change).find_map(|other| {
            let held = other.pod()?.ports.iter().find(|held| self.ports.iter().any(|port| port.clashes_with(held)))?;
            Some((other, held))
        })
    }

    pub(super) fn disk_holder<'s>(&'s self, node: usize, change: &'s Change<'_>) -> Option<(&'s Object, &'s Disk)> {
        self.disks.first()?;
        self.others(node, change).find_map(|other| {
            let held =
                disks_of(&other.pod()?.volumes).find(|held| self.disks.iter().any(|disk| disk.conflicts_with(held)))?;
            Some((other, held))
        })
    }

    /// Mirrors `satisfyReadWriteOncePod`.
    pub(super) fn claim_holder<'s>(&'s self, change: &'s Change<'_>) -> Option<&'s Object> {
        self.exclusive.first()?;
        let mounts_one = |other: &&Object| {
            let mut claims = other.pod().into_iter().flat_map(|facts| facts.claims());
            claims.any(|claim| {
                self.exclusive.iter().any(|(namespace, name)| (namespace, name) == (&other.namespace, claim))
            })
        };
        let bound = self.rivals.iter().find(|rival| !change.removed.contains(rival));
        bound.map(|&rival| &*self.cluster.pods[rival].object).or_else(|| change.added.iter().copied().find(mounts_one))
    }

    /// The driver that would pass its limit, and that limit (`CSILimits.Filter`).
    pub(super) fn full_driver(&self, node: usize, change: &Change<'_>) -> Option<(&str, i64)> {
        self.attachables.first()?;
        let storage = &self.cluster.storage;
        let (attached, limits) = (&storage.attached[node], &storage.attach_limits[node]);
        let at_most = self.cluster.nodes[node].volume_count + (attached.len() + self.attachables.len()) as i64;
        if change.added.is_empty() && limits.iter().all(|&(_, limit)| at_most <= limit) {
            return None;
        }
        let mut in_use = Set::default();
        for other in self.others(node, change) {
            in_use.extend(other.pod().into_iter().flat_map(|facts| &facts.volumes).filter_map(|volume| {
                if let PodVolume::Disk(disk) = volume {
                    return disk.attachable();
                }
                let key = (other.namespace.clone(), volume.claim_name(&other.name)?);
                storage.attachable(&key, storage.claims.get(&key)?.facts.as_ref()?)
            }));
        }
        let new: Vec<_> = self.attachables.iter().filter(|volume| !in_use.contains(volume)).collect();
        in_use.extend(attached.iter().cloned());
        limits.iter().map(|(driver, limit)| (&**driver, *limit)).find(|&(driver, limit)| {
            let added = new.iter().filter(|volume| &*volume.driver == driver).count();
            added > 0 && (added + in_use.iter().filter(|volume| &*volume.driver == driver).count()) as i64 > limit
        })
    }

    pub(super) fn volume_failure(&self, node: usize, change: &Change<'_>) -> Option<FilterFailure> {
        if self.disk_holder(node, change).is_some() {
            Some(FilterFailure::Disk)
        } else if self.claim_holder(change).is_some() {
            Some(FilterFailure::ExclusiveClaim)
        } else {
            self.full_driver(node, change).map(|_| FilterFailure::AttachLimit)
        }
    }
}
