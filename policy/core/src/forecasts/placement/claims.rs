//! Where a pod's claims let it run: the plugins VolumeBinding and VolumeZone.

use std::rc::Rc;

use super::cluster::Cluster;
use super::incoming::Incoming;
use super::storage::{ClaimKey, KnownClaim, KnownVolume, Storage, Supply};
use crate::collections::Order;
use crate::framework::facts::Facts;
use crate::kubernetes::interner::Name;
use crate::kubernetes::node::shortfall;
use crate::kubernetes::object::Object;
use crate::kubernetes::pod_volumes::PodVolume;
use crate::kubernetes::storage::{Claim, GROUP};
use crate::text::listed;

/// One claim of the pod.
pub(super) struct Use {
    pub(super) key: ClaimKey,
    pub(super) claim: Rc<Claim>,
    known: KnownClaim,
    is_ephemeral: bool,
    state: State,
}

enum State {
    Bound(KnownVolume),
    /// It takes a volume of this supply, or else one is provisioned.
    Waiting(Rc<Supply>),
}

/// Why a node cannot have a claim. Each holds the claim's position.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClaimFailure {
    VolumeAffinity(usize),
    VolumeZone(usize),
    SelectedNode(usize),
    NoVolume(usize),
    Topology(usize),
    Capacity(usize),
}

/// The claims of a pod, as far as they are known.
#[derive(Default)]
pub(super) struct Claims {
    /// The smallest first.
    pub(super) uses: Vec<Use>,
    /// Why no node will do.
    pub(super) obstacle: Option<String>,
    pub(super) notes: Vec<String>,
}

/// How a waiting claim gets its volume.
pub(super) enum Binding {
    Existing(Name),
    Provisioned { pool: Option<usize> },
}

impl Claims {
    pub(super) fn of(facts: &Facts<'_>, storage: &Storage, pod: &Incoming<'_>) -> Self {
        let mut claims = Self::default();
        for volume in &pod.facts.volumes {
            let Some(name) = volume.claim_name(&pod.object.name) else { continue };
            let key = (pod.object.namespace.clone(), name.clone());
            if claims.uses.iter().any(|known| known.key == key) {
                continue;
            }
            match look_up(facts, storage, &pod.object, volume, key) {
                Ok(found) => {
                    if matches!(found.state, State::Waiting(_))
                        && storage.class_of(&found.claim).is_some_and(|class| !class.waits_for_consumer)
                    {
                        claims.notes.push(format!(
                            "StorageClass {} makes a volume before its pod has a node, so the volume's zone can rule out more nodes",
                            found.claim.terms.class_name()
                        ));
                    }
                    claims.uses.push(found);
                }
                Err(Unusable::Obstacle(why)) => {
                    _ = claims.obstacle.get_or_insert(format!("PersistentVolumeClaim {name:?} {why}"))
                }
                Err(Unusable::Unknown(what)) => {
                    claims.notes.push(format!("not checked: {what} is not known, and can rule out more nodes"));
                }
            }
        }
        claims.uses.order_by_key(|found| found.claim.terms.size);
        claims
    }

    /// Mirrors `FindPodVolumes`, and then `VolumeZone.Filter`. `bind` is told what each waiting claim would get.
    pub(super) fn check(
        &self,
        storage: &Storage,
        node: &Object,
        mut bind: impl FnMut(usize, Binding),
    ) -> Result<(), ClaimFailure> {
        let mut chosen: Vec<&Name> = Vec::new();
        for (index, found) in self.uses.iter().enumerate() {
            match &found.state {
                State::Bound(volume) if !volume.facts.reaches(node) => return Err(ClaimFailure::VolumeAffinity(index)),
                State::Bound(volume) if !found.is_ephemeral && volume.facts.unmet_zone(node).is_some() => {
                    return Err(ClaimFailure::VolumeZone(index));
                }
                State::Bound(volume) if !found.claim.is_bind_completed => {
                    bind(index, Binding::Existing(volume.object.name.clone()))
                }
                State::Bound(_) => {}
                State::Waiting(supply) => {
                    let existing = match &found.claim.selected_node {
                        Some(selected) if *selected != node.name => return Err(ClaimFailure::SelectedNode(index)),
                        Some(_) => None,
                        None => {
                            found.volume_on(supply, node, |name| storage.taken.contains(name) || chosen.contains(&name))
                        }
                    };
                    chosen.extend(existing);
                    bind(
                        index,
                        existing.map_or_else(
                            || provision(storage, &found.claim, index, node),
                            |name| Ok(Binding::Existing(name.clone())),
                        )?,
                    );
                }
            }
        }
        Ok(())
    }

