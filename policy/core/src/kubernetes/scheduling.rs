//! Pods, cut down to what the scheduler reads.

use std::fmt;
use std::rc::Rc;

use super::affinity::{Strength, Term, TermKind, pod_terms};
use super::interner::{Interner, Name};
use super::lifecycle::PodLifecycle;
use super::object::Object;
use super::pod::{Pod, is_sidecar};
use super::pod_volumes::PodVolume;
use super::quota::Usage;
use super::requests::{self, CpuAndMemory};
use super::selector::{Comparison, Dialect, Labels, Requirement, Selector, Test, Values};
use crate::json::Json;

pub(crate) struct PodFacts {
    /// None if it has finished.
    pub(crate) class: Option<Name>,
    /// None unless it is bound and has not finished.
    pub(crate) node: Option<Name>,
    pub(crate) is_finished: bool,
    pub(crate) lifecycle: PodLifecycle,
    pub(crate) volumes: Box<[PodVolume]>,
    pub(crate) priority: i32,
    /// The digits of its start time, which sort as the time does.
    pub(crate) started: Option<i64>,
    pub(crate) usage: Usage,
    pub(crate) scored: CpuAndMemory,
    pub(crate) ports: Box<[HostPort]>,
    pub(crate) terms: Box<[Rc<PodTerm>]>,
    /// None unless it waits for a node.
    pub(crate) nominated_node: Option<Name>,
    /// The whole of a loaded pod that waits for a node, as JSON, from which it can be scheduled.
    pub(crate) pending: Option<Box<str>>,
}

impl PodFacts {
    pub(crate) fn new(pod: Pod<'_>, namespace: &str, interner: &mut Interner) -> Self {
        let status = pod.top.get("status");
        let is_finished = matches!(status.get("phase").text(), "Succeeded" | "Failed");
        let mut while_active = |name: Option<&str>| name.filter(|_| !is_finished).map(|name| interner.shared(name));
        let (node, class) = (while_active(pod.spec.get("nodeName").non_empty()), while_active(pod.class_name()));
        let digits = |time: &str| time.chars().filter(char::is_ascii_digit).take(14).collect::<String>().parse().ok();
        Self {
            class,
            nominated_node: while_active(status.get("nominatedNodeName").non_empty().filter(|_| node.is_none())),
            node,
            is_finished,
            lifecycle: PodLifecycle::of(pod),
            volumes: PodVolume::all_of(pod),
            priority: pod.spec.get("priority").as_i64().and_then(|value| value.try_into().ok()).unwrap_or(0),
            started: status.get("startTime").non_empty().and_then(digits),
            usage: Usage::new(pod, interner),
            scored: requests::scored_when_bound(pod),
            ports: HostPort::all_of(pod),
            terms: pod_terms(pod).into_iter().map(|term| PodTerm::shared(term, pod, namespace, interner)).collect(),
            pending: None,
        }
    }

    /// For a pod of the cluster.
    pub(crate) fn loaded(pod: Pod<'_>, namespace: &str, interner: &mut Interner) -> Self {
        let facts = Self::new(pod, namespace, interner);
        Self { pending: (facts.node.is_none() && !facts.is_finished).then(|| pod.top.compact().into()), ..facts }
    }

    /// The claims that it names.
    pub(crate) fn claims(&self) -> impl Iterator<Item = &Name> {
        self.volumes.iter().filter_map(|volume| if let PodVolume::Claim(name) = volume { Some(name) } else { None })
    }
}

pub(crate) struct HostPort {
    port: i64,
    protocol: Box<str>,
    /// None for every address.
    address: Option<Box<str>>,
}

impl HostPort {
    fn all_of(pod: Pod<'_>) -> Box<[Self]> {
        let on_host_network = pod.spec.get("hostNetwork").is_true();
        let running = pod
            .spec
            .get("containers")
            .items()
            .chain(pod.spec.get("initContainers").items().filter(|&init| is_sidecar(init)));
        let read = |json: Json<'_>| {
            let positive = |field| json.get(field).as_i64().filter(|&port| port > 0);
            Some(Self {
                port: match positive("hostPort") {
                    None if on_host_network => positive("containerPort")?,
                    port => port?,
                },
                protocol: json.get("protocol").non_empty().unwrap_or("TCP").into(),
                address: json.get("hostIP").non_empty().filter(|&address| address != "0.0.0.0").map(Box::from),
            })
        };
        running.flat_map(|container| container.get("ports").items()).filter_map(read).collect()
    }

    /// Mirrors `HostPortInfo.CheckConflict`.
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        (self.port, &self.protocol) == (other.port, &other.protocol)
            && (self.address.is_none() || other.address.is_none() || self.address == other.address)
    }
}

impl fmt::Display for HostPort {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.port, self.protocol)
    }
}

