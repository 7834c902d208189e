//! Affinity, node selectors and spread constraints, as `validateAffinity` and `validateTopologySpreadConstraints` check them.

use crate::collections::{Map, Set};
use crate::framework::report::RuleReport;
use crate::framework::request::Operation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::framework::selectors::{self, check_expression, check_key, check_label_map, check_selector, check_values};
use crate::json::Json;
use crate::kubernetes::affinity::{PREFERRED, REQUIRED, Strength, Term, node_affinity, node_terms, pod_terms};
use crate::kubernetes::names::{DNS_LABEL_FORM, DNS_SUBDOMAIN_FORM, is_dns_label, is_dns_subdomain};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Comparison, Textual};
use crate::kubernetes::version::Feature;
use crate::text::suggest;

static INVALID: Rule = Rule {
    id: "affinity-invalid",
    authority: Authority::Stock,
    summary: "An affinity term or a spread constraint is malformed.",
    explanation: "Weights run from 1 to 100. Required node affinity needs a term, and matchFields takes one \
        metadata.name. A pod affinity term needs a topologyKey. matchLabelKeys and mismatchLabelKeys need a selector, \
        and may not share a key. If the selector names a key from either list, the API server refuses a Pod that has \
        this label. On a template usher warns.",
};

pub(crate) static STEP: Step = Step { rules: &[&INVALID, &selectors::INVALID], run: Run::Pod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if !review.stands_in_for_server() {
        return;
    }
    let (invalid, selectors) = (review.report.under(&INVALID), review.report.under(&selectors::INVALID));
    check_label_map(pod.spec.get("nodeSelector"), selectors);
    check_node_affinity(pod, invalid, selectors);
    for term in pod_terms(pod) {
        check_pod_term(term, invalid, selectors);
        if review.facts.version().has(Feature::MatchLabelKeysInPodAffinity) {
            check_label_keys(review, pod, term.json, invalid);
        }
    }
    let mut seen = Set::default();
    for constraint in pod.spec.get("topologySpreadConstraints").items() {
        check_selector::<Textual>(constraint.get("labelSelector"), selectors);
        check_spread(constraint, invalid);
        check_label_keys(review, pod, constraint, invalid);
        if !seen.insert((constraint.get("topologyKey").text(), constraint.get("whenUnsatisfiable").text())) {
            invalid.add(constraint.path(), "another constraint has this topologyKey and whenUnsatisfiable", "keep one");
        }
    }
}

fn check_weight(entry: Json<'_>, report: RuleReport<'_>) {
    let weight = entry.get("weight").as_i64().unwrap_or(0);
    if !(1..=100).contains(&weight) {
        report.add(entry.path_to("weight"), format!("the weight is {weight}"), "use 1 to 100");
    }
}

fn check_node_affinity(pod: Pod<'_>, invalid: RuleReport<'_>, selectors: RuleReport<'_>) {
    let Some(affinity) = node_affinity(pod).if_set() else { return };
    if let Some(required) =
        affinity.get(REQUIRED).if_set().filter(|required| required.get("nodeSelectorTerms").is_empty())
    {
        invalid.add(
            required.path_to("nodeSelectorTerms"),
            "required node affinity has no term",
            "add one, or remove the block",
        );
    }
    affinity.get(PREFERRED).items().for_each(|entry| check_weight(entry, invalid));
    for (strength, term) in node_terms(pod) {
        for expression in term.get("matchExpressions").items() {
            check_expression::<Comparison>(expression, selectors);
            // The server spares the values of preferred terms.
            if strength == Strength::Required {
                check_values(expression, selectors);
            }
        }
        term.get("matchFields").items().for_each(|field| check_field(field, invalid));
    }
}

fn check_field(field: Json<'_>, report: RuleReport<'_>) {
    let (key, operator, values) = (field.get("key").text(), field.get("operator").text(), field.get("values"));
    if key != "metadata.name" {
        report.add(field.path_to("key"), format!("nodes cannot be selected by the field {key:?}"), "use metadata.name");
    }
    if !matches!(operator, "In" | "NotIn") {
        report.add(
            field.path_to("operator"),
            format!("{operator:?} cannot stand in matchFields"),
            suggest(operator, ["In", "NotIn"]),
        );
    } else if values.items().count() != 1 {
        report.add(field.path_to("values"), "matchFields takes exactly one value", "use a term for each node");
    }
    for name in values.items().filter(|name| !is_dns_subdomain(name.text())) {
        report.add(name.path(), format!("{name} is not a node name"), DNS_SUBDOMAIN_FORM);
    }
}