    pub(super) fn detail(&self, failure: ClaimFailure, node: &Object) -> String {
        let found = &self.uses[failure.claim()];
        let (name, class, size) = (&found.key.1, found.claim.terms.class_name(), found.claim.terms.size);
        match (failure, &found.state) {
            (_, State::Bound(KnownVolume { object, facts })) => {
                let unmet = match facts.unmet_zone(node).filter(|_| facts.reaches(node)) {
                    Some(zone) => shortfall(zone, node),
                    None => listed(facts.affinity.iter().flatten().map(|term| term.unmet_on(node)), 2),
                };
                format!("volume {} of claim {name} {unmet}", object.name)
            }
            (ClaimFailure::SelectedNode(_), _) => {
                format!(
                    "claim {name} is being provisioned for {}",
                    found.claim.selected_node.as_deref().unwrap_or_default()
                )
            }
            (ClaimFailure::Topology(_), _) => {
                format!("the allowedTopologies of StorageClass {class} leave the node out")
            }
            (ClaimFailure::Capacity(_), _) => format!("StorageClass {class} has no {size} left here for claim {name}"),
            _ => format!("no free volume here fits claim {name} ({size}), and StorageClass {class} provisions none"),
        }
    }

    /// Where the volume of a bound claim is, such as `volume pv-1 is in zone=a`.
    pub(super) fn whereabouts(&self, failure: ClaimFailure) -> Option<String> {
        let State::Bound(KnownVolume { object, facts }) = &self.uses[failure.claim()].state else { return None };
        let terms = facts.affinity.iter().flatten().map(|term| term.labels.to_string());
        Some(format!(
            "volume {} is in {}",
            object.name,
            listed(terms.chain(facts.zones.iter().map(ToString::to_string)), 3)
        ))
    }
}

impl ClaimFailure {
    pub(super) fn claim(self) -> usize {
        let (Self::VolumeAffinity(index)
        | Self::VolumeZone(index)
        | Self::SelectedNode(index)
        | Self::NoVolume(index)
        | Self::Topology(index)
        | Self::Capacity(index)) = self;
        index
    }

    pub(super) fn cause(self) -> &'static str {
        match self {
            Self::VolumeAffinity(_) | Self::VolumeZone(_) | Self::SelectedNode(_) => "its volume is elsewhere",
            Self::NoVolume(_) => "no free volume for its claim",
            Self::Topology(_) => "its StorageClass does not provision there",
            Self::Capacity(_) => "not enough storage capacity",
        }
    }
}

impl Use {
    /// Mirrors `FindMatchingVolume`.
    fn volume_on<'s>(&self, supply: &'s Supply, node: &Object, is_taken: impl Fn(&Name) -> bool) -> Option<&'s Name> {
        if let Some(reserved) = reserved_for(supply, &self.key, &self.known, &self.claim) {
            return reserved.facts.reaches(node).then_some(&reserved.object.name);
        }
        let fits = |&&number: &&usize| {
            let KnownVolume { object, facts } = &supply.free[number];
            self.claim.accepts(facts, &object.labels) && !is_taken(&object.name) && facts.reaches(node)
        };
        let smallest = supply.by_node.candidates(&node.labels).filter_map(|list| list.iter().find(fits)).min()?;
        Some(&supply.free[*smallest].object.name)
    }
}

fn reserved_for<'s>(supply: &'s Supply, key: &ClaimKey, known: &KnownClaim, claim: &Claim) -> Option<&'s KnownVolume> {
    let uid = known.object.as_ref().map_or("", |object| &object.uid);
    let is_its_own =
        |volume: &&KnownVolume| ["", uid].contains(&&*volume.facts.claim.uid) && claim.fits_into(&volume.facts);
    supply.reserved.get(key)?.iter().find(is_its_own)
}

/// Mirrors `checkVolumeProvisions`.
fn provision(storage: &Storage, claim: &Claim, index: usize, node: &Object) -> Result<Binding, ClaimFailure> {
    let class = storage.class_of(claim).filter(|class| class.can_provision()).ok_or(ClaimFailure::NoVolume(index))?;
    if !class.allows(node) {
        return Err(ClaimFailure::Topology(index));
    }
    // A claim whose volume is being made in this simulation has taken its room already.
    if !storage.tracks_capacity(class) || !class.waits_for_consumer || claim.is_bind_completed {
        return Ok(Binding::Provisioned { pool: None });
    }
    storage
        .pool_for(claim, node)
        .map(|pool| Binding::Provisioned { pool: Some(pool) })
        .ok_or(ClaimFailure::Capacity(index))
}

enum Unusable {
    Obstacle(String),
    /// With what is not known.
    Unknown(String),
}

