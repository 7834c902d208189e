//! Rewrites the terms of a Pod or a template, so that applying a file again changes nothing.

use super::expression::{Expression, store};
use super::forms::{self, MOST_VALUES, Obstacle, Room};
use super::record::{self, Entry, Record};
use crate::affinity::terms::{Term, pod_terms};
use crate::kube::pod::Pod;
use crate::review::{Operation, Review};
use crate::rule::{Authority, Rule, Step};
use crate::selector::is_comparison;
use crate::{Map, Set};

static UNDECLARED: Rule = Rule {
    id: "numeric-undeclared",
    authority: Authority::Fixed,
    summary: "A pod affinity term compares a label that no Policy declares numeric.",
    explanation: "Kubernetes refuses Gt and Lt in pod affinity. usher lowers them to operators that the scheduler \
        has, but only for a key under numericLabels, since it must also watch the values that pods give that key.",
};

static BAD_BOUND: Rule = Rule {
    id: "numeric-bound",
    authority: Authority::Fixed,
    summary: "A Gt or Lt in pod affinity cannot be lowered.",
    explanation: "The bound is exactly one base-10 integer of 64 bits, in quotes. It may be negative. The terms of \
        one pod may lower to at most 100,000 values in all, which is about as much as the API server stores.",
};

pub(crate) static STEP: Step = Step { rules: &[&UNDECLARED, &BAD_BOUND], run: lower };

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
    fn of(review: &Review<'a>) -> Self {
        let Some(old) = review.old_pod() else { return Self::default() };
        let record = Record::of(review.facts.arena, old);
        let read = |term: Term<'a>| {
            let (place, expressions) = (term.place(), Expression::read_all(term.expressions()));
            Stored { entry: record.recall(&place, &expressions), place, expressions }
        };
        let terms: Vec<_> = pod_terms(old).into_iter().map(read).collect();
        Self { by_place: terms.iter().map(|term| term.place.clone()).zip(0..).collect(), terms }
    }

    fn at(&self, place: &str) -> Option<&Stored<'a>> {
        self.terms.get(*self.by_place.get(place)?)
    }
}

fn lower(review: &Review<'_>) {
    let Some(pod) = review.pod else { return };
    let terms = pod_terms(pod);
    let record = Record::of(review.facts.arena, pod);
    let compares = terms.iter().any(|term| term.expressions().items().any(is_comparison));
    if !compares && record.is_empty() {
        return;
    }
    let before = Before::of(review);
    let (mut entries, room) = (Vec::new(), Room::default());
    for term in terms {
        let current = Expression::read_all(term.expressions());
        let rewritten = rewrite(review, pod, term, &current, &record, &before, &room);
        if room.is_overdrawn() {
            let message = format!("the terms lower to more than {MOST_VALUES} values");
            return review.report.add(&BAD_BOUND, term.json.path(), message, "use fewer terms, or a max above 1000");
        }
        let Some((wanted, entry)) = rewritten else { continue };
        if wanted != current {
            store(&review.editor, review.editor.array(term.selector(), "matchExpressions"), &wanted);
        }
        entries.extend(entry);
    }
    // A stale record is harmless, and tidying a template that is otherwise unchanged would roll it out.
    let edits_affinity = || {
        review.kind != "ReplicaSet"
            && review.old_pod().is_some_and(|old| !old.spec.get("affinity").same_as(pod.spec.get("affinity")))
    };
    if compares || is_new_pod(review, pod) || edits_affinity() {
        match entries.is_empty() {
            true => review.editor.remove(pod.annotations().get(record::ANNOTATION)),
            false => review.editor.set_text(
                pod.metadata_map(&review.editor, "annotations"),
                record::ANNOTATION,
                &record::text_of(&entries),
            ),
        }
    }
}

fn is_new_pod(review: &Review<'_>, pod: Pod<'_>) -> bool {
    !pod.is_template && review.operation == Operation::Create
}

/// What a term should say, and its entry for the record. None leaves it alone and unrecorded.
fn rewrite<'a>(
    review: &Review<'a>,
    pod: Pod<'a>,
    term: Term<'a>,
    current: &[Expression<'a>],
    record: &Record<'a>,
    before: &Before<'a>,
    room: &Room,
) -> Option<(Vec<Expression<'a>>, Option<Entry<'a>>)> {
    let place = term.place();
    let lower = |written: &[Expression<'a>]| forms::lower(review.facts.arena, review.policies(), written, room);
    let recalled = record.recall(&place, current);
    let beyond = |entry: &Entry<'a>| current.iter().skip(entry.count).cloned();
    let old = before.at(&place);
    if !current.iter().any(Expression::compares) {
        let Some(entry) = recalled else {
            return old
                .filter(|old| !pod.is_template && lacks_only_merged_keys(term, current, &old.expressions))
                .map(|old| (old.expressions.clone(), None));
        };
        // Each new Pod is lowered afresh, so that a raised max reaches it through an old template.
        return Some(match is_new_pod(review, pod).then(|| lower(&entry.written)) {
            Some(Ok(mut fresh)) => {
                let renewed = Entry::new(place, entry.written.clone(), &fresh);
                fresh.extend(beyond(&entry));
                (fresh, Some(renewed))
            }
            _ => (current.to_vec(), Some(entry)),
        });
    }
    let written: Vec<_> = recalled
        .map_or_else(|| current.to_vec(), |entry| entry.written.iter().cloned().chain(beyond(&entry)).collect());
    // The same file again gets what it got before, whatever the Policy says now.
    if let Some(old) = old.filter(|old| old.entry.as_ref().is_some_and(|entry| entry.written == written)) {
        let count = if pod.is_template { old.entry.as_ref()?.count } else { old.expressions.len() };
        return Some((old.expressions.iter().take(count).cloned().collect(), old.entry.clone()));
    }
    match lower(&written) {
        Ok(lowered) => {
            let entry = Entry::new(place, written, &lowered);
            Some((lowered, Some(entry)))
        }
        Err(obstacle) => {
            report(review, term, &written, obstacle);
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

fn report(review: &Review<'_>, term: Term<'_>, written: &[Expression<'_>], obstacle: Obstacle) {
    let (Obstacle::BadBound(index) | Obstacle::Undeclared(index)) = obstacle else { return };
    let Some(Expression { key, operator, values }) = written.get(index) else { return };
    let at = term.expressions().items().nth(index).unwrap_or(term.json);
    if let Obstacle::BadBound(_) = obstacle {
        let message = format!("{operator} needs one 64-bit integer as its bound, not {values:?}");
        review.report.add(&BAD_BOUND, at.path_to("values"), message, r#"write it as values: ["3"]"#);
    } else {
        let message = format!("Kubernetes refuses {operator} in pod affinity, and no Policy declares {key:?} numeric");
        let help = format!("add to the spec of a Policy: numericLabels: [{{key: {key}, max: 100}}]");
        review.report.add(&UNDECLARED, at.path_to("operator"), message, help);
    }
}
