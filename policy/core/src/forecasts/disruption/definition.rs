//! A workload with its revisions and its pods, as it is stored or as a manifest changes it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::stored::{Stored, reconciler_of};
use super::templates::{Extent, same};
use crate::collections::Order;
use crate::forecasts::placement::cluster::Cluster;
use crate::forecasts::placement::scheduler::Scheduler;
use crate::forecasts::placement::workload::{Template, Workload};
use crate::framework::api::Origin;
use crate::json::{Editor, Json};
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::Labels;
use crate::kubernetes::workloads::{self, Reconciler};

const REVISION_LABEL: &str = "controller-revision-hash";

/// One version of a workload's template.
pub(super) struct Revision<'a> {
    /// A workload that holds it as `spec.template`.
    manifest: Json<'a>,
    /// What its pods have in [`REVISION_LABEL`]. None for a new revision, and for a ReplicaSet.
    hash: Option<String>,
    /// Those of its ReplicaSet.
    pub(super) replicas: i64,
    template: OnceCell<Option<Template<'a>>>,
}

impl<'a> Revision<'a> {
    fn new(manifest: Json<'a>, hash: Option<&str>, replicas: i64) -> Self {
        Self { manifest, hash: hash.map(String::from), replicas, template: OnceCell::new() }
    }

    fn written(&self) -> Json<'a> {
        template_of(self.manifest)
    }

    /// Its pod after admission. None if it has no template.
    pub(super) fn template(&self, scheduler: &Scheduler<'a>, namespace: &'a str) -> Option<&Template<'a>> {
        let admit = || {
            let json = self.manifest;
            let row =
                workloads::Workload::of(split_api_version(json.get("apiVersion").text()).0, json.get("kind").text())?;
            let (name, pods) = (json.at(&["metadata", "name"]).text(), Pod::all_in(row, json));
            let workload = Workload { json, controller: row.controller, namespace, name, pods, is_stored_pod: false };
            Some(scheduler.template(&workload, *workload.pods.first()?, self.hash.as_deref()))
        };
        self.template.get_or_init(admit).as_ref()
    }
}

pub(super) struct Definition<'a> {
    /// `Kind/namespace/name` of its top owner.
    pub(super) label: String,
    pub(super) namespace: &'a str,
    pub(super) reconciler: Reconciler,
    /// None if a manifest creates it.
    pub(super) object: Option<&'a Rc<Object>>,
    pub(super) spec: Json<'a>,
    /// Its `spec` and `status` in the cluster.
    pub(super) before: Json<'a>,
    pub(super) replicas: i64,
    /// The oldest first.
    pub(super) revisions: Vec<Revision<'a>>,
    /// The revision of `spec`.
    pub(super) target: usize,
    /// The revision that a StatefulSet gives to the pods below its partition.
    pub(super) current: usize,
    /// Its unfinished pods, each with its revision.
    pub(super) pods: Vec<(&'a Rc<Object>, usize)>,
    pub(super) notes: Vec<String>,
}

fn template_of(workload: Json<'_>) -> Json<'_> {
    workload.at(&["spec", "template"])
}

/// A stored workload as a manifest.
fn manifest_of<'a>(editor: &Editor<'a>, object: &Object) -> Option<Json<'a>> {
    let Body::Controller(controller) = &object.body else { return None };
    let json = editor.value(controller.json.as_deref()?);
    editor.set_text(json, "apiVersion", &object.api_version);
    editor.set_text(json, "kind", &object.kind);
    editor.set_text(editor.object(json, "metadata"), "name", &object.name);
    editor.set_text(json.get("metadata"), "uid", &object.uid);
    Some(json)
}

impl<'a> Definition<'a> {
    pub(super) fn stored(stored: &Stored<'a>, cluster: &Cluster, object: &'a Rc<Object>) -> Option<Self> {
        let manifest = manifest_of(&Editor::new(stored.scheduler.facts.arena), object)?;
        let definition = Self::new(stored, cluster, manifest, &object.namespace);
        Some(Self { label: stored.top_owner(object), ..definition })
    }

    /// What the cluster has under the manifest's kind and name, once the manifest is applied.
    pub(super) fn new(stored: &Stored<'a>, cluster: &Cluster, manifest: Json<'a>, namespace: &'a str) -> Self {
        let editor = Editor::new(stored.scheduler.facts.arena);
        let (group, kind) = (split_api_version(manifest.get("apiVersion").text()).0, manifest.get("kind").text());
        let name = manifest.at(&["metadata", "name"]).text();
        let object = stored.objects().get(group, kind, namespace, name);
        let before = object.and_then(|object| manifest_of(&editor, object)).unwrap_or_default();
        // kubectl apply leaves the count alone if the manifest has none, as under an autoscaler.
        let replicas = [manifest, before].into_iter().find_map(|json| json.at(&["spec", "replicas"]).as_i64());
        let mut definition = Self {
            label: format!("{kind}/{namespace}/{name}"),
            namespace,
            reconciler: reconciler_of(group, kind),
            object,
            spec: manifest.get("spec"),
            before,
            replicas: replicas.unwrap_or(1).clamp(0, i32::MAX.into()),
            revisions: Vec::new(),
            target: 0,
            current: 0,
            pods: Vec::new(),
            notes: Vec::new(),
        };
        let index = stored.namespace(cluster, namespace);
        let dependents_of = |owner: &Object| {
            let mut dependents = index.dependents(&owner.kind, &owner.name);
            dependents.retain(|below| stored.controller_of(below).is_some_and(|found| std::ptr::eq(&**found, owner)));
            dependents
        };
        let dependents = object.map(|object| dependents_of(object)).unwrap_or_default();
        match definition.reconciler {
            Reconciler::Deployment => definition.add_replica_sets(&editor, dependents, dependents_of),
            Reconciler::StatefulSet | Reconciler::DaemonSet => definition.add_history(&editor, name, &dependents),
            Reconciler::Replicas | Reconciler::Job | Reconciler::Unknown => {
                definition.add_revision(Revision::new(manifest, None, definition.replicas), dependents);
            }
        }
        definition.find_target(stored, manifest);
        definition
    }

