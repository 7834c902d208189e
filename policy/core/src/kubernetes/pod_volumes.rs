//! The volumes of a pod that bear on where it can run.

use super::interner::Name;
use super::pod::Pod;
use super::selector::Values;
use crate::json::Json;

pub(crate) enum PodVolume {
    Claim(Name),
    /// With the volume's name. Its claim is named after the pod and that.
    Ephemeral(Name),
    Disk(Box<Disk>),
}

impl PodVolume {
    pub(crate) fn all_of(pod: Pod<'_>) -> Box<[Self]> {
        let read = |volume: Json<'_>| match volume.at(&["persistentVolumeClaim", "claimName"]).non_empty() {
            Some(claim) => Some(Self::Claim(claim.into())),
            None if volume.get("ephemeral").is_set() => Some(Self::Ephemeral(volume.get("name").text().into())),
            None => Disk::of(volume).map(|disk| Self::Disk(disk.into())),
        };
        pod.spec.get("volumes").items().filter_map(read).collect()
    }

    pub(crate) fn claim_name(&self, pod_name: &str) -> Option<Name> {
        match self {
            Self::Claim(name) => Some(name.clone()),
            Self::Ephemeral(volume) => Some([pod_name, "-", volume].concat().into()),
            Self::Disk(_) => None,
        }
    }
}

/// A volume as attach limits count it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Attachable {
    pub(crate) driver: Name,
    pub(crate) handle: Name,
}

impl Attachable {
    /// From the spec of a PersistentVolume.
    pub(crate) fn of_volume(spec: Json<'_>) -> Option<Self> {
        let Some(csi) = spec.get("csi").if_set() else { return Disk::of(spec)?.attachable() };
        Some(Self { driver: csi.get("driver").text().into(), handle: csi.get("volumeHandle").text().into() })
    }
}

/// An in-tree kind of disk.
pub(crate) struct DiskKind {
    pub(crate) field: &'static str,
    /// The field that tells one disk from another.
    pub(crate) id: &'static str,
    sharing: Sharing,
    migration: Option<Migration>,
}

/// Whether two pods on a node may use one disk.
enum Sharing {
    Never,
    IfReadOnly,
    Always,
}

/// The in-tree provisioner, and the CSI driver that replaced it.
struct Migration {
    provisioner: &'static str,
    driver: &'static str,
}

const fn migrated(provisioner: &'static str, driver: &'static str) -> Option<Migration> {
    Some(Migration { provisioner, driver })
}

#[rustfmt::skip]
pub(crate) static DISK_KINDS: &[DiskKind] = &[
    DiskKind { field: "awsElasticBlockStore", id: "volumeID", sharing: Sharing::Never, migration: migrated("kubernetes.io/aws-ebs", "ebs.csi.aws.com") },
    DiskKind { field: "gcePersistentDisk", id: "pdName", sharing: Sharing::IfReadOnly, migration: migrated("kubernetes.io/gce-pd", "pd.csi.storage.gke.io") },
    DiskKind { field: "azureDisk", id: "diskURI", sharing: Sharing::Always, migration: migrated("kubernetes.io/azure-disk", "disk.csi.azure.com") },
    DiskKind { field: "cinder", id: "volumeID", sharing: Sharing::Always, migration: migrated("kubernetes.io/cinder", "cinder.csi.openstack.org") },
    DiskKind { field: "portworxVolume", id: "volumeID", sharing: Sharing::Always, migration: migrated("kubernetes.io/portworx-volume", "pxd.portworx.com") },
    DiskKind { field: "iscsi", id: "iqn", sharing: Sharing::IfReadOnly, migration: None },
    DiskKind { field: "rbd", id: "image", sharing: Sharing::IfReadOnly, migration: None },
];

/// The CSI driver behind the provisioner of a StorageClass.
pub(crate) fn driver_of(provisioner: &str) -> &str {
    let mut migrations = DISK_KINDS.iter().filter_map(|kind| kind.migration.as_ref());
    migrations.find(|migration| migration.provisioner == provisioner).map_or(provisioner, |found| found.driver)
}

pub(crate) struct Disk {
    kind: &'static DiskKind,
    pub(crate) id: Name,
    is_read_only: bool,
    /// Of a Ceph image.
    monitors: Values,
}

impl Disk {
    fn of(volume: Json<'_>) -> Option<Self> {
        let (kind, json) = DISK_KINDS.iter().find_map(|kind| Some((kind, volume.get(kind.field).if_set()?)))?;
        let id = match (kind.field, json.get(kind.id).text()) {
            ("rbd", image) => [json.get("pool").non_empty().unwrap_or("rbd"), "/", image].concat().into(),
            (_, id) => id.into(),
        };
        let monitors = json.get("monitors").strings().collect();
        Some(Self { kind, id, is_read_only: json.get("readOnly").is_true(), monitors })
    }

    pub(crate) fn attachable(&self) -> Option<Attachable> {
        Some(Attachable { driver: self.kind.migration.as_ref()?.driver.into(), handle: self.id.clone() })
    }

    /// Mirrors `isVolumeConflict`.
    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        (self.kind.field, &self.id) == (other.kind.field, &other.id)
            && (self.monitors.is_empty() || self.monitors.iter().any(|monitor| other.monitors.contains(monitor)))
            && match self.kind.sharing {
                Sharing::Never => true,
                Sharing::IfReadOnly => !(self.is_read_only && other.is_read_only),
                Sharing::Always => false,
            }
    }
}
