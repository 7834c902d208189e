//! The pods that a manifest would make, as its controller and admission would leave them.

use std::rc::Rc;

use super::cluster::Cluster;
use super::incoming::{Demands, Incoming, NewClaim};
use super::scheduler::Scheduler;
use super::spread::Spreads;
use crate::framework::api::Failure;
use crate::json::{Editor, Json};
use crate::kubernetes::names::split_api_version;
use crate::kubernetes::node::UNSCHEDULABLE;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::scheduling::{PodFacts, spreading_selector};
use crate::kubernetes::selector::{Comparison, Requirement, Selector};
use crate::kubernetes::storage::Claim;
use crate::kubernetes::workloads::replicas::role_of;
use crate::kubernetes::workloads::{Controller, PodLabels, PodNames, Replicas, SelectorField};
use crate::text::digest;

/// The engine's rules, which this layer cannot import.
pub(crate) trait Admission<'a> {
    /// None for a kind that makes no pods. Only a pod that cannot be read is an error.
    fn read(&self, manifest: Json<'a>, namespace: &'a str) -> Result<Option<Workload<'a>>, Failure>;
    /// Changes a new Pod as the API server and usher would. Quotas are left to the cluster.
    fn admit(&self, pod: Json<'a>, namespace: &'a str) -> Admitted;
    /// Names the presets that select a Pod.
    fn presets_of(&self, pod: Json<'a>, namespace: &'a str) -> Vec<String>;
}

#[derive(Default)]
pub(crate) struct Admitted {
    pub(crate) refusal: Option<String>,
    /// The message, if a conflict cost the pod its presets.
    pub(crate) preset_conflict: Option<String>,
    pub(crate) notes: Vec<String>,
}

/// A Pod, or an object with pod templates.
pub(crate) struct Workload<'a> {
    pub(crate) json: Json<'a>,
    pub(crate) controller: Controller,
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
    /// The Pod, or the templates.
    pub(crate) pods: Vec<Pod<'a>>,
    /// Whether it is a Pod that a server has admitted already.
    pub(crate) is_stored_pod: bool,
}

/// A pod after admission, from which any number of replicas are made.
pub(crate) struct Template<'a> {
    /// What admission had to say.
    pub(crate) notes: Vec<String>,
    pub(super) pod: Pod<'a>,
    pub(super) namespace: &'a str,
    name: &'a str,
    /// The mapping that holds the template in its workload.
    pub(super) controller_spec: Json<'a>,
    /// The labels that hold a replica's number, and its name.
    index_label: Option<&'static str>,
    name_label: Option<&'static str>,
    /// The selector of its controller, if the scheduler reads that.
    siblings: Option<Selector<Comparison>>,
    first: Incoming<'a>,
}

/// Which pod of a template.
#[derive(Clone, Copy)]
pub(crate) enum Replica<'c> {
    /// The Pod itself, under its own name.
    Itself,
    /// `NAME-0` and so on. For a StatefulSet this is the ordinal.
    Numbered(i64),
    /// A DaemonSet's pod for a node.
    OnNode(&'c Cluster, usize),
}