pub(crate) struct PodTerm {
    pub(crate) kind: TermKind,
    pub(crate) strength: Strength,
    pub(crate) weight: i64,
    /// None matches no pod.
    pub(crate) selector: Option<Selector<Comparison>>,
    namespaces: Values,
    pub(crate) namespace_selector: Option<Selector>,
    pub(crate) topology_key: Box<str>,
}

impl PodTerm {
    /// The replicas of a workload share one copy, which is then matched once for them all.
    fn shared(term: Term<'_>, pod: Pod<'_>, namespace: &str, interner: &mut Interner) -> Rc<Self> {
        let mut identity = [namespace, " ", term.kind.field(), term.strength.field()].concat();
        term.entry.write(&mut identity);
        for key in term.json.get("matchLabelKeys").strings().chain(term.json.get("mismatchLabelKeys").strings()) {
            pod.labels().get(key).write(&mut identity);
        }
        interner.terms.entry(identity.into()).or_insert_with(|| Rc::new(Self::new(term, pod, namespace))).clone()
    }

    fn new(term: Term<'_>, pod: Pod<'_>, namespace: &str) -> Self {
        let (listed, namespace_selector) =
            (term.json.get("namespaces"), Selector::if_set(term.json.get("namespaceSelector")));
        let own = (listed.is_empty() && namespace_selector.is_none()).then_some(namespace);
        Self {
            kind: term.kind,
            strength: term.strength,
            // What a bound pod requires also draws others to it, by this much.
            weight: term.entry.get("weight").as_i64().unwrap_or(1),
            selector: merged_selector(term.json, pod),
            namespaces: own.map_or_else(|| listed.strings().collect(), |own| [own].into_iter().collect()),
            namespace_selector,
            topology_key: term.json.get("topologyKey").text().into(),
        }
    }

    /// The pods of one namespace that a topology spread constraint counts.
    pub(crate) fn for_spread(
        selector: Option<Selector<Comparison>>,
        namespace: &str,
        interner: &mut Interner,
    ) -> Rc<Self> {
        let identity = format!("{namespace} spread {selector:?}");
        let term = || Self {
            kind: TermKind::AntiAffinity,
            strength: Strength::Preferred,
            weight: 0,
            selector,
            namespaces: [namespace].into_iter().collect(),
            namespace_selector: None,
            topology_key: "".into(),
        };
        interner.terms.entry(identity.into()).or_insert_with(|| Rc::new(term())).clone()
    }

    pub(crate) fn is_required(&self, kind: TermKind) -> bool {
        self.strength == Strength::Required && self.kind == kind
    }

    pub(crate) fn selects(&self, pod: &Object, namespace_labels: &impl Labels) -> bool {
        self.selector.as_ref().is_some_and(|selector| selector.matches(&pod.labels))
            && self.reaches(&pod.namespace, namespace_labels)
    }

    pub(crate) fn reaches(&self, namespace: &str, labels: &impl Labels) -> bool {
        self.namespaces.contains(namespace)
            || self.namespace_selector.as_ref().is_some_and(|selector| selector.matches(labels))
    }
}

impl fmt::Display for PodTerm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.selector {
            None => formatter.write_str("no pod"),
            Some(all) if all.0.is_empty() => formatter.write_str("any pod"),
            Some(selector) => selector.fmt(formatter),
        }
    }
}

/// A term's or a constraint's selector, with the pod's values for its label keys as the server adds them.
pub(crate) fn merged_selector<D: Dialect>(term: Json<'_>, pod: Pod<'_>) -> Option<Selector<D>> {
    let mut selector = Selector::if_set(term.get("labelSelector"))?;
    let labels = pod.labels();
    for (list, test) in [("matchLabelKeys", Test::In as fn(Values) -> Test<D>), ("mismatchLabelKeys", Test::NotIn)] {
        for (key, value) in term.get(list).strings().filter_map(|key| Some((key, labels.value(key)?))) {
            let requirement = Requirement { key: key.into(), test: test([value].into_iter().collect()) };
            // A stored pod has been merged already, with the value that it had then.
            let is_merged = |own: &Requirement<D>| {
                own.key == requirement.key
                    && std::mem::discriminant(&own.test) == std::mem::discriminant(&requirement.test)
            };
            if !(selector.0.contains(&requirement)
                || pod.metadata().get("uid").is_set() && selector.0.iter().any(is_merged))
            {
                selector.0.push(requirement);
            }
        }
    }
    Some(selector)
}

/// The selector of a Service, or of a controller whose pods the scheduler spreads by default (`DefaultSelector`).
/// None if only its metadata was kept.
pub(crate) fn spreading_selector(kind: &str, json: Json<'_>) -> Option<Selector<Comparison>> {
    let spec = json.get("spec").if_set()?;
    Some(match kind {
        "Service" => Selector::from_map(spec.get("selector")),
        "ReplicationController" => {
            Selector::from_map(spec.get("selector").if_set().unwrap_or(spec.at(&["template", "metadata", "labels"])))
        }
        _ => Selector::from_json(spec.get("selector")),
    })
}
