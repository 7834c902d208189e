//! Holds an object to a schema: wrong types, and misspelt names.

use super::api::Level;
use super::report::{RuleReport, Violation};
use super::rule::{Authority, Rule};
use crate::json::{Json, Kind};
use crate::kubernetes::quantity::{QUANTITY_FORM, Quantity};
use crate::kubernetes::schema::{Fields, Near, Schema};
use crate::text::suggest;

pub(crate) static MISSPELT: Rule = Rule {
    id: "field-misspelt",
    authority: Authority::Added(Level::Warn),
    summary: "A key is misspelt, is in the wrong place, or has no meaning in a selector.",
    explanation: "Keys are case-sensitive. The API server drops or refuses one that it does not know, so a pod with \
        `priorityClassname` has no class, and is judged as having none. Correct the spelling or the \
        indentation. In a selector, usher reports every unknown key. Elsewhere it accepts a key that does not look \
        like a typo, because that may be a new Kubernetes field.",
};

impl Schema {
    #[inline(always)]
    pub(crate) fn check(&self, json: Json<'_>, report: RuleReport<'_>) {
        if !matches!((self, json.kind()), (Self::Any, _) | (_, Kind::Null) | (Self::Text, Kind::String)) {
            self.check_further(json, report);
        }
    }

    fn check_further(&self, json: Json<'_>, report: RuleReport<'_>) {
        match (self, json.kind()) {
            (Self::Boolean, Kind::Bool) => {}
            (Self::Int64, _) if json.as_i64().is_some() => {}
            (Self::Int32, _) if json.as_i64().is_some_and(|number| i32::try_from(number).is_ok()) => {}
            (Self::Amount, _) if Quantity::is_valid(json) => {}
            (Self::List(item), Kind::Array) => json.items().for_each(|json| item.check(json, report)),
            (Self::Map(value), Kind::Object) => json.members().for_each(|json| value.check(json, report)),
            (Self::Open(fields) | Self::Closed(fields), Kind::Object) => {
                for member in json.members() {
                    match fields.lookup(member.key()) {
                        Ok(shape) => shape.check(member, report),
                        Err(_) if matches!(self, Self::Closed(_)) => report_unknown(member, fields, report),
                        Err(Near::Yes) => check_spelling(member, fields, report),
                        Err(Near::No) => {}
                    }
                }
            }
            _ => self.report_mismatch(json, report),
        }
    }

    #[cold]
    fn report_mismatch(&self, json: Json<'_>, report: RuleReport<'_>) {
        let found = match json.kind() {
            Kind::Array => "a list".to_owned(),
            Kind::Object => "a mapping".to_owned(),
            Kind::Number => format!("the number {json}"),
            Kind::Bool => format!("the boolean {json}"),
            Kind::String | Kind::Null => format!("the string {json}"),
        };
        let (wanted, help) = match self {
            Self::Any | Self::Text if matches!(json.kind(), Kind::Number | Kind::Bool) => {
                ("a string", "put it in quotes")
            }
            Self::Any | Self::Text => ("a string", "check the indentation, and quote braces and brackets"),
            Self::Int32 => ("a 32-bit integer", "write a whole number from -2147483648 to 2147483647, without quotes"),
            Self::Int64 => ("a 64-bit integer", "write a whole number, without quotes"),
            Self::Boolean => ("a boolean", "write true or false, without quotes"),
            Self::Amount => ("a quantity", QUANTITY_FORM),
            Self::List(_) => ("a list", "start each entry with '- ', or put them in [ ]"),
            Self::Map(_) | Self::Open(_) | Self::Closed(_) => ("a mapping", "write 'key: value' pairs, without '- '"),
        };
        report.add(json.path(), format!("expected {wanted}, found {found}"), help);
    }
}

#[cold]
fn report_unknown(member: Json<'_>, fields: &Fields, report: RuleReport<'_>) {
    let help = suggest(member.key(), fields.list.iter().map(|(name, _)| *name));
    report.add(member.path(), format!("unknown field {:?}", member.key()), help);
}

fn check_spelling(member: Json<'_>, fields: &Fields, report: RuleReport<'_>) {
    let key = member.key();
    if let Some((name, _)) = fields.near(key).find(|(name, _)| is_slip(key, name)) {
        let message = format!("there is no field {key:?} here");
        report.report.push(
            Violation::new(&MISSPELT, member.path(), message, format!("did you mean {name:?}?")).offending([key]),
        );
    }
}

fn is_slip(key: &str, name: &str) -> bool {
    let letters = |word: &str| word.bytes().fold(0_u32, |seen, byte| seen | 1 << (byte & 31));
    let allowed = if name.len() > 7 { 2 } else { 1 };
    (letters(key) ^ letters(name)).count_ones() <= 2
        && strsim::osa_distance(&key.to_ascii_lowercase(), &name.to_ascii_lowercase()) <= allowed
}
