//! The claims, volumes and storage classes of a cluster, while pods take them.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use super::cluster::Cluster;
use super::selector_index::SelectorIndex;
use crate::collections::{Map, Order, Set};
use crate::framework::objects::Objects;
use crate::kubernetes::interner::Name;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod_volumes::{Attachable, driver_of};
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::storage::{Claim, GROUP, Pool, StorageClass, StorageFacts, Volume};

/// A namespace and a name.
pub(super) type ClaimKey = (Name, Name);

#[derive(Clone)]
pub(super) struct KnownClaim {
    /// None if only its metadata was kept.
    pub(super) facts: Option<Rc<Claim>>,
    /// None for one that a controller makes during the simulation.
    pub(super) object: Option<Rc<Object>>,
    /// Whether it has just been made, so that the volume controller has yet to see it.
    pub(super) is_new: bool,
}

#[derive(Clone)]
pub(super) struct KnownVolume {
    pub(super) object: Rc<Object>,
    pub(super) facts: Rc<Volume>,
}

/// The volumes of one class that a waiting claim could get.
#[derive(Default)]
pub(super) struct Supply {
    /// The smallest first.
    pub(super) free: Vec<KnownVolume>,
    pub(super) by_node: SelectorIndex,
    pub(super) reserved: Map<ClaimKey, Vec<KnownVolume>>,
}

#[derive(Default)]
pub(super) struct Storage {
    pub(super) claims: Map<ClaimKey, KnownClaim>,
    pub(super) volumes: Map<Name, KnownVolume>,
    /// None if only its metadata was kept.
    pub(super) classes: Map<Name, Option<Rc<StorageClass>>>,
    /// The bound pods that name each claim.
    pub(super) users: Map<ClaimKey, Vec<usize>>,
    /// The volumes that were free when the cluster was loaded, and are no more.
    pub(super) taken: Set<Name>,
    /// For each node, how many volumes each driver can attach.
    pub(super) attach_limits: Vec<Vec<(Name, i64)>>,
    /// For each node, the volumes of its VolumeAttachments.
    pub(super) attached: Vec<Vec<Attachable>>,
    drivers_with_capacity: Set<Name>,
    /// Each with how much has been provisioned from it.
    pools: Vec<(Rc<Pool>, Quantity)>,
    pools_by_class: Map<Name, SelectorIndex>,
    supplies: RefCell<Map<Box<str>, Rc<Supply>>>,
}

impl Storage {
    pub(super) fn new(objects: &Objects, cluster: &Cluster) -> Self {
        let count = cluster.nodes.len();
        let mut storage =
            Self { attach_limits: vec![Vec::new(); count], attached: vec![Vec::new(); count], ..Self::default() };
        for (group, kind) in [("", "PersistentVolume"), ("", "PersistentVolumeClaim"), (GROUP, "StorageClass")] {
            objects.of_kind(group, kind).for_each(|object| storage.add(object));
        }
        let kinds = ["CSIDriver", "CSINode", "CSIStorageCapacity", "VolumeAttachment"];
        for object in kinds.into_iter().flat_map(|kind| objects.of_kind(GROUP, kind)) {
            let Body::Storage(facts) = &object.body else { continue };
            match &**facts {
                StorageFacts::DriverWithCapacity => drop(storage.drivers_with_capacity.insert(object.name.clone())),
                StorageFacts::AttachLimits(limits) => {
                    cluster
                        .node_named(&object.name)
                        .into_iter()
                        .for_each(|node| storage.attach_limits[node] = limits.clone());
                }
                StorageFacts::Pool(pool) => {
                    storage
                        .pools_by_class
                        .entry(pool.class.clone())
                        .or_default()
                        .add(storage.pools.len(), Some(&pool.topology));
                    storage.pools.push((pool.clone(), Quantity::ZERO));
                }
                StorageFacts::Attachment { node, attacher, volume } => {
                    let attachable = storage.volumes.get(volume).and_then(|volume| volume.facts.attachable.as_ref());
                    if let Some((node, attachable)) = cluster.node_named(node).zip(attachable) {
                        storage.attached[node]
                            .push(Attachable { driver: attacher.clone(), handle: attachable.handle.clone() });
                    }
                }
                StorageFacts::Class(_) => {}
            }
        }
        storage
    }

    fn add(&mut self, object: &Rc<Object>) {
        let name = object.name.clone();
        match (&*object.kind, &object.body) {
            (_, Body::Volume(facts)) => {
                drop(self.volumes.insert(name, KnownVolume { object: object.clone(), facts: facts.clone() }))
            }
            ("PersistentVolumeClaim", body) => {
                let facts = if let Body::Claim(facts) = body { Some(facts.clone()) } else { None };
                let claim = KnownClaim { facts, object: Some(object.clone()), is_new: false };
                self.claims.insert((object.namespace.clone(), name), claim);
            }
            (_, Body::Storage(facts)) => {
                if let StorageFacts::Class(class) = &**facts {
                    self.classes.insert(name, Some(class.clone()));
                }
            }
            _ => drop(self.classes.insert(name, None)),
        }
    }

    pub(super) fn class_of(&self, claim: &Claim) -> Option<&StorageClass> {
        self.classes.get(claim.terms.class_name())?.as_deref()
    }

