//! Claims, volumes and the objects of `storage.k8s.io`, cut down to what the scheduler reads.

use std::rc::Rc;

use super::interner::Name;
use super::node::{NodeTerm, ZONE_LABEL};
use super::object::Object;
use super::pod_volumes::Attachable;
use super::quantity::Quantity;
use super::selector::{Labels, Requirement, Selector, Test, Textual, Values};
use crate::json::Json;

pub(crate) const GROUP: &str = "storage.k8s.io";

const BIND_COMPLETED: &str = "pv.kubernetes.io/bind-completed";
const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
const BETA_CLASS: &str = "volume.beta.kubernetes.io/storage-class";
const IS_DEFAULT: &str = "storageclass.kubernetes.io/is-default-class";
const BETA_IS_DEFAULT: &str = "storageclass.beta.kubernetes.io/is-default-class";
/// The annotations that are read here.
pub(crate) const ANNOTATIONS: [&str; 5] = [BIND_COMPLETED, SELECTED_NODE, BETA_CLASS, IS_DEFAULT, BETA_IS_DEFAULT];

/// The labels that tie a volume to a zone or region, each with the one that stands in for it on a node.
const ZONE_LABELS: [(&str, &str); 4] = [
    (ZONE_LABEL, ZONE_LABEL),
    ("topology.kubernetes.io/region", "topology.kubernetes.io/region"),
    ("failure-domain.beta.kubernetes.io/zone", ZONE_LABEL),
    ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
];

/// What a claim asks for, or a volume offers.
#[derive(Clone)]
pub(crate) struct Terms {
    /// None leaves a new claim to the default class.
    pub(crate) class: Option<Name>,
    pub(crate) size: Quantity,
    pub(crate) access_modes: Values,
    is_block: bool,
    attributes_class: Name,
}

impl Terms {
    fn new(json: Json<'_>, size: Json<'_>) -> Self {
        let (spec, annotated) = (json.get("spec"), json.at(&["metadata", "annotations", BETA_CLASS]));
        Self {
            class: annotated.as_str().or(spec.get("storageClassName").as_str()).map(Name::from),
            size: Quantity::of(size).unwrap_or_default(),
            access_modes: spec.get("accessModes").strings().collect(),
            is_block: spec.get("volumeMode").text() == "Block",
            attributes_class: spec.get("volumeAttributesClassName").text().into(),
        }
    }

    pub(crate) fn class_name(&self) -> &str {
        self.class.as_deref().unwrap_or_default()
    }
}

#[derive(Clone)]
pub(crate) struct Claim {
    pub(crate) terms: Terms,
    pub(crate) selector: Option<Selector>,
    pub(crate) volume: Option<Name>,
    pub(crate) is_bind_completed: bool,
    pub(crate) selected_node: Option<Name>,
    pub(crate) is_lost: bool,
}

impl Claim {
    /// From a claim or a claim template. None if only its metadata was kept.
    pub(crate) fn new(json: Json<'_>) -> Option<Self> {
        let (spec, annotations) = (json.get("spec").if_set()?, json.at(&["metadata", "annotations"]));
        Some(Self {
            terms: Terms::new(json, spec.at(&["resources", "requests", "storage"])),
            selector: Selector::if_set(spec.get("selector")),
            volume: spec.get("volumeName").non_empty().map(Name::from),
            is_bind_completed: annotations.get(BIND_COMPLETED).exists(),
            selected_node: annotations.get(SELECTED_NODE).as_str().map(Name::from),
            is_lost: json.at(&["status", "phase"]).text() == "Lost",
        })
    }

    /// The part of `FindMatchingVolume` that holds for a volume reserved for this claim too.
    pub(crate) fn fits_into(&self, volume: &Volume) -> bool {
        let (wanted, offered) = (&self.terms, &volume.terms);
        wanted.size <= offered.size
            && (wanted.is_block, &wanted.attributes_class) == (offered.is_block, &offered.attributes_class)
    }

    /// The rest of it, for a free volume.
    pub(crate) fn accepts(&self, volume: &Volume, labels: &impl Labels) -> bool {
        self.fits_into(volume)
            && self.selector.as_ref().is_none_or(|selector| selector.matches(labels))
            && self.terms.access_modes.iter().all(|mode| volume.terms.access_modes.contains(mode))
    }
}

/// The claim that a PersistentVolume is bound to or reserved for. Its name is empty if there is none.
pub(crate) struct ClaimReference {
    pub(crate) namespace: Name,
    pub(crate) name: Name,
    pub(crate) uid: Name,
}

pub(crate) struct Volume {
    pub(crate) claim: ClaimReference,
    /// False if nothing but its claim was kept.
    pub(crate) is_whole: bool,
    pub(crate) terms: Terms,
    pub(crate) is_available: bool,
    /// Whether its reclaim policy removes the data once its claim is gone. None if that was not kept.
    pub(crate) is_reclaimed: Option<bool>,
    pub(crate) affinity: Option<Vec<NodeTerm>>,
    pub(crate) attachable: Option<Attachable>,
    /// What its zone and region labels ask of a node.
    pub(crate) zones: Vec<Requirement<Textual>>,
}