impl<'a> Scheduler<'a> {
    /// None for a kind that makes no pods.
    pub(crate) fn workload(&self, manifest: Json<'a>, namespace: &str) -> Result<Option<Workload<'a>>, Failure> {
        self.admission.read(manifest, self.facts.arena.alloc_str(namespace))
    }

    /// `written` is one of `workload.pods`, and is left as it is. `revision` is the value of the controller's hash
    /// label, to join pods that run already; None is a new revision.
    pub(crate) fn template(&self, workload: &Workload<'a>, written: Pod<'a>, revision: Option<&str>) -> Template<'a> {
        let Workload { controller, namespace, name, .. } = *workload;
        let name = match workload.pods.len() {
            0 | 1 => name,
            _ => self.facts.arena.alloc_str(&format!("{name}-{}", role_of(written.top))),
        };
        let editor = Editor::new(self.facts.arena);
        let pod = copy(&editor, written, name);
        let set_label = |key: &str, value: &str| editor.set_text(pod.metadata_map(&editor, "labels"), key, value);
        let mut siblings = (matches!(controller.selector, SelectorField::Required | SelectorField::Map)
            && controller.replicas != Replicas::OnePerNode)
            .then(|| spreading_selector(workload.json.get("kind").text(), workload.json))
            .flatten();
        match controller.pod_labels {
            PodLabels::None => {}
            PodLabels::RevisionHash(key) => {
                let hash = revision.map_or_else(|| digest(&written.top.canonical()), str::to_owned);
                set_label(key, &hash);
                // A ReplicaSet selects one revision, and a StatefulSet all.
                let of_one_revision = siblings.iter_mut().filter(|_| controller.pod_names == PodNames::Generated);
                of_one_revision.for_each(|selector| selector.0.push(Requirement::equals(key, &hash)));
            }
            PodLabels::JobName if written.controller_spec().get("manualSelector").is_true() => {}
            PodLabels::JobName => {
                let uid =
                    workload.json.at(&["metadata", "uid"]).non_empty().map_or_else(|| digest(name), str::to_owned);
                for prefix in ["", "batch.kubernetes.io/"] {
                    set_label(&format!("{prefix}job-name"), name);
                    set_label(&format!("{prefix}controller-uid"), &uid);
                }
            }
        }
        if controller.replicas == Replicas::OnePerNode {
            set_label(
                "pod-template-generation",
                &workload.json.at(&["metadata", "generation"]).as_i64().unwrap_or(1).to_string(),
            );
            add_daemon_tolerations(&editor, pod);
        }
        let is_ordinal = controller.pod_names == PodNames::Ordinal;
        let is_indexed = written.controller_spec().get("completionMode").text() == "Indexed";
        let index_label = is_ordinal
            .then_some("apps.kubernetes.io/pod-index")
            .or(is_indexed.then_some("batch.kubernetes.io/job-completion-index"));
        let name_label = is_ordinal.then_some("statefulset.kubernetes.io/pod-name");
        let Admitted { refusal, notes, .. } =
            if workload.is_stored_pod { Admitted::default() } else { self.admission.admit(pod.top, namespace) };
        let first =
            self.incoming(Pod { is_template: written.is_template, ..pod }, namespace, siblings.as_ref(), refusal);
        Template {
            notes,
            pod,
            namespace,
            name,
            controller_spec: written.controller_spec(),
            index_label,
            name_label,
            siblings,
            first,
        }
    }

    /// A loaded pod that waits for a node, for `Replica::Itself`. It needs no `Cluster::create`.
    pub(crate) fn pending(&self, object: &'a Object) -> Option<Template<'a>> {
        let json = Editor::new(self.facts.arena).value(object.pod()?.pending.as_ref()?);
        let controller = crate::kubernetes::workloads::Workload::of("", "Pod")?.controller;
        let (namespace, name, pod) = (&*object.namespace, &*object.name, Pod::of_object(json)?);
        Some(self.template(
            &Workload { json, controller, namespace, name, pods: Vec::new(), is_stored_pod: true },
            pod,
            None,
        ))
    }

    pub(crate) fn pod(&self, template: &Template<'a>, replica: Replica<'_>) -> Incoming<'a> {
        let (name, only_node) = match replica {
            Replica::Itself => return template.first.clone(),
            Replica::Numbered(index) => (format!("{}-{index}", template.name), None),
            Replica::OnNode(cluster, node) => {
                (format!("{}-{}", template.name, cluster.nodes[node].object.name), Some(node))
            }
        };
        let (editor, pod) = (Editor::new(self.facts.arena), template.pod);
        let claim_templates =
            template.controller_spec.get("volumeClaimTemplates").items().filter(|_| template.name_label.is_some());
        let mut made = template.first.clone();
        if let (Replica::Numbered(index), Some(index_label)) = (replica, template.index_label) {
            let labels = pod.metadata_map(&editor, "labels");
            editor.set_text(labels, index_label, &index.to_string());
            template.name_label.into_iter().for_each(|key| editor.set_text(labels, key, &name));
            claim_templates.clone().for_each(|claim| mount(&editor, pod, claim, &name));
            made = self.with_demands(pod, template.namespace, template.siblings.as_ref(), made.demands);
        }
        made.object = Rc::new(renamed(&made, &name));
        made.new_claims = new_claims(pod, claim_templates, &name);
        Incoming { only_node, ..made }
    }

