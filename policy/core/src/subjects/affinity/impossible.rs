//! Affinity that the API server accepts, and that can never match.

use std::collections::BTreeMap;

use super::numeric::record::comparisons_behind;
use crate::framework::api::Level;
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::affinity::{is_purely_negative, node_terms, pod_terms};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Comparison, Requirement, Selector, Test, is_comparison};

static NEVER: Rule = Rule {
    id: "selector-never-matches",
    authority: Authority::Added(Level::Warn),
    summary: "An affinity term is valid, but nothing can match it.",
    explanation: "The API server accepts a Gt or Lt in node affinity whose value is not an integer. It also accepts \
        expressions that contradict each other, such as Gt 5 and Lt 3. A required term then leaves the pod Pending, \
        and a preferred one does nothing. In pod affinity, usher writes an empty range as Exists with DoesNotExist.",
};

static NEGATIVE_NAMESPACES: Rule = Rule {
    id: "namespace-selector-negative",
    authority: Authority::Added(Level::Warn),
    summary: "A pod affinity term selects namespaces only by NotIn and DoesNotExist.",
    explanation: "kube-scheduler 1.34.3 lets such a selector on the pod being placed match every namespace, while \
        1.33 follows the documented meaning, as usher does. Add an expression that needs a label, such as Exists on \
        kubernetes.io/metadata.name, and all of them agree.",
};

pub(crate) static STEP: Step = Step { rules: &[&NEVER, &NEGATIVE_NAMESPACES], run: Run::NewPod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if !pod.spec.get("affinity").is_set() {
        return;
    }
    for (_, term) in node_terms(pod) {
        let has_one_value =
            |expression: &Json<'_>| is_comparison(*expression) && expression.get("values").items().count() == 1;
        for expression in term
            .get("matchExpressions")
            .items()
            .filter(has_one_value)
            .filter(|expression| Comparison::of(*expression).is_none())
        {
            let values = expression.get("values");
            let message = format!("the bound {values} is not a 64-bit integer, so the term matches no node");
            review
                .report
                .push(Violation::new(&NEVER, values.path(), message, "use a whole number").offending(values.strings()));
        }
        check_together(review, term, |selector| format!("no node can have {selector}"));
    }
    for term in pod_terms(pod) {
        check_together(review, term.selector(), |selector| match comparisons_behind(review.facts.arena, pod, term) {
            Some(written) => format!("no pod can match the term with {written}, within the declared range"),
            None => format!("no pod can have {selector}"),
        });
        let namespaces = term.json.get("namespaceSelector");
        if is_purely_negative(namespaces) {
            let message =
                "kube-scheduler 1.34.3 lets a selector with only NotIn and DoesNotExist match every namespace";
            let help = "add {key: kubernetes.io/metadata.name, operator: Exists}";
            review.report.push(Violation::new(&NEGATIVE_NAMESPACES, namespaces.path(), message, help).offending([]));
        }
    }
}

fn check_together(review: &Review<'_>, written: Json<'_>, describe: impl Fn(&Selector<Comparison>) -> String) {
    let expressions = written.get("matchExpressions");
    // A lone expression can only fail by comparing with the end of the range.
    if expressions.items().count() + written.get("matchLabels").members().count() < 2
        && !expressions.items().any(is_comparison)
    {
        return;
    }
    let mut by_key: BTreeMap<Box<str>, Selector<Comparison>> = BTreeMap::new();
    for requirement in Selector::from_json(written).0.into_iter().filter(|requirement| requirement.test != Test::Never)
    {
        by_key.entry(requirement.key.clone()).or_insert(Selector::everything()).0.push(requirement);
    }
    for selector in by_key.values().filter(|selector| !can_hold(&selector.0)) {
        let violation = Violation::new(
            &NEVER,
            expressions.path(),
            describe(selector),
            "widen the range, or drop one of the expressions",
        );
        review.report.push(violation.offending([&*format!("{selector:#}")]));
    }
}

/// Whether some value of one label, or its absence, passes every test.
fn can_hold(requirements: &[Requirement<Comparison>]) -> bool {
    let passes = |value| requirements.iter().all(|requirement| requirement.test.passes(value));
    let (mut lowest, mut highest) = (0, i128::from(i64::MAX));
    for Requirement { test, .. } in requirements {
        match test {
            Test::In(values) => return values.iter().any(|value| passes(Some(value))),
            Test::DoesNotExist => return passes(None),
            Test::Compare(Comparison::Gt(bound)) => lowest = lowest.max(i128::from(*bound) + 1),
            Test::Compare(Comparison::Lt(bound)) => highest = highest.min(i128::from(*bound) - 1),
            Test::NotIn(_) | Test::Exists | Test::Never => {}
        }
    }
    lowest <= highest
}