impl Volume {
    pub(crate) fn new(json: Json<'_>) -> Self {
        let spec = json.get("spec");
        let [namespace, name, uid] = ["namespace", "name", "uid"].map(|key| spec.at(&["claimRef", key]).text().into());
        // Mirrors `getPVTopologies`.
        let zone = |&(key, _): &(&str, &str)| {
            let values: Values = json.at(&["metadata", "labels", key]).as_str()?.split("__").map(str::trim).collect();
            (!values.contains("")).then(|| Requirement { key: key.into(), test: Test::In(values) })
        };
        Self {
            claim: ClaimReference { namespace, name, uid },
            is_whole: spec.get("capacity").is_set(),
            terms: Terms::new(json, spec.at(&["capacity", "storage"])),
            // One without a status comes from a manifest, and will be.
            is_available: matches!(json.at(&["status", "phase"]).text(), "Available" | ""),
            is_reclaimed: spec.get("persistentVolumeReclaimPolicy").as_str().map(|policy| policy != "Retain"),
            affinity: NodeTerm::all_of(spec.at(&["nodeAffinity", "required"])),
            attachable: Attachable::of_volume(spec),
            zones: ZONE_LABELS.iter().filter_map(zone).collect(),
        }
    }

    pub(crate) fn reaches(&self, node: &Object) -> bool {
        self.affinity.as_ref().is_none_or(|terms| terms.iter().any(|term| term.matches_labels(node)))
    }

    /// Mirrors `VolumeZone.Filter`. A node with none of the labels passes.
    pub(crate) fn unmet_zone(&self, node: &Object) -> Option<&Requirement<Textual>> {
        let on_node = |key: &str| {
            let stand_in =
                || ZONE_LABELS.iter().find(|(old, _)| *old == key).and_then(|(_, new)| node.labels.value(new));
            node.labels.value(key).or_else(stand_in)
        };
        let unmet = self.zones.iter().find(|zone| !zone.test.passes(on_node(&zone.key)))?;
        ZONE_LABELS.iter().any(|(key, _)| node.labels.value(key).is_some()).then_some(unmet)
    }
}

pub(crate) struct StorageClass {
    pub(crate) provisioner: Name,
    pub(crate) waits_for_consumer: bool,
    /// One of them has to match, if there are any.
    topologies: Vec<Selector>,
    /// When it was created, if it is marked as the default. The newest such class wins.
    pub(crate) default_since: Option<Name>,
}

impl StorageClass {
    fn new(json: Json<'_>) -> Option<Self> {
        let metadata = json.get("metadata");
        let one_of = |json: Json<'_>| Requirement {
            key: json.get("key").text().into(),
            test: Test::In(json.get("values").strings().collect()),
        };
        let term = |json: Json<'_>| Selector(json.get("matchLabelExpressions").items().map(one_of).collect());
        let is_default =
            [IS_DEFAULT, BETA_IS_DEFAULT].iter().any(|key| metadata.at(&["annotations", key]).text() == "true");
        Some(Self {
            provisioner: json.get("provisioner").non_empty()?.into(),
            waits_for_consumer: json.get("volumeBindingMode").text() == "WaitForFirstConsumer",
            topologies: json.get("allowedTopologies").items().map(term).collect(),
            default_since: is_default.then(|| metadata.get("creationTimestamp").text().into()),
        })
    }

    pub(crate) fn can_provision(&self) -> bool {
        &*self.provisioner != "kubernetes.io/no-provisioner"
    }

    /// Mirrors `MatchTopologySelectorTerms`.
    pub(crate) fn allows(&self, node: &Object) -> bool {
        self.topologies.is_empty()
            || self.topologies.iter().any(|term| !term.0.is_empty() && term.matches(&node.labels))
    }
}

/// A CSIStorageCapacity.
pub(crate) struct Pool {
    pub(crate) class: Name,
    pub(crate) topology: Selector,
    pub(crate) capacity: Option<Quantity>,
    pub(crate) largest_volume: Option<Quantity>,
}

/// What is kept of an object of `storage.k8s.io`.
pub(crate) enum StorageFacts {
    Class(Rc<StorageClass>),
    /// A CSIDriver that publishes its capacity.
    DriverWithCapacity,
    /// A CSINode: how many volumes each driver can attach.
    AttachLimits(Vec<(Name, i64)>),
    Pool(Rc<Pool>),
    Attachment {
        node: Name,
        attacher: Name,
        volume: Name,
    },
}

impl StorageFacts {
    /// None if it has no bearing on scheduling, or only its metadata was kept.
    pub(crate) fn new(kind: &str, json: Json<'_>) -> Option<Self> {
        let spec = json.get("spec");
        let limit =
            |driver: Json<'_>| Some((driver.get("name").text().into(), driver.at(&["allocatable", "count"]).as_i64()?));
        Some(match kind {
            "StorageClass" => Self::Class(StorageClass::new(json)?.into()),
            "CSIDriver" if spec.get("storageCapacity").is_true() => Self::DriverWithCapacity,
            "CSINode" => Self::AttachLimits(spec.get("drivers").items().filter_map(limit).collect()),
            "CSIStorageCapacity" => Self::Pool(Rc::new(Pool {
                class: json.get("storageClassName").text().into(),
                topology: Selector::if_set(json.get("nodeTopology"))?,
                capacity: Quantity::of(json.get("capacity")),
                largest_volume: Quantity::of(json.get("maximumVolumeSize")),
            })),
            "VolumeAttachment" => Self::Attachment {
                node: spec.get("nodeName").text().into(),
                attacher: spec.get("attacher").text().into(),
                volume: spec.at(&["source", "persistentVolumeName"]).non_empty()?.into(),
            },
            _ => return None,
        })
    }
}