/// Mirrors `podHasPVCs` and `GetPodVolumeClaims`.
fn look_up(
    facts: &Facts<'_>,
    storage: &Storage,
    pod: &Object,
    volume: &PodVolume,
    key: ClaimKey,
) -> Result<Use, Unusable> {
    let obstacle = |why: &str| Unusable::Obstacle(why.into());
    let missing =
        |group, kind, name: &str, why: &str| match super::caveats::is_all_loaded(facts, group, kind, &pod.namespace) {
            true => obstacle(why),
            false => Unusable::Unknown(format!("{kind} {name}")),
        };
    let cut_down = |kind: &str, name: &str| Unusable::Unknown(format!("the spec of {kind} {name}"));
    let known =
        storage.claims.get(&key).ok_or_else(|| missing("", "PersistentVolumeClaim", &key.1, "does not exist"))?;
    let claim = known.facts.clone().ok_or_else(|| cut_down("PersistentVolumeClaim", &key.1))?;
    let is_ephemeral = matches!(volume, PodVolume::Ephemeral(_));
    let is_own =
        |object: &Object| object.controller().is_some_and(|owner| owner.uid == pod.uid && owner.name == pod.name);
    match &known.object {
        _ if claim.is_lost => return Err(obstacle("has lost its volume")),
        Some(object) if object.terminating => return Err(obstacle("is being deleted")),
        Some(object) if is_ephemeral && !is_own(object) => return Err(obstacle("was not made for this pod")),
        _ => {}
    }
    let class_name = claim.terms.class_name();
    let state = match (&claim.volume, storage.classes.get(class_name)) {
        (Some(name), _) if claim.is_bind_completed || known.is_new => {
            let gone = || {
                missing("", "PersistentVolume", name, &format!("is bound to the volume {name}, which does not exist"))
            };
            let volume = storage.volumes.get(name).ok_or_else(gone)?;
            State::Bound(
                Some(volume.clone())
                    .filter(|volume| volume.facts.is_whole)
                    .ok_or_else(|| cut_down("PersistentVolume", name))?,
            )
        }
        (Some(name), _) => return Err(obstacle(&format!("names the volume {name}, and is not bound to it yet"))),
        (None, Some(None)) => return Err(cut_down("StorageClass", class_name)),
        (None, Some(Some(class))) if class.waits_for_consumer => State::Waiting(storage.supply(class_name)),
        (None, class) => {
            // The volume controller binds or provisions a new claim at once, without regard to any node.
            let supply = storage.supply(class_name);
            let is_free = |volume: &&KnownVolume| {
                claim.accepts(&volume.facts, &volume.object.labels) && !storage.taken.contains(&volume.object.name)
            };
            match (reserved_for(&supply, &key, known, &claim).or_else(|| supply.free.iter().find(is_free)), class) {
                (Some(volume), _) if known.is_new => State::Bound(volume.clone()),
                (_, Some(Some(class))) if known.is_new && class.can_provision() => State::Waiting(Rc::default()),
                (_, Some(_)) => {
                    return Err(obstacle(&format!(
                        "is not bound to a volume yet; check the provisioner of StorageClass {class_name}"
                    )));
                }
                (_, None) if class_name.is_empty() && known.is_new => {
                    return Err(missing(
                        GROUP,
                        "StorageClass",
                        "for new claims",
                        "has no StorageClass, and no free volume fits it",
                    ));
                }
                (_, None) if class_name.is_empty() => return Err(obstacle("has no volume, and no StorageClass")),
                (_, None) => {
                    return Err(missing(
                        GROUP,
                        "StorageClass",
                        class_name,
                        &format!("names the StorageClass {class_name}, which does not exist"),
                    ));
                }
            }
        }
    };
    Ok(Use { key, claim, known: known.clone(), is_ephemeral, state })
}

impl Cluster {
    /// Gives the waiting claims of a pod their volumes on its node, which later pods then cannot have.
    pub(super) fn bind_claims(&mut self, claims: &Claims, node: usize) {
        let (node, mut bindings) = (self.nodes[node].object.clone(), Vec::new());
        if claims.check(&self.storage, &node, |index, binding| bindings.push((index, binding))).is_err() {
            return;
        }
        for (index, binding) in bindings {
            let found = &claims.uses[index];
            let mut claim = Claim { is_bind_completed: true, ..(*found.claim).clone() };
            match binding {
                Binding::Existing(name) => {
                    self.take_volume(name.clone());
                    claim.volume = Some(name);
                }
                Binding::Provisioned { pool } => {
                    pool.into_iter().for_each(|pool| self.provision_from(pool, claim.terms.size));
                    // Only the driver knows how far the new volume reaches. One that many nodes may mount is taken to reach them.
                    let is_shared = claim.terms.access_modes.iter().any(|mode| mode.ends_with("Many"));
                    claim.selected_node = (!is_shared).then(|| node.name.clone());
                }
            }
            self.put_claim(found.key.clone(), KnownClaim { facts: Some(claim.into()), ..found.known.clone() });
        }
    }
}