    /// A claim as the server stores it: one that names no class gets the default (`GetDefaultClass`).
    pub(super) fn with_default_class(&self, claim: &Claim) -> Claim {
        let defaults = self
            .classes
            .iter()
            .filter_map(|(name, class)| Some((class.as_ref()?.default_since.as_ref()?, Reverse(name))));
        let mut claim = claim.clone();
        claim.terms.class = claim.terms.class.or_else(|| defaults.max().map(|(_, Reverse(name))| name.clone()));
        claim
    }

    pub(super) fn supply(&self, class: &str) -> Rc<Supply> {
        let gather = || {
            let is_wanted =
                |volume: &&KnownVolume| volume.facts.terms.class_name() == class && !volume.object.terminating;
            let mut volumes: Vec<_> = self.volumes.values().filter(is_wanted).cloned().collect();
            volumes.order_by(|a, b| (a.facts.terms.size, &a.object.name).cmp(&(b.facts.terms.size, &b.object.name)));
            let mut supply = Supply::default();
            for volume in volumes {
                let claim = &volume.facts.claim;
                if !claim.name.is_empty() {
                    supply.reserved.entry((claim.namespace.clone(), claim.name.clone())).or_default().push(volume);
                } else if volume.facts.is_available {
                    let only_term =
                        volume.facts.affinity.as_deref().filter(|terms| terms.len() == 1).and_then(<[_]>::first);
                    supply.by_node.add(supply.free.len(), only_term.map(|term| &term.labels));
                    supply.free.push(volume);
                }
            }
            Rc::new(supply)
        };
        self.supplies.borrow_mut().entry(class.into()).or_insert_with(gather).clone()
    }

    /// Whether the provisioner of a class says how much room it has.
    pub(super) fn tracks_capacity(&self, class: &StorageClass) -> bool {
        self.drivers_with_capacity.contains(&class.provisioner)
    }

    /// A pool that reaches the node and has room for the claim (`hasEnoughCapacity`).
    pub(super) fn pool_for(&self, claim: &Claim, node: &Object) -> Option<usize> {
        let has_room = |&number: &usize| {
            let (pool, provisioned) = &self.pools[number];
            let left = pool.capacity.map(|capacity| capacity.minus(*provisioned));
            pool.largest_volume.or(left).is_some_and(|largest| claim.terms.size <= largest)
                && (*provisioned == Quantity::ZERO || left.is_none_or(|left| claim.terms.size <= left))
                && pool.topology.matches(&node.labels)
        };
        self.pools_by_class.get(claim.terms.class_name())?.candidates(&node.labels).flatten().copied().find(has_room)
    }

    /// What a claim counts as against attach limits. An unbound one counts as a volume of its class's driver.
    pub(super) fn attachable(&self, (namespace, name): &ClaimKey, claim: &Claim) -> Option<Attachable> {
        match claim.volume.as_ref().and_then(|name| self.volumes.get(name)) {
            Some(volume) => volume.facts.attachable.clone(),
            None => Some(Attachable {
                driver: driver_of(&self.class_of(claim)?.provisioner).into(),
                handle: format!("claim {namespace}/{name}").into(),
            }),
        }
    }
}

impl Cluster {
    /// Adds a claim, volume or StorageClass that is applied with the pods, unless the cluster has it already.
    pub(crate) fn add_storage(&mut self, object: &Rc<Object>) {
        let (name, storage) = (object.name.clone(), &mut self.storage);
        let key = (object.namespace.clone(), name.clone());
        match &object.body {
            Body::Claim(claim) if !storage.claims.contains_key(&key) => {
                let facts = Some(Rc::new(storage.with_default_class(claim)));
                self.put_claim(key, KnownClaim { facts, object: Some(object.clone()), is_new: true });
            }
            Body::Volume(_) if !storage.volumes.contains_key(&name) => {
                storage.add(object);
                storage.supplies.get_mut().clear();
                self.on_undo(move |cluster| {
                    cluster.storage.volumes.remove(&name);
                    cluster.storage.supplies.get_mut().clear();
                });
            }
            Body::Storage(_) if object.is(GROUP, "StorageClass") && !storage.classes.contains_key(&name) => {
                storage.add(object);
                self.on_undo(move |cluster| drop(cluster.storage.classes.remove(&name)));
            }
            _ => {}
        }
    }

    pub(super) fn put_claim(&mut self, key: ClaimKey, claim: KnownClaim) {
        let before = self.storage.claims.insert(key.clone(), claim);
        self.on_undo(move |cluster| match before {
            Some(before) => drop(cluster.storage.claims.insert(key, before)),
            None => drop(cluster.storage.claims.remove(&key)),
        });
    }

    pub(super) fn take_volume(&mut self, name: Name) {
        if self.storage.taken.insert(name.clone()) {
            self.on_undo(move |cluster| _ = cluster.storage.taken.remove(&name));
        }
    }

    pub(super) fn provision_from(&mut self, pool: usize, size: Quantity) {
        let before = self.storage.pools[pool].1;
        self.storage.pools[pool].1 = before.plus(size);
        self.on_undo(move |cluster| cluster.storage.pools[pool].1 = before);
    }
}
