//! One copy of each string and affinity term that many objects repeat.

use std::rc::Rc;

use super::scheduling::PodTerm;
use crate::collections::{Map, Set};

pub(crate) type Name = Rc<str>;

#[derive(Default)]
pub(crate) struct Interner {
    known: Set<Name>,
    pub(crate) terms: Map<Box<str>, Rc<PodTerm>>,
    sweep_at: usize,
}

impl Interner {
    pub(crate) fn shared(&mut self, text: &str) -> Name {
        if let Some(known) = self.known.get(text) {
            return known.clone();
        }
        // A webhook sees objects come and go for months, and their strings must go with them.
        if self.known.len() >= self.sweep_at {
            self.known.retain(|name| Rc::strong_count(name) > 1);
            self.terms.retain(|_, term| Rc::strong_count(term) > 1);
            self.sweep_at = (self.known.len() * 2).max(1024);
        }
        let name = Name::from(text);
        self.known.insert(name.clone());
        name
    }
}
