//! The answers that a host has passed in, and the questions that it has yet to answer.

use std::cell::RefCell;

use crate::collections::{Map, Set};
use crate::framework::api::{Answer, Fact, Outcome, Question, Verdict};
use crate::framework::facts::Answers;

pub(super) struct GivenAnswers<'a> {
    given: Map<&'a Question, &'a Answer>,
    open: RefCell<Vec<Question>>,
}

impl<'a> GivenAnswers<'a> {
    pub(super) fn new(facts: &'a [Fact]) -> Self {
        Self { given: facts.iter().map(|fact| (&fact.question, &fact.answer)).collect(), open: RefCell::default() }
    }

    /// The verdict, unless it lacked an answer: then the open questions, each once.
    pub(super) fn outcome(&self, verdict: Verdict) -> Outcome {
        let (mut questions, mut seen) = (self.open.take(), Set::default());
        questions.retain(|question| seen.insert(question.clone()));
        if questions.is_empty() { Outcome::Decided(verdict) } else { Outcome::Asks(questions) }
    }
}

impl Answers for GivenAnswers<'_> {
    fn answer(&self, question: Question) -> Option<&Answer> {
        let given = self.given.get(&question).copied();
        if given.is_none() {
            self.open.borrow_mut().push(question);
        }
        given
    }
}
