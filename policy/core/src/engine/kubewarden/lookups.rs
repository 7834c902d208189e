//! Answers the rules' questions by host calls.

use std::cell::{OnceCell, RefCell};

use super::host::{self, Host, HostError};
use super::requirements::Grants;
use super::settings::Settings;
use crate::collections::Map;
use crate::framework::api::{Answer, Phase, Question};
use crate::framework::facts::Answers;
use crate::framework::loaded::Loaded;
use crate::json::Arena;

pub(super) struct Lookups<'h> {
    host: &'h dyn Host,
    arena: &'h Arena,
    loaded: &'h Loaded,
    settings: &'h Settings<'h>,
    /// Worked out at the first question, which most pods never raise.
    grants: OnceCell<Grants>,
    /// They stay until the instance ends, which is with this request.
    answers: RefCell<Map<Question, &'h Answer>>,
    first_failure: OnceCell<String>,
}

impl Answers for Lookups<'_> {
    fn answer(&self, question: Question) -> Option<&Answer> {
        let mut answers = self.answers.borrow_mut();
        Some(*answers.entry(question).or_insert_with_key(|question| self.arena.alloc(self.ask(question))))
    }
}

impl<'h> Lookups<'h> {
    pub(super) fn new(host: &'h dyn Host, arena: &'h Arena, loaded: &'h Loaded, settings: &'h Settings<'h>) -> Self {
        Self {
            host,
            arena,
            loaded,
            settings,
            grants: OnceCell::new(),
            answers: RefCell::default(),
            first_failure: OnceCell::new(),
        }
    }

    /// Why a call that was granted failed, if one did.
    pub(super) fn first_failure(&self) -> Option<&str> {
        self.first_failure.get().map(String::as_str)
    }

    fn ask(&self, question: &Question) -> Answer {
        if !self.is_needed(question) {
            return Answer::Unknown("nothing in the bundle asks Kubewarden for that kind".into());
        }
        let reply = match question {
            Question::Get(get) => host::get(self.host, get),
            Question::List(list) => host::list(self.host, &list.collection, &list.label_selector),
            Question::Kind(_) => host::list_definitions(self.host),
            Question::Access(access) => host::can_i(self.host, access),
        };
        match reply {
            Ok(found) => found.map_or(Answer::Absent, Answer::Found),
            Err(HostError::NotGranted(cause)) => Answer::Unknown(cause),
            Err(HostError::Failed(cause)) => {
                self.first_failure.get_or_init(|| cause.clone());
                Answer::Unknown(cause)
            }
        }
    }

    /// Kubewarden logs each call that it did not grant as a violation, so none is made on the off chance.
    fn is_needed(&self, question: &Question) -> bool {
        // Without a phase usher stands in for the API server, whose own rules may ask for anything.
        self.settings.phase == Phase::Both
            || self.grants.get_or_init(|| Grants::of(self.loaded, self.settings)).cover(question)
    }
}
