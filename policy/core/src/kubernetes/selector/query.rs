//! The query syntax of `kubectl -l`, exactly as `labels.Parse` reads it.

use super::{Comparison, Requirement, Selector, Test, Values, integer};
use crate::kubernetes::names::{LABEL_KEY_FORM, LABEL_VALUE_FORM, is_label_key, is_label_value};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum QueryError {
    #[error("expected {expected}, found {found}")]
    Unexpected { expected: &'static str, found: String },
    #[error("{0:?} is not a label key: {LABEL_KEY_FORM}")]
    BadKey(String),
    #[error("{0:?} is not a label value: {LABEL_VALUE_FORM}")]
    BadValue(String),
    #[error("> and < need a whole number from 0 to 9223372036854775807, not {0:?}")]
    BadBound(String),
}

const SYMBOLS: [&str; 9] = ["==", "!=", "=", "!", "(", ")", ",", ">", "<"];
const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

/// A token is a symbol, a word, or empty at the end.
struct Tokens<'q>(&'q str);

impl<'q> Tokens<'q> {
    fn split(&self) -> (&'q str, &'q str) {
        let rest = self.0.trim_start_matches(SPACES);
        let length = match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            Some(symbol) => symbol.len(),
            None => rest.find(|next| SPACES.contains(&next) || "=!(),><".contains(next)).unwrap_or(rest.len()),
        };
        rest.split_at_checked(length).unwrap_or_default()
    }

    fn peek(&self) -> &'q str {
        self.split().0
    }

    fn take(&mut self, symbol: &str) -> bool {
        let (token, rest) = self.split();
        if token == symbol {
            self.0 = rest;
        }
        token == symbol
    }

    fn word(&mut self) -> Option<&'q str> {
        let token = self.peek();
        (!token.is_empty() && !SYMBOLS.contains(&token) && self.take(token)).then_some(token)
    }

    fn at_term_end(&self) -> bool {
        matches!(self.peek(), "" | ",")
    }

    fn unexpected(&self, expected: &'static str) -> QueryError {
        let found = Some(self.peek()).filter(|token| !token.is_empty());
        QueryError::Unexpected { expected, found: found.map_or("the end".into(), |token| format!("{token:?}")) }
    }

    fn requirement(&mut self) -> Result<Requirement<Comparison>, QueryError> {
        let negated = self.take("!");
        let key = self.word().ok_or_else(|| self.unexpected("a label key"))?;
        if !is_label_key(key) {
            return Err(QueryError::BadKey(key.into()));
        }
        let test = if negated {
            Test::DoesNotExist
        } else if self.at_term_end() {
            Test::Exists
        } else if self.take("=") || self.take("==") {
            Test::In(checked([self.value()?])?)
        } else if self.take("!=") {
            Test::NotIn(checked([self.value()?])?)
        } else if self.take("in") {
            Test::In(checked(self.list()?)?)
        } else if self.take("notin") {
            Test::NotIn(checked(self.list()?)?)
        } else if self.take(">") {
            Test::Compare(Comparison::Gt(self.bound()?))
        } else if self.take("<") {
            Test::Compare(Comparison::Lt(self.bound()?))
        } else {
            return Err(self.unexpected("one of =, ==, !=, in, notin, > and <"));
        };
        Ok(Requirement { key: key.into(), test })
    }

    fn value(&mut self) -> Result<&'q str, QueryError> {
        if self.at_term_end() { Ok("") } else { self.word().ok_or_else(|| self.unexpected("a value")) }
    }

    fn bound(&mut self) -> Result<i64, QueryError> {
        let value = self.value()?;
        match integer(value) {
            Some(bound) if is_label_value(value) => Ok(bound),
            _ => Err(QueryError::BadBound(value.into())),
        }
    }

    /// An empty slot is the empty value. Upstream takes doubled commas as a pair and then wants
    /// more, which is why `(a,,)` is an error and `(a,,,)` is not.
    fn list(&mut self) -> Result<Vec<&'q str>, QueryError> {
        if !self.take("(") {
            return Err(self.unexpected("\"(\""));
        }
        if self.take(")") {
            return Ok(vec![""]);
        }
        let mut values = Vec::new();
        loop {
            if let Some(value) = self.word() {
                values.push(value);
                if self.take(")") {
                    return Ok(values);
                }
                if self.peek() != "," {
                    return Err(self.unexpected("\",\" or \")\""));
                }
            } else if self.take(",") {
                let closed = self.take(")");
                if closed || self.take(",") || values.is_empty() {
                    values.push("");
                }
                if closed {
                    return Ok(values);
                }
            } else {
                return Err(self.unexpected("a value"));
            }
        }
    }
}

fn checked<'q>(values: impl IntoIterator<Item = &'q str>) -> Result<Values, QueryError> {
    let check =
        |value: &'q str| if is_label_value(value) { Ok(value) } else { Err(QueryError::BadValue(value.into())) };
    values.into_iter().map(check).collect()
}

pub(crate) fn parse(query: &str) -> Result<Selector<Comparison>, QueryError> {
    let mut tokens = Tokens(query);
    let mut requirements = Vec::new();
    while !tokens.peek().is_empty() {
        if !requirements.is_empty() && !tokens.take(",") {
            return Err(tokens.unexpected("\",\" or the end"));
        }
        requirements.push(tokens.requirement()?);
    }
    Ok(Selector(requirements))
}
