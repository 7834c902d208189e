//! Rewrites the terms of a Pod or a template, so that applying a file again changes nothing.

use super::expression::{Expression, store};
use super::forms::{self, LoweringError, MAX_VALUES, ValueBudget};
use super::record::{self, Entry, Record};
use crate::collections::{Map, Set};
use crate::framework::request::Operation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::affinity::{Term, pod_terms};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::is_comparison;

static UNDECLARED: Rule = Rule {
    id: "numeric-undeclared",
    authority: Authority::Fixed,
    summary: "A pod affinity term compares a label that no Policy declares numeric.",
    explanation: "Kubernetes refuses Gt and Lt in pod affinity, so usher rewrites them into operators that the \
        scheduler has. It does so only for a key under numericLabels, because it must also check the values that pods \
        give to that key.",
};

static BAD_BOUND: Rule = Rule {
    id: "numeric-bound",
    authority: Authority::Fixed,
    summary: "A Gt or Lt in pod affinity has a value that usher cannot use.",
    explanation: "Give exactly one 64-bit integer in base 10, in quotes. It may be negative. usher rewrites Gt and Lt \
        into lists of values, and the lists of one pod may hold 100,000 values in all. That is about as much as the \
        API server stores.",
};

pub(crate) static STEP: Step = Step { rules: &[&UNDECLARED, &BAD_BOUND], run: Run::Pod(lower) };

/// A term of the stored object.
struct Stored<'a> {
    place: String,
    expressions: Vec<Expression<'a>>,
    entry: Option<Entry<'a>>,
}

/// The terms of the old object on UPDATE, by what they were written as.
#[derive(Default)]
struct Before<'a> {
    terms: Vec<Stored<'a>>,
    by_place: Map<String, usize>,
}

impl<'a> Before<'a> {
    fn of(review: &Review<'a>, pod: Pod<'a>) -> Self {
        let Some(old) = review.old_version(pod) else { return Self::default() };
        let record = Record::of(review.facts.arena, old);
        let read = |term: Term<'a>| {
            let (place, expressions) = (term.place(), Expression::read_all(term.expressions()));
            Stored { entry: record.entry_for(&place, &expressions), place, expressions }
        };
        let terms: Vec<_> = pod_terms(old).into_iter().map(read).collect();
        Self { by_place: terms.iter().map(|term| term.place.clone()).zip(0..).collect(), terms }
    }

    fn at(&self, place: &str) -> Option<&Stored<'a>> {
        self.terms.get(*self.by_place.get(place)?)
    }
}

fn lower<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let terms = pod_terms(pod);
    let record = Record::of(review.facts.arena, pod);
    let compares = terms.iter().any(|term| term.expressions().items().any(is_comparison));
    if !compares && record.is_empty() {
        return;
    }
    let before = Before::of(review, pod);
    let (mut entries, budget) = (Vec::new(), ValueBudget::default());
    for term in terms {
        let current = Expression::read_all(term.expressions());
        let rewritten = rewrite(review, pod, term, &current, &record, &before, &budget);
        if budget.is_overdrawn() {
            let message = format!("Gt and Lt would expand to more than {MAX_VALUES} values");
            return review.report.add(&BAD_BOUND, term.json.path(), message, "use fewer terms, or a max above 1000");
        }
        let Some(Rewritten { expressions: wanted, entry }) = rewritten else { continue };
        if wanted != current {
            store(&review.editor, review.editor.array(term.selector(), "matchExpressions"), &wanted);
        }
        entries.extend(entry);
    }
    // A stale record is harmless, and tidying a template that is otherwise unchanged would roll it out.
    let edits_affinity = || {
        !review.controller().is_some_and(|controller| controller.has_copied_template)
            && review.old_version(pod).is_some_and(|old| !old.spec.get("affinity").same_as(pod.spec.get("affinity")))
    };
    if compares || is_new_pod(review, pod) || edits_affinity() {
        if entries.is_empty() {
            review.editor.remove(pod.annotations().get(record::ANNOTATION));
        } else {
            let annotations = pod.metadata_map(&review.editor, "annotations");
            review.editor.set_text(annotations, record::ANNOTATION, &record::text_of(&entries));
        }
    }
}