    /// Another pod in the place of `pod`, made of a changed copy of its template.
    pub(super) fn variant(&self, template: &Template<'a>, pod: &Incoming<'a>, changed: Pod<'a>) -> Incoming<'a> {
        let made = self.incoming(changed, template.namespace, template.siblings.as_ref(), None);
        Incoming { object: Rc::new(renamed(&made, &pod.object.name)), only_node: pod.only_node, ..made }
    }

    fn incoming(
        &self,
        pod: Pod<'a>,
        namespace: &str,
        siblings: Option<&Selector<Comparison>>,
        refusal: Option<String>,
    ) -> Incoming<'a> {
        let demands = Rc::new(Demands::new(pod, self.profile_for(pod.spec), refusal));
        let made = self.with_demands(pod, namespace, siblings, demands);
        Incoming { new_claims: new_claims(pod, std::iter::empty(), &made.object.name), ..made }
    }

    fn with_demands(
        &self,
        pod: Pod<'a>,
        namespace: &str,
        siblings: Option<&Selector<Comparison>>,
        demands: Rc<Demands<'a>>,
    ) -> Incoming<'a> {
        let interner = &mut *self.interner.borrow_mut();
        let facts = Rc::new(PodFacts::new(pod, namespace, interner));
        let bare = Object::of_metadata(pod.metadata(), "v1", "Pod", namespace, interner);
        let object = Rc::new(Object { terminating: false, body: Body::Pod(facts.clone()), ..bare });
        let spreads = Spreads::new(
            pod,
            namespace,
            &demands.profile,
            &Editor::new(self.facts.arena),
            || self.peers(&object, siblings),
            interner,
        )
        .into();
        Incoming { object, facts, only_node: None, demands, spreads, new_claims: Vec::new() }
    }

    /// Mirrors `DefaultSelector`.
    fn peers(&self, pod: &Object, siblings: Option<&Selector<Comparison>>) -> Selector<Comparison> {
        let (objects, new) = (self.facts.objects(), self.new_services.borrow());
        let new = new.iter().filter(|service| service.namespace == pod.namespace);
        let is_kept = |service: &&Rc<Object>| new.clone().all(|other| other.name != service.name);
        let services = objects.in_namespace("", "Service", &pod.namespace).filter(is_kept).chain(new.clone());
        let selecting =
            services.filter_map(|service| service.selector()).filter(|selector| selector.matches(&pod.labels));
        let of_owner = || {
            let owner = pod.controller()?;
            objects.get(split_api_version(&owner.api_version).0, &owner.kind, &pod.namespace, &owner.name)?.selector()
        };
        Selector(selecting.chain(siblings.or_else(of_owner)).flat_map(|selector| &selector.0).cloned().collect())
    }
}

impl Incoming<'_> {
    /// Whether a DaemonSet makes this pod at all (`NodeShouldRunDaemonPod`).
    pub(crate) fn is_meant_for(&self, cluster: &Cluster, node: usize) -> bool {
        self.demands.selects(cluster, node)
            && self.demands.untolerated(&cluster.nodes[node]).is_none()
            && self.demands.node_name.is_none_or(|only| only == &*cluster.nodes[node].object.name)
    }
}

