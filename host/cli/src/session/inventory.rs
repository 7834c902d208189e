//! A cluster's objects as things to judge, each under its top owner.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;
use usher_runtime::audit::NextPod;
use usher_runtime::requirements::{GroupKind, Purpose, Reading};
use usher_runtime::{Knowledge, Origin};

use super::live::Live;
use super::unread::is_cluster_info;
use super::{LIMITS, Session, SharedFlags, runtime};
use crate::input::{Inputs, Located};

/// More controllers than this above one object are a cycle.
const MAX_DEPTH: usize = 16;

/// Names an object.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Owner {
    /// Empty if the object names none.
    pub(crate) namespace: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) api_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    owner_references: Option<Vec<Reference>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reference {
    api_version: String,
    kind: String,
    name: String,
    controller: Option<bool>,
}

fn controller_of(object: &Located<'_>) -> Option<Reference> {
    #[derive(Deserialize)]
    struct Object {
        metadata: Metadata,
    }
    // The module reports references that cannot be read.
    let references = serde_json::from_str::<Object>(&object.json).ok()?.metadata.owner_references?;
    references.into_iter().find(|reference| reference.controller == Some(true))
}

/// Objects with their controllers.
pub(crate) struct Owners<'i> {
    pub(crate) objects: Vec<Located<'i>>,
    /// Positions in `objects`, as are those of `dependents`.
    controllers: Vec<Option<usize>>,
    dependents: HashMap<usize, Vec<usize>>,
    /// The controllers that are not among the objects, by the object that names one.
    unseen: HashMap<usize, Reference>,
}

impl<'i> Owners<'i> {
    pub(crate) fn new(objects: Vec<Located<'i>>) -> Self {
        let key = |object: &Located<'i>| {
            (object.namespace.clone(), object.kind.clone(), object.name.clone().unwrap_or_default())
        };
        let positions: HashMap<_, _> = objects.iter().map(key).zip(0..).collect();
        let (mut controllers, mut dependents, mut unseen) = (Vec::new(), HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (position, object) in objects.iter().enumerate() {
            let reference = controller_of(object);
            let found = reference.as_ref().and_then(|owner| {
                positions.get(&(object.namespace.clone(), owner.kind.clone(), owner.name.clone())).copied()
            });
            match (found, reference) {
                (Some(owner), _) => dependents.entry(owner).or_default().push(position),
                (None, reference) => unseen.extend(reference.map(|reference| (position, reference))),
            }
            controllers.push(found);
        }
        Self { objects, controllers, dependents, unseen }
    }

    pub(crate) fn top_of(&self, position: usize) -> Owner {
        let top = std::iter::successors(Some(position), |&below| self.controllers[below])
            .take(MAX_DEPTH)
            .last()
            .unwrap_or(position);
        let (object, namespace) = (&self.objects[top], self.objects[top].namespace.clone().unwrap_or_default());
        match self.unseen.get(&top) {
            Some(Reference { api_version, kind, name, .. }) => {
                Owner { namespace, kind: kind.clone(), name: name.clone(), api_version: api_version.clone() }
            }
            None => Owner {
                namespace,
                kind: object.kind.clone(),
                name: object.name.clone().unwrap_or_default(),
                api_version: object.api_version.clone(),
            },
        }
    }

    /// The objects that have no controller among the others, by their top owner.
    pub(crate) fn roots(&self) -> BTreeMap<Owner, Vec<usize>> {
        let mut roots: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for position in (0..self.objects.len()).filter(|&position| self.controllers[position].is_none()) {
            roots.entry(self.top_of(position)).or_default().push(position);
        }
        roots
    }

    /// The next pods of the topmost objects that make any, at or below `roots`.
    pub(crate) fn next_pods(&self, session: &Session, roots: &[usize]) -> Result<Vec<NextPod>> {
        let (mut open, mut pods) = (roots.to_vec(), Vec::new());
        while let Some(position) = open.pop() {
            match session.next_pods(&self.objects[position].json)? {
                Some(own) => pods.extend(own),
                None => open.extend(self.dependents.get(&position).into_iter().flatten()),
            }
        }
        Ok(pods)
    }
}