fn is_new_pod(review: &Review<'_>, pod: Pod<'_>) -> bool {
    !pod.is_template && review.operation == Operation::Create
}

/// What a term should say, and its entry for the record.
struct Rewritten<'a> {
    expressions: Vec<Expression<'a>>,
    entry: Option<Entry<'a>>,
}

/// None leaves the term alone and unrecorded.
fn rewrite<'a>(
    review: &Review<'a>,
    pod: Pod<'a>,
    term: Term<'a>,
    current: &[Expression<'a>],
    record: &Record<'a>,
    before: &Before<'a>,
    budget: &ValueBudget,
) -> Option<Rewritten<'a>> {
    let place = term.place();
    let lower = |written: &[Expression<'a>]| forms::lower(review.facts.arena, review.policies(), written, budget);
    let recorded = record.entry_for(&place, current);
    let beyond = |entry: &Entry<'a>| current.iter().skip(entry.count).cloned();
    let old = before.at(&place);
    if !current.iter().any(Expression::compares) {
        let Some(entry) = recorded else {
            return old
                .filter(|old| !pod.is_template && lacks_only_merged_keys(term, current, &old.expressions))
                .map(|old| Rewritten { expressions: old.expressions.clone(), entry: None });
        };
        // Each new Pod is lowered afresh, so that a raised max reaches it through an old template.
        return Some(match is_new_pod(review, pod).then(|| lower(&entry.written)) {
            Some(Ok(mut fresh)) => {
                let renewed = Entry::new(place, entry.written.clone(), &fresh);
                fresh.extend(beyond(&entry));
                Rewritten { expressions: fresh, entry: Some(renewed) }
            }
            _ => Rewritten { expressions: current.to_vec(), entry: Some(entry) },
        });
    }
    let written: Vec<_> = recorded
        .map_or_else(|| current.to_vec(), |entry| entry.written.iter().cloned().chain(beyond(&entry)).collect());
    // The same file again gets what it got before, whatever the Policy says now.
    if let Some(old) = old.filter(|old| old.entry.as_ref().is_some_and(|entry| entry.written == written)) {
        let count = if pod.is_template { old.entry.as_ref()?.count } else { old.expressions.len() };
        return Some(Rewritten {
            expressions: old.expressions.iter().take(count).cloned().collect(),
            entry: old.entry.clone(),
        });
    }
    match lower(&written) {
        Ok(lowered) => {
            let entry = Entry::new(place, written, &lowered);
            Some(Rewritten { expressions: lowered, entry: Some(entry) })
        }
        Err(error) => {
            report(review, term, &written, error);
            None
        }
    }
}

/// Applying a Pod again replaces its whole list of terms, and so drops what the server merged into the others.
fn lacks_only_merged_keys(term: Term<'_>, current: &[Expression<'_>], old: &[Expression<'_>]) -> bool {
    let keys: Set<_> =
        term.json.get("matchLabelKeys").strings().chain(term.json.get("mismatchLabelKeys").strings()).collect();
    old.strip_prefix(current).is_some_and(|merged| merged.iter().all(|expression| keys.contains(expression.key)))
}

fn report(review: &Review<'_>, term: Term<'_>, written: &[Expression<'_>], error: LoweringError) {
    let (LoweringError::BadBound(index) | LoweringError::Undeclared(index)) = error else { return };
    let Some(Expression { key, operator, values }) = written.get(index) else { return };
    let at = term.expressions().items().nth(index).unwrap_or(term.json);
    if let LoweringError::BadBound(_) = error {
        let message = format!("{operator} needs one 64-bit integer as its bound, not {values:?}");
        review.report.add(&BAD_BOUND, at.path_to("values"), message, r#"write it as values: ["3"]"#);
    } else {
        let message = format!("Kubernetes refuses {operator} in pod affinity, and no Policy declares {key:?} numeric");
        let help = format!("add to the spec of a Policy: numericLabels: [{{key: {key}, max: 100}}]");
        review.report.add(&UNDECLARED, at.path_to("operator"), message, help);
    }
}
