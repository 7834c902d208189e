//! `matchExpressions` as plain values that can be compared, stored and written back.

use crate::json::{Editor, Json, write_quoted, write_separated};
use crate::kubernetes::selector::{Comparison, integer};

#[derive(Clone, PartialEq)]
pub(super) struct Expression<'a> {
    pub(super) key: &'a str,
    pub(super) operator: &'a str,
    pub(super) values: Vec<&'a str>,
}

impl<'a> Expression<'a> {
    pub(super) fn read_all(list: Json<'a>) -> Vec<Self> {
        let read = |json: Json<'a>| Self {
            key: json.get("key").text(),
            operator: json.get("operator").text(),
            values: json.get("values").strings().collect(),
        };
        list.items().map(read).collect()
    }

    pub(super) fn compares(&self) -> bool {
        matches!(self.operator, "Gt" | "Lt")
    }

    pub(super) fn comparison(&self) -> Option<Comparison> {
        let [bound] = self.values[..] else { return None };
        Comparison::new(self.operator, integer(bound)?)
    }

    fn write_values(&self, out: &mut String) {
        out.push('[');
        write_separated(out, &self.values, |out, value| write_quoted(out, value));
        out.push(']');
    }

    fn write(&self, out: &mut String) {
        out.push_str(r#"{"key":"#);
        write_quoted(out, self.key);
        out.push_str(r#","operator":"#);
        write_quoted(out, self.operator);
        if !self.values.is_empty() {
            out.push_str(r#","values":"#);
            self.write_values(out);
        }
        out.push('}');
    }
}

pub(super) fn write_list(out: &mut String, expressions: &[Expression<'_>]) {
    out.push('[');
    write_separated(out, expressions, |out, expression| expression.write(out));
    out.push(']');
}

/// Makes a list say `wanted`, field by field, so that the patch is small and unknown fields stay.
pub(super) fn store<'a>(editor: &Editor<'a>, list: Json<'a>, wanted: &[Expression<'_>]) {
    let mut text = String::with_capacity(128);
    let existing: Vec<_> = list.items().collect();
    for (&json, expression) in existing.iter().zip(wanted) {
        editor.set_text(json, "key", expression.key);
        editor.set_text(json, "operator", expression.operator);
        if json.get("values").strings().eq(expression.values.iter().copied()) {
            continue;
        }
        if expression.values.is_empty() {
            editor.remove(json.get("values"));
        } else {
            text.clear();
            expression.write_values(&mut text);
            editor.set(json, "values", editor.value(&text));
        }
    }
    existing.iter().skip(wanted.len()).rev().for_each(|&surplus| editor.remove(surplus));
    for expression in wanted.iter().skip(existing.len()) {
        text.clear();
        expression.write(&mut text);
        editor.push(list, editor.value(&text));
    }
}
