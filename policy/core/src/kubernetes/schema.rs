//! The types of the fields of an object.

use crate::json::{positions_of, same_text};

pub(crate) type Field = (&'static str, Schema);

/// Up to sixteen fields.
pub(crate) struct Fields {
    pub(crate) list: &'static [Field],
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
    pub(crate) fn near(&self, key: &str) -> impl Iterator<Item = &'static Field> {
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
    pub(crate) fn lookup(&self, key: &str) -> Result<&'static Schema, Near> {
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
pub(crate) enum Schema {
    Any,
    Text,
    Int32,
    Int64,
    Boolean,
    Amount,
    List(&'static Schema),
    Map(&'static Schema),
    /// An object that may have other fields too.
    Open(Fields),
    /// An object with no other fields.
    Closed(Fields),
}

pub(crate) const fn open(fields: &'static [Field]) -> Schema {
    Schema::Open(Fields::new(fields))
}

pub(crate) const fn closed(fields: &'static [Field]) -> Schema {
    Schema::Closed(Fields::new(fields))
}

pub(crate) const TEXTS: Schema = Schema::List(&Schema::Text);

/// Whether an unknown key could be a slip for one of the fields.
pub(crate) enum Near {
    Yes,
    No,
}