fn check_pod_term(term: Term<'_>, invalid: RuleReport<'_>, selectors: RuleReport<'_>) {
    if term.strength == Strength::Preferred {
        check_weight(term.entry, invalid);
    }
    check_selector::<Comparison>(term.selector(), selectors);
    check_selector::<Textual>(term.json.get("namespaceSelector"), selectors);
    let topology_path = || term.json.if_set().unwrap_or(term.entry).path_to("topologyKey");
    match term.json.get("topologyKey").non_empty() {
        Some(key) => check_key(key, topology_path, invalid),
        None => invalid.add(
            topology_path(),
            "the term has no topologyKey",
            "name a node label, such as kubernetes.io/hostname",
        ),
    }
    for name in term.json.get("namespaces").items().filter(|name| !is_dns_label(name.text())) {
        invalid.add(name.path(), format!("{name} is not a namespace name"), DNS_LABEL_FORM);
    }
}

fn check_spread(constraint: Json<'_>, report: RuleReport<'_>) {
    let refuse = |field, message: String, help: &str| report.add(constraint.path_to(field), message, help);
    let one_of = |field, known: [&'static str; 2]| {
        let value = constraint.get(field).text();
        if !known.contains(&value) {
            refuse(field, format!("{field} is {value:?}"), &suggest(value, known));
        }
    };
    if constraint.get("topologyKey").non_empty().is_none() {
        refuse(
            "topologyKey",
            "the constraint has no topologyKey".into(),
            "name a node label, such as topology.kubernetes.io/zone",
        );
    }
    for (field, when_absent) in [("maxSkew", 0), ("minDomains", 1)] {
        if let value @ ..=0 = constraint.get(field).as_i64().unwrap_or(when_absent) {
            refuse(field, format!("{field} is {value}"), "use 1 or more");
        }
    }
    one_of("whenUnsatisfiable", ["DoNotSchedule", "ScheduleAnyway"]);
    if constraint.get("minDomains").is_set() && constraint.get("whenUnsatisfiable").text() != "DoNotSchedule" {
        refuse(
            "minDomains",
            "minDomains needs whenUnsatisfiable: DoNotSchedule".into(),
            "change that, or remove minDomains",
        );
    }
    for field in ["nodeAffinityPolicy", "nodeTaintsPolicy"].into_iter().filter(|field| constraint.get(field).is_set()) {
        one_of(field, ["Honor", "Ignore"]);
    }
}

fn check_label_keys(review: &Review<'_>, pod: Pod<'_>, term: Json<'_>, report: RuleReport<'_>) {
    let (matching, mismatching) = (term.get("matchLabelKeys"), term.get("mismatchLabelKeys"));
    if matching.is_empty() && mismatching.is_empty() {
        return;
    }
    let selector = term.get("labelSelector");
    for list in [matching, mismatching].into_iter().filter(|list| !list.is_empty()) {
        if !selector.is_set() {
            report.add(
                list.path(),
                format!("{} needs a labelSelector", list.key()),
                "add one; `labelSelector: {}` will do",
            );
        }
        list.items().for_each(|key| check_key(key.text(), || key.path(), report));
    }
    // The server appends an In for each match key that a new Pod has, and then refuses a key that
    // stands in an expression for the second time.
    let mut uses: Map<&str, usize> = Map::default();
    let written = selector.get("matchLabels").members().map(Json::key);
    written
        .chain(selector.get("matchExpressions").items().map(|item| item.get("key").text()))
        .for_each(|key| *uses.entry(key).or_default() += 1);
    let opposed: Set<_> = mismatching.strings().collect();
    let mut merged = Set::default();
    for key in matching.items() {
        let help = "keep the key in one place only";
        let count = uses.get(key.text()).copied().unwrap_or(0);
        let will_merge =
            (pod.is_template || review.operation == Operation::Create) && pod.labels().get(key.text()).exists();
        if opposed.contains(key.text()) {
            report.add(key.path(), format!("{key} is in both matchLabelKeys and mismatchLabelKeys"), help);
        } else if count > 1 {
            report.add(key.path(), format!("{key} is in matchLabelKeys, and twice in the selector"), help);
        } else if will_merge && selector.is_set() && (count > 0 || !merged.insert(key.text())) {
            review.refuse_pod(
                &INVALID,
                key.path(),
                format!("the server adds {key} to the selector, which then has it twice"),
                help,
            );
        }
    }
}
