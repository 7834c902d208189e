//! The types of the fields that usher reads, and misspellings of their names.

pub(crate) mod kubernetes;

use crate::api::Level;
use crate::json::{Json, Kind, positions_of, same_text};
use crate::kube::quantity::{QUANTITY_FORM, Quantity};
use crate::rule::{Authority, Rule, RuleReport};
use crate::words::suggest;

pub(crate) static MISSPELT: Rule = Rule {
    id: "field-misspelt",
    authority: Authority::Added(Level::Warn),
    summary: "A key looks like a slip for a field that usher judges.",
    explanation: "Keys are case-sensitive. The API server drops or refuses one that it does not know, so a pod with \
        `priorityClassname` has no class, and is judged as having none. Correct the spelling.",
};

type Field = (&'static str, Shape);

/// Up to sixteen fields.
pub(crate) struct Fields {
    list: &'static [Field],
    /// The first letter of each. A key is compared only with the fields that start as it does.
    initials: [u8; 16],
}

impl Fields {
    #[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
    const fn new(list: &'static [Field]) -> Self {
        let (mut initials, mut index) = ([0; 16], 0);
        while index < list.len() {
            initials[index] = list[index].0.as_bytes()[0] | LOWER_CASE;
            index += 1;
        }
        Self { list, initials }
    }

    /// The fields that a key is, or could be a slip for. Nearly every other real key has none.
    #[inline(always)]
    fn near(&self, key: &str) -> impl Iterator<Item = &'static Field> {
        let mut positions = positions_of(&self.initials, key.bytes().next().unwrap_or_default() | LOWER_CASE);
        let list = self.list;
        let same_initial = std::iter::from_fn(move || {
            let position = positions.trailing_zeros() as usize;
            positions &= positions.checked_sub(1)?;
            list.get(position)
        });
        same_initial.filter(move |(name, _)| key.len().abs_diff(name.len()) <= 2)
    }

    /// Most keys of a pod are not among the fields, so one pass answers both questions.
    #[inline(always)]
    fn lookup(&self, key: &str) -> Result<&'static Shape, Near> {
        let mut near = Near::No;
        for (name, shape) in self.near(key) {
            if same_text(name, key) {
                return Ok(shape);
            }
            near = Near::Yes;
        }
        Err(near)
    }
}

const LOWER_CASE: u8 = 0x20;

/// What a value must be. Null fits every shape.
pub(crate) enum Shape {
    Any,
    Text,
    Int32,
    Int64,
    Flag,
    Amount,
    List(&'static Shape),
    Map(&'static Shape),
    /// An object that may have other fields too.
    Open(Fields),
    /// An object with no other fields.
    Closed(Fields),
}

pub(crate) const fn open(fields: &'static [Field]) -> Shape {
    Shape::Open(Fields::new(fields))
}

pub(crate) const fn closed(fields: &'static [Field]) -> Shape {
    Shape::Closed(Fields::new(fields))
}

pub(crate) const TEXTS: Shape = Shape::List(&Shape::Text);

impl Shape {
    #[inline(always)]
    pub(crate) fn check(&self, json: Json<'_>, report: RuleReport<'_>) {
        if !matches!((self, json.kind()), (Self::Any, _) | (_, Kind::Null) | (Self::Text, Kind::String)) {
            self.check_further(json, report);
        }
    }

    fn check_further(&self, json: Json<'_>, report: RuleReport<'_>) {
        match (self, json.kind()) {
            (Self::Flag, Kind::Bool) => {}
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
            Self::Flag => ("a boolean", "write true or false, without quotes"),
            Self::Amount => ("a quantity", QUANTITY_FORM),
            Self::List(_) => ("a list", "start each entry with '- ', or put them in [ ]"),
            Self::Map(_) | Self::Open(_) | Self::Closed(_) => ("a mapping", "write 'key: value' pairs, without '- '"),
        };
        report.add(json.path(), format!("expected {wanted}, found {found}"), help);
    }
}

/// Whether an unknown key could be a slip for one of the fields.
enum Near {
    Yes,
    No,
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
        report.report.add(&MISSPELT, member.path(), message, format!("did you mean {name:?}?"));
    }
}

fn is_slip(key: &str, name: &str) -> bool {
    let letters = |word: &str| word.bytes().fold(0_u32, |seen, byte| seen | 1 << (byte & 31));
    let allowed = if name.len() > 7 { 2 } else { 1 };
    (letters(key) ^ letters(name)).count_ones() <= 2
        && strsim::osa_distance(&key.to_ascii_lowercase(), &name.to_ascii_lowercase()) <= allowed
}
