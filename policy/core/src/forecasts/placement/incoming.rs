//! The pod to be placed, and what it asks of a node by itself.

use std::rc::Rc;

use crate::json::Json;
use crate::kubernetes::affinity::{PREFERRED, REQUIRED, node_affinity};
use crate::kubernetes::object::Object;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::scheduling::{PodFacts, Taint, Toleration, merged_selector};
use crate::kubernetes::selector::{Comparison, Labels, Requirement, Selector};

pub(super) struct NodeTerm {
    labels: Selector<Comparison>,
    fields: Selector,
}

/// A node's one selectable field.
struct Fields<'n>(&'n str);

impl Labels for Fields<'_> {
    fn value(&self, key: &str) -> Option<&str> {
        (key == "metadata.name").then_some(self.0)
    }
}

impl NodeTerm {
    fn new(json: Json<'_>) -> Self {
        let fields = Selector(json.get("matchFields").items().map(Requirement::from_expression).collect());
        Self {
            labels: Selector(json.get("matchExpressions").items().map(Requirement::from_expression).collect()),
            fields,
        }
    }

    fn is_empty(&self) -> bool {
        self.labels.0.is_empty() && self.fields.0.is_empty()
    }

    /// An empty term matches nothing.
    pub(super) fn matches(&self, node: &Object) -> bool {
        !self.is_empty() && self.labels.matches(&node.labels) && self.fields.matches(&Fields(&node.name))
    }

    pub(super) fn unmet_on(&self, node: &Object) -> String {
        let by_label = self.labels.first_unmet(&node.labels).map(|unmet| shortfall(unmet, node));
        by_label
            .or_else(|| Some(format!("needs {}", self.fields.first_unmet(&Fields(&node.name))?)))
            .unwrap_or_else(|| "is empty".into())
    }
}

pub(super) fn shortfall<D: crate::kubernetes::selector::Dialect>(unmet: &Requirement<D>, node: &Object) -> String {
    match node.labels.value(&unmet.key) {
        Some(value) => format!("needs {unmet}, and the node has {}={value}", unmet.key),
        None => format!("needs {unmet}, and the node has no such label"),
    }
}

/// A DoNotSchedule constraint.
pub(super) struct Spread<'a> {
    pub(super) key: &'a str,
    pub(super) selector: Option<Selector>,
    pub(super) max_skew: i64,
    pub(super) min_domains: i64,
    pub(super) honours_affinity: bool,
    pub(super) honours_taints: bool,
}

pub(super) struct Incoming<'a> {
    pub(super) object: Rc<Object>,
    pub(super) facts: Rc<PodFacts>,
    /// False for a name that usher made up.
    pub(super) has_own_name: bool,
    pub(super) may_preempt: bool,
    pub(super) node_name: Option<&'a str>,
    /// For a DaemonSet's pod, the node that it is meant for.
    pub(super) only_node: Option<usize>,
    pub(super) node_selector: Selector,
    pub(super) required: Option<Vec<NodeTerm>>,
    pub(super) preferred: Vec<(i64, NodeTerm)>,
    pub(super) tolerations: Vec<Toleration<'a>>,
    pub(super) spreads: Vec<Spread<'a>>,
    pub(super) notes: Vec<String>,
}

impl<'a> Incoming<'a> {
    pub(super) fn new(pod: Pod<'a>, object: Rc<Object>, facts: Rc<PodFacts>) -> Self {
        let (spec, affinity) = (pod.spec, node_affinity(pod));
        let own = spec.get("tolerations").items().map(Toleration::new);
        // The API server adds these to every pod.
        let automatic = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"]
            .map(|key| Toleration::exists(key, "NoExecute"));
        let hard = spec
            .get("topologySpreadConstraints")
            .items()
            .filter(|json| json.get("whenUnsatisfiable").text() == "DoNotSchedule");
        let spread = |json: Json<'a>| Spread {
            key: json.get("topologyKey").text(),
            selector: merged_selector(json, pod),
            max_skew: json.get("maxSkew").as_i64().unwrap_or(1),
            min_domains: json.get("minDomains").as_i64().unwrap_or(1),
            honours_affinity: json.get("nodeAffinityPolicy").text() != "Ignore",
            honours_taints: json.get("nodeTaintsPolicy").text() == "Honor",
        };
        Self {
            object,
            facts,
            has_own_name: !pod.is_template,
            may_preempt: spec.get("preemptionPolicy").text() != "Never",
            node_name: spec.get("nodeName").non_empty(),
            only_node: None,
            node_selector: Selector::from_map(spec.get("nodeSelector")),
            required: affinity
                .get(REQUIRED)
                .if_set()
                .map(|required| required.get("nodeSelectorTerms").items().map(NodeTerm::new).collect()),
            preferred: affinity
                .get(PREFERRED)
                .items()
                .map(|entry| (entry.get("weight").as_i64().unwrap_or(0), NodeTerm::new(entry.get("preference"))))
                .collect(),
            tolerations: own.chain(automatic).collect(),
            spreads: hard.map(spread).collect(),
            notes: Vec::new(),
        }
    }

    pub(super) fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    }

    pub(super) fn untolerated<'n>(&self, node: &'n Object) -> Option<&'n Taint> {
        node.node()?.taints.iter().find(|taint| !self.tolerates(taint))
    }

    pub(super) fn meets_required_terms(&self, node: &Object) -> bool {
        self.required.as_ref().is_none_or(|terms| terms.iter().any(|term| term.matches(node)))
    }

    /// Both `nodeSelector` and required node affinity.
    pub(super) fn selects(&self, node: &Object) -> bool {
        self.node_selector.matches(&node.labels) && self.meets_required_terms(node)
    }
}
