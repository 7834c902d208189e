//! Pods, nodes and budgets, cut down to what the scheduler reads.

use std::fmt;
use std::rc::Rc;

use super::affinity::{Strength, Term, TermKind, pod_terms};
use super::interner::{Interner, Name};
use super::pod::{Pod, is_sidecar};
use super::quantity::Quantity;
use super::resources::{self, Side};
use super::selector::{Comparison, Dialect, Labels, Requirement, Selector, Test, Values};
use crate::json::Json;

pub(crate) struct PodFacts {
    /// None if it has finished.
    pub(crate) class: Option<Name>,
    /// None unless it is bound and has not finished.
    pub(crate) node: Option<Name>,
    pub(crate) claims: Box<[Name]>,
    pub(crate) priority: i32,
    /// RFC 3339 in UTC, which sorts as text.
    pub(crate) started: Option<Box<str>>,
    /// Those above zero.
    pub(crate) requests: Box<[(Name, i64)]>,
    pub(crate) ports: Box<[HostPort]>,
    pub(crate) terms: Box<[Rc<PodTerm>]>,
    pub(crate) is_nominated: bool,
}

impl PodFacts {
    pub(crate) fn new(pod: Pod<'_>, namespace: &str, interner: &mut Interner) -> Self {
        let status = pod.top.get("status");
        let is_active = !matches!(status.get("phase").text(), "Succeeded" | "Failed");
        let claims = pod
            .spec
            .get("volumes")
            .items()
            .filter_map(|volume| volume.at(&["persistentVolumeClaim", "claimName"]).non_empty());
        let requests = resources::total(pod, Side::Requests).into_iter().filter(|&(_, amount)| amount > Quantity::ZERO);
        let mut while_active =
            |name: Option<&str>| if is_active { name.map(|name| interner.shared(name)) } else { None };
        let (node, class) = (while_active(pod.spec.get("nodeName").non_empty()), while_active(pod.class_name()));
        Self {
            class,
            is_nominated: node.is_none() && status.get("nominatedNodeName").non_empty().is_some(),
            node,
            claims: claims.map(Name::from).collect(),
            priority: pod.spec.get("priority").as_i64().and_then(|value| value.try_into().ok()).unwrap_or(0),
            started: status.get("startTime").non_empty().map(Box::from),
            requests: requests.map(|(name, amount)| (interner.shared(name), amount.in_units_of(name))).collect(),
            ports: HostPort::all_of(pod),
            terms: pod_terms(pod).into_iter().map(|term| PodTerm::shared(term, pod, namespace, interner)).collect(),
        }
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

pub(crate) struct Taint {
    pub(crate) key: Name,
    pub(crate) value: Name,
    pub(crate) effect: Name,
}

impl Taint {
    pub(crate) fn no_schedule(key: &str) -> Self {
        Self { key: key.into(), value: "".into(), effect: "NoSchedule".into() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Toleration<'a> {
    key: &'a str,
    operator: &'a str,
    value: &'a str,
    effect: &'a str,
}

impl<'a> Toleration<'a> {
    pub(crate) fn new(json: Json<'a>) -> Self {
        let [key, operator, value, effect] = ["key", "operator", "value", "effect"].map(|field| json.get(field).text());
        Self { key, operator, value, effect }
    }

    pub(crate) const fn exists(key: &'a str, effect: &'a str) -> Self {
        Self { key, operator: "Exists", value: "", effect }
    }

    /// Mirrors `ToleratesTaint`.
    pub(crate) fn tolerates(&self, taint: &Taint) -> bool {
        (self.effect.is_empty() || self.effect == &*taint.effect)
            && (self.key.is_empty() || self.key == &*taint.key)
            && (self.operator == "Exists" || self.value == &*taint.value)
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}{}:{}", self.key, if self.value.is_empty() { "" } else { "=" }, self.value, self.effect)
    }
}

pub(crate) struct NodeFacts {
    pub(crate) is_cordoned: bool,
    /// Those that keep pods off.
    pub(crate) taints: Box<[Taint]>,
    pub(crate) allocatable: Box<[(Name, i64)]>,
}

impl NodeFacts {
    pub(crate) fn new(node: Json<'_>, interner: &mut Interner) -> Self {
        let hard = node
            .at(&["spec", "taints"])
            .items()
            .filter(|taint| matches!(taint.get("effect").text(), "NoSchedule" | "NoExecute"));
        let taints = hard.map(|taint| ["key", "value", "effect"].map(|field| interner.shared(taint.get(field).text())));
        let taints = taints.map(|[key, value, effect]| Taint { key, value, effect }).collect();
        let allocatable = node.at(&["status", "allocatable"]).if_set().unwrap_or(node.at(&["status", "capacity"]));
        let amount =
            |entry: Json<'_>| Some((interner.shared(entry.key()), Quantity::of(entry)?.in_units_of(entry.key())));
        Self {
            is_cordoned: node.at(&["spec", "unschedulable"]).is_true(),
            taints,
            allocatable: allocatable.members().filter_map(amount).collect(),
        }
    }
}

pub(crate) struct Budget {
    pub(crate) selector: Selector,
    pub(crate) disruptions_allowed: i64,
    /// Pods whose eviction has been counted already.
    pub(crate) disrupted: Values,
}

impl Budget {
    pub(crate) fn new(json: Json<'_>) -> Self {
        let status = json.get("status");
        Self {
            selector: Selector::from_json(json.at(&["spec", "selector"])),
            disruptions_allowed: status.get("disruptionsAllowed").as_i64().unwrap_or(0),
            disrupted: status.get("disruptedPods").members().map(Json::key).collect(),
        }
    }
}