/// Leaves out the objects that have a controller and own nothing, as most pods do. No verdict on another needs them.
pub(super) fn bearing_on_others<'i>(objects: Vec<Located<'i>>, admission: &Reading) -> Vec<Located<'i>> {
    let read: HashSet<_> = admission.kinds.iter().map(|fields| &fields.kind).collect();
    let owners = Owners::new(objects);
    let is_leaf = |position: usize| {
        (owners.controllers[position].is_some() || owners.unseen.contains_key(&position))
            && !owners.dependents.contains_key(&position)
    };
    let bears = |&(position, object): &(usize, &Located<'i>)| {
        !is_leaf(position) || read.contains(&GroupKind::of(&object.api_version, &object.kind))
    };
    owners.objects.iter().enumerate().filter(bears).map(|(_, object)| *object).collect()
}

/// The objects of `--cluster` and `--live`.
pub(crate) struct Inventory(pub(crate) Vec<Inputs>);

impl Inventory {
    pub(crate) fn has_cluster_info(&self) -> bool {
        self.0.iter().flat_map(Inputs::objects).any(|object| is_cluster_info(&object))
    }

    pub(crate) fn owners(&self) -> Owners<'_> {
        Owners::new(self.0.iter().flat_map(Inputs::objects).filter(|object| !is_cluster_info(object)).collect())
    }
}

impl Session {
    /// With the rules that are in force: without `--bundle`, `--live` reads the one that usher is installed with.
    pub(crate) fn with_inventory(shared: &SharedFlags, purpose: Purpose) -> Result<(Self, Inventory)> {
        let mut session = Self { inventory: Some(Vec::new()), ..Self::new(runtime(shared, LIMITS)?, shared) }
            .connect_and_load(shared)?
            .with_installed_rules()?;
        let mut read = None;
        if let Some(live) = session.live.take() {
            read = Some(session.load_live(&live, purpose)?);
            (session.live, session.options.knowledge) = (Some(live), Knowledge::Complete);
        }
        session.ensure_has_rules("")?;
        let kept = session.inventory.replace(Vec::new()).into_iter().flatten();
        Ok((session, Inventory(kept.chain(read).collect())))
    }

    /// The same cluster under another bundle.
    pub(crate) fn with_bundle(&self, shared: &SharedFlags, bundle: &[PathBuf], inventory: &Inventory) -> Result<Self> {
        let mut other = Self {
            namespace: self.namespace.clone(),
            options: self.options.clone(),
            ..Self::new(self.runtime.blank(), shared)
        };
        other.load_flags(&SharedFlags { bundle: bundle.into(), cluster: Vec::new(), ..shared.clone() })?;
        let admission = self.runtime.reads(Purpose::Admission)?;
        let is_read = |object: &Located<'_>| {
            is_cluster_info(object) || admission.kinds.iter().any(|fields| fields.kind.kind == object.kind)
        };
        let objects: Vec<_> = inventory.0.iter().flat_map(Inputs::objects).filter(is_read).collect();
        let reports = other.runtime.load(
            Origin::Cluster,
            &other.namespace,
            objects.iter().map(|object| object.json.clone().into_bytes()).collect(),
        )?;
        for report in reports.iter().filter(|report| report.refused()) {
            let object = super::object_at(&objects, report.index)?;
            let causes: Vec<_> = report.findings.iter().map(|finding| finding.advice()).collect();
            ensure!(
                object.namespace.is_some(),
                "{object} in the cluster would be refused beside the new bundle: {}",
                causes.join(". ")
            );
        }
        Ok(other)
    }

    pub(crate) fn next_pods(&self, object: &str) -> Result<Option<Vec<NextPod>>> {
        Ok(self.runtime.next_pods(object.as_bytes(), &self.namespace, self.is_complete())?)
    }

    pub(crate) fn live(&self) -> Option<&Live> {
        self.live.as_ref()
    }

    /// Whether some kinds of the cluster, or the webhook's bundle, could not be read.
    pub(crate) fn is_partial(&self) -> bool {
        self.has_gaps || self.lacks_installed_bundle
    }
}