/// A Pod of its own, which can be edited.
pub(crate) fn copy<'a>(editor: &Editor<'a>, written: Pod<'a>, name: &str) -> Pod<'a> {
    let top = editor.value(&if written.is_template {
        r#"{"apiVersion":"v1","kind":"Pod"}"#.into()
    } else {
        written.top.compact()
    });
    let metadata = editor.object(top, "metadata");
    editor.set_text(metadata, "name", name);
    if written.is_template {
        for map in ["labels", "annotations"] {
            editor.set(metadata, map, written.metadata().get(map));
        }
        let spec = editor.set(top, "spec", written.spec);
        written.class_name().into_iter().for_each(|class| editor.set_text(spec, "priorityClassName", class));
    }
    // Parsed afresh, so that a patch of it starts from here.
    let top = editor.value(&top.compact());
    Pod { top, spec: top.get("spec"), is_template: false, inherited_class: Json::default() }
}

fn renamed(pod: &Incoming<'_>, name: &str) -> Object {
    Object { name: name.into(), ..pod.object.with_pod_facts(pod.facts.clone()) }
}

/// Mirrors `AddOrUpdateDaemonPodTolerations`.
fn add_daemon_tolerations<'a>(editor: &Editor<'a>, pod: Pod<'a>) {
    let pressures = ["disk", "memory", "pid"].map(|what| (format!("node.kubernetes.io/{what}-pressure"), "NoSchedule"));
    let absences = ["not-ready", "unreachable"].map(|what| (format!("node.kubernetes.io/{what}"), "NoExecute"));
    let network =
        pod.spec.get("hostNetwork").is_true().then(|| ("node.kubernetes.io/network-unavailable".into(), "NoSchedule"));
    for (key, effect) in
        pressures.into_iter().chain(absences).chain(network).chain([(UNSCHEDULABLE.into(), "NoSchedule")])
    {
        let toleration = editor.value(&format!(r#"{{"key":"{key}","operator":"Exists","effect":"{effect}"}}"#));
        editor.push(editor.array(pod.spec, "tolerations"), toleration);
    }
}

fn claim_name(claim_template: Json<'_>, pod_name: &str) -> String {
    [claim_template.at(&["metadata", "name"]).text(), "-", pod_name].concat()
}

/// Gives a StatefulSet's pod the volume of a claim template, in the place of any of that name (`updateStorage`).
fn mount<'a>(editor: &Editor<'a>, pod: Pod<'a>, claim_template: Json<'a>, pod_name: &str) {
    let (volumes, name) = (editor.array(pod.spec, "volumes"), claim_template.at(&["metadata", "name"]).text());
    let find = || volumes.items().find(|volume| volume.get("name").text() == name);
    if find().is_none_or(|volume| !volume.get("persistentVolumeClaim").is_set()) {
        editor.remove(find().unwrap_or_default());
        editor.push(volumes, editor.value(&format!(r#"{{"name":{}}}"#, crate::json::quoted(name))));
    }
    editor.set_text(
        editor.object(find().unwrap_or_default(), "persistentVolumeClaim"),
        "claimName",
        &claim_name(claim_template, pod_name),
    );
}

fn new_claims<'a>(pod: Pod<'a>, claim_templates: impl Iterator<Item = Json<'a>>, pod_name: &str) -> Vec<NewClaim> {
    let new = |json, name: String, is_ephemeral| {
        Some(NewClaim { name: name.into(), claim: Claim::new(json)?.into(), is_ephemeral })
    };
    let ephemeral = pod.spec.get("volumes").items().filter_map(|volume| {
        new(
            volume.at(&["ephemeral", "volumeClaimTemplate"]).if_set()?,
            [pod_name, "-", volume.get("name").text()].concat(),
            true,
        )
    });
    claim_templates.filter_map(|json| new(json, claim_name(json, pod_name), false)).chain(ephemeral).collect()
}
