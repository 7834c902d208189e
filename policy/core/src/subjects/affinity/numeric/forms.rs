//! The two ways to say a comparison without `Gt` and `Lt`.

use std::cell::Cell;
use std::ops::Range;

use super::declaration::{Declaration, declarations};
use super::expression::Expression;
use super::labels::derived_key;
use crate::framework::policy::Policies;
use crate::json::Arena;
use crate::kubernetes::selector::Comparison;

/// Why a term cannot be lowered, with the index of the expression at fault.
#[derive(Clone, Copy)]
pub(super) enum LoweringError {
    BadBound(usize),
    Undeclared(usize),
    TooManyValues,
}

pub(super) const MAX_VALUES: usize = 100_000;

/// Counts the values that the terms of one pod lower to. A short expression can become a thousand of them.
#[derive(Default)]
pub(super) struct ValueBudget(Cell<usize>);

impl ValueBudget {
    pub(super) fn is_overdrawn(&self) -> bool {
        self.0.get() > MAX_VALUES
    }
}

/// Each comparison is replaced where it stands, and whatever else it needs is appended.
pub(super) fn lower<'a>(
    arena: &'a Arena,
    policies: &Policies,
    written: &[Expression<'a>],
    budget: &ValueBudget,
) -> Result<Vec<Expression<'a>>, LoweringError> {
    let (mut lowered, mut appended) = (Vec::with_capacity(written.len()), Vec::new());
    for (index, expression) in written.iter().enumerate() {
        if !expression.compares() {
            lowered.push(expression.clone());
            continue;
        }
        let comparison = expression.comparison().ok_or(LoweringError::BadBound(index))?;
        let declaration = declarations(policies)
            .find(|declaration| &*declaration.key == expression.key)
            .ok_or(LoweringError::Undeclared(index))?;
        lowered.push(Builder { arena, key: expression.key, declaration, budget }.build(comparison, &mut appended));
        if budget.is_overdrawn() {
            return Err(LoweringError::TooManyValues);
        }
    }
    lowered.append(&mut appended);
    Ok(lowered)
}

struct Builder<'a, 'd> {
    arena: &'a Arena,
    key: &'a str,
    declaration: &'d Declaration,
    budget: &'d ValueBudget,
}

impl<'a> Builder<'a, '_> {
    fn expression(&self, key: &'a str, operator: &'a str, values: Range<u64>) -> Expression<'a> {
        let values: Vec<_> = values.map(|value| &*self.arena.alloc_str(itoa::Buffer::new().format(value))).collect();
        self.budget.0.update(|used| used + values.len());
        Expression { key, operator, values }
    }

    fn on_level(&self, level: u32, operator: &'a str, values: Range<u64>) -> Expression<'a> {
        self.expression(self.arena.alloc_str(&derived_key(self.key, level)), operator, values)
    }

    fn build(&self, comparison: Comparison, appended: &mut Vec<Expression<'a>>) -> Expression<'a> {
        let end = self.declaration.max + 1;
        let range = match comparison {
            Comparison::Gt(bound) => u64::try_from(bound).map_or(0, |bound| bound + 1)..end,
            Comparison::Lt(bound) => 0..u64::try_from(bound).map_or(0, |bound| bound.min(end)),
        };
        if range.is_empty() {
            // `In []` is invalid, and any made-up value could be put on a pod.
            appended.push(self.expression(self.key, "DoesNotExist", 0..0));
            return self.expression(self.key, "Exists", 0..0);
        }
        let Some(top) = self.declaration.levels().checked_sub(1) else { return self.expression(self.key, "In", range) };
        // A value is outside the range if, at the first digit where it leaves the edge, it turns the wrong way.
        let mut exclude = |level, blocks: Range<u64>| {
            if !blocks.is_empty() {
                appended.push(self.on_level(level, "NotIn", blocks));
            }
        };
        let prefixes = |edge: u64, levels| (0..levels).map(move |level| (level, edge / 10_u64.pow(level)));
        match comparison {
            Comparison::Gt(_) => {
                prefixes(range.start, top + 1).for_each(|(level, prefix)| exclude(level, prefix - prefix % 10..prefix));
                self.on_level(0, "Exists", 0..0)
            }
            Comparison::Lt(_) => {
                let last = range.end - 1;
                prefixes(last, top).for_each(|(level, prefix)| exclude(level, prefix + 1..prefix - prefix % 10 + 10));
                self.on_level(top, "In", 0..last / 10_u64.pow(top) + 1)
            }
        }
    }
}