    fn add_revision(&mut self, revision: Revision<'a>, mut pods: Vec<&'a Rc<Object>>) {
        pods.retain(|pod| pod.pod().is_some_and(|facts| !facts.is_finished));
        self.pods.extend(pods.into_iter().map(|pod| (pod, self.revisions.len())));
        self.revisions.push(revision);
    }

    fn add_replica_sets(
        &mut self,
        editor: &Editor<'a>,
        sets: Vec<&'a Rc<Object>>,
        pods_of: impl Fn(&Object) -> Vec<&'a Rc<Object>>,
    ) {
        let described =
            |set: &'a Rc<Object>| if let Body::Controller(own) = &set.body { Some((own, set)) } else { None };
        let mut sets: Vec<_> = sets.into_iter().filter_map(described).collect();
        sets.order_by_key(|(own, _)| &own.created);
        for (own, set) in sets {
            self.add_revision(
                Revision::new(manifest_of(editor, set).unwrap_or_default(), None, own.replicas),
                pods_of(set),
            );
        }
        if self.pods.is_empty() && self.before.at(&["status", "replicas"]).as_i64().is_some_and(|count| count > 0) {
            self.notes.push(format!(
                "not checked: {} has pods, but they or their ReplicaSets are not in the snapshot",
                self.label
            ));
        }
    }

    /// One revision for each hash that a pod or the status names. The stored template's comes last.
    fn add_history(&mut self, editor: &Editor<'a>, name: &str, dependents: &[&'a Rc<Object>]) {
        let (before, pods) = (self.before, || dependents.iter().copied().filter(|object| object.pod().is_some()));
        let recorded = |hash: &str| {
            let is_named = |object: &&&Rc<Object>| *object.name == *hash || *object.name == format!("{name}-{hash}");
            match &dependents.iter().find(is_named)?.body {
                Body::Revision(data) => Some(template_of(editor.value(data))),
                _ => None,
            }
        };
        let hash_of = |pod: &'a Rc<Object>| pod.labels.value(REVISION_LABEL).unwrap_or_default();
        let [current, update] =
            ["currentRevision", "updateRevision"].map(|field| before.at(&["status", field]).non_empty());
        let mut hashes: Vec<_> = pods().map(hash_of).chain(current).chain(update).collect();
        hashes.order();
        hashes.dedup();
        let is_stored =
            |hash: &&str| recorded(hash).is_some_and(|template| same(template, template_of(before), Extent::Whole));
        // Without the ControllerRevisions, a DaemonSet's newest pod is taken to be of its template.
        let newest = || {
            pods()
                .max_by_key(|pod| pod.pod().map(|facts| facts.lifecycle.since))
                .map(hash_of)
                .filter(|hash| recorded(hash).is_none())
        };
        let latest = update.or_else(|| hashes.iter().copied().find(is_stored)).or_else(newest);
        hashes.order_by_key(|&hash| Some(hash) == latest);
        for hash in hashes {
            let manifest = editor.value(&before.compact());
            if Some(hash) != latest {
                editor.set(manifest.get("spec"), "template", recorded(hash).unwrap_or_default());
            }
            if Some(hash) == current {
                self.current = self.revisions.len();
            }
            self.add_revision(
                Revision::new(manifest, Some(hash), 0),
                pods().filter(|pod| hash_of(pod) == hash).collect(),
            );
        }
    }

    fn find_target(&mut self, stored: &Stored<'a>, manifest: Json<'a>) {
        let (wanted, before) = (template_of(manifest), template_of(self.before));
        match self.revisions.iter().rposition(|revision| same(revision.written(), wanted, Extent::Whole)) {
            Some(known) => self.target = known,
            None => {
                self.target = self.revisions.len();
                self.revisions.push(Revision::new(manifest, None, 0));
            }
        }
        // The API server gives every container this field, and a snapshot keeps it from none.
        let is_from_snapshot = (stored.lacks_readiness
            || stored.scheduler.facts.loaded.cluster_info.contains_key(&Origin::Cluster))
            && before
                .at(&["spec", "containers"])
                .items()
                .all(|container| !container.get("terminationMessagePath").is_set());
        if is_from_snapshot && !same(before, wanted, Extent::Whole) && same(before, wanted, Extent::AsInSnapshot) {
            self.notes.push(format!(
                "{} is assumed to have changed: a snapshot holds no env, arguments, probes or annotations; \
                to compare those, use --live",
                self.label
            ));
        }
    }
}
